// Package shot plays a game on virtual time, and takes one client's frames together
// with their own figures. Reports, clips and the replay window all get theirs here.
//
// A predicted frame shows a moment that the server has yet to reach, so its
// error is not known when it is drawn. A live window can only show that of an
// older frame. A recording can wait: [Game.Shot] runs the game on until the
// server has caught up, and only then hands the frame over.
package shot

import (
	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
)

// A Shot is one tick of a game.
type Shot struct {
	Tick   rules.Tick // from the game's start
	Server rules.Snapshot
	// Frame is what the client drew. Its errors are those of this very picture,
	// and its Ghosts are the server's bodies at the age of the drawn ones.
	Frame   player.Frame
	Samples []rig.Sample // one for each ghost
	// Delay is the mean, over so many Bodies, of how many ticks they are behind the
	// server. A prediction's is negative.
	Delay  float64
	Bodies int
	// Bytes were received on this tick. They are NaN if that is not known.
	Bytes    float64
	Timeline instrument.Timeline

	newest float64 // the latest moment that a drawn body stands for
}

func newShot(tick rules.Tick, server *rules.Snapshot, drawn *player.Frame) *Shot {
	s := &Shot{Tick: tick, Samples: make([]rig.Sample, 0, len(drawn.Bodies))}
	s.Server.CopyFrom(server)
	f := &s.Frame
	CopyFrame(f, drawn)
	for i := range f.Bodies {
		if b := &f.Bodies[i]; !b.OwnerSimulated || b.Owner == 0 { // the server is not the truth about an owned ball
			s.Bodies++
			s.Delay += (float64(server.Tick) - b.At - s.Delay) / float64(s.Bodies)
			s.newest = max(s.newest, b.At)
		}
	}
	f.Ghosts, f.ErrorPx, f.MeanErrorPx, f.ErrorAge, f.ErrorUnknown = f.Ghosts[:0], 0, 0, 0, s.Bodies > 0
	return s
}

func (s *Shot) add(sample *rig.Sample) {
	f, ghost := &s.Frame, sample.Body
	ghost.Pose = sample.Truth
	s.Samples, f.Ghosts = append(s.Samples, *sample), append(f.Ghosts, ghost)
	f.ErrorPx, f.ErrorUnknown = max(f.ErrorPx, sample.Error), false
	f.MeanErrorPx += (sample.Error - f.MeanErrorPx) / float64(len(s.Samples))
}

// complete reports whether a server on that tick has caught up with the frame.
func (s *Shot) complete(now rules.Tick) bool {
	const patience = 4 * rules.TickRate // with a moment that a damaged file puts far ahead
	return float64(now) >= s.newest || now < s.Server.Tick || now > s.Server.Tick+patience
}

// CopyFrame makes to a copy of from that shares no memory with it.
func CopyFrame(to, from *player.Frame) {
	to.CopyFrom(&from.Snapshot)
	to.Shown = append(to.Shown[:0], from.Shown...)
	to.Ghosts = append(to.Ghosts[:0], from.Ghosts...)
	to.Effects = append(to.Effects[:0], from.Effects...)
	to.Notices = append(to.Notices[:0], from.Notices...)
	next := *from
	next.Snapshot, next.Shown, next.Ghosts, next.Effects, next.Notices = to.Snapshot, to.Shown, to.Ghosts, to.Effects, to.Notices
	*to = next
}
