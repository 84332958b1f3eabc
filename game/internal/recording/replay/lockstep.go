package replay

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A client in lockstep has the server's very room, only later. A file has poses, and another
// build may have made it, so no client could compute that room. But none needs to. A real one
// is sent the recorded players' inputs by a bare stage. That decides its bytes, and the moment
// on show with every wait and stall. The file says what the room was at that moment.

// sendSpawns has the bare stage send the boxes that players made on this tick. It reports
// false if lockstep would also have been sent something that the file does not have.
func (s *Show) sendSpawns() (complete bool) {
	room := &s.stage.room
	built := buildSum(room)
	complete = (s.steps == 1 || built == s.built) && len(room.Hands) <= maxOthers
	s.built = built
	for i := range room.Bodies {
		b := &room.Bodies[i]
		switch born := b.Kind == rules.KindBox && b.Born == room.Tick; {
		case born && b.By != 0:
			_, err := rules.Spawns.Send(s.stage.server, rules.Spawn{At: b.Pose.Pos(), Angle: b.Pose.Angle, Hue: b.Hue})
			s.stage.check(err)
		case born && !s.file.hasMakers:
			complete = false
		case b.OwnerSimulated && s.script.room.Bodies[i].Owner != 0 && b.Motion != rules.Motion{}:
			complete = false // its owner was saying where it is
		}
	}
	return complete
}

// buildSum returns a number that an edit or a new scene changes.
func buildSum(room *rules.Snapshot) uint64 {
	sum := uint64(room.Room.Round)
	add := func(n uint64) { sum = 31*sum + n }
	for _, b := range room.Blocks {
		add(uint64(b.ID) + uint64(b.Health))
	}
	for i := range room.Joints {
		add(uint64(room.Joints[i].ID) + uint64(room.Joints[i].Driver))
	}
	for i := range room.Bodies {
		if b := &room.Bodies[i]; b.Still {
			add(^uint64(b.ID))
		} else if b.Placed {
			add(uint64(b.ID))
		}
	}
	return sum
}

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
