package view

import (
	"image/color"

	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// Hands and their tags keep their size at any zoom, as a mouse pointer does.
const (
	handRadius = 7
	tagText    = 11
	tagHeight  = 17
)

// hands draws the players, what they hold, and who simulates what.
func (p Painter) hands(s *rules.Snapshot, style Style) {
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.OwnerSimulated && !style.Unnamed {
			p.authorityLabel(s, b, style)
		}
	}
	for _, h := range s.Hands {
		if !h.Shown {
			continue
		}
		at, ink := p.ToScreen(h.Pos), Color(h.Hue)
		held := p.grip(s, h)
		twin := style.Twins && h.Name != style.Stranger
		if twin && held == nil && h.Player != style.Me {
			continue
		}

		// An open hand is a ring and a closed one is a disc.
		hand := picture.Disc(at, handRadius, ink)
		if held == nil {
			p.Add(hand.Grow(1).Outline(4.5, picture.Surround), hand.Outline(2.5, ink))
		} else {
			p.Add(picture.Disc(at, handRadius, picture.Surround), hand.Grow(-1.5))
		}
		if h.Player == style.Me || twin || style.Unnamed || !p.Area.Inset(-handRadius).Contains(at) {
			continue
		}
		text := typeface.Name(s, h.Player)
		if h.Player == s.Master {
			text += " (master)"
		}
		if held != nil {
			text += " holds " + noun(held)
		}
		p.tag(picture.Point{X: at.X + handRadius + 2, Y: at.Y + handRadius}, text, ink)
	}
}

// noun names a body, with its article: the sandbox has one ball and one seesaw.
func noun(b *rules.Body) string {
	if b.OwnerSimulated || b.Pinned {
		return "the " + b.Kind.String()
	}
	return "a " + b.Kind.String()
}

// grip outlines what a hand holds, ties it to the hand, and returns it.
func (p Painter) grip(s *rules.Snapshot, h rules.Hand) *rules.Body {
	for _, g := range s.Grips {
		if b := s.Body(g.Body); b != nil && g.Player == h.Player {
			ink, anchor := Color(h.Hue), p.ToScreen(b.Pose.ToWorld(g.Anchor))
			p.Outline(b, 4, 2.5, ink)
			p.Add(picture.Line(anchor, p.ToScreen(h.Pos), 2, ink), picture.Disc(anchor, 3, picture.Text))
			return b
		}
	}
	return nil
}

func (p Painter) authorityLabel(s *rules.Snapshot, b *rules.Body, style Style) {
	top := p.ToScreen(b.Pose.Pos().Sub(rules.Vec{Y: b.Size.Y / 2}))
	if !p.Area.Contains(p.ToScreen(b.Pose.Pos())) {
		return
	}
	who := "grab it to simulate it"
	if b.Owner != 0 && b.Owner == style.Me && !style.Server {
		who = "you simulate it"
	} else if b.Owner != 0 {
		who = typeface.Name(s, b.Owner) + " simulates it"
	}
	title := picture.Label{Text: "owner authority", Size: tagText, Align: picture.Center, Bold: true, Color: picture.Text}
	detail := picture.Label{Text: who, Size: tagText, Align: picture.Center, Color: picture.Muted}
	box := keepInside(p.Area, picture.Point{X: top.X, Y: top.Y - 22}, max(title.Width(), detail.Width()), 28)
	title.At, detail.At = picture.Point{X: box.Center().X, Y: box.Y + 7}, picture.Point{X: box.Center().X, Y: box.Y + 20}
	p.Write(title)
	p.Write(detail)
}

// tag writes dark text on a pill of colour, moved if need be to stay in the area.
func (p Painter) tag(corner picture.Point, text string, fill color.NRGBA) {
	l := picture.Label{Text: text, Size: tagText, Align: picture.Center, Bold: true, Color: picture.Surround}.Fit(p.Area.W - 20)
	w := l.Width() + 12
	box := keepInside(p.Area, picture.Point{X: corner.X + w/2, Y: corner.Y + tagHeight/2}, w, tagHeight)
	l.At = box.Center()
	p.Add(picture.Panel(box, 5, fill))
	p.Write(l)
}

// keepInside returns the rectangle of that size in area that is nearest to centre.
func keepInside(area picture.Rect, centre picture.Point, w, h float64) picture.Rect {
	area = area.Inset(6)
	return picture.Rect{X: max(min(centre.X-w/2, area.X+area.W-w), area.X), Y: max(min(centre.Y-h/2, area.Y+area.H-h), area.Y), W: w, H: h}
}
