package bench

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
)

func TestFeelRowKeepsItsJSONNames(t *testing.T) {
	result := feel.Result{Figures: feel.Figures{Response: 17 * time.Millisecond, Correction: 3.456, Frozen: feel.Share{Count: 1, Of: 200}}}
	text, err := json.Marshal(newFeelRow(player.Predict, "distant", feel.Distant, result))
	if err != nil {
		t.Fatal(err)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"mode": `"predict"`, "rtt_ms": "200", "grab_response_ms": "17", "max_correction_px": "3.456", "frozen_frames_pct": "0.5",
	} {
		if got := string(fields[name]); got != want {
			t.Errorf("%s is %q, want %s", name, got, want)
		}
	}
}
