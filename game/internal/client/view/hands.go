package view

import (
	"image/color"

	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Hands and their tags keep their size at any zoom, as a mouse pointer does.
const (
	handRadius = 7
	tagText    = 11
	tagHeight  = 17
)

// hands draws the players, what they hold, and who simulates what.
func (p *Picture) hands(c Camera, s *rules.Snapshot, style Style) {
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.OwnerSimulated && !style.Unnamed {
			p.authorityLabel(c, s, b, style)
		}
	}
	for _, h := range s.Hands {
		if !h.Shown {
			continue
		}
		at, ink := c.ToScreen(h.Pos), Color(h.Hue)
		held := p.grip(c, s, h)
		twin := style.Twins && h.Name != style.Stranger
		if twin && held == nil && h.Player != style.Me {
			continue
		}

		// An open hand is a ring and a closed one is a disc.
		hand := Disc(at, handRadius, ink)
		if held == nil {
			p.Add(hand.Grow(1).Outline(4.5, Surround), hand.Outline(2.5, ink))
		} else {
			p.Add(Disc(at, handRadius, Surround), hand.Grow(-1.5))
		}
		if h.Player == style.Me || twin || style.Unnamed || !c.Area.Inset(-handRadius).Contains(at) {
			continue
		}
		text := typeface.Name(s, h.Player)
		if h.Player == s.Master {
			text += " (master)"
		}
		if held != nil {
			text += " holds " + noun(held)
		}
		p.tag(c.Area, Point{X: at.X + handRadius + 2, Y: at.Y + handRadius}, text, ink)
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
func (p *Picture) grip(c Camera, s *rules.Snapshot, h rules.Hand) *rules.Body {
	for _, g := range s.Grips {
		if b := s.Body(g.Body); b != nil && g.Player == h.Player {
			ink, anchor := Color(h.Hue), c.ToScreen(b.Pose.ToWorld(g.Anchor))
			p.Outline(c, b, 4, 2.5, ink)
			p.Add(Line(anchor, c.ToScreen(h.Pos), 2, ink), Disc(anchor, 3, Text))
			return b
		}
	}
	return nil
}

func (p *Picture) authorityLabel(c Camera, s *rules.Snapshot, b *rules.Body, style Style) {
	top := c.ToScreen(b.Pose.Pos().Sub(rules.Vec{Y: b.Size.Y / 2}))
	if !c.Area.Contains(c.ToScreen(b.Pose.Pos())) {
		return
	}
	who := "grab it to simulate it"
	if b.Owner != 0 && b.Owner == style.Me && !style.Server {
		who = "you simulate it"
	} else if b.Owner != 0 {
		who = typeface.Name(s, b.Owner) + " simulates it"
	}
	title := Label{Text: "owner authority", Size: tagText, Align: Center, Bold: true, Color: Text}
	detail := Label{Text: who, Size: tagText, Align: Center, Color: Muted}
	box := keepInside(c.Area, Point{X: top.X, Y: top.Y - 22}, max(title.Width(), detail.Width()), 28)
	title.At, detail.At = Point{X: box.Center().X, Y: box.Y + 7}, Point{X: box.Center().X, Y: box.Y + 20}
	p.Write(title)
	p.Write(detail)
}

// tag writes dark text on a pill of colour, moved if need be to stay in the area.
func (p *Picture) tag(area Rect, corner Point, text string, fill color.NRGBA) {
	l := Label{Text: text, Size: tagText, Align: Center, Bold: true, Color: Surround}.Fit(area.W - 20)
	w := l.Width() + 12
	box := keepInside(area, Point{X: corner.X + w/2, Y: corner.Y + tagHeight/2}, w, tagHeight)
	l.At = box.Center()
	p.Add(Panel(box, 5, fill))
	p.Write(l)
}

// keepInside returns the rectangle of that size in area that is nearest to centre.
func keepInside(area Rect, centre Point, w, h float64) Rect {
	area = area.Inset(6)
	return Rect{X: max(min(centre.X-w/2, area.X+area.W-w), area.X), Y: max(min(centre.Y-h/2, area.Y+area.H-h), area.Y), W: w, H: h}
}
