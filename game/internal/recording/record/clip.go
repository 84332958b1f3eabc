package record

import (
	"context"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Clip is a part of a recording, as the replay window shows it.
type Clip struct {
	File    *replay.File
	Setup   replay.Setup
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
	fps := 25
	if c.Format.Video() {
		fps = 60
	}
	f := film.Film{Canvas: film.NewCanvas(image.Pt(int(c.Camera.Area.W), badgesHeight+int(c.Camera.Area.H)))}
	defer f.Abandon()
	game, err := c.File.Play(c.Setup, c.In-replay.WarmUp)
	if err == nil {
		err = f.Start(w, c.Format, fps)
	}
	if err != nil {
		return err
	}
	frames := film.Frames(c.length(), fps, c.Format)
	for i, frame := range frames {
		s, err := game.Shot(ctx, rules.Ticks(c.In+time.Duration(float64(frame.At)*c.Speed)))
		if err != nil {
			return err
		}
		c.paint(f.Canvas, s)
		if err := f.Add(frame); err != nil {
			return err
		}
		progress(float64(i+1) / float64(len(frames)))
	}
	return f.Close()
}

func (c *Clip) paint(canvas *film.Canvas, s *shot.Shot) {
	arena := canvas.Image.Rect
	if strip := cutTop(&arena, badgesHeight); c.Setup.Source == replay.Recorded && !c.File.ByPlayer() {
		paintBadges(canvas, strip, 1, "Server", nil)
	} else {
		paintBadges(canvas, strip, 1, c.title(s.Frame.Mode), s)
	}
	canvas.Paint(arena, picture.Background, 1, func(p *picture.Picture, area picture.Rect) {
		var style view.Style
		if c.Ghosts {
			style.Ghosts = s.Frame.Ghosts
		}
		view.On(p, picture.Camera{Area: area, Focus: c.Camera.Focus, Zoom: c.Camera.Zoom}).Frame(&s.Frame, style)
	})
}

func (c *Clip) title(mode player.Mode) string {
	title := fmt.Sprintf("Sync: %v, on %s", mode, c.Setup.Network.Name())
	if c.Setup.Source == replay.Recorded {
		title = fmt.Sprintf("Sync: %v, as recorded", mode)
	}
	if c.Speed != 1 {
		title += fmt.Sprintf(" · %g× speed", c.Speed)
	}
	return title
}
