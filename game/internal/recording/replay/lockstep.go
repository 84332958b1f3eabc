package replay

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A client in lockstep has the server's very room, only later. A file has poses, and another
// build may have made it, so no client could compute that room. But none needs to. A real one
// is sent the recorded players' inputs in an empty room. That decides its bytes, and the moment
// on show with every wait and stall. The file says what the room was at that moment.

// playLockstep makes a game show the recorded room at its player's moment.
func playLockstep(g *shot.Game, f *File, moves *recordedMoves) {
	host, own, behind := moves.server, g.Player.Player, newStateReader(f, 0)
	g.Player.Input = func(now time.Time, _ *player.Frame) player.Input { return g.Client.Input(now, g.Frame) }
	g.DrawWith(func(frame *player.Frame) bool {
		shot.CopyFrame(frame, own.Frame())
		moment := own.Drawn().Moment
		tick := rules.Tick(math.Floor(moment)) - host.firstTick
		if tick < 0 {
			return true
		}
		behind.advance(tick)
		host.translate(behind, &frame.Snapshot)
		frame.Tick, frame.Held = own.Frame().Tick, moves.held
		frame.Hands = append(frame.Hands[:0], own.Frame().Hands...)
		frame.Shown = append(frame.Shown[:0], make([]player.Shown, len(frame.Bodies))...)
		for i := range frame.Bodies {
			b := &frame.Bodies[i]
			if pose, known := g.Rig.Truth(b.ID, moment); known {
				b.Pose, b.At = pose, moment
			}
		}
		return true
	})

	var built uint64
	g.AfterTick(func() error {
		before := built
		built = buildSum(&host.room)
		complete := host.sendSpawns(f.hasMakers)
		g.BytesUnknown = !complete || g.Tick > 0 && built != before
		return nil
	})
}

// sendSpawns sends the boxes that players made on this tick. It reports false if lockstep
// would also have been sent something that the file does not have.
func (s *server) sendSpawns(hasMakers bool) (complete bool) {
	complete = len(s.room.Hands) <= maxStandIns
	for i := range s.room.Bodies {
		b := &s.room.Bodies[i]
		switch born := b.Kind == rules.KindBox && b.Born == s.room.Tick; {
		case born && b.By != 0:
			_, err := rules.Spawns.Send(s.rollback, rules.Spawn{At: b.Pose.Pos(), Angle: b.Pose.Angle, Hue: b.Hue})
			s.check(err)
		case born && !hasMakers:
			complete = false
		case b.OwnerSimulated && s.states.room.Bodies[i].Owner != 0 && b.Motion != rules.Motion{}:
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
