package record

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/draw"
	"io"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
)

// A Clip is a part of a recording, as the replay window shows it.
type Clip struct {
	File    *replay.File
	Show    replay.ShowConfig
	In, Out time.Duration
	Speed   float64
	Camera  view.Camera // its area gives the clip's size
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
	show, err := replay.NewShow(c.File, c.Show)
	if err = cmp.Or(err, c.Validate()); err != nil {
		return err
	}
	c.Camera.Area.X, c.Camera.Area.Y = 0, 0
	f := film.Film{Size: image.Pt(int(c.Camera.Area.W), int(c.Camera.Area.H)), FPS: 25, Length: c.length(), Formats: []film.Format{c.Format}}
	if c.Format.Video() {
		f.FPS = 60
	}
	defer f.Abandon()
	if err := f.Start(func(film.Format) io.Writer { return w }); err != nil {
		return err
	}
	canvas, frames := film.NewCanvas(f.Size), f.Frames()
	var pic view.Picture
	for i, frame := range frames {
		if err := show.RunTo(ctx, c.In+time.Duration(float64(frame.At)*c.Speed)); err != nil {
			return err
		}
		var style view.Style
		if c.Ghosts {
			style.Ghosts = show.Frame().Ghosts
		}
		draw.Draw(canvas.Image, canvas.Image.Rect, image.NewUniform(view.Background), image.Point{}, draw.Src)
		pic.Reset()
		pic.Frame(c.Camera, show.Frame(), style)
		canvas.Paint(&pic)

		pic.Reset()
		b := badges{&pic, c.Camera.Area.Inset(8), 1}
		if c.Show.Source == replay.Recorded && !c.File.ByPlayer() {
			b.name("Server")
		} else {
			b.name(c.title(show))
			b.gauge(show.Gauge())
		}
		canvas.Paint(&pic)
		if err := f.Add(canvas.Image, frame); err != nil {
			return err
		}
		progress(float64(i+1) / float64(len(frames)))
	}
	return f.Close()
}

func (c *Clip) title(show *replay.Show) string {
	title := fmt.Sprintf("Sync: %v, on %s", show.Frame().Mode, c.Show.Network.Name())
	if c.Show.Source == replay.Recorded {
		title = fmt.Sprintf("Sync: %v, as recorded", show.Frame().Mode)
	}
	if c.Speed != 1 {
		title += fmt.Sprintf(" · %g× speed", c.Speed)
	}
	return title
}
