package instrument

import (
	"fmt"
	"image/color"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Reading is what a [Scope] is shown of one frame.
type Reading struct {
	Error         float64 // NaN if it is unknown
	Kbps          float64 // received
	RTT, Buffered time.Duration
	Frozen        bool // as in [Frame]
}

// A graph is a column for each slice of time, however many frames fell in it.
const (
	graphColumns = 100
	columnTime   = 60 * time.Millisecond
)

var graphs = [...]struct {
	name, unit string
	least      float64 // the smallest scale, so that noise looks like noise
	ink        color.NRGBA
	read       func(Reading) float64
}{
	{"error", "px", 2, picture.Warn, func(r Reading) float64 { return r.Error }},
	{"received", "kbit/s", 20, picture.Good, func(r Reading) float64 { return r.Kbps }},
	{"round trip", "ms", 20, picture.Vivid[9], func(r Reading) float64 { return r.RTT.Seconds() * 1000 }},
	{"buffer", "ms", 20, snapshotInk, func(r Reading) float64 { return r.Buffered.Seconds() * 1000 }},
}

// A column has the highest readings of its time, so that no spike is lost.
type column struct {
	values [len(graphs)]float64
	frozen bool
}

// A Scope graphs the last six seconds of a client's figures. The zero value is ready.
type Scope struct {
	columns []column // oldest first
	age     time.Duration
}

// Sample notes a frame that was drawn that long after the last.
func (s *Scope) Sample(elapsed time.Duration, r Reading) {
	now := column{frozen: r.Frozen}
	for i, g := range graphs {
		now.values[i] = max(g.read(r), 0)
	}
	if len(s.columns) == 0 {
		s.columns = append(s.columns, now)
	}
	for s.age += min(elapsed, graphColumns*columnTime); s.age >= columnTime; s.age -= columnTime {
		s.columns = append(s.columns[max(len(s.columns)-graphColumns+1, 0):], now)
	}
	last := &s.columns[len(s.columns)-1]
	last.frozen = last.frozen || now.frozen
	for i, v := range now.values {
		last.values[i] = max(last.values[i], v)
	}
}

// Draw fills an area with the graphs, two by two if it is wide, over a line of text.
func (s *Scope) Draw(p *picture.Picture, area picture.Rect, text string) {
	area = area.Pad(3, 4)
	foot := area.CutBottom(18).Pad(5, 0)
	across := 1
	if area.W > 1.5*area.H {
		across = 2
	}
	w, h := area.W/float64(across), area.H*float64(across)/float64(len(graphs))
	for i := range graphs {
		s.graph(p, picture.Rect{X: area.X + w*float64(i%across), Y: area.Y + h*float64(i/across), W: w, H: h}.Pad(5, 0), i)
	}
	for _, col := range s.columns {
		if col.frozen {
			p.Write(picture.NewLabel("| froze", foot.CutRight(36).X, foot.Center().Y, lostInk).Small().Strong())
			break
		}
	}
	p.Write(picture.NewLabel(text, foot.X, foot.Center().Y, picture.Muted).Small().Fit(foot.W))
}

func (s *Scope) graph(p *picture.Picture, r picture.Rect, index int) {
	g := graphs[index]
	latest, peak := 0.0, 0.0
	for _, col := range s.columns {
		if latest = col.values[index]; latest > peak {
			peak = latest
		}
	}
	reading := fmt.Sprintf("%.1f %s", latest, g.unit)
	if math.IsNaN(latest) {
		reading = "unknown"
	}
	title := picture.Rect{X: r.X, Y: r.Y, W: r.W, H: 16}
	if r.H >= 32 { // or else it is written over the graph
		r.CutTop(title.H)
	}
	p.Write(picture.NewLabel(g.name, title.X, title.Center().Y, picture.Muted).Small())
	p.Write(picture.NewLabel(reading, title.X+title.W, title.Center().Y, g.ink).Small().Strong().Aligned(picture.Right))

	r = r.Pad(0, 2)
	p.Add(picture.Panel(r, 2, picture.Grid))
	top := g.least * math.Exp2(math.Ceil(math.Log2(max(peak/g.least, 1))))
	var previous picture.Point
	for i, col := range s.columns {
		at := picture.Point{X: r.X + r.W*float64(graphColumns-len(s.columns)+i)/(graphColumns-1), Y: r.Y + (r.H-1)*(1-col.values[index]/top)}
		if col.frozen {
			p.Add(picture.Panel(picture.Rect{X: at.X - 1, Y: r.Y, W: 2, H: r.H}, 0, picture.Fade(lostInk, 0.7)))
		}
		if i > 0 && !math.IsNaN(previous.Y+at.Y) {
			p.Add(picture.Line(previous, at, 1.4, g.ink))
		}
		previous = at
	}
	if r.H >= 24 && r.Y > title.Y+title.H {
		scale := picture.NewLabel(fmt.Sprint(top), r.X+3, r.Y+7, picture.Steel)
		scale.Size = picture.SmallText - 2
		p.Write(scale)
	}
}
