package record

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// summaryVersion changes when a field of the summary is removed or changes its
// meaning.
const summaryVersion = 1

// A Summary is what a recording found, and the contents of summary.json.
type Summary struct {
	Version   int     `json:"version"`
	Command   string  `json:"command"`
	Scene     string  `json:"scene"` // "replay" for a saved game
	Seed      uint64  `json:"seed"`
	StartS    float64 `json:"start_s"`
	DurationS float64 `json:"duration_s"`
	// Skipped names what the map had, and the game left out.
	Skipped []string `json:"skipped,omitempty"`
	Comparison
	// Versus is the same over the second network, if there is one.
	Versus *Comparison `json:"versus,omitempty"`
	// ServersDiffer is true if the servers in a picture played different games.
	ServersDiffer bool `json:"servers_differ"`
	// FirstDivergence is nil if sync off never diverged, or was not compared.
	FirstDivergence *Divergence `json:"first_divergence"`
	Sweep           *Sweep      `json:"sweep,omitempty"`
}

// A Comparison is the modes compared over one network.
type Comparison struct {
	Network Network                  `json:"network"`
	Modes   map[replay.Source]Result `json:"modes"`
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
	ErrorPx Spread  `json:"error_px"`
	DelayMs float64 `json:"delay_ms"`
	// KbitPerS is received, with framing. It is nil for a recording, and for
	// lockstep on one that does not tell all that the players did.
	KbitPerS *float64 `json:"kbit_per_s"`
	// GrabResponseMs is the slowest, or nil if nothing at rest was dragged.
	GrabResponseMs *float64 `json:"grab_response_ms"`
	// GrabApart means that it is from a separate game, as this one had no such grab.
	GrabApart       bool    `json:"grab_apart"`
	FrozenFramesPct float64 `json:"frozen_frames_pct"`
	// Status says why the mode could not do all that it should, if that lasted.
	Status string `json:"status,omitempty"`
}

// A Spread is taken over every body in every frame.
type Spread struct {
	Median float64 `json:"median"`
	P99    float64 `json:"p99"`
	Max    float64 `json:"max"`
}

func (r *recording) summarise(ctx context.Context) (err error) {
	s := &Summary{
		Version: summaryVersion, Command: r.Command, Scene: r.subject(), Seed: r.Settings.Seed,
		StartS: r.Start.Seconds(), DurationS: r.Duration.Seconds(),
		Skipped: r.trials[0].shot.Server.Room.Level().Skipped, Comparison: newComparison(r.Networks[0]),
		ServersDiffer: slices.ContainsFunc(r.movies, func(m *movie) bool { return m.serversDiffer }),
	}
	if len(r.Networks) > 1 {
		s.Versus = new(newComparison(r.Networks[1]))
	}
	for i, t := range r.trials {
		s.Comparisons()[i/len(r.Modes)].Modes[t.source] = t.result()
	}
	if r.summary = s; r.trials[0].diagnosis != nil { // sync off is the worst mode, and so the first
		s.FirstDivergence, err = r.trials[0].divergence(ctx)
	}
	return err
}

// Comparisons returns one for each network.
func (s *Summary) Comparisons() []Comparison {
	if s.Versus == nil {
		return []Comparison{s.Comparison}
	}
	return []Comparison{s.Comparison, *s.Versus}
}

func newComparison(over replay.Network) Comparison {
	n := Network{over.Name(), "stream", milliseconds(over.RTT), milliseconds(over.Jitter), over.Loss}
	if over.Datagram {
		n.Link = "datagram"
	}
	return Comparison{n, make(map[replay.Source]Result)}
}

func (r *recording) writeSummary() error {
	encoder := json.NewEncoder(r.out.Writer(summaryFile))
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r.summary)
}

// errorDigits are the decimals kept of an error in pixels.
const errorDigits = 4

func round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale) / scale
}

func seconds(ticks rules.Tick) float64 { return round(float64(ticks)/rules.TickRate, 4) }
