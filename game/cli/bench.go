package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/lab/bench"
)

func benchCommand() command {
	var about strings.Builder
	about.WriteString("With no NAME it runs them all.\n")
	for _, b := range bench.All() {
		fmt.Fprintf(&about, "\n  %-10s %s", b.Name, b.Summary)
	}
	return command{
		name:    "bench",
		operand: "[NAME]",
		summary: "measure bandwidth, speed and feel",
		about:   about.String(),
		setup: func(flags *pflag.FlagSet) action {
			var options bench.Options
			flags.DurationVar(&options.Duration, "duration", 0, "how much play to measure in each case (default: the benchmark's own)")
			flags.Uint64Var(&options.Seed, "seed", 1, "the `number` from which the play and the network's luck follow")
			asJSON := flags.Bool("json", false, "print one JSON object, with a member for each benchmark")
			return func(ctx context.Context, call call) error { return runBench(ctx, call, options, *asJSON) }
		},
	}
}

func runBench(ctx context.Context, call call, options bench.Options, asJSON bool) error {
	if err := checkDuration(options.Duration); err != nil {
		return err
	}
	var names []string
	results := map[string]bench.Result{}
	for _, b := range bench.All() {
		names = append(names, b.Name)
		if call.operand != "" && !strings.EqualFold(call.operand, b.Name) {
			continue
		}
		fmt.Fprintf(call.stderr, "%s: %s\n", b.Name, b.Summary)
		result, err := b.Run(ctx, options)
		if ctx.Err() != nil {
			return fmt.Errorf("the %s benchmark was interrupted", b.Name)
		}
		if err == nil && !asJSON {
			err = bench.Print(call.stdout, result)
		}
		if err != nil {
			return fmt.Errorf("the %s benchmark: %w", b.Name, err)
		}
		results[b.Name] = result
	}
	switch {
	case len(results) == 0:
		return usagef("unknown benchmark %q: the benchmarks are %s", call.operand, strings.Join(names, ", "))
	case asJSON:
		out := json.NewEncoder(call.stdout)
		out.SetIndent("", "  ")
		return out.Encode(results)
	}
	return nil
}
