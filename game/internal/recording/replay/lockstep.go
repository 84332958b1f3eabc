package replay

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A client in lockstep has the server's very room, only later. A file has poses and not
// inputs, and another build may have made it, so no client could compute that room. But
// none needs to: a real one plays a bare stage over the network, which decides the moment
// on show, with every wait and stall, and the file says what the room was at that moment.

// drawLockstep puts the recorded room in a copy of the client's frame.
func (s *Show) drawLockstep() {
	own, f := s.Player.Player, &s.frame
	shot.CopyFrame(f, own.Frame())
	moment := own.Drawn().Moment
	tick := rules.Tick(math.Floor(moment)) - s.stage.opening
	if tick < 0 {
		return
	}
	s.behind.advance(tick)
	s.stage.cast(s.behind, &f.Snapshot)
	f.Tick, f.Master, f.Held = own.Frame().Tick, own.Frame().Master, s.held
	f.Hands = append(f.Hands[:0], own.Frame().Hands...)
	f.Shown = append(f.Shown[:0], make([]player.Shown, len(f.Bodies))...)
	for i := range f.Bodies {
		b := &f.Bodies[i]
		if pose, known := s.Rig.Truth(b.ID, moment); known {
			b.Pose, b.At = pose, moment
		}
	}
}
