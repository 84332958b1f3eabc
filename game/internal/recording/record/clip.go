package record

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"io"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Clip is a part of a recording, as the replay window shows it.
type Clip struct {
	File    *replay.File
	Show    replay.ShowConfig
	In, Out time.Duration
	Speed   float64
	Camera  picture.Camera // its area gives the size of the clip's arena
	Ghosts  bool
	Format  film.Format
}

// length returns how long the clip plays.
func (c *Clip) length() time.Duration { return time.Duration(float64(c.Out-c.In) / c.Speed) }

// Validate says why the clip cannot be made, if it cannot.
func (c *Clip) Validate() error {
	if c.length() > maxDuration {
		return fmt.Errorf("the clip would last %s, and the limit is %s", brief(c.length().Round(time.Second)), brief(maxDuration))
	}
	return c.Format.Check()
}

// Export writes the clip, and tells progress the fraction done.
func (c Clip) Export(ctx context.Context, w io.Writer, progress func(fraction float64)) error {
	if err := c.Validate(); err != nil {
		return err
	}
	// The badges have a strip of their own above the arena.
	strip := picture.Rect{W: c.Camera.Area.W, H: stripHeight}
	c.Camera.Area.X, c.Camera.Area.Y = 0, strip.H
	f := film.Film{Size: image.Pt(int(strip.W), int(strip.H+c.Camera.Area.H)), FPS: 25, Length: c.length(), Formats: []film.Format{c.Format}}
	if c.Format.Video() {
		f.FPS = 60
	}
	defer f.Abandon()
	if err := f.Start(func(film.Format) io.Writer { return w }); err != nil {
		return err
	}
	canvas, frames := film.NewCanvas(f.Size), f.Frames()
	c.Show.Start = c.In - replay.WarmUp
	camera, err := replay.Film(c.File, c.Show, func(n int) rules.Tick {
		if n >= len(frames) {
			return math.MaxInt64
		}
		return rules.Ticks(c.In + time.Duration(float64(frames[n].At)*c.Speed))
	})
	if err != nil {
		return err
	}
	var pic picture.Picture
	for i, frame := range frames {
		s, err := camera.Next(ctx)
		if err != nil {
			return err
		}
		var style view.Style
		if c.Ghosts {
			style.Ghosts = s.Frame.Ghosts
		}
		draw.Draw(canvas.Image, canvas.Image.Rect, image.NewUniform(picture.Background), image.Point{}, draw.Src)
		pic.Reset()
		view.On(&pic, c.Camera).Frame(&s.Frame, style)
		canvas.Paint(&pic)

		pic.Reset()
		b := newBadges(&pic, strip, 1)
		if c.Show.Source == replay.Recorded && !c.File.ByPlayer() {
			b.name("Server")
		} else {
			b.figures(s)
			b.name(c.title(s.Frame.Mode))
		}
		canvas.Paint(&pic)
		if err := f.Add(canvas.Image, frame); err != nil {
			return err
		}
		progress(float64(i+1) / float64(len(frames)))
	}
	return f.Close()
}

func (c *Clip) title(mode player.Mode) string {
	title := fmt.Sprintf("Sync: %v, on %s", mode, c.Show.Network.Name())
	if c.Show.Source == replay.Recorded {
		title = fmt.Sprintf("Sync: %v, as recorded", mode)
	}
	if c.Speed != 1 {
		title += fmt.Sprintf(" · %g× speed", c.Speed)
	}
	return title
}
