package instrument

import (
	"fmt"
	"image/color"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// One colour means one thing, in every instrument.
var (
	inputInk    = picture.Good
	snapshotInk = picture.Accent
	lostInk     = picture.Bad
	heldInk     = picture.Warn
	resentInk   = picture.Text
)

// RollbackInk is the colour of all that has to do with a rollback.
var RollbackInk = picture.Vivid[10]

// A chart has time running to the right, up to the present, and a rail each for the
// client that sends, the server, and the client that receives. A packet is a line
// from one rail to the next.
type chart struct {
	*picture.Picture
	plot                 picture.Rect
	now                  time.Time
	span                 time.Duration
	sent, server, gotten float64      // the rails
	drawn                picture.Rect // under them, what became of the picture
}

// layout cuts an area into the timeline's three parts.
func (t *Timeline) layout(area picture.Rect, span time.Duration) (c chart, words, ruler picture.Rect) {
	const gutter = 46
	area = area.Pad(8, 4)
	words = area.CutTop(17)
	ruler = area.CutBottom(min(max(area.H*0.34, 30), 46))
	area.CutBottom(3)
	area.CutLeft(gutter)
	area.CutRight(4)
	c = chart{plot: area, now: t.Now().At, span: min(span, Memory)}
	c.drawn = area.CutBottom(min(max(area.H*0.26, 12), 30))
	c.sent, c.gotten = area.Y+6, area.Y+area.H-4
	c.server = c.sent + (c.gotten-c.sent)*0.42
	return c, words, ruler
}

// Draw fills an area with the last span of time, under a title that may be empty.
// It is legible from about 300 by 110 units.
func (t *Timeline) Draw(p *picture.Picture, area picture.Rect, span time.Duration, title string) {
	p.Add(picture.Panel(area, 8, picture.Background))
	c, words, ruler := t.layout(area, span)
	if len(t.frames) == 0 || c.plot.W <= 0 {
		return
	}
	c.Picture = p
	c.rails(words.X)
	c.packets(t.crossings)
	c.pictures(t)
	t.summarise(c, words, title)
	if !t.Now().Waiting {
		t.drawRuler(p, ruler)
	}
}

// RollbackAt returns the rollback that Draw puts nearest to a point, if any is near.
func (t *Timeline) RollbackAt(at picture.Point, area picture.Rect, span time.Duration) (found Rollback, ok bool) {
	c, _, _ := t.layout(area, span)
	nearest := 22.0
	for _, r := range t.rollbacks {
		if d := math.Abs(c.x(r.At) - at.X); d < nearest && c.shows(r.At) && area.Contains(at) {
			found, ok, nearest = r, true, d
		}
	}
	return found, ok
}

func (c chart) x(at time.Time) float64 {
	return c.plot.X + c.plot.W*(1+at.Sub(c.now).Seconds()/c.span.Seconds())
}

func (c chart) shows(at time.Time) bool { return !at.After(c.now) && c.now.Sub(at) <= c.span }

func (c chart) rails(left float64) {
	name := func(text string, y float64) { c.Write(picture.NewLabel(text, left, y, picture.Muted).Small()) }
	for _, y := range []float64{c.sent, c.server, c.gotten} {
		c.Add(picture.Panel(picture.Rect{X: c.plot.X, Y: y - 0.75, W: c.plot.W, H: 1.5}, 0, picture.Steel))
	}
	name("client", c.sent)
	name("server", c.server)
	name("client", c.gotten-2)
	name("picture", c.drawn.Y+c.drawn.H-4)
}

// packets draws the ordinary ones first, so that trouble stands out on top.
func (c chart) packets(all []simnet.Crossing) {
	// Where lines would merge they are fainter, and only the gaps between them show.
	density := min(c.plot.W/c.span.Seconds()/120/5, 1)
	for _, p := range all {
		switch {
		case p.Lost || p.Again:
		case p.Down:
			c.crossing(p, 1, picture.Fade(snapshotInk, 0.2+0.4*density))
		default:
			c.crossing(p, 1, picture.Fade(inputInk, 0.3+0.4*density))
		}
	}
	for _, down := range []bool{false, true} {
		c.stalls(all, down)
	}
	for _, p := range all {
		if p.Lost {
			c.crossing(p, 1.5, lostInk)
		} else if p.Again {
			c.crossing(p, 2, resentInk)
		}
	}
}

// crossing draws as much of a packet's way as has happened, and is still in view.
func (c chart) crossing(p simnet.Crossing, width float64, ink color.NRGBA) {
	from, to := picture.Point{X: c.x(p.Sent), Y: c.sent}, picture.Point{X: c.x(p.Arrives), Y: c.server}
	if p.Down {
		from.Y, to.Y = c.server, c.gotten
	}
	along := func(share float64) picture.Point {
		return picture.Point{X: from.X + (to.X-from.X)*share, Y: from.Y + (to.Y-from.Y)*share}
	}
	end := 1.0
	if p.Lost {
		end = 0.55
	}
	run := max(to.X-from.X, 1e-6)
	first, last := max((c.plot.X-from.X)/run, 0), min((c.plot.X+c.plot.W+1e-3-from.X)/run, end)
	if first >= last {
		return
	}
	tip := along(last)
	c.Add(picture.Line(along(first), tip, width, ink))
	switch ink.A = 255; {
	case last < end: // it is in flight
		c.Add(picture.Disc(tip, 1.2+width, ink))
	case p.Lost:
		for _, d := range [...]float64{-3.5, 3.5} {
			c.Add(picture.Line(picture.Point{X: tip.X - 3.5, Y: tip.Y - d}, picture.Point{X: tip.X + 3.5, Y: tip.Y + d}, 2, ink))
		}
	}
}

// stalls marks the receiver's rail wherever packets have arrived and cannot be read.
func (c chart) stalls(all []simnet.Crossing, down bool) {
	y := c.server
	if down {
		y = c.gotten
	}
	for _, s := range stalls(all, down, c.now) {
		if from, to := max(c.x(s.from), c.plot.X), c.x(s.to); to > from {
			c.Add(picture.Panel(picture.Rect{X: from, Y: y - 3, W: max(to-from, 2), H: 6}, 2, heldInk))
		}
	}
}

type interval struct{ from, to time.Time }

// stalls returns the times up to now in which a stream held packets behind a loss.
func stalls(all []simnet.Crossing, down bool, now time.Time) (found []interval) {
	var repaired time.Time // when the newest loss was made good
	for _, p := range all {
		if p.Down != down || p.Lost {
			continue
		}
		if p.Again {
			repaired = p.Delivered
		}
		// Jitter too makes a packet wait for the one before it, but only for a moment.
		open := p.Delivered.IsZero()
		if !open && p.Delivered.After(repaired) && (len(found) == 0 || p.Delivered.After(found[len(found)-1].to)) {
			continue
		}
		s := interval{p.Arrives, p.Delivered}
		if open || s.to.After(now) {
			s.to = now
		}
		switch last := len(found) - 1; {
		case !s.to.After(s.from):
		case last >= 0 && !s.from.After(found[last].to):
			found[last].to = s.to
		default:
			found = append(found, s)
		}
	}
	return found
}

// pictures draws a strip that is broken where the picture froze, and on it a bar for
// each rollback, as tall as that was deep, and brighter the further it moved a body.
func (c chart) pictures(t *Timeline) {
	base := c.drawn.Y + c.drawn.H - 2
	c.Add(picture.Panel(picture.Rect{X: c.plot.X, Y: base - 2, W: c.plot.W, H: 2}, 0, picture.Ground))
	for i, f := range t.frames {
		if i > 0 && f.Frozen && c.shows(t.frames[i-1].At) {
			from := c.x(t.frames[i-1].At)
			c.Add(picture.Panel(picture.Rect{X: from, Y: base - 8, W: c.x(f.At) - from + 0.5, H: 10}, 0, lostInk))
		}
	}
	furthest := 0.0
	for _, r := range t.rollbacks {
		furthest = max(furthest, r.Moved)
	}
	for _, r := range t.rollbacks {
		if !c.shows(r.At) {
			continue
		}
		height := 3 + (c.drawn.H-6)*min(float64(r.Depth)/(1.5*t.reach), 1)
		ink := picture.Mix(picture.Background, RollbackInk, 0.4+0.6*(r.Moved+1)/(furthest+1))
		bar := picture.Panel(picture.Rect{X: c.x(r.At) - 1.25, Y: base - height, W: 2.5, H: height}, 1, ink)
		if c.Add(bar); r.At.Equal(t.Selected) {
			c.Add(bar.Grow(3).Outline(1.5, picture.Text))
		}
	}
}

// summarise says in words what is in view. Each phrase has the colour of its marks,
// so the line is the legend too.
func (t *Timeline) summarise(c chart, row picture.Rect, title string) {
	say := func(ink color.NRGBA, text string) {
		l := picture.NewLabel(text, row.X, row.Center().Y, ink).Strong()
		if l.Size--; l.Width() <= row.W || row.W > 110 {
			l = l.Fit(row.W)
			c.Write(l)
			row.CutLeft(l.Width() + 11)
		}
	}
	if title != "" {
		say(picture.Text, title)
	}
	headline := t.headline
	for _, r := range t.rollbacks {
		if r.At.Equal(t.Selected) {
			headline = r
		}
	}
	rolled := headline.Depth > 0 && c.shows(headline.At)
	if rolled {
		say(RollbackInk, fmt.Sprintf("rolled back %d ticks: %s", headline.Depth, headline.Cause))
	}
	var lost, resent, freezes int
	for _, p := range t.crossings {
		if p.Lost && c.shows(p.Sent.Add(p.Arrives.Sub(p.Sent)/2)) {
			lost++
		}
		if p.Again && c.shows(p.Sent) {
			resent++
		}
	}
	for i, f := range t.frames {
		if i > 0 && f.Frozen && !t.frames[i-1].Frozen && c.shows(f.At) {
			freezes++
		}
	}
	if !rolled && (row.W > 460 || lost+freezes == 0) {
		say(inputInk, "inputs")
		say(snapshotInk, "snapshots")
	}
	if lost > 0 {
		say(lostInk, fmt.Sprintf("× %d lost", lost))
	}
	if resent > 0 {
		say(resentInk, fmt.Sprintf("%d sent again", resent))
	}
	if held := stalls(t.crossings, true, c.now); len(held) > 0 && c.shows(held[len(held)-1].to) {
		last := held[len(held)-1]
		say(heldInk, fmt.Sprintf("stalled %d ms", last.to.Sub(last.from).Milliseconds()))
	}
	if freezes > 0 {
		say(lostInk, fmt.Sprintf("froze %d×", freezes))
	}
}
