package record

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// budge is how far, in pixels, a hand or a body goes before it counts as moving.
const budge = 2

// A grabMeter measures grab response: the time from the hand's first move after
// a grab until the body is drawn following it. Refused grabs have none, and
// neither have those of a body that was moving already.
type grabMeter struct {
	held       rules.ID
	hand, body rules.Vec  // where they were at the grab
	moved      rules.Tick // when the hand moved, or 0
	measuring  bool
	responses  []time.Duration
}

func (m *grabMeter) watch(now rules.Tick, f *player.Frame) {
	hand, body := f.Hand(f.Me), f.Body(f.Held)
	if hand == nil || body == nil {
		m.held = 0
		return
	}
	if f.Held != m.held {
		m.held, m.hand, m.body, m.moved, m.measuring = f.Held, hand.Pos, body.Pose.Pos(), 0, true
	}
	if m.moved == 0 && hand.Pos.Sub(m.hand).Len() > budge {
		m.moved = now
	}
	if m.measuring && body.Pose.Pos().Sub(m.body).Len() > budge {
		if m.measuring = false; m.moved != 0 {
			m.responses = append(m.responses, rules.Duration(now-m.moved))
		}
	}
}

// median returns the middle response in milliseconds, or nil if there was none.
func (m *grabMeter) median() *float64 {
	if len(m.responses) == 0 {
		return nil
	}
	slices.Sort(m.responses)
	return new(milliseconds(m.responses[len(m.responses)/2]))
}
