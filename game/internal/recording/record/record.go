// Package record compares the sync modes with no display, and writes what it
// finds as pictures, tables, a summary and a web page.
//
// Each mode gets a trial: a real server and a real player on virtual time, with
// the same seed, the same scripts and the same luck on the network. The trials
// are stepped side by side, and each frame is painted and compressed as it
// comes, so memory does not grow with the length of a recording. Nothing here
// reads a clock: the same options give the same bytes.
package record

import (
	"context"
	"errors"
	"io"
	"math"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/folder"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// The files of a recording, beside its pictures.
const (
	DivergenceFile = "divergence.csv"
	TableFile      = "summary.csv"
	SweepFile      = "sweep.csv"
	SummaryFile    = "summary.json"
	ReportFile     = "index.html"
)

// Run makes a recording in dir. If it fails, or ctx ends, the files in dir are
// as they were.
func Run(ctx context.Context, dir string, o Options) (*Summary, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	var names []string
	for _, p := range o.pictures() {
		for _, format := range o.Formats {
			names = append(names, p.file(format))
		}
	}
	if o.Sweep {
		names = append(names, SweepFile)
	}
	out, err := folder.Open(dir, append(names, DivergenceFile, TableFile, SummaryFile, ReportFile)...)
	if err != nil {
		return nil, err
	}
	defer out.Close()

	progress := newProgress(&o)
	run, err := shoot(ctx, &o, o.pictures(), progress, func(p reelName, f film.Format) io.Writer { return out.Writer(p.file(f)) })
	if err != nil {
		return nil, err
	}
	summary := run.summary
	if o.Sweep {
		if summary.Sweep, err = sweep(ctx, &o, progress); err != nil {
			return nil, err
		}
		err = writeTable(out.Writer(SweepFile), &o, summary.Sweep.all())
	}
	if err := errors.Join(err,
		writeDivergence(out.Writer(DivergenceFile), &o, run.trials),
		writeTable(out.Writer(TableFile), &o, summary.Comparisons()),
		summary.write(out.Writer(SummaryFile)),
		writeReport(out, &o, summary, run.trials, run.reels),
		ctx.Err(),
	); err != nil {
		return nil, err
	}
	return summary, out.Commit()
}

// RunToFile is Run for only the first of its pictures, which goes to a file in the
// one format that the options have.
func RunToFile(ctx context.Context, path string, o Options) (summary *Summary, err error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	err = writeFile(path, func(w io.Writer) error {
		run, err := shoot(ctx, &o, []reelName{comparison}, newProgress(&o), func(reelName, film.Format) io.Writer { return w })
		summary = run.summary
		return err
	})
	return summary, err
}

// writeFile writes one file whole or not at all, with a folder's care for what is there.
func writeFile(path string, write func(io.Writer) error) error {
	name := filepath.Base(path)
	out, err := folder.Open(filepath.Dir(path), name)
	if err != nil {
		return err
	}
	defer out.Close()
	if err := write(out.Writer(name)); err != nil {
		return err
	}
	return out.Commit()
}

// A run is what is left when the trials have been played and filmed.
type run struct {
	trials  []*trial
	reels   []*reel
	summary *Summary
}

// shoot runs a trial of each mode over each network, and paints pictures as they go.
func shoot(ctx context.Context, o *Options, pictures []reelName, progress *progress, file func(reelName, film.Format) io.Writer) (run, error) {
	region, err := framing(ctx, o)
	if err != nil {
		return run{}, err
	}
	var trials []*trial
	for _, network := range o.Networks {
		for _, source := range o.Modes {
			t, err := newTrial(o, source, network)
			if err != nil {
				return run{}, err
			}
			trials = append(trials, t)
		}
	}
	var reels []*reel
	for _, p := range pictures {
		r := newReel(o, p.layOut(o, trials), region)
		defer r.film.Abandon()
		if err := r.film.Start(func(f film.Format) io.Writer { return file(p, f) }); err != nil {
			return run{}, err
		}
		reels = append(reels, r)
	}

	frames := reels[0].film.Frames()
	for _, t := range trials {
		t.camera = shot.NewCamera(t, func(n int) rules.Tick {
			if n >= len(frames) {
				return math.MaxInt64
			}
			return rules.Ticks(o.Start + frames[n].At)
		})
		if o.Timeline {
			t.watch()
		}
	}
	for _, frame := range frames {
		if err := each(trials, func(t *trial) (err error) {
			t.shot, err = t.camera.Next(ctx)
			return err
		}); err != nil {
			return run{}, err
		}
		if err := each(reels, func(r *reel) error { return r.shoot(frame) }); err != nil {
			return run{}, err
		}
		progress.add(filmCost * frame.Lasts)
	}
	if err := errors.Join(
		each(trials, func(t *trial) error { return t.finish(ctx) }),
		each(reels, func(r *reel) error { return r.film.Close() }),
	); err != nil {
		return run{}, err
	}
	s, err := summarise(ctx, o, trials)
	if err != nil {
		return run{}, err
	}
	for _, r := range reels {
		s.ServersDiffer = s.ServersDiffer || r.serversDiffer
	}
	return run{trials, reels, s}, nil
}

// each calls f for every item at once, and waits.
func each[T any](items []T, f func(T) error) error {
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return f(item) })
	}
	return group.Wait()
}
