package record

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"slices"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A moment is the body that was furthest out in a shot.
type moment struct {
	rig.Sample // its Error is 0 until there is one
	shot       *shot.Shot
	server     []rules.Body     // all of the room, at that body's age
	numbers    map[rules.ID]int // of the shot's bodies
}

func (d *diagnosis) moment(s *shot.Shot) moment {
	m := moment{shot: s, numbers: map[rules.ID]int{}}
	m.Sample = slices.MaxFunc(s.Samples, func(a, b rig.Sample) int { return cmp.Compare(a.Error, b.Error) })
	for _, b := range s.Frame.Bodies {
		m.numbers[b.ID] = d.numbers[b.ID]
		var known bool
		if b.Pose, known = d.rig.Truth(b.ID, m.Body.At); known {
			m.server = append(m.server, b)
		}
	}
	return m
}

func (m *moment) stray() Stray {
	return Stray{Tick: m.shot.Tick, TimeS: seconds(m.shot.Tick), Body: m.numbers[m.Body.ID], Kind: m.Body.Kind.String(), ErrorPx: round(m.Error, 3)}
}

// A closeUp is a picture of a moment, for the report.
type closeUp struct {
	Title, Caption string
	PNG            template.URL
}

// closeUpSize is twice that on the page, for sharp screens.
var closeUpSize = image.Pt(640, 520)

func (d *diagnosis) closeUps(v *Divergence) ([]closeUp, error) {
	var all []closeUp
	for i, m := range d.moments() {
		s := m.stray()
		c := closeUp{Title: fmt.Sprintf("%.2f s: %s px", s.TimeS, Number(s.ErrorPx))}
		involved := []int{s.Body}
		switch cause := v.Cause; {
		case i == 0 && cause != nil && cause.Body != cause.Beside:
			involved = []int{cause.Body, cause.Beside}
			c.Caption = fmt.Sprintf("The first difference, in %s. The mistimed one is %s %d.", s.name(), cause.Kind, cause.Body)
		case i == 0:
			c.Caption = fmt.Sprintf("The first difference, in %s.", s.name())
		case m == &d.plain:
			c.Caption = fmt.Sprintf("Now it is plain to see, in %s.", s.name())
		default:
			c.Caption = fmt.Sprintf("The largest error, in %s.", s.name())
		}
		canvas := film.NewCanvas(closeUpSize)
		canvas.Paint(canvas.Image.Rect, picture.Background, 1, func(p *picture.Picture, area picture.Rect) { m.draw(p, area, involved) })
		var file bytes.Buffer
		if err := png.Encode(&file, canvas.Image); err != nil {
			return nil, err
		}
		c.PNG = dataURL("image/png", file.Bytes())
		all = append(all, c)
	}
	return all, nil
}

// draw shows the stray body, its ghost, and the bodies with some numbers.
func (m *moment) draw(p *picture.Picture, area picture.Rect, involved []int) {
	f, ghost := &m.shot.Frame, m.Body
	ghost.Pose = m.Truth
	region := ghost.Bounds()
	for _, b := range f.Bodies {
		if bounds := b.Bounds(); slices.Contains(involved, m.numbers[b.ID]) {
			region.Min = rules.Vec{X: min(region.Min.X, bounds.Min.X), Y: min(region.Min.Y, bounds.Min.Y)}
			region.Max = rules.Vec{X: max(region.Max.X, bounds.Max.X), Y: max(region.Max.Y, bounds.Max.Y)}
		}
	}
	region = region.Grow(rules.BoxSize * 0.75)
	size := region.Max.Sub(region.Min)
	camera := picture.Camera{Area: area, Focus: region.Min.Add(size.Scale(0.5)), Zoom: min(area.W/size.X, area.H/size.Y)}
	camera.Focus.Y = min(camera.Focus.Y, f.Room.Level().Arena.Max.Y+16-area.H/camera.Zoom/2) // little of what is under the floor

	drawRoom(p, camera, &f.Snapshot, view.Style{Unnamed: true})
	for _, b := range m.server {
		if b.ID != ghost.ID {
			view.On(p, camera).Outline(&b, 0, 2, picture.Fade(picture.Ghost, 0.6))
		}
	}
	view.On(p, camera).Outline(&ghost, 0, 4, picture.Ghost)
	if m.Error > rules.BoxSize {
		tie(p, camera.ToScreen(m.Body.Pose.Pos()), camera.ToScreen(m.Truth.Pos()), 3)
	}
	number := func(b rules.Body) {
		l := picture.Label{Text: strconv.Itoa(m.numbers[b.ID]), At: camera.ToScreen(b.Pose.Pos()), Size: 28, Align: picture.Center, Bold: true, Color: picture.Text}
		if area.Inset(l.Size).Contains(l.At) {
			p.Add(picture.Shape{Center: l.At, W: max(l.Width()+14, 40), H: 40, Radius: 20, Color: picture.Surround})
			p.Write(l)
		}
	}
	for _, b := range f.Bodies {
		if n := m.numbers[b.ID]; slices.Contains(involved, n) || n != 0 && camera.Zoom > 3 {
			number(b)
		}
	}
	if m.Error*camera.Zoom > 60 {
		number(ghost)
	}
}
