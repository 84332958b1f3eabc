package bot_test

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// atTheLimits is every block, piece and joint that a scene may have: trains as long as
// a machine may be, with a motor on every wheel, heaped four deep on a floor of blocks.
func atTheLimits() (b rules.Build) {
	for i := range rules.DefaultMaxBlocks {
		b.Blocks = append(b.Blocks, rules.BlockState{Cell: rules.Cell{X: int16(i % 800), Y: int16(16 - i/800)}, Health: 3})
	}
	for i := range rules.MaxPieces {
		train, place := i/rules.MaxMachine, i%rules.MaxMachine
		piece := rules.Piece{Kind: rules.KindPlank, Pose: rules.Pose{X: float64(3000 + train/4*12000 + place/2*180), Y: float64(440 - train%4*70)}}
		joint := rules.MapJoint{A: rules.PropNumber(i + 1), B: rules.PropNumber(i - 1), Joint: rules.Joint{AtA: rules.Vec{X: -90}, AtB: rules.Vec{X: 90}}}
		if place%2 == 1 {
			piece.Kind, joint.B, joint.Joint = rules.KindWheel, rules.PropNumber(i), rules.Joint{Kind: rules.Motor, Speed: 12, Torque: 50_000}
		} else if place == 0 {
			joint.B, joint.Joint = 0, rules.Joint{Kind: rules.Rope, AtB: piece.Pose.Pos(), Length: rules.MaxJointLength}
		}
		b.Pieces, b.Joints = append(b.Pieces, piece), append(b.Joints, joint)
	}
	return b
}

// A timedRoom adds up the time that the server takes.
type timedRoom struct {
	*world.World
	spent time.Duration
}

func (r *timedRoom) Update(now time.Time) time.Time {
	defer func(began time.Time) { r.spent += time.Since(began) }(time.Now())
	return r.World.Update(now)
}

// BenchmarkARoomAtTheLimits gives the share of real time that the server needs while
// a player drives each machine to and fro. Under 1 is full pace.
func BenchmarkARoomAtTheLimits(b *testing.B) {
	settings := rules.Settings{Scene: rules.Rain, Width: rules.MaxWidth}
	w, err := world.New(world.Config{Settings: settings, Saved: rules.SavedRoom{Builds: map[string]rules.Build{"rain": atTheLimits()}}})
	if err != nil {
		b.Fatal(err)
	}
	room := &timedRoom{World: w}
	r, err := rig.New(rig.Config{Host: room})
	if err != nil {
		b.Fatal(err)
	}
	for first := 0; first < rules.MaxPieces; first += rules.MaxMachine {
		r.Join(rig.ClientConfig{Player: player.Config{Mode: player.Snap}, Every: 4, Input: func(_ time.Time, f *player.Frame) (in player.Input) {
			if bodies := r.Server().Bodies; f.Joined {
				at := bodies[first].Pose.Pos()
				in.View, in.Drive = rules.Rect{Min: at, Max: at}.Grow(640), int8(f.Tick/rules.TickRate%2*2)-1
				if f.Tick%rules.TickRate < 4 {
					in.Edit = rules.Edit{Action: rules.TakeMotors, A: bodies[first].ID}
				}
			}
			return in
		}})
	}
	r.Run(3 * time.Second)
	room.spent = 0
	for b.Loop() {
		r.Step()
	}
	moving := 0
	for _, body := range r.Server().Bodies {
		if body.Motion != (rules.Motion{}) {
			moving++
		}
	}
	b.ReportMetric(float64(moving), "moving")
	b.ReportMetric(float64(room.spent)/float64(rules.Duration(rules.Tick(b.N))), "of-real-time")
}
