package hud

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A graph is a column for each slice of time, however many frames fell in it.
const (
	graphColumns = 100
	columnTime   = 60 * time.Millisecond
)

var graphs = [...]struct {
	name, unit string
	least      float64 // the smallest scale, so that noise looks like noise
	tint       color.NRGBA
	read       func(*player.Frame) float64 // NaN if it is unknown
}{
	{"error", "px", 2, picture.Warn, errorOf},
	{"received", "B/tick", 20, picture.Accent, func(f *player.Frame) float64 { return f.Stats.BytesPerTick }},
	{"round trip", "ms", 20, picture.Vivid[9], func(f *player.Frame) float64 { return f.Stats.RTT.Seconds() * 1000 }},
	{"buffer", "ms", 20, picture.Good, func(f *player.Frame) float64 { return f.Stats.Buffered.Seconds() * 1000 }},
}

func errorOf(f *player.Frame) float64 {
	if f.ErrorUnknown {
		return math.NaN()
	}
	return f.ErrorPx
}

// A column has the highest readings of its time, so that no spike is lost.
type column struct {
	values  [len(graphs)]float64
	stalled bool
}

// A Scope keeps the last few seconds of a player's figures. It samples all the
// time, so that there is something to see as soon as it is opened.
type Scope struct {
	columns []column // oldest first
	age     time.Duration
}

func (s *Scope) Sample(elapsed time.Duration, f *player.Frame) {
	now := column{stalled: f.Stats.Stalled}
	for i, g := range graphs {
		now.values[i] = max(g.read(f), 0)
	}
	if len(s.columns) == 0 {
		s.columns = append(s.columns, now)
	}
	for s.age += min(elapsed, graphColumns*columnTime); s.age >= columnTime; s.age -= columnTime {
		s.columns = append(s.columns[max(len(s.columns)-graphColumns+1, 0):], now)
	}
	last := &s.columns[len(s.columns)-1]
	last.stalled = last.stalled || now.stalled
	for i, v := range now.values {
		last.values[i] = max(last.values[i], v)
	}
}

// InstrumentAreas places a game's graphs and monitor: over the sky on either side
// or, where they would hide too much, in a strip that is cut from the arena.
func InstrumentAreas(arena *picture.Rect) (graphs, monitor picture.Rect) {
	area := *arena
	if arena.H > arena.W {
		area = arena.CutTop(min(arena.H*0.4, 200)).Inset(4)
		graphs = area.CutLeft(area.W * 0.42)
		area.CutLeft(4)
		return graphs, area
	}
	area.CutTop(60) // the roster and the room's name
	area = area.Pad(gui.Margin-2, 2)
	graphs, monitor = area.CutLeft(min(max(arena.W*0.3, 150), 240)), area.CutRight(min(max(arena.W*0.42, 180), 330))
	monitor.H *= 0.7
	return graphs, monitor
}

// Draw stacks the graphs from the top of an area. Whose may be empty.
func (s *Scope) Draw(c *gui.Canvas, area picture.Rect, f *player.Frame, whose string) {
	const ratesHeight = 18
	each := max(min((area.H-ratesHeight-8)/float64(len(graphs)), 54), 0)
	area.H = each*float64(len(graphs)) + ratesHeight + 8
	c.Card(area, 0.94)
	area = area.Pad(8, 4)
	for i := range graphs {
		s.graph(c, area.CutTop(each), i)
	}
	rates := fmt.Sprintf("%.0f ticks/s, %.0f fps", f.Stats.TickRate, c.FPS)
	if whose != "" {
		rates = whose + ": " + rates
	}
	if slices.ContainsFunc(s.columns, func(col column) bool { return col.stalled }) {
		c.Write(picture.NewLabel("| stall", area.X+area.W, area.Center().Y, picture.Bad).Small().Strong().Aligned(picture.Right))
		area.CutRight(32)
	}
	c.Write(picture.NewLabel(rates, area.X, area.Center().Y, picture.Muted).Small().Fit(area.W))
}

