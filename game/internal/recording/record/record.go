// Package record compares the sync modes with no display, and writes what it
// finds as GIFs, a table, a summary and a web page.
//
// Each mode gets a trial: a real server and a real player on virtual time, with
// the same seed, the same input and the same luck on the network. The trials
// are stepped side by side, and each frame is painted and compressed as it
// comes, so memory does not grow with the length of a recording. Nothing here
// reads a clock: the same options give the same bytes.
package record

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/recording/record/folder"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// The files of a recording.
const (
	ComparisonFile = "sync-vs-desync.gif"
	OverlayFile    = "overlay.gif"
	ModesFile      = "modes.gif"
	TableFile      = "divergence.csv"
	SummaryFile    = "summary.json"
	ReportFile     = "index.html"
)

// Run makes a recording in dir. If it fails, or ctx ends, the files in dir are
// as they were.
func Run(ctx context.Context, dir string, o Options) (*Summary, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	out, err := folder.Open(dir, ComparisonFile, OverlayFile, ModesFile, TableFile, SummaryFile, ReportFile)
	if err != nil {
		return nil, err
	}
	defer out.Close()

	if o.hands, err = rehearse(ctx, &o); err != nil {
		return nil, err
	}
	progress := newProgress(&o)
	trials, err := film(ctx, &o, out, progress)
	if err != nil {
		return nil, err
	}
	summary := summarise(&o, trials)
	if o.Sweep {
		if summary.Sweep, err = sweep(ctx, &o, progress); err != nil {
			return nil, err
		}
	}
	if err := writeTable(out.Writer(TableFile), &o, trials); err != nil {
		return nil, err
	}
	if err := summary.write(out.Writer(SummaryFile)); err != nil {
		return nil, err
	}
	if err := writeReport(out, &o, summary, trials); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return summary, out.Commit()
}

// film runs a trial of each mode, and paints the GIFs as they go.
func film(ctx context.Context, o *Options, out *folder.Folder, progress *progress) ([]*trial, error) {
	trials := make([]*trial, len(o.Modes))
	for i, mode := range o.Modes {
		var err error
		if trials[i], err = newTrial(o, mode, link{Conditions: o.Network}); err != nil {
			return nil, err
		}
	}
	if err := each(trials, func(t *trial) error { return t.cue(ctx) }); err != nil {
		return nil, err
	}
	reels, err := newReels(ctx, o, trials, out)
	if err != nil {
		return nil, err
	}
	// Frames fall on whole hundredths of a second, as a GIF's must, so that
	// each shows the tick of the very moment at which it is seen.
	moment := func(frame int) time.Duration {
		return min(time.Duration(frame)*time.Second/time.Duration(o.FPS), o.Duration).Round(10 * time.Millisecond)
	}
	const shortest = 20 * time.Millisecond
	for frame := 0; frame == 0 || moment(frame) < moment(frame+1); frame++ {
		now, next := moment(frame), moment(frame+1)
		if err := each(trials, func(t *trial) error { return t.runTo(ctx, rules.Ticks(now)) }); err != nil {
			return nil, err
		}
		if err := each(reels, func(r *reel) error { return r.shoot(o.Start+now, max(next-now, shortest)) }); err != nil {
			return nil, err
		}
		progress.add(filmCost * (next - now))
	}
	if err := each(trials, func(t *trial) error { return t.runTo(ctx, o.ticks()-1) }); err != nil {
		return nil, err
	}
	return trials, each(reels, func(r *reel) error { return r.gif.Close() })
}

// each calls f for every item at once, and waits.
func each[T any](items []T, f func(T) error) error {
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return f(item) })
	}
	return group.Wait()
}
