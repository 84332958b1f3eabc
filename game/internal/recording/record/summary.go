package record

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// summaryVersion changes when a field of the summary is removed or changes its
// meaning.
const summaryVersion = 1

// A Summary is what a recording found, and the contents of its SummaryFile.
type Summary struct {
	Version   int     `json:"version"`
	Command   string  `json:"command"`
	Scene     string  `json:"scene"` // "replay" for a saved game
	Seed      uint64  `json:"seed"`
	StartS    float64 `json:"start_s"`
	DurationS float64 `json:"duration_s"`
	Comparison
	// FirstDivergence is nil if sync off never diverged, or was not compared.
	FirstDivergence *Divergence `json:"first_divergence"`
	Sweep           *Sweep      `json:"sweep,omitempty"`
}

// A Comparison is the modes compared over one network.
type Comparison struct {
	Network Network                `json:"network"`
	Modes   map[player.Mode]Result `json:"modes"`
}

// A Network is the conditions of a comparison.
type Network struct {
	Name     string  `json:"name"`
	Link     string  `json:"link"` // "stream" or "datagram"
	RTTMs    float64 `json:"rtt_ms"`
	JitterMs float64 `json:"jitter_ms"`
	Loss     float64 `json:"loss"`
}

// A Result is how one mode did.
type Result struct {
	ErrorPx  Spread  `json:"error_px"`
	DelayMs  float64 `json:"delay_ms"`
	KbitPerS float64 `json:"kbit_per_s"` // received, with WebSocket framing
	// GrabResponseMs is the slowest, or nil if nothing at rest was dragged.
	GrabResponseMs  *float64 `json:"grab_response_ms"`
	FrozenFramesPct float64  `json:"frozen_frames_pct"`
}

// A Spread is taken over every body in every frame.
type Spread struct {
	Median float64 `json:"median"`
	P99    float64 `json:"p99"`
	Max    float64 `json:"max"`
}

func summarise(o *Options, trials []*trial) *Summary {
	s := &Summary{
		Version: summaryVersion, Command: o.Command, Scene: o.subject(), Seed: o.Settings.Seed,
		StartS: o.Start.Seconds(), DurationS: o.Duration.Seconds(),
		Comparison: newComparison(link{Conditions: o.Network}),
	}
	for _, t := range trials {
		s.Modes[t.mode] = t.result()
		if t.detective == nil {
			continue
		}
		if s.FirstDivergence = t.detective.verdict(t.first - rules.Ticks(o.Start)); s.FirstDivergence != nil {
			s.FirstDivergence.MidGame = t.show != nil && t.show.MidGame
		}
	}
	return s
}

func newComparison(over link) Comparison {
	n := Network{presetName(over.Conditions), "stream", milliseconds(over.RTT), milliseconds(over.Jitter), over.Loss}
	if over.datagram {
		n.Link = "datagram"
	}
	return Comparison{n, make(map[player.Mode]Result)}
}

func (t *trial) result() Result {
	score := t.client.Score()
	var response *float64
	if len(t.meter.Responses) > 0 {
		response = new(milliseconds(t.meter.Response))
	}
	return Result{
		ErrorPx:         Spread{round(score.Median, errorDigits), round(score.P99, errorDigits), round(score.Max, errorDigits)},
		DelayMs:         milliseconds(score.Delay),
		KbitPerS:        round(score.DownKbps, 2),
		GrabResponseMs:  response,
		FrozenFramesPct: round(t.meter.Frozen.Percent(), 2),
	}
}

func (s *Summary) write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}

// writeTable writes a row for each tick, with each mode's mean and largest error.
func writeTable(w io.Writer, o *Options, trials []*trial) error {
	number := func(v float64) string { return strconv.FormatFloat(round(v, errorDigits), 'f', -1, 64) }
	table := csv.NewWriter(w)
	row := []string{"tick", "time_s"}
	for _, t := range trials {
		row = append(row, t.mode.String()+"_mean_px", t.mode.String()+"_max_px")
	}
	_ = table.Write(row) // an error stays until Error is asked
	for i := range o.ticks() {
		row = append(row[:0], strconv.FormatInt(int64(trials[0].first+i), 10), number(seconds(rules.Ticks(o.Start)+i)))
		for _, t := range trials {
			row = append(row, number(t.errors[i].mean()), number(t.errors[i].largest))
		}
		_ = table.Write(row)
	}
	table.Flush()
	return table.Error()
}

// errorDigits are the decimals kept of an error in pixels.
const errorDigits = 4

func round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale) / scale
}

func seconds(ticks rules.Tick) float64 { return round(float64(ticks)/rules.TickRate, 4) }
