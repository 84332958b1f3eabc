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
	"golang.org/x/term"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/record"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const aboutRecord = `
It plays one game in each mode on virtual time, and writes index.html, three pictures and the
figures as CSV and JSON. The same flags give the same bytes. It replaces only files that it
wrote itself.

  boxfall record --out report
  boxfall record --out report --scene sandbox --net mobile --sweep
  boxfall record --out report --modes smooth --net wifi,awful --format mp4,png
  boxfall record --out clip.mp4 --from game.boxfall --modes off,recorded --start 30s --duration 10s
  boxfall record --out still.png --start 6.5s`

func runRecord(ctx context.Context, c *call) (err error) {
	o := record.DefaultOptions()
	out := c.String("out", "", "the `folder` to write to, or a .gif, .png, .mp4 or .webm file for the first picture alone (required)")
	from := c.String("from", "", "a replay `file` to play in place of a scene; all of it, unless --duration is given")
	networks := recordFlags(c, &o)
	if err := c.parse(aboutRecord); err != nil {
		return err
	}
	if *out == "" {
		return usagef("record needs a folder to write to: --out DIR")
	}
	o.Command = commandLine(c)
	if c.Changed("from") {
		if o.From, err = openReplay(c, *from); err != nil {
			return err
		}
		defer o.From.Close()
		if rest := o.From.Length() - o.Start; !c.Changed("duration") || o.Duration > rest {
			o.Duration = rest.Truncate(10 * time.Millisecond)
		}
	}
	o.Networks = networks()

	run, written := record.Run, "The report is "+filepath.Join(*out, record.ReportFile)
	if format, ok := formatOfFile(*out); ok {
		run, written = record.RunToFile, "The picture is "+*out
		switch {
		case o.Sweep:
			return usagef("--sweep needs a folder for its report, and %s is the name of a picture", *out)
		case c.Changed("format") && !slices.Equal(o.Formats, []film.Format{format}):
			return usagef("%s is one %s file: name a folder in --out for --format %s", *out, format, c.Lookup("format").Value)
		case format == film.PNG && c.Changed("start") && !c.Changed("duration"):
			o.Duration = rules.Duration(1) // a still of that very moment
		}
		o.Formats = []film.Format{format}
	}
	if !c.Changed("fps") && !slices.Contains(o.Formats, film.GIF) {
		o.FPS = 60
	}
	if err := o.Validate(); err != nil {
		return usageError{err}
	}
	for _, format := range o.Formats {
		if err := format.Check(); err != nil {
			return err
		}
	}

	var endProgress func()
	o.Progress, endProgress = progressBar(c.stderr)
	summary, err := run(ctx, *out, o)
	endProgress()
	if err != nil && ctx.Err() != nil { // ffmpeg hears Ctrl-C too, and may be the first to fail
		return errors.New("interrupted: nothing was written")
	} else if err != nil {
		return err
	}
	return printSummary(c.stdout, summary, o.Modes, written)
}

// formatOfFile returns the format that a path asks for, unless it is a folder.
func formatOfFile(path string) (format film.Format, ok bool) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "", false
	}
	err := format.Set(filepath.Ext(path))
	return format, err == nil
}

// openReplay opens a recording, and warns if it was cut short.
func openReplay(c *call, path string) (*replay.File, error) {
	file, err := replay.Open(path)
	if err == nil && file.Warning() != "" {
		c.warn(file.Warning())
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
