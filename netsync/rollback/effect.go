package rollback

import (
	"iter"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// An Effect is something for a player to see or hear once, such as a spark. Step
// emits it each time that its tick is run, and a client delivers it the first time.
type Effect[T any] struct{ messageKind }

type effect struct {
	subject
	data string
}

type subject struct {
	kind  kindID
	about ID
}

// NewEffect declares an effect, as [NewCommand] does a command.
func NewEffect[T any](name string) *Effect[T] { return &Effect[T]{newKind[T](name)} }

// Emit emits an effect about a body, a command or anything else with an ID. Two that
// are of one kind, about one thing and within a tenth of a second are the same effect
// in two runs of the game, even if a rollback has changed the value.
//
// One that cannot be sent, such as with a NaN in a rounded field, is dropped.
func (e *Effect[T]) Emit(w AnyWorld, about ID, value T) {
	if data, err := encode(&e.messageKind, &value); err == nil && len(data) <= MaxCommand {
		w.emit(effect{subject{e.id, about}, data})
	}
}

func (w *World[S, B]) emit(e effect) { w.effects = append(w.effects, e) }

// An Outcome is what has become of an effect.
type Outcome uint8

// The outcomes.
const (
	Pending   Outcome = iota // it is only predicted, and will be heard of again
	Confirmed                // it happened on the server
	Cancelled                // it did not
)

func (o Outcome) String() string {
	return [...]string{"pending", "confirmed", "cancelled", "unknown"}[min(o, Cancelled+1)]
}

// Happening is news of an effect.
type Happening[T any] struct {
	Value T
	About ID
	Tick  netsync.Tick
	// New is true the first time: play it then. A Pending effect comes once more, with
	// the same Serial and its outcome.
	New     bool
	Outcome Outcome
	Serial  int
}

// An AnyFrame is a [*Frame] of any game.
type AnyFrame interface {
	happenings() (news, recent []happening, clock time.Duration)
}

type happening struct {
	effect
	tick    netsync.Tick
	fresh   bool
	outcome Outcome
	serial  int
	seen    time.Duration
}

// In yields the news of this kind of effect since the frame before.
func (e *Effect[T]) In(f AnyFrame) iter.Seq[Happening[T]] {
	return func(yield func(Happening[T]) bool) {
		news, _, _ := f.happenings()
		for _, h := range news {
			if h.kind != e.id {
				continue
			}
			v, err := decode[T](&e.messageKind, h.data)
			if err == nil && !yield(Happening[T]{v, h.about, h.tick, h.fresh, h.outcome, h.serial}) {
				return
			}
		}
	}
}

// Recent yields the effects of this kind that were new in the last second and have not been
// cancelled, each with its age. So a flash or a puff of smoke can be drawn from the frame alone.
func (e *Effect[T]) Recent(f AnyFrame) iter.Seq2[T, time.Duration] {
	return func(yield func(T, time.Duration) bool) {
		_, recent, clock := f.happenings()
		for _, h := range recent {
			if h.kind != e.id {
				continue
			}
			if v, err := decode[T](&e.messageKind, h.data); err == nil && !yield(v, clock-h.seen) {
				return
			}
		}
	}
}

func dropOld(recent []happening, clock time.Duration) []happening {
	for len(recent) > 0 && clock-recent[0].seen > time.Second {
		recent = recent[1:]
	}
	return recent
}

// deliver gives a frame the ledger's news, some time after the last.
func (f *Frame[S, B]) deliver(l *ledger, elapsed time.Duration) {
	f.clock += elapsed
	f.news, l.news, f.recent = l.news, f.news[:0], dropOld(f.recent, f.clock)
	for _, h := range f.news {
		if h.fresh {
			h.seen = f.clock
			f.recent = append(f.recent, h)
		} else if h.outcome == Cancelled {
			f.recent = slices.DeleteFunc(f.recent, func(old happening) bool { return old.serial == h.serial })
		}
	}
}

// A ledger pairs the effects of each prediction with those of the one before, and
// with the server's.
type ledger struct {
	window  netsync.Tick // within which two effects are the same
	entries []*entry     // oldest first
	about   map[subject][]*entry
	serial  int
	news    []happening
}

type entry struct {
	happening
	run int // the last prediction that had it
}

// match returns the nearest entry that could be the same effect, or nil.
func (l *ledger) match(e effect, tick netsync.Tick, free func(*entry) bool) *entry {
	var best *entry
	nearest := l.window + 1
	for _, old := range l.about[e.subject] {
		if gap := max(old.tick-tick, tick-old.tick); gap < nearest && free(old) {
			best, nearest = old, gap
		}
	}
	return best
}

func (l *ledger) add(e effect, tick netsync.Tick, outcome Outcome, run int) {
	l.serial++
	added := &entry{happening: happening{effect: e, tick: tick, fresh: true, outcome: outcome, serial: l.serial}, run: run}
	l.entries, l.about[e.subject] = append(l.entries, added), append(l.about[e.subject], added)
	l.news = append(l.news, added.happening)
}

// predict takes an effect from a prediction that began after a confirmed tick.
func (l *ledger) predict(e effect, tick netsync.Tick, run int, began netsync.Tick) {
	old := l.match(e, tick, func(old *entry) bool { return old.run != run && (old.outcome == Pending || old.tick > began) })
	if old == nil {
		l.add(e, tick, Pending, run)
		return
	}
	if old.run = run; old.outcome == Pending {
		old.tick = tick
	}
}

// confirm takes an effect that happened.
func (l *ledger) confirm(e effect, tick netsync.Tick) {
	old := l.match(e, tick, func(old *entry) bool { return old.outcome == Pending })
	if old == nil {
		l.add(e, tick, Confirmed, 0)
		return
	}
	old.effect, old.tick, old.outcome, old.fresh = e, tick, Confirmed, false
	l.news = append(l.news, old.happening)
}

// settle cancels what the server should have confirmed by a tick, and forgets what no
// prediction that began after another tick can repeat.
func (l *ledger) settle(confirmed, began netsync.Tick) {
	l.entries = slices.DeleteFunc(l.entries, func(old *entry) bool {
		done := old.tick <= began || old.tick+20*l.window < confirmed
		if old.outcome == Pending {
			if done = old.tick+l.window < confirmed; done {
				old.outcome, old.fresh = Cancelled, false
				l.news = append(l.news, old.happening)
			}
		}
		if done {
			l.about[old.subject] = slices.DeleteFunc(l.about[old.subject], func(e *entry) bool { return e == old })
			if len(l.about[old.subject]) == 0 {
				delete(l.about, old.subject)
			}
		}
		return done
	})
}
