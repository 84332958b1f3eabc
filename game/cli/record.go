package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/record"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func recordCommand() command {
	return command{
		name:    "record",
		summary: "compare the sync modes as GIFs and a report, with no display",
		about: `
It plays one game in each mode on virtual time, and writes index.html, sync-vs-desync.gif,
overlay.gif, modes.gif, divergence.csv and summary.json. The same flags give the same bytes.
It replaces only files that it wrote itself.

  boxfall record --out report
  boxfall record --out report --net perfect
  boxfall record --out report --scene sandbox --net mobile --sweep
  boxfall record --out report --from game.boxfall --start 30s --duration 10s`,
		setup: func(flags *pflag.FlagSet) action { return addRecordFlags(flags).run },
	}
}

type recordFlags struct {
	flags           *pflag.FlagSet
	scene           *sceneFlags
	network         *networkFlags
	out, from, size string
	modes, sync     string
	given           record.Options
}

func addRecordFlags(flags *pflag.FlagSet) *recordFlags {
	f := &recordFlags{flags: flags, given: record.DefaultOptions()}
	o := &f.given
	flags.StringVar(&f.out, "out", "", "the `folder` to write to (required)")
	flags.StringVar(&f.from, "from", "", "a replay `file` to play in place of a scene; all of it, unless --duration is given")
	f.scene = addSceneFlags(flags, o.Settings.Scene)
	f.network = addNetworkFlags(flags, simnet.WiFi)
	flags.StringVar(&f.modes, "modes", player.ModeNames(","), "the `list` of sync modes to compare")
	flags.StringVar(&f.sync, "sync", "", "compare only this `mode` with sync off: short for --modes off,MODE")
	flags.BoolVar(&o.Sweep, "sweep", false, "also measure the modes over every preset and over rising loss")
	flags.DurationVar(&o.Start, "start", 0, "how far into the game to begin")
	flags.DurationVar(&o.Duration, "duration", o.Duration, "how much to record, up to 2m")
	flags.StringVar(&f.size, "size", fmt.Sprintf("%dx%d", o.Size.X, o.Size.Y), "each GIF's `WIDTHxHEIGHT`, or only its width")
	flags.IntVar(&o.FPS, "fps", o.FPS, "the GIFs' `frames` a second, up to 50")
	return f
}

func (f *recordFlags) run(ctx context.Context, call call) error {
	o, err := f.options()
	if err != nil {
		return err
	}
	if f.flags.Changed("from") {
		if o.From, err = openReplay(f.from, call.stderr); err != nil {
			return err
		}
		defer func() { _ = o.From.Close() }() // it was only read
		if rest := o.From.Length() - o.Start; rest < o.Duration || !f.flags.Changed("duration") {
			o.Duration = rest.Truncate(10 * time.Millisecond)
		}
	}
	if err := o.Validate(); err != nil {
		return usageError{err}
	}

	var endProgress func()
	o.Progress, endProgress = progressBar(call.stderr)
	summary, err := record.Run(ctx, f.out, o)
	endProgress()
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted: nothing was written")
	} else if err != nil {
		return err
	}
	return printSummary(call.stdout, summary, o.Modes, filepath.Join(f.out, record.ReportFile))
}

// openReplay opens a recording, and warns if it was cut short.
func openReplay(path string, stderr io.Writer) (*replay.File, error) {
	file, err := replay.Open(path)
	if err == nil && file.Warning() != "" {
		fmt.Fprintf(stderr, "boxfall: warning: %s\n", file.Warning())
	}
	return file, err
}

func (f *recordFlags) options() (o record.Options, err error) {
	o = f.given
	if f.out == "" {
		return o, usagef("record needs a folder to write to: --out DIR")
	}
	for _, name := range []string{"scene", "spawn-rate", "lifetime", "width"} {
		if f.flags.Changed("from") && f.flags.Changed(name) {
			return o, usagef("--%s does not go with --from: the replay has its own", name)
		}
	}
	if o.Settings, err = f.scene.settings(); err != nil {
		return o, err
	}
	if o.Network, err = f.network.conditions(); err != nil {
		return o, err
	}
	if o.Modes, err = f.compared(); err != nil {
		return o, err
	}

	usual := o.Size
	width, height, both := strings.Cut(strings.ToLower(f.size), "x")
	o.Size.X, err = strconv.Atoi(width)
	if o.Size.Y = o.Size.X * usual.Y / usual.X; both && err == nil {
		o.Size.Y, err = strconv.Atoi(height)
	}
	if err != nil {
		return o, usagef("--size must be like 800x500 or 800, and is %q", f.size)
	}
	o.Command = f.command()
	return o, nil
}

// compared returns the modes to compare, from worst to best.
func (f *recordFlags) compared() (modes []player.Mode, err error) {
	names := strings.Split(f.modes, ",")
	if f.flags.Changed("sync") {
		if f.flags.Changed("modes") {
			return nil, usagef("give --sync or --modes, not both")
		}
		names = []string{player.Off.String(), f.sync}
	}
	for _, name := range names {
		mode, err := player.ParseMode(name)
		if err != nil {
			return nil, usageError{err}
		}
		modes = append(modes, mode)
	}
	slices.SortFunc(modes, player.Mode.Compare)
	return slices.Compact(modes), nil
}

// command returns a command line that makes the same recording. It leaves out
// the real folder, so that the files are the same wherever they are written.
func (f *recordFlags) command() string {
	always := []string{"seed", "net"}
	if !f.flags.Changed("from") {
		always = append(always, "scene", "duration")
	}
	words := []string{"boxfall record --out report"}
	f.flags.VisitAll(func(flag *pflag.Flag) {
		switch {
		case flag.Name == "out" || !flag.Changed && !slices.Contains(always, flag.Name):
		case flag.NoOptDefVal == "":
			words = append(words, "--"+flag.Name, shellWord(flag.Value.String()))
		case flag.Value.String() == flag.NoOptDefVal:
			words = append(words, "--"+flag.Name)
		}
	})
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./,:+-]+$`)

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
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

func printSummary(w io.Writer, s *record.Summary, modes []player.Mode, report string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "mode\tmedian px\tp99 px\tmax px\tdelay ms\tgrab ms\tkbit/s")
	for _, mode := range modes {
		r, n, grab := s.Modes[mode], record.Number, "-"
		if r.GrabResponseMs != nil {
			grab = n(*r.GrabResponseMs)
		}
		fmt.Fprintf(table, "%v\t%s\t%s\t%s\t%s\t%s\t%s\n", mode, n(r.ErrorPx.Median), n(r.ErrorPx.P99), n(r.ErrorPx.Max), n(r.DelayMs), grab, n(r.KbitPerS))
	}
	if s.FirstDivergence != nil {
		fmt.Fprintf(table, "\n%v\n", s.FirstDivergence)
	} else if modes[0] == player.Off {
		fmt.Fprintln(table, "\nSync off did not diverge.")
	}
	fmt.Fprintf(table, "\nThe report is %s\n", report)
	return table.Flush()
}