func (s *Scope) graph(c *gui.Canvas, r picture.Rect, index int) {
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
	c.Write(picture.NewLabel(g.name, title.X, title.Center().Y, picture.Muted).Small())
	c.Write(picture.NewLabel(reading, title.X+title.W, title.Center().Y, g.tint).Small().Strong().Aligned(picture.Right))

	r = r.Pad(0, 2)
	c.Add(picture.Panel(r, 2, picture.Grid))
	top := g.least * math.Exp2(math.Ceil(math.Log2(max(peak/g.least, 1))))
	var previous picture.Point
	for i, col := range s.columns {
		at := picture.Point{X: r.X + r.W*float64(graphColumns-len(s.columns)+i)/(graphColumns-1), Y: r.Y + (r.H-1)*(1-col.values[index]/top)}
		if col.stalled {
			c.Add(picture.Panel(picture.Rect{X: at.X - 1, Y: r.Y, W: 2, H: r.H}, 0, picture.Fade(picture.Bad, 0.7)))
		}
		if i > 0 && !math.IsNaN(previous.Y+at.Y) {
			c.Add(picture.Line(previous, at, 1.4, g.tint))
		}
		previous = at
	}
	if r.H >= 24 && r.Y > title.Y+title.H {
		scale := picture.NewLabel(fmt.Sprint(top), r.X+3, r.Y+7, picture.Steel)
		scale.Size = picture.SmallText - 2
		c.Write(scale)
	}
}

// A Monitor lists the newest steps that netsync has reported.
type Monitor struct{ Records []netsync.Record }

func (m *Monitor) Add(r netsync.Record) {
	const most = 14
	m.Records = append(m.Records[max(len(m.Records)-most+1, 0):], r)
}

// Draw puts the list at the top of an area, newest first.
func (m *Monitor) Draw(c *gui.Canvas, area picture.Rect, room *rules.Snapshot) {
	const rowHeight, narrow = 15, 215
	rows := max(min(len(m.Records), int((area.H-12)/rowHeight)-1), 0)
	area.H = float64(rows+1)*rowHeight + 12
	c.Card(area, 0.94)
	area = area.Pad(8, 6)

	write := func(ink color.NRGBA, tick, kind, object, from, size string) {
		row := area.CutTop(rowHeight)
		cell := func(r picture.Rect, text string, ink color.NRGBA) {
			c.Write(picture.NewLabel(text, r.X, r.Center().Y, ink).Small().Fit(r.W - 3))
		}
		if row.W >= narrow {
			cell(row.CutLeft(42), tick, picture.Muted)
		}
		cell(row.CutLeft(50), kind, ink)
		c.Write(picture.NewLabel(size, row.X+row.W, row.Center().Y, picture.Muted).Small().Aligned(picture.Right))
		row.CutRight(24)
		if area.W >= narrow*0.8 {
			cell(row.CutRight(row.W*0.38), from, picture.Muted)
		}
		cell(row, object, ink)
	}
	write(picture.Muted, "tick", "step", "object", "by", "bytes")
	for _, r := range slices.Backward(m.Records[len(m.Records)-rows:]) {
		from := "server"
		if r.From != netsync.Nobody {
			from = typeface.Name(room, r.From)
		} else if r.Kind == netsync.RecordOwner {
			from = "nobody"
		}
		object := r.Name
		if r.Kind != netsync.RecordEvent {
			object += fmt.Sprintf(" %d", r.Object%1000) // enough to follow one through its steps
		}
		write(recordTint(r.Kind), fmt.Sprint(r.Tick), r.Kind.String(), object, from, fmt.Sprint(r.Size))
	}
}

func recordTint(kind netsync.RecordKind) color.NRGBA {
	switch kind {
	case netsync.RecordSpawn, netsync.RecordDespawn:
		return picture.Text
	case netsync.RecordEvent:
		return picture.Accent
	case netsync.RecordRefuse:
		return picture.Bad
	}
	return picture.Warn
}
