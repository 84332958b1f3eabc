package record

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func cell(v float64) string { return strconv.FormatFloat(round(v, errorDigits), 'f', -1, 64) }

// optionalCell is empty for a figure that is not known.
func optionalCell(v *float64) string {
	if v == nil {
		return ""
	}
	return cell(*v)
}

// writeDivergence writes a row for each tick, with each trial's mean and largest error.
func writeDivergence(w io.Writer, o *Options, trials []*trial) error {
	table := csv.NewWriter(w)
	row := []string{"tick", "time_s"}
	for i, t := range trials {
		name := t.source.String()
		if i >= len(o.Modes) {
			name = "versus_" + name
		}
		row = append(row, name+"_mean_px", name+"_max_px")
	}
	_ = table.Write(row) // an error stays until Error is asked
	for i := range o.ticks() {
		row = append(row[:0], strconv.FormatInt(int64(rules.Ticks(o.Start)+i), 10), cell(seconds(rules.Ticks(o.Start)+i)))
		for _, t := range trials {
			row = append(row, cell(t.errors[i].mean()), cell(t.errors[i].largest))
		}
		_ = table.Write(row)
	}
	table.Flush()
	return table.Error()
}

// writeTable writes a row for each mode of each comparison.
func writeTable(w io.Writer, o *Options, comparisons []Comparison) error {
	rows := [][]string{{
		"network", "link", "rtt_ms", "jitter_ms", "loss", "mode", "median_error_px", "p99_error_px", "max_error_px",
		"delay_ms", "grab_response_ms", "frozen_frames_pct", "kbit_per_s",
	}}
	for _, c := range comparisons {
		for _, mode := range o.Modes {
			if r, ok := c.Modes[mode]; ok {
				n, e := c.Network, r.ErrorPx
				rows = append(rows, []string{
					n.Name, n.Link, cell(n.RTTMs), cell(n.JitterMs), cell(n.Loss), mode.String(), cell(e.Median), cell(e.P99), cell(e.Max),
					cell(r.DelayMs), optionalCell(r.GrabResponseMs), cell(r.FrozenFramesPct), optionalCell(r.KbitPerS),
				})
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
