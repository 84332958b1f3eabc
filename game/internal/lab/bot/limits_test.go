package bot_test

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// atTheLimits is every block, piece and joint that a scene may have: trains as long as
// a machine may be, with a motor on every wheel, heaped four deep on a floor of blocks.
func atTheLimits() (b rules.Build) {
	for i := range world.DefaultLimits().Blocks {
		b.Blocks = append(b.Blocks, rules.Block{Cell: rules.Cell{X: int16(i % 800), Y: int16(16 - i/800)}, Health: 3})
	}
	for i := range rules.MaxPieces {
		train, place := i/rules.MaxMachine, i%rules.MaxMachine
		piece := rules.Body{Def: rules.KindPlank.Def(), Pose: rules.Pose{X: float64(3000 + train/4*12000 + place/2*180), Y: float64(440 - train%4*70)}}
		joint := rules.BodyJoint{A: rules.ID(i + 1), B: rules.ID(i - 1), Joint: rules.Joint{AtA: rules.Vec{X: -90}, AtB: rules.Vec{X: 90}}}
		if place%2 == 1 {
			piece.Def, joint.B, joint.Joint = rules.KindWheel.Def(), rules.ID(i), rules.Joint{Kind: rules.Motor, Speed: 12, Torque: 50_000}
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

func timedRig(b *testing.B, width int, build rules.Build) (*rig.Rig, *timedRoom) {
	b.Helper()
	w, err := world.New(world.Config{Settings: rules.Settings{Scene: rules.Rain, Width: width}, Saved: rules.SavedRoom{Builds: map[string]rules.Build{"rain": build}}})
	if err != nil {
		b.Fatal(err)
	}
	room := &timedRoom{World: w}
	r, err := rig.New(rig.Config{Host: room})
	if err != nil {
		b.Fatal(err)
	}
	return r, room
}

// BenchmarkLimitsTinkered has 16 tinkerers fill an arena that is just wide enough for
// every piece, which leaves a jam of tangled machines, and then go on.
func BenchmarkLimitsTinkered(b *testing.B) {
	r, room := timedRig(b, 4000, rules.Build{})
	began, eyes := r.Now(), new(player.Frame)
	for i := range uint64(16) {
		tinkerer, _ := bot.New("tinker", seed+i)
		r.Join(rig.ClientConfig{Player: player.Config{Mode: player.Snap, Eyes: eyes}, Every: 6, Input: func(now time.Time, _ *player.Frame) player.Input {
			// They look at the server, to spare the benchmark their decoding.
			eyes.Snapshot, eyes.Joined = *r.Server(), now.Sub(began) > time.Second
			return tinkerer.Next(now.Sub(began), eyes)
		}})
	}
	r.Run(45 * time.Second)
	measure(b, r, room)
}

// BenchmarkLimitsDriven has a player drive each machine of atTheLimits to and fro.
func BenchmarkLimitsDriven(b *testing.B) {
	r, room := timedRig(b, rules.MaxWidth, atTheLimits())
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
	measure(b, r, room)
}

// measure gives the share of real time that the server needs. Under 1 is full pace.
func measure(b *testing.B, r *rig.Rig, room *timedRoom) {
	b.Helper()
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
	_, pieces, joints := r.Server().Built()
	b.ReportMetric(float64(pieces), "pieces")
	b.ReportMetric(float64(joints), "joints")
	b.ReportMetric(float64(moving), "moving")
	b.ReportMetric(float64(room.spent)/float64(rules.Duration(rules.Tick(b.N))), "of-real-time")
}
