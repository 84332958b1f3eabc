package rig_test

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

func TestALateJoinerInEverySyncedModeLiftsAMapsHingedAndOwnedProps(t *testing.T) {
	level := rules.DefaultSettings(rules.Bridge).Room().Level()
	corner := *level.Props[len(level.Props)-1].Def
	corner.OwnerSimulated = true
	level.Props = append(level.Props[:len(level.Props)-1:len(level.Props)-1], rules.Body{Def: &corner, Pose: level.Props[len(level.Props)-1].Pose})
	settings := rules.DefaultSettings(rules.Custom)
	var err error
	if settings.Map, err = rules.NewMap(level); err != nil {
		t.Fatal(err)
	}
	for _, mode := range player.Modes() {
		if mode == player.Off {
			continue
		}
		r, err := rig.New(rig.Config{World: world.Config{Settings: settings}, Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		r.Start()
		r.Run(time.Second)
		client := r.Join(rig.ClientConfig{Player: player.Config{Mode: mode}, Net: feel.Distant, Every: 2})
		r.Run(2 * time.Second)
		for _, i := range []int{3, len(level.Props) - 1} {
			b := r.Server().Bodies[i]
			up := bot.Point(b.Pose.Pos().Sub(rules.Vec{Y: 60}))
			feel.Perform(r, client, bot.NewScript(
				bot.Move{For: 200 * time.Millisecond, To: bot.Body(b.ID)},
				bot.Move{For: 300 * time.Millisecond, To: up, Do: player.Input{Grab: true}},
				bot.Move{For: time.Hour, Do: player.Input{Grab: true}},
			))
			r.Run(2 * time.Second)
			truth, drawn := r.Server().Body(b.ID), client.Player.Frame().Body(b.ID)
			if client.Err != nil || drawn == nil || drawn.Size != truth.Size || drawn.Pose.Pos().Sub(truth.Pose.Pos()).Len() > 3 || b.Pose.Y-truth.Pose.Y < 50 {
				t.Errorf("seed %d, %v: prop %d went from %v to %v, and is drawn as %+v; error %v", seed, mode, b.Prop, b.Pose, truth.Pose, drawn, client.Err)
			}
		}
	}
}

func TestAMapWithTheMostSolidsReachesALateJoiner(t *testing.T) {
	level := rules.NewLevel(rules.Pour, rules.MaxWidth)
	for i := range rules.MaxSolids {
		level.Solids = append(level.Solids, rules.Solid(rules.Rectangle(8, 30), rules.Vec{X: float64(8 * (i % 4000)), Y: float64(600 - i/4000*40)}))
	}
	settings := rules.DefaultSettings(rules.Custom)
	settings.SpawnRate = 4
	var err error
	if settings.Map, err = rules.NewMap(level); err != nil {
		t.Fatal(err)
	}
	r, err := rig.New(rig.Config{World: world.Config{Settings: settings}, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	r.Start()
	r.Run(time.Second)
	client := r.Join(rig.ClientConfig{Player: player.Config{Mode: player.Smooth}, Net: feel.Distant, Every: 2})
	r.Run(4 * time.Second)
	if f := client.Player.Frame(); client.Err != nil || f.Room.Map.Sum() != settings.Map.Sum() || len(f.Bodies) < 10 {
		t.Errorf("seed %d: it has %d solids and %d boxes; error %v", seed, len(f.Room.Level().Solids), len(f.Bodies), client.Err)
	}
}
