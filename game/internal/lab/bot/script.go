package bot

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const ms = time.Millisecond

var grab = player.Input{Grab: true}

// A Move is one gesture of a hand.
type Move struct {
	For time.Duration
	// To is where the pointer ends. If it is nil the pointer stays.
	To   Target
	Pace Pace
	// Do is held for the whole move, but what acts once (such as Spawn) does so
	// at its start. Buttons change where the last move ended.
	Do player.Input
}

// A Pace says how a move's speed varies.
type Pace uint8

// The paces.
const (
	Ease   Pace = iota // from rest to rest
	Steady             // at one speed
	Fling              // faster and faster, to let go at the end
	Toss               // like Fling, but it lets go 60% of the way there
)

// share returns how much of the way is covered at a share of the time.
func (p Pace) share(t float64) float64 {
	switch p {
	case Steady:
		return t
	case Fling:
		return t * t
	case Toss:
		return 0.6 * t * t
	default:
		return t * t * (3 - 2*t)
	}
}

// A Target finds a place in a frame, or reports that there is none. It is asked
// at each update, so a hand can follow what it sees.
type Target func(*player.Frame) (rules.Vec, bool)

// Point is a fixed place.
func Point(p rules.Vec) Target {
	return func(*player.Frame) (rules.Vec, bool) { return p, true }
}

// Body is the centre of a body.
func Body(id rules.ID) Target {
	return func(f *player.Frame) (rules.Vec, bool) {
		if b := f.Body(id); b != nil {
			return b.Pose.Pos(), true
		}
		return rules.Vec{}, false
	}
}

// Nearest is a point on the body of a kind that is nearest to another target.
// It is off centre, as a person's aim is, so that the body swings.
func Nearest(kind rules.Kind, to Target) Target {
	return func(f *player.Frame) (rules.Vec, bool) {
		from, ok := to(f)
		found, least := rules.Vec{}, math.Inf(1)
		for i := range f.Bodies {
			if b := &f.Bodies[i]; b.Kind == kind && b.Distance(from) < least {
				found, least = b.Pose.ToWorld(rules.Vec{X: b.Size.X / 8, Y: -b.Size.Y / 5}), b.Distance(from)
			}
		}
		return found, ok && !math.IsInf(least, 1)
	}
}

// A Script is a Behaviour that makes moves in turn, and then lets go.
type Script struct {
	moves []Move        // those not yet finished
	since time.Duration // when the first of them was to start
	begun bool          // it has had an update

	from, pointer rules.Vec
	pointing      bool
}

// NewScript returns a script that starts at time zero.
func NewScript(moves ...Move) *Script { return &Script{moves: moves} }

// Next implements Behaviour.
func (s *Script) Next(elapsed time.Duration, f *player.Frame) player.Input {
	if len(s.moves) == 0 {
		return player.Input{Pointer: s.pointer, Pointing: s.pointing}
	}
	s.follow(s.moves[0], elapsed, f)
	// At most one move ends in an update, so none is skipped however slow they are.
	if s.begun && elapsed >= s.since+s.moves[0].For {
		s.since += s.moves[0].For
		s.moves, s.from, s.begun = s.moves[1:], s.pointer, false
	}
	var in player.Input
	if len(s.moves) > 0 {
		if in = s.moves[0].Do; s.begun {
			in = in.Held()
		}
		s.begun = true
	}
	in.Pointer, in.Pointing = s.pointer, s.pointing
	return in
}

func (s *Script) follow(m Move, elapsed time.Duration, f *player.Frame) {
	if m.To == nil {
		return
	}
	to, ok := m.To(f)
	if !ok {
		return
	}
	if !s.pointing {
		s.from, s.pointing = rules.Vec{X: to.X, Y: to.Y - 120}, true // it comes in from above
	}
	done := 1.0
	if elapsed < s.since+m.For {
		done = max(float64(elapsed-s.since), 0) / float64(m.For)
	}
	s.pointer = s.from.Add(to.Sub(s.from).Scale(m.Pace.share(done)))
}
