package player_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var monkeys = flag.Uint64("monkeys", 2, "how many seeds of random play to run")

// Three players mash every key on changing networks, at changing frame rates.
// Once they stop, nothing may be left held or out of place.
func TestRandomPlayAlwaysSettlesOnTheServersRoom(t *testing.T) {
	for seed := range *monkeys {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			settings := rules.DefaultSettings(rules.Sandbox)
			settings.Lifetime = 2 * time.Second
			s, random := newStage(t, settings), rand.New(rand.NewPCG(seed, 0))
			var actors []*actor
			for i := range 3 {
				a := s.client(rig.ClientConfig{Player: player.Config{Mode: player.Predict}, Net: distant, Datagram: i == 0, Every: 2})
				a.OnFrame = func(f *player.Frame) { checkFrame(t, f) }
				actors = append(actors, a)
			}
			s.Start()
			for range 250 {
				mash(actors[random.IntN(len(actors))], random)
				s.Run(33 * ms)
			}

			for _, a := range actors {
				a.in, a.Every, a.Paused = player.Input{}, 2, false
				a.Player.SetMode(player.Predict)
				a.Path.Set(distant)
			}
			s.Run(3 * time.Second)
			s.until("the room rests", 30*time.Second, func() bool { return s.World.Awake() == 0 })
			s.Run(3 * time.Second)
			for _, a := range actors {
				if a.agrees(); a.Err != nil || a.frame().Held != 0 {
					t.Errorf("player %d holds %d: %v", a.id(), a.frame().Held, a.Err)
				}
			}
			for _, b := range s.Server().Bodies {
				if b.Owner != 0 && b.Kind != rules.KindBall {
					t.Errorf("player %d still owns %v %d", b.Owner, b.Kind, b.ID)
				}
			}
		})
	}
}

func mash(a *actor, random *rand.Rand) {
	a.Paused = false
	switch bodies := a.frame().Bodies; random.IntN(16) {
	case 0, 1, 2, 3:
		if a.in.Grab = !a.in.Grab; a.in.Grab && len(bodies) > 0 {
			a.press(bodies[random.IntN(1+random.IntN(len(bodies)))].ID) // the first few are fought over
		}
	case 4, 5, 6, 7:
		a.point(rules.Vec{X: random.Float64() * rules.DefaultWidth, Y: random.Float64() * rules.Height})
	case 8:
		a.in.Spawn, a.in.Pour = true, random.IntN(3) == 0
	case 9:
		a.in.Keep, a.in.HandOver = random.IntN(3) == 0, random.IntN(2) == 0
	case 10:
		a.Player.SetMode(append(player.Modes(), player.Predict, player.Predict)[random.IntN(7)])
	case 11:
		a.Path.Set(simnet.Presets()[random.IntN(len(simnet.Presets()))].Conditions())
	case 12:
		a.Every = 1 + random.IntN(6)
	case 13:
		a.in.Place, a.in.Punch = random.IntN(2) == 0, random.IntN(2) == 0
	case 14:
		a.Paused = true
	case 15:
		a.in.Clear = true
	}
}

func checkFrame(t *testing.T, f *player.Frame) {
	t.Helper()
	if len(f.Shown) != len(f.Bodies) {
		t.Fatalf("%d bodies are shown as %d", len(f.Bodies), len(f.Shown))
	}
	arena := rules.Rect{Max: rules.Vec{X: float64(f.Room.Width), Y: rules.FloorY}}.Grow(150) // extrapolation overshoots
	for i, b := range f.Bodies {
		if !arena.Contains(b.Pose.Pos()) || math.IsNaN(b.Pose.Angle+b.At) {
			t.Fatalf("mode %v draws %+v, %+v", f.Mode, b, f.Shown[i])
		}
	}
}
