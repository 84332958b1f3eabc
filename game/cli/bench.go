package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/boxfall/boxfall/game/internal/lab/bench"
	"github.com/boxfall/boxfall/netsync/lab/typed"
)

func runBench(ctx context.Context, c *call) error {
	options := bench.Options{Seed: 1}
	define(c, &options.Duration, "duration", "the `time` of play to measure in each case (default: the benchmark's own)", parseLength)
	define(c, &options.Seed, "seed", "the `number` from which the play and the network's luck follow", typed.Whole[uint64])
	asJSON := c.Bool("json", false, "print one JSON object, with a member for each benchmark")
	about, names := "\nWith no NAME it runs them all.\n", []string{}
	for _, b := range bench.All() {
		about, names = about+fmt.Sprintf("\n  %-10s %s", b.Name, b.Summary), append(names, b.Name)
	}
	if err := c.parse(about); err != nil {
		return err
	}

	results := map[string]bench.Result{}
	for _, b := range bench.All() {
		if c.Arg(0) != "" && !strings.EqualFold(c.Arg(0), b.Name) {
			continue
		}
		fmt.Fprintf(c.stderr, "%s: %s\n", b.Name, b.Summary)
		result, err := b.Run(ctx, options)
		if ctx.Err() != nil {
			return fmt.Errorf("the %s benchmark was interrupted", b.Name)
		}
		if err == nil && !*asJSON {
			err = bench.Print(c.stdout, result)
		}
		if err != nil {
			return fmt.Errorf("the %s benchmark: %w", b.Name, err)
		}
		results[b.Name] = result
	}
	switch {
	case len(results) == 0:
		return usagef("unknown benchmark %q: the benchmarks are %s", c.Arg(0), strings.Join(names, ", "))
	case *asJSON:
		out := json.NewEncoder(c.stdout)
		out.SetIndent("", "  ")
		return out.Encode(results)
	}
	return nil
}
