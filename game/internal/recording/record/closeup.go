package record

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// plainError is a distance that anybody would notice.
const plainError = rules.BoxSize / 4

// A moment is a body that has strayed, and the frame that it was in.
type moment struct {
	rig.Sample            // its Error is 0 until there is one
	tick       rules.Tick // of the game
	number     int
	// frame's Ghosts are the server's room at the stray body's age.
	frame        player.Frame
	numbers      []int // of the frame's bodies
	photographed bool
}

func (m *moment) set(s rig.Sample, tick rules.Tick, number int) {
	m.Sample, m.tick, m.number, m.photographed = s, tick, number, false
}

func (m *moment) stray() Stray {
	return Stray{Tick: m.tick, TimeS: seconds(m.tick), Body: m.number, Kind: m.Body.Kind.String(), ErrorPx: round(m.Error, 3)}
}

// photograph keeps the frame that has just been drawn, if it is one of the moments.
func (d *detective) photograph(r *rig.Rig, f *player.Frame) {
	for _, m := range []*moment{&d.stray, &d.plain, &d.worst} {
		if m.Error == 0 || m.photographed {
			continue
		}
		shot.CopyFrame(&m.frame, f)
		m.frame.Ghosts, m.numbers, m.photographed = m.frame.Ghosts[:0], m.numbers[:0], true
		for _, b := range f.Bodies {
			m.numbers = append(m.numbers, d.numbers[b.ID])
			var known bool
			if b.Pose, known = r.Truth(b.ID, m.Body.At); known {
				m.frame.Ghosts = append(m.frame.Ghosts, b)
			}
		}
	}
}

// A closeUp is a picture of a moment, for the report.
type closeUp struct {
	Title, Caption string
	PNG            template.URL
}

// closeUpSize is twice that on the page, for sharp screens.
var closeUpSize = image.Pt(640, 520)

func (d *detective) closeUps(v *Divergence) ([]closeUp, error) {
	var all []closeUp
	for i, m := range d.moments() {
		s := m.stray()
		c := closeUp{Title: fmt.Sprintf("%.2f s: %s px", s.TimeS, Number(s.ErrorPx))}
		other := 0
		switch cause := v.Cause; {
		case i == 0 && cause != nil && cause.Body != cause.Beside:
			other = cause.Body + cause.Beside - s.Body
			c.Caption = fmt.Sprintf("The first difference, in %s. The mistimed one is %s %d.", s.name(), cause.Kind, cause.Body)
		case i == 0:
			c.Caption = fmt.Sprintf("The first difference, in %s.", s.name())
		case m == &d.plain:
			c.Caption = fmt.Sprintf("Now it is plain to see, in %s.", s.name())
		default:
			c.Caption = fmt.Sprintf("The largest error, in %s.", s.name())
		}
		var file bytes.Buffer
		if err := png.Encode(&file, m.paint(other)); err != nil {
			return nil, err
		}
		c.PNG = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))
		all = append(all, c)
	}
	return all, nil
}

// paint shows the stray body, its ghost, and the body with another number.
func (m *moment) paint(other int) image.Image {
	f, ghost := &m.frame, m.Body
	ghost.Pose = m.Truth
	region := m.Body.Bounds()
	include := func(b *rules.Body) {
		bounds := b.Bounds()
		region.Min = rules.Vec{X: min(region.Min.X, bounds.Min.X), Y: min(region.Min.Y, bounds.Min.Y)}
		region.Max = rules.Vec{X: max(region.Max.X, bounds.Max.X), Y: max(region.Max.Y, bounds.Max.Y)}
	}
	include(&ghost)
	for i := range f.Bodies {
		if m.numbers[i] == other {
			include(&f.Bodies[i])
		}
	}
	region = region.Grow(rules.BoxSize * 0.75)
	size := region.Max.Sub(region.Min)
	area := picture.Rect{W: float64(closeUpSize.X), H: float64(closeUpSize.Y)}
	camera := picture.Camera{Area: area, Focus: region.Min.Add(size.Scale(0.5)), Zoom: min(area.W/size.X, area.H/size.Y)}
	camera.Focus.Y = min(camera.Focus.Y, f.Room.Level().Arena.Max.Y+16-area.H/camera.Zoom/2) // little of what is under the floor

	var pic picture.Picture
	view.On(&pic, camera).World(&f.Snapshot, view.Style{Unnamed: true})
	for i := range f.Ghosts {
		if b := &f.Ghosts[i]; b.ID != ghost.ID {
			view.On(&pic, camera).Outline(b, 0, 2, picture.Fade(picture.Ghost, 0.6))
		}
	}
	view.On(&pic, camera).Outline(&ghost, 0, 4, picture.Ghost)
	if m.Error > rules.BoxSize {
		tie(&pic, camera.ToScreen(m.Body.Pose.Pos()), camera.ToScreen(m.Truth.Pos()), 3)
	}
	number := func(n int, at rules.Vec) {
		l := picture.Label{Text: strconv.Itoa(n), At: camera.ToScreen(at), Size: 28, Align: picture.Center, Bold: true, Color: picture.Text}
		if area.Inset(l.Size).Contains(l.At) {
			pic.Add(picture.Shape{Center: l.At, W: max(l.Width()+14, 40), H: 40, Radius: 20, Color: picture.Surround})
			pic.Write(l)
		}
	}
	for i, b := range f.Bodies {
		if n := m.numbers[i]; n == m.number || n == other || n != 0 && camera.Zoom > 3 {
			number(n, b.Pose.Pos())
		}
	}
	if m.Error*camera.Zoom > 60 {
		number(m.number, m.Truth.Pos())
	}
	canvas := film.NewCanvas(closeUpSize)
	paintArena(canvas, &pic)
	return canvas.Image
}
