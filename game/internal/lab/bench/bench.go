// Package bench holds the measurements behind "boxfall bench", a file each.
//
// Bytes and errors are measured on virtual time, and are the same on every run.
// Times are not, so each is given beside a floor measured in the same run.
package bench

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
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
	for table := range strings.SplitSeq(strings.TrimSpace(r.Table()), "\n\n") {
		columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
		if _, err := fmt.Fprintf(columns, "%s\n\n", table); err != nil {
			return err
		}
		if err := columns.Flush(); err != nil {
			return err
		}
	}
	return nil
}
