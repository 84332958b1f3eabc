package replay

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// maxSlip is how far the recorded ticks may stray from the recorded times, as
	// across a reconnection or on an overloaded server, before they are realigned.
	maxSlip = 2 * rules.TickRate
	// maxGap is the longest run of missing ticks that is filled in.
	maxGap = rules.TickRate / 4
)

// A stateReader gives the server's room for each tick of a file.
// It goes by the states' own ticks and not by when they arrived, which takes
// the recording player's network out again.
type stateReader struct {
	room rules.Snapshot // on the present tick
	tick rules.Tick     // counted from the file's start

	cursor     *tape.Cursor
	offset     rules.Tick // from the reader's ticks to the file's
	next       rules.Snapshot
	due, until rules.Tick // of the last state that was read into room, and of next
	ended      bool       // there is no next
}

// newStateReader returns one that may be advanced to any tick from a time on.
func newStateReader(f *File, from time.Duration) *stateReader {
	s := &stateReader{cursor: f.tape.Cursor()}
	f.state(s.cursor, 0, &s.room)
	s.offset = s.room.Tick - rules.Ticks(s.cursor.Time())
	if from > 0 {
		f.state(s.cursor, from, &s.room)
		if early := s.align(&s.room) - rules.Ticks(from); early > 0 { // it arrived before it is due
			f.state(s.cursor, from-rules.Duration(early), &s.room)
		}
	}
	s.due = s.align(&s.room)
	s.tick = min(s.due, rules.Ticks(from))
	s.read()
	return s
}

// advance moves on to a tick. It never goes back.
func (s *stateReader) advance(tick rules.Tick) {
	for !s.ended && s.until <= tick {
		s.room, s.next = s.next, s.room
		s.tick, s.due = s.until, s.until
		s.read()
	}
	if tick > s.tick && !s.ended && s.until-s.due <= maxGap {
		s.approach(float64(tick-s.tick) / float64(s.until-s.tick))
	}
	s.tick = max(s.tick, tick)
}

// approach moves the bodies a share of the way to the next state. A player's file
// lacks the states that were lost on the way, and the server did not stand still.
func (s *stateReader) approach(share float64) {
	for i := range s.room.Bodies {
		b := &s.room.Bodies[i]
		if to := s.next.Body(b.ID); to != nil && to.Born == b.Born {
			b.Pose.X += share * (to.Pose.X - b.Pose.X)
			b.Pose.Y += share * (to.Pose.Y - b.Pose.Y)
			b.Pose.Angle += share * math.Remainder(to.Pose.Angle-b.Pose.Angle, 2*math.Pi)
		}
	}
}

// motion returns that which takes a body to its next pose.
func (s *stateReader) motion(id rules.ID) rules.Motion {
	from, to := s.room.Body(id), s.next.Body(id)
	if s.ended || from == nil || to == nil || s.until <= s.tick {
		return rules.Motion{}
	}
	rate := rules.TickRate / float64(s.until-s.tick)
	return rules.Motion{
		Velocity: to.Pose.Pos().Sub(from.Pose.Pos()).Scale(rate),
		Spin:     math.Remainder(to.Pose.Angle-from.Pose.Angle, 2*math.Pi) * rate,
	}
}

// limit keeps a game from scoring moments after the end of the file. A prediction near
// that end has nothing to be compared with.
func (s *stateReader) limit(g *shot.Game) {
	score := g.Client.OnSample
	g.Client.OnSample = func(sample rig.Sample) {
		if at := float64(s.tick-g.Rig.Server().Tick) + sample.Body.At; !s.ended || at <= float64(s.due) {
			score(sample)
		}
	}
}

func (s *stateReader) read() {
	for {
		track, ok := s.cursor.Next(tape.MaxLength)
		if s.ended = !ok; s.ended {
			return
		}
		if track == stateTrack {
			break
		}
	}
	room(s.cursor.Record(stateTrack), &s.next, true)
	s.until = s.align(&s.next)
}

// align returns the tick on which the state that has just been read is due.
func (s *stateReader) align(state *rules.Snapshot) rules.Tick {
	arrival := rules.Ticks(s.cursor.Time())
	if slip := state.Tick - s.offset - arrival; slip > maxSlip || slip < -maxSlip || state.Tick < s.room.Tick {
		s.offset = state.Tick - arrival
	}
	return state.Tick - s.offset
}
