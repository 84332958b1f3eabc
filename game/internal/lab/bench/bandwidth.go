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
	Workload   string      `json:"workload"`
	Mode       player.Mode `json:"mode"`
	Bodies     float64     `json:"bodies"`
	MaxKbps    int         `json:"max_kbps"`
	DownKbps   float64     `json:"down_kbit_per_s"`
	UpKbps     float64     `json:"up_kbit_per_s"`
	BitsPerBox float64     `json:"bits_per_box_per_tick"`
	Frames     float64     `json:"frames_per_s"`
	P99Error   float64     `json:"p99_error_px"`
	MaxError   float64     `json:"max_error_px"`
}

type bandwidthResult []bandwidthRow

// heapTime is how long the heap takes to fall, with time for the last box to land.
const heapTime = 7 * time.Second

func bandwidth(ctx context.Context, o Options) (Result, error) {
	// Rain that stops at 1,000 boxes, which stay.
	heap := world.Config{Settings: rain(1000, o.Seed), Limits: world.Limits{Boxes: 1000}}
	heap.Settings.Lifetime = 0

	var result bandwidthResult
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
	bodies := 0
	run := func(ticks rules.Tick) error {
		for range ticks {
			r.Step()
			bodies += len(r.Server().Bodies)
			if err := cmp.Or(ctx.Err(), client.Err); err != nil {
				return err
			}
		}
		return nil
	}
	if err := run(rules.Ticks(cmp.Or(room.Settings.Lifetime, heapTime))); err != nil { // until the room is full
		return bandwidthRow{}, err
	}
	client.ResetScore()
	bodies = 0
	ticks, framesBefore := max(rules.Ticks(d), 1), client.Player.Frame().Stats.Frames
	if err := run(ticks); err != nil {
		return bandwidthRow{}, err
	}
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
	}, nil
}

func (rows bandwidthResult) Table() string {
	table := "workload\tbodies\tcap\tdown kbit/s\tup kbit/s\tbits/box/tick\tframes/s\tp99 error px\tmax error px\n"
	for _, r := range rows {
		limit := "none"
		if r.MaxKbps > 0 {
			limit = fmt.Sprint(r.MaxKbps)
		}
		table += fmt.Sprintf("%s\t%.0f\t%s\t%.1f\t%.1f\t%.2f\t%.0f\t%.3f\t%.3f\n",
			r.Workload, r.Bodies, limit, r.DownKbps, r.UpKbps, r.BitsPerBox, r.Frames, r.P99Error, r.MaxError)
	}
	return table
}
