package bench

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

func TestRainHasTheDocumentedFlags(t *testing.T) {
	for _, c := range []struct {
		boxes, width int
		rate         float64
	}{{200, 1280, 40}, {901, 5760, 180.2}, {1000, 6400, 200}} {
		if s := rain(c.boxes, 1); s.Width != c.width || s.SpawnRate != c.rate {
			t.Errorf("%d boxes: %+v", c.boxes, s)
		}
	}
}

func TestBandwidthMeasuresAFullRoomExactly(t *testing.T) {
	row, err := measureBandwidth(t.Context(), world.Config{Settings: rain(200, 1)}, player.Snap, time.Second)
	if err != nil || row.Bodies != 200 || row.Frames != rules.TickRate || row.MaxError > rules.Quantum || row.BitsPerBox <= 0 {
		t.Errorf("%+v, %v", row, err)
	}
}

func TestTickAndScalingMeasureWhatTheySay(t *testing.T) {
	result, err := measureTick(t.Context(), rain(100, 1), 3, 10)
	if err != nil || result.Boxes != 100 || result.Clients != 3 || result.StepMs > result.TickMs {
		t.Errorf("%+v, %v", result, err)
	}
	if row, err := measureScaling(t.Context(), 1, 100, 10); err != nil || row.Objects != 100 || row.Memory <= 0 {
		t.Errorf("%+v, %v", row, err)
	}
}

func TestEveryBenchmarkStopsWhenAsked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, b := range All() {
		if _, err := b.Run(ctx, Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", b.Name, err)
		}
	}
}

// BenchmarkTick is "boxfall bench tick" in a form that go test can profile.
func BenchmarkTick(b *testing.B) {
	for b.Loop() {
		result, err := measureTick(b.Context(), rain(tickBoxes, 1), tickClients, 10*rules.TickRate)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(result.StepMs, "step-ms")
		b.ReportMetric(result.CaptureMs, "capture-ms")
		b.ReportMetric(result.RulesMs, "rules-ms")
		b.ReportMetric(result.EncodeMs, "encode-ms")
		b.ReportMetric(result.OverStepPct, "%-over-step")
	}
}

func TestATableHasAColumnForEachTaggedField(t *testing.T) {
	type row struct {
		Mode    player.Mode `col:"mode"`
		Hidden  int
		Percent *float64 `col:"share,%.1f%%"`
	}
	if got, want := table(row{player.Snap, 1, new(2.25)}, row{}), "mode\tshare\nsnap\t2.2%\noff\t-\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
