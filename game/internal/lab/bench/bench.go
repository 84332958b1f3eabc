// Package bench holds the measurements behind "boxfall bench", a file each.
//
// Bytes and errors are measured on virtual time, and are the same on every run.
// Times are not, so each is given beside a floor measured in the same run.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Benchmark is one named measurement.
type Benchmark struct {
	Name    string
	Summary string
	Run     func(context.Context, Options) (Result, error)
}

// All lists the benchmarks, in the order that they run.
func All() []Benchmark {
	return []Benchmark{
		{"bandwidth", "bytes for 200 boxes, for a room at rest, and for 901 boxes under a cap", bandwidth},
		{"tick", "the cost of replication beside the physics, and how it grows", tick},
		{"fanout", "256 clients on real sockets beside bare writes, and where it stops keeping up", fanout},
		{"crowd", "16 to 256 players who move, grab and pour, on real sockets", measureCrowds},
		{"feel", "drags, throws, catches and shoves, for each sync mode and network", measureFeel},
		{"play", "overlap, jolts and error in unscripted play, for each network and transport", play},
	}
}

// Options apply to every benchmark.
type Options struct {
	// Duration is how much play each case measures, after its warm-up. Zero is
	// the benchmark's own choice.
	Duration time.Duration
	// Seed decides the play and the network's luck. A case of several games
	// counts on from it.
	Seed uint64
}

// A Result is a benchmark's figures. It also marshals to JSON.
type Result interface {
	// Table returns the figures for people, a line a row with tabs between the
	// columns. An empty line starts another table.
	Table() string
}

// Print writes a result with its columns aligned.
func Print(w io.Writer, r Result) error {
	for text := range strings.SplitSeq(strings.TrimSpace(r.Table()), "\n\n") {
		columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
		if _, err := fmt.Fprintf(columns, "%s\n\n", text); err != nil {
			return err
		}
		if err := columns.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// table has a line for each row, and a column for each field that is tagged
// col:"HEADING,FORMAT". A nil pointer is a figure that could not be measured.
func table[Row any](rows ...Row) string {
	lines := make([][]string, 1+len(rows))
	for field := range reflect.TypeFor[Row]().Fields() {
		heading, format, _ := strings.Cut(field.Tag.Get("col"), ",")
		if heading == "" {
			continue
		}
		lines[0] = append(lines[0], heading)
		for i, row := range rows {
			cell := "-"
			if value := reflect.Indirect(reflect.ValueOf(row).FieldByIndex(field.Index)); value.IsValid() {
				cell = fmt.Sprintf(cmp.Or(format, "%v"), value)
			}
			lines[1+i] = append(lines[1+i], cell)
		}
	}
	var text strings.Builder
	for _, cells := range lines {
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return text.String() + "\n"
}

// rows are a Result that is one table.
type rows[Row any] []Row

func (r rows[Row]) Table() string { return table(r...) }

// round keeps three decimals, which is more than any figure here deserves.
func round(v float64) float64 { return math.Round(v*1000) / 1000 }

func milliseconds(d time.Duration) float64 { return round(d.Seconds() * 1000) }

// rain returns the standard workload: a steady number of boxes, nearly all of
// which move on every tick, at 200 to each 1280 pixels of the arena's width.
func rain(boxes int, seed uint64) rules.Settings {
	s := rules.DefaultSettings(rules.Rain)
	s.Seed, s.SpawnRate = seed, float64(boxes)/s.Lifetime.Seconds()
	s.Width = boxes / 100 * rules.DefaultWidth / 2
	return s
}
