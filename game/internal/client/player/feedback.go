package player

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	effectLife = 400 * time.Millisecond
	noticeLife = 3 * time.Second
	maxEffects = 256
	maxNotices = 3
	// recently is how many ticks from its birth or expiry a box may come or go
	// with an effect. Otherwise it has only come into sight, or left it.
	recently = rules.TickRate / 2
)

// feedback is the effects and notices that are on show.
type feedback struct {
	effects []Effect
	notices []Notice
	outcome string // the newest notice about who holds what
}

func (f *feedback) show(e Effect) {
	if len(f.effects) == maxEffects {
		f.effects = slices.Delete(f.effects, 0, 1)
	}
	f.effects = append(f.effects, e)
}

// notify shows a notice. One that is on show already starts again.
func (f *feedback) notify(text string) {
	f.withdraw(text)
	if len(f.notices) == maxNotices {
		f.notices = slices.Delete(f.notices, 0, 1)
	}
	f.notices = append(f.notices, Notice{Text: text})
}

func (f *feedback) withdraw(text string) {
	f.notices = slices.DeleteFunc(f.notices, func(n Notice) bool { return n.Text == text })
}

// notifyOutcome says how a contest for a body ended, in place of what was said
// of the one before: two outcomes on show at once would contradict each other.
func (f *feedback) notifyOutcome(text string) {
	f.withdraw(f.outcome)
	f.outcome = text
	f.notify(text)
}

func (f *feedback) age(elapsed time.Duration) {
	for i := range f.effects {
		f.effects[i].Progress += float64(elapsed) / float64(effectLife)
	}
	for i := range f.notices {
		f.notices[i].Progress += float64(elapsed) / float64(noticeLife)
	}
	f.effects = slices.DeleteFunc(f.effects, func(e Effect) bool { return e.Progress >= 1 })
	f.notices = slices.DeleteFunc(f.notices, func(n Notice) bool { return n.Progress >= 1 })
}

// compare shows an effect for each box that has come or gone between two
// frames. Going by the frames, and not by the messages, puts each effect where
// and when its box is drawn, in every mode.
func (f *feedback) compare(before, after []rules.Body) {
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].ID < after[0].ID:
			if b := &before[0]; b.Expires > 0 && b.At > float64(b.Expires-recently) {
				f.show(Effect{Kind: EffectExpiry, Pos: b.Pose.Pos(), Hue: b.Hue})
			}
			before = before[1:]
		case len(before) == 0 || after[0].ID < before[0].ID:
			if b := &after[0]; b.Kind == rules.KindBox && b.At < float64(b.Born+recently) {
				f.show(Effect{Kind: EffectSpawn, Pos: b.Pose.Pos(), Hue: b.Hue})
			}
			after = after[1:]
		default:
			before, after = before[1:], after[1:]
		}
	}
}

func (f *feedback) fill(frame *Frame) {
	frame.Effects = append(frame.Effects[:0], f.effects...)
	frame.Notices = append(frame.Notices[:0], f.notices...)
	if frame.Status != "" {
		frame.Notices = append(frame.Notices, Notice{Text: frame.Status})
	}
}
