//go:build !js

package viewer

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/record"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// An export is the marks on a replay's timeline, and the clip being made from them.
type export struct {
	in, out time.Duration
	format  film.Format

	cancel  func() // nil unless a clip is being made
	percent atomic.Int32
	gui.Jobs
}

var clipFormats = []film.Format{film.GIF, film.MP4, film.WebM}

func (v *Screen) exportCommands(c *gui.Canvas) []gui.Command {
	e, at := &v.export, v.Position()
	action := "export " + string(e.format)
	if e.cancel != nil {
		action = fmt.Sprintf("cancel, %d%%", e.percent.Load())
	}
	// A mark that passes the other sends that one to its end of the recording.
	return []gui.Command{
		{Key: ebiten.KeyI, Button: "in", Help: "mark where a clip starts", On: e.in > 0, Do: func() {
			if e.in = at; e.out <= at {
				e.out = v.file.Length()
			}
		}},
		{Key: ebiten.KeyO, Button: "out", Help: "mark where it ends", On: e.out < v.file.Length(), Do: func() {
			if e.out = at; e.in >= at {
				e.in = 0
			}
		}},
		{Key: ebiten.KeyE, Button: action, Help: "export the clip as it is on show", On: e.cancel != nil, Do: func() { v.startExport(c.System) }},
		{Key: ebiten.KeyV, Button: "format", Help: "next format for a clip: gif, mp4, webm", Do: func() {
			e.format = clipFormats[(slices.Index(clipFormats, e.format)+1)%len(clipFormats)]
		}},
	}
}

// startExport makes the clip on another goroutine, or gives up the one being made.
func (v *Screen) startExport(sys gui.System) {
	e := &v.export
	if e.cancel != nil {
		e.cancel()
		return
	}
	clip := record.Clip{
		File: v.file, Setup: v.Setup(), In: e.in, Out: e.out, Speed: v.Speed(),
		Camera: v.Camera, Ghosts: v.ghosts.Command(v.Frame().Mode).On, Format: e.format,
	}
	if err := clip.Validate(); err != nil {
		v.toast = gui.Say("Cannot export: " + err.Error())
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	e.cancel = cancel
	e.percent.Store(0)
	e.Go(func() string {
		defer cancel()
		var file bytes.Buffer
		switch err := clip.Export(ctx, &file, func(done float64) { e.percent.Store(int32(100 * done)) }); {
		case ctx.Err() != nil:
			return "The export was cancelled"
		case err != nil:
			return "Cannot export: " + err.Error()
		default:
			return gui.Saved(sys.Save("boxfall-"+clip.Setup.Source.String(), "."+string(clip.Format), file.Bytes()))
		}
	})
}

func (e *export) close() {
	if e.cancel != nil {
		e.cancel()
	}
	e.Wait()
}

// drawMarks brackets the clip on a timeline's slider.
func (e *export) drawMarks(c *gui.Canvas, slider picture.Rect, length time.Duration) {
	if e.in == 0 && e.out == length {
		return
	}
	track := slider.Pad(gui.SliderKnob, 0)
	x := func(at time.Duration) float64 { return track.X + track.W*at.Seconds()/length.Seconds() }
	marked := picture.Panel(picture.Rect{X: x(e.in) - 1, Y: track.Center().Y - 9, W: x(e.out) - x(e.in) + 2, H: 18}, 3, picture.Fade(picture.Warn, 0.2))
	c.Add(marked, marked.Outline(1.5, picture.Warn))
}
