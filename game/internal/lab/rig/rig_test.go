package rig_test

import (
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const seed = 1

func pour(t *testing.T, mode player.Mode, net simnet.Conditions) rig.Score {
	t.Helper()
	r, err := rig.New(rig.Config{World: world.Config{Settings: rules.DefaultSettings(rules.Pour)}, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	client := r.Join(rig.ClientConfig{Player: player.Config{Mode: mode}, Net: net})
	r.Start()
	r.Run(10 * time.Second)
	score := client.Score()
	if client.Err != nil || score.Samples < 10000 || score.DownKbps <= 0 {
		t.Fatalf("seed %d, %v: %+v, error %v", seed, mode, score, client.Err)
	}
	return score
}

func TestLagIsDelayAndNotError(t *testing.T) {
	got := pour(t, player.Snap, simnet.Conditions{RTT: 200 * time.Millisecond})
	if got.Max > rules.Quantum || got.Delay < 95*time.Millisecond || got.Delay > 110*time.Millisecond {
		t.Errorf("seed %d: %+v, want no error and 100 ms of delay", seed, got)
	}
}

func TestOnlyJitterMakesSyncOffDiverge(t *testing.T) {
	if got := pour(t, player.Off, simnet.Conditions{}); got.Max != 0 {
		t.Errorf("seed %d: on a perfect network %+v", seed, got)
	}
	if got := pour(t, player.Off, simnet.WiFi.Conditions()); got.P99 < rules.BoxSize {
		t.Errorf("seed %d: on wifi %+v", seed, got)
	}
	if got := pour(t, player.Smooth, simnet.WiFi.Conditions()); got.P99 >= 1 {
		t.Errorf("seed %d: synced on wifi %+v", seed, got)
	}
}

func TestTheSameSeedPlaysTheSameGame(t *testing.T) {
	if a, b := pour(t, player.Off, simnet.Awful.Conditions()), pour(t, player.Off, simnet.Awful.Conditions()); a != b {
		t.Errorf("seed %d: %+v, then %+v", seed, a, b)
	}
}

func TestTruthIsKnownOnlyForTheRecentPast(t *testing.T) {
	settings := rules.DefaultSettings(rules.Pour)
	settings.Lifetime = 0
	r, err := rig.New(rig.Config{World: world.Config{Settings: settings}})
	if err != nil {
		t.Fatal(err)
	}
	r.Start()
	r.Run(time.Second / 2)
	before := r.Server().Bodies[0]
	r.Step()
	after := r.Server().Bodies[0]
	want := 0.75*before.Pose.Y + 0.25*after.Pose.Y
	if got, ok := r.Truth(before.ID, before.At+0.25); !ok || math.Abs(got.Y-want) > 1e-9 || after.Pose == before.Pose {
		t.Errorf("between ticks: %v, want y = %v", got, want)
	}
	r.Run(5 * time.Second)
	for _, at := range []float64{-1, before.At, float64(r.Server().Tick) + 0.5} {
		if _, ok := r.Truth(before.ID, at); ok {
			t.Errorf("it knows tick %v on tick %d", at, r.Server().Tick)
		}
	}
}

func TestSpreadNeverFlatters(t *testing.T) {
	var s rig.Spread
	for i := range 1001 {
		s.Add(float64(i) / 10)
	}
	for fraction, want := range map[float64]float64{0: 0, 0.5: 50, 0.99: 99, 1: 100} {
		if got := s.Quantile(fraction); got < want || got > want*1.01 {
			t.Errorf("quantile %v is %v, want %v", fraction, got, want)
		}
	}
}
