package experiment

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// Aftermath is how long an [Episode] follows the picture after its rollback.
const Aftermath = 300 * time.Millisecond

// An Episode is one rollback, kept so that it can be stepped through.
type Episode[S any, B comparable] struct {
	instrument.Rollback
	// It went back to the confirmed tick From, and ran again up to To.
	From, To netsync.Tick
	// Detail says which input differed, and how. It may be empty.
	Detail string
	// Body is the one that it moved furthest, or 0.
	Body rollback.ID

	// Frame is the one that it was drawn in, less its bodies, grips and effects.
	Frame rollback.Frame[S, B]
	// Before and After are the old prediction and the new. Guess and Truth are the old
	// prediction and the server's word for From. Replay leads from Truth to After.
	Before, After, Guess, Truth []rollback.Shown[B]
	Replay                      [][]rollback.Shown[B]
	// Eased is what was drawn in the Aftermath.
	Eased [][]rollback.Shown[B]
}

func (p *Probe[S, B, I]) rolledBack(r *rollback.Rollback[B, I]) {
	if p.Client.Tuning.Mode != rollback.Predict {
		return // it predicts only a body that it owns
	}
	e := &Episode[S, B]{From: r.From, To: r.To, Before: r.Before, After: r.After, Guess: r.Guess, Truth: r.Truth, Replay: r.Replay}
	e.Depth, e.Cause = int(r.To-r.From), p.cause(r)
	if r.Field != "" {
		e.Detail = fmt.Sprintf("%s on tick %d: guessed %s, and was %s.", r.Field, r.Tick, field(r.Guessed, r.Field), field(r.Actual, r.Field))
	}
	before := rollback.Frame[S, B]{Bodies: r.Before}
	for _, b := range r.After {
		if was := before.Body(b.ID); was != nil && was.Pose.Pos().Sub(b.Pose.Pos()).Len() > e.Moved {
			e.Body, e.Moved = b.ID, was.Pose.Pos().Sub(b.Pose.Pos()).Len()
		}
	}
	p.episodes = append(p.episodes, e)
	p.sums.Rollbacks++
	p.sums.depth += e.Depth
}

// field returns the value at a path such as "Aim.X" in an input, or as much as holds it.
func field[I any](input I, path string) string {
	v := reflect.ValueOf(input)
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		if v.Kind() == reflect.Struct && v.FieldByName(name).IsValid() {
			v = v.FieldByName(name)
		}
	}
	if v.CanFloat() {
		return fmt.Sprintf("%.5g", v.Float())
	}
	return fmt.Sprint(v)
}

func (p *Probe[S, B, I]) cause(r *rollback.Rollback[B, I]) string {
	switch who := p.name(r.Player); r.Cause {
	case rollback.WrongGuess:
		if p.game.Explain != nil {
			return who + "'s " + p.game.Explain(r.Guessed, r.Actual)
		}
		return who + "'s " + cmp.Or(r.Field, "input") + " changed"
	case rollback.OwnInput:
		return "your input was late or refused"
	case rollback.PlayerJoined:
		return who + " joined"
	case rollback.PlayerLeft:
		return who + " left"
	case rollback.Commanded:
		if r.Player == netsync.Nobody {
			who = "the server"
		}
		return who + " did something new"
	case rollback.Refinement:
		return "the last replay was coarse"
	}
	return "a new snapshot came"
}

// follow dates the rollbacks of an update, and keeps what is drawn after them.
func (p *Probe[S, B, I]) follow(now time.Time, f *rollback.Frame[S, B]) {
	var drawn []rollback.Shown[B]
	for _, e := range p.episodes {
		if e.At.IsZero() {
			e.At, e.Frame = now, rollback.Frame[S, B]{
				Joined: true, Me: f.Me, Tick: f.Tick, Moment: f.Moment,
				State: f.State, Bounds: f.Bounds, Scenery: f.Scenery, Joints: slices.Clone(f.Joints),
			}
			p.Timeline.RolledBack(e.Rollback)
		}
		if now.Sub(e.At) <= Aftermath {
			if drawn == nil {
				drawn = slices.Clone(f.Bodies)
			}
			e.Eased = append(e.Eased, drawn)
		}
	}
	p.episodes = slices.DeleteFunc(p.episodes, func(e *Episode[S, B]) bool { return now.Sub(e.At) > instrument.Memory })
}

// Episodes returns the rollbacks that the timeline remembers, oldest first.
func (p *Probe[S, B, I]) Episodes() []*Episode[S, B] { return p.episodes }
