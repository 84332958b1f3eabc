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
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/folder"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// The files of a recording, beside its pictures.
const (
	ReportFile     = "index.html"
	divergenceFile = "divergence.csv"
	tableFile      = "summary.csv"
	sweepFile      = "sweep.csv"
	summaryFile    = "summary.json"
)

// A recording is one run, from its options to its summary.
type recording struct {
	*Options
	out     *folder.Folder
	trials  []*trial // in the order of the networks, and then of the modes
	movies  []*movie
	summary *Summary

	mu   sync.Mutex
	done time.Duration // of trials, for the progress
}

// Run makes a recording in dir. If it fails, or ctx ends, the files in dir are
// as they were.
func Run(ctx context.Context, dir string, o Options) (_ *Summary, err error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	pictures := []layout{comparison, overlay, allModes, versusModes}[:2+len(o.Networks)]
	var names []string
	for _, p := range pictures {
		for _, format := range o.Formats {
			names = append(names, p.file(format))
		}
	}
	if o.Sweep {
		names = append(names, sweepFile)
	}
	r := &recording{Options: &o}
	if r.out, err = folder.Open(dir, append(names, divergenceFile, tableFile, summaryFile, ReportFile)...); err != nil {
		return nil, err
	}
	defer r.out.Close()

	if err := r.film(ctx, pictures, layout.file); err != nil {
		return nil, err
	}
	if o.Sweep {
		if r.summary.Sweep, err = r.sweep(ctx); err != nil {
			return nil, err
		}
		err = r.writeTable(sweepFile, slices.Concat(r.summary.Sweep.Presets, r.summary.Sweep.Loss))
	}
	err = errors.Join(err, r.writeDivergence(), r.writeTable(tableFile, r.summary.Comparisons()), r.writeSummary(), r.writeReport(), ctx.Err())
	if err != nil {
		return nil, err
	}
	return r.summary, r.out.Commit()
}

// RunToFile is Run for only the first of its pictures, which goes to a file in the
// one format that the options have.
func RunToFile(ctx context.Context, path string, o Options) (_ *Summary, err error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	r, name := &recording{Options: &o}, filepath.Base(path)
	if r.out, err = folder.Open(filepath.Dir(path), name); err != nil {
		return nil, err
	}
	defer r.out.Close()
	if err := r.film(ctx, []layout{comparison}, func(layout, film.Format) string { return name }); err != nil {
		return nil, err
	}
	return r.summary, r.out.Commit()
}

// film runs a trial of each mode over each network, and paints pictures as they go.
func (r *recording) film(ctx context.Context, pictures []layout, file func(layout, film.Format) string) error {
	region, err := framing(ctx, r.Options)
	if err != nil {
		return err
	}
	for _, network := range r.Networks {
		for _, source := range r.Modes {
			t, err := newTrial(r.Options, source, network)
			if err != nil {
				return err
			}
			if r.trials = append(r.trials, t); r.Timeline {
				t.addTimeline()
			}
		}
	}
	for _, p := range pictures {
		m := newMovie(r.Options, p, r.trials, region)
		defer m.Abandon()
		for _, format := range r.Formats {
			if err := m.Start(r.out.Writer(file(p, format)), format, r.FPS); err != nil {
				return err
			}
		}
		r.movies = append(r.movies, m)
	}

	for _, frame := range film.Frames(r.Duration, r.FPS, r.Formats...) {
		if err := each(r.trials, func(t *trial) error { return t.runTo(ctx, rules.Ticks(r.Start+frame.At)) }); err != nil {
			return err
		}
		if err := each(r.movies, func(m *movie) error { return m.addFrame(frame) }); err != nil {
			return err
		}
		r.progress(filmCost * frame.Lasts)
	}
	if err := errors.Join(each(r.trials, func(t *trial) error { return t.finish(ctx) }), each(r.movies, (*movie).Close)); err != nil {
		return err
	}
	return r.summarise(ctx)
}

// filmCost is roughly how many trials of a sweep cost as much as the pictures.
const filmCost = 25

// progress adds work that is done, in seconds of trial, from any goroutine.
func (r *recording) progress(work time.Duration) {
	cost := filmCost
	if r.Sweep {
		cost += len(r.sweptNetworks()) * len(r.computed())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done += work; r.Progress != nil {
		r.Progress(min(r.done.Seconds()/r.Duration.Seconds()/float64(cost), 1))
	}
}

// each calls f for every item at once, and waits.
func each[T any](items []T, f func(T) error) error {
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return f(item) })
	}
	return group.Wait()
}
