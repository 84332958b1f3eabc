package player

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// smooth is the mode Smooth: snapshot interpolation. netsync keeps the jitter
// buffer, and extrapolates briefly when that runs dry.
type smooth struct{ *Player }

func startSmooth(p *Player) syncer { return smooth{p} }

func (smooth) advance(time.Duration) {}
func (smooth) prepare() bool         { return true }
func (smooth) hear()                 {}

func (s smooth) draw(f *Frame) bool {
	r := s.room
	if r.extrapolated && !s.switched && !r.jumped {
		s.correctExtrapolation(f)
	}
	f.CopyFrom(&r.viewed)
	f.Bodies = slices.DeleteFunc(f.Bodies, unborn)
	return r.view-r.lastView > r.step+maxStep/2 // as at the end of a long stall
}

// correctExtrapolation eases each body from where the last frame extrapolated it
// to where the snapshots since say that it was.
func (s smooth) correctExtrapolation(last *Frame) {
	for i := range last.Bodies {
		b := &last.Bodies[i]
		if truth, ok := s.room.pose(b.ID, b.At); ok && !last.Shown[i].Predicted && !ownedBall(b) {
			s.easer.absorb(b.ID, s.easer.unease(b), truth)
		}
	}
}

// unborn reports whether a box is at a moment before its birth. A player's spawn
// exists from when it is asked for, and may name a later tick.
func unborn(b rules.Body) bool { return b.Kind == rules.KindBox && b.At < float64(b.Born) }
