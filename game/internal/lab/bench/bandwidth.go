package bench

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// A bandwidthRow is what one player is sent, and sends, in one workload. Bytes
// include WebSocket framing. In snap the error is that of the newest snapshot, so it
// is the codec's alone.
type bandwidthRow struct {
	Workload   string      `json:"workload" col:"workload"`
	Mode       player.Mode `json:"mode"`
	Bodies     float64     `json:"bodies" col:"bodies,%.0f"`
	MaxKbps    int         `json:"max_kbps" col:"cap (0 is none)"`
	DownKbps   float64     `json:"down_kbit_per_s" col:"down kbit/s,%.1f"`
	UpKbps     float64     `json:"up_kbit_per_s" col:"up kbit/s,%.1f"`
	BitsPerBox float64     `json:"bits_per_box_per_tick" col:"bits/box/tick,%.2f"`
	Frames     float64     `json:"frames_per_s" col:"frames/s,%.0f"`
	P99Error   float64     `json:"p99_error_px" col:"p99 error px,%.3f"`
	MaxError   float64     `json:"max_error_px" col:"max error px,%.3f"`
}

// heapTime is how long the heap takes to fall, with time for the last box to land.
const heapTime = 7 * time.Second

func bandwidth(ctx context.Context, o Options) (Result, error) {
	// Rain that stops at 1,000 boxes, which stay.
	heap := world.Config{Settings: rain(1000, o.Seed), Limits: world.Limits{Boxes: 1000}}
	heap.Settings.Lifetime = 0

	var result rows[bandwidthRow]
	for _, c := range []struct {
		name string
		mode player.Mode
		room world.Config
	}{
		{"rain", player.Snap, world.Config{Settings: rain(200, o.Seed)}},
		{"rest", player.Snap, world.Config{Settings: rules.DefaultSettings(rules.Sandbox)}},
		{"capped", player.Snap, world.Config{Settings: rain(901, o.Seed), MaxKbps: 256}},
		{"lockstep-rain", player.Lockstep, world.Config{Settings: rain(200, o.Seed)}},
		{"lockstep-heap", player.Lockstep, heap},
	} {
		row, err := measureBandwidth(ctx, c.room, c.mode, cmp.Or(o.Duration, 10*time.Second))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		row.Workload = c.name
		result = append(result, row)
	}
	return result, nil
}

func measureBandwidth(ctx context.Context, room world.Config, mode player.Mode, d time.Duration) (bandwidthRow, error) {
	r, err := rig.New(rig.Config{World: room, Seed: room.Settings.Seed})
	if err != nil {
		return bandwidthRow{}, err
	}
	client := r.Join(rig.ClientConfig{Player: player.Config{Mode: mode}})
	r.Start()
	if err := r.Play(ctx, cmp.Or(room.Settings.Lifetime, heapTime)); err != nil { // until the room is full
		return bandwidthRow{}, err
	}
	client.ResetScore()
	ticks, framesBefore, bodies := max(rules.Ticks(d), 1), client.Player.Frame().Stats.Frames, 0
	client.OnFrame = func(*player.Frame) { bodies += len(r.Server().Bodies) }
	err = r.Play(ctx, rules.Duration(ticks))
	score, mean := client.Score(), float64(bodies)/float64(ticks)
	return bandwidthRow{
		Mode:       mode,
		Bodies:     round(mean),
		MaxKbps:    room.MaxKbps,
		DownKbps:   round(score.DownKbps),
		UpKbps:     round(score.UpKbps),
		BitsPerBox: round(score.DownKbps * 1000 / rules.TickRate / mean),
		Frames:     round(float64(client.Player.Frame().Stats.Frames-framesBefore) / rules.Duration(ticks).Seconds()),
		P99Error:   round(score.P99),
		MaxError:   round(score.Max),
	}, err
}
