package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/record"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
)

func recordCommand() command {
	return command{
		name:    "record",
		summary: "compare the sync modes as pictures and a report, with no display",
		about: `
It plays one game in each mode on virtual time, and writes index.html, three pictures and the
figures as CSV and JSON. The same flags give the same bytes. It replaces only files that it
wrote itself.

  boxfall record --out report
  boxfall record --out report --scene sandbox --net mobile --sweep
  boxfall record --out report --modes smooth --net wifi,awful --format mp4,png
  boxfall record --out clip.mp4 --from game.boxfall --modes off,recorded --start 30s --duration 10s
  boxfall record --out still.png --start 6.5s`,
		setup: func(flags *pflag.FlagSet) action { return addRecordFlags(flags).run },
	}
}

func (f *recordFlags) run(ctx context.Context, call call) (err error) {
	var from *replay.File
	if err := f.check(); err != nil {
		return err
	}
	if f.flags.Changed("from") {
		if from, err = openReplay(f.from, call.stderr); err != nil {
			return err
		}
		defer func() { _ = from.Close() }() // it was only read
	}
	o, err := f.options(from)
	if err != nil {
		return err
	}
	for _, format := range o.Formats {
		if err := format.Check(); err != nil {
			return err
		}
	}

	run, written := record.Run, "The report is "+filepath.Join(f.out, record.ReportFile)
	if _, single := f.singleFormat(); single {
		run, written = record.RunToFile, "The picture is "+f.out
	}
	var endProgress func()
	o.Progress, endProgress = progressBar(call.stderr)
	summary, err := run(ctx, f.out, o)
	endProgress()
	if err != nil && ctx.Err() != nil { // ffmpeg hears Ctrl-C too, and may be the first to fail
		return errors.New("interrupted: nothing was written")
	} else if err != nil {
		return err
	}
	return printSummary(call.stdout, summary, o.Modes, written)
}

// openReplay opens a recording, and warns if it was cut short.
func openReplay(path string, stderr io.Writer) (*replay.File, error) {
	file, err := replay.Open(path)
	if err == nil && file.Warning() != "" {
		fmt.Fprintf(stderr, "boxfall: warning: %s\n", file.Warning())
	}
	return file, err
}

// progressBar returns how to move a bar and how to remove it. Anything but a
// terminal gets none.
func progressBar(w io.Writer) (set func(fraction float64), end func()) {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("Recording"),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	// A terminal that cannot be drawn on is no reason to stop recording.
	return func(fraction float64) { _ = bar.Set(int(fraction * (steps - 1))) }, func() { _ = bar.Finish() }
}

func printSummary(w io.Writer, s *record.Summary, modes []replay.Source, written string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, c := range s.Comparisons() {
		if s.Versus != nil {
			fmt.Fprintf(table, "Over %s (%s):\n", c.Network.Name, c.Network.Link)
		}
		fmt.Fprintln(table, "mode\tmedian px\tp99 px\tmax px\tdelay ms\tgrab ms\tkbit/s")
		for _, mode := range modes {
			r, n := c.Modes[mode], record.Number
			fmt.Fprintf(table, "%v\t%s\t%s\t%s\t%s\t%s\t%s\n", mode, n(r.ErrorPx.Median), n(r.ErrorPx.P99), n(r.ErrorPx.Max),
				n(r.DelayMs), record.Optional(r.GrabResponseMs), record.Optional(r.KbitPerS))
		}
		for _, mode := range modes {
			if status := c.Modes[mode].Status; status != "" {
				fmt.Fprintf(table, "%v: %s.\n", mode, status)
			}
		}
		fmt.Fprintln(table)
	}
	if s.FirstDivergence != nil {
		fmt.Fprintf(table, "%v\n\n", s.FirstDivergence)
	} else if slices.Contains(modes, replay.Source(player.Off)) {
		fmt.Fprint(table, "Sync off did not diverge.\n\n")
	}
	fmt.Fprintln(table, written)
	return table.Flush()
}
