package view

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

var (
	screen = picture.Rect{X: 10, Y: 60, W: 640, H: 360}
	usual  = rules.Vec{X: rules.DefaultWidth, Y: rules.Height}
)

func room(bodies ...rules.Body) *rules.Snapshot {
	return &rules.Snapshot{Room: rules.Room{Scene: rules.Rain, Width: rules.DefaultWidth}, Bodies: bodies}
}

func body(id rules.ID, kind rules.Kind, x, y float64) rules.Body {
	return rules.Body{ID: id, Def: kind.Def(), Pose: rules.Pose{X: x, Y: y}}
}

func draw(s *rules.Snapshot, style Style) *picture.Picture {
	p := new(picture.Picture)
	On(p, Home(screen, new(s.Room.Level()))).World(s, style)
	return p
}

func texts(p *picture.Picture) (all []string) {
	for _, l := range p.Labels {
		all = append(all, l.Text)
	}
	return all
}

// contrast is the ratio that the Web Content Accessibility Guidelines define.
func contrast(a, b color.NRGBA) float64 {
	luminance := func(c color.NRGBA) float64 {
		linear := func(v uint8) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
		return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B) + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestEveryHueIsVividAndStandsOut(t *testing.T) {
	for h := range 256 {
		c := Color(rules.Hue(h))
		if chroma := max(c.R, c.G, c.B) - min(c.R, c.G, c.B); chroma < 120 || contrast(c, picture.Background) < 4.5 {
			t.Errorf("hue %d is %v: chroma %d, contrast %.1f", h, c, chroma, contrast(c, picture.Background))
		}
	}
	for _, ink := range []color.NRGBA{picture.Text, picture.Muted, picture.Accent, picture.Good, picture.Warn, picture.Bad} {
		if contrast(ink, picture.Surface) < 4.5 {
			t.Errorf("text in %v has a contrast of %.1f", ink, contrast(ink, picture.Surface))
		}
	}
}

func TestZoomKeepsThePointUnderThePointer(t *testing.T) {
	c, pointer := Home(screen, new(room().Room.Level())), picture.Point{X: 200, Y: 300}
	zoomed := c.Move(pointer, 2, picture.Point{}, usual)
	if zoomed.Zoom != 2*c.Zoom || zoomed.ToWorld(pointer).Sub(c.ToWorld(pointer)).Len() > 1e-9 {
		t.Errorf("%v was under the pointer, and now %v is, at zoom %v", c.ToWorld(pointer), zoomed.ToWorld(pointer), zoomed.Zoom)
	}
}

func TestCameraNeverLosesTheArena(t *testing.T) {
	const width = 6400
	size := rules.Vec{X: width, Y: rules.Height}
	c := Home(screen, new(rules.NewLevel(rules.Rain, width)))
	if seen := c.Move(picture.Point{}, 1, picture.Point{X: 1e6, Y: 1e6}, size).Visible(); seen.Min != (rules.Vec{}) || seen.Max.X != 1280 {
		t.Errorf("dragged far to the right, it shows %v", seen)
	}
	if seen := c.Move(picture.Point{}, 1e-9, picture.Point{}, size).Visible(); math.Abs(seen.Min.X) > 1e-6 || math.Abs(seen.Max.X-width) > 1e-6 {
		t.Errorf("zoomed far out, it shows %v", seen)
	}
}

func TestHomeShowsAllOfAMapOrTheSpoutOfAVastOne(t *testing.T) {
	for _, size := range []rules.Vec{{X: 200, Y: 160}, {X: 2528, Y: 1440}, {X: 5000, Y: 400}, {X: 400, Y: 2800}, {X: 30000, Y: 30000}} {
		level := rules.Level{Scene: rules.Custom, Arena: rules.Rect{Max: size}, Spout: size.Scale(0.9)}
		c := Home(screen, &level)
		seen := c.Visible().Grow(1e-6)
		if whole := seen.Contains(rules.Vec{}) && seen.Contains(level.Size()); whole != (size.X < 30000) || !seen.Contains(level.Spout) {
			t.Errorf("of %v it shows %v", size, seen)
		}
	}
}

func TestBoxFadesBeforeItExpires(t *testing.T) {
	alpha := func(at float64) uint8 {
		b := body(1, rules.KindBox, 100, 100)
		b.Expires, b.At = 600, at
		return draw(room(b), Style{}).Shapes[0].Color.A
	}
	if fresh, old, last := alpha(400), alpha(560), alpha(599); fresh != 255 || old >= fresh || last >= old || last == 0 {
		t.Errorf("opacity went %d, %d, %d; want it whole, then falling, and never 0", fresh, old, last)
	}
}

func TestEachPunchCracksABlockFurther(t *testing.T) {
	previous := 0
	for health := uint8(rules.BlockHealth); health > 0; health-- {
		s := room()
		s.Blocks = []rules.Block{{Cell: rules.Cell{X: 3, Y: 3}, Health: health}}
		shapes := len(draw(s, Style{}).Shapes)
		if shapes <= previous {
			t.Errorf("health %d looks no worse than %d", health, health+1)
		}
		previous = shapes
	}
}

func TestWordsSayWhoHoldsAndSimulatesWhat(t *testing.T) {
	s := room(body(1, rules.KindCrate, 300, 300), body(2, rules.KindBall, 600, 300))
	s.Master, s.Bodies[1].Owner = 1, 2
	s.Hands = []rules.Hand{{Player: 1, Name: "Alice", Shown: true}, {Player: 2, Name: "Bob", Shown: true}}
	s.Grips = []rules.Grip{{Player: 1, Body: 1}}
	for me, want := range map[rules.PlayerID][]string{
		1: {"owner authority", "Bob simulates it", "Bob"},
		2: {"owner authority", "you simulate it", "Alice (master) holds a crate"},
	} {
		if got := texts(draw(s, Style{Me: me})); !slices.Equal(got, want) {
			t.Errorf("player %d reads %q, want %q", me, got, want)
		}
	}
}

func TestBodiesFarOutOfViewAreNotDrawn(t *testing.T) {
	empty, far := room(), room(body(1, rules.KindBox, 50, 100))
	empty.Room.Width, far.Room.Width = 6400, 6400
	if got, want := len(draw(far, Style{}).Shapes), len(draw(empty, Style{}).Shapes); got != want {
		t.Errorf("%d shapes, and %d without the box", got, want)
	}
}

func TestTextKeepsToItsWidth(t *testing.T) {
	l := picture.Label{Text: "Saved /a/very/long/path/with/no/spaces/in/it/at/all.boxfall just now", Size: 13}
	for _, width := range []float64{20, 90, 200} {
		if short := l.Fit(width); short.Width() > width || !strings.HasSuffix(short.Text, "…") {
			t.Errorf("fitted to %v: %q, %v wide", width, short.Text, short.Width())
		}
		whole := ""
		for _, line := range l.Wrap(width, 17) {
			if whole += line.Text; line.Width() > width {
				t.Errorf("wrapped to %v: %q is %v wide", width, line.Text, line.Width())
			}
		}
		if strings.ReplaceAll(whole, " ", "") != strings.ReplaceAll(l.Text, " ", "") {
			t.Errorf("wrapped to %v, it reads %q", width, whole)
		}
	}
}
