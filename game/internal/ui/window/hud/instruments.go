package hud

import (
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/lab/meter"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// Instruments are a game's graphs and monitor. They sample all the time, so that
// there is something to see as soon as they are opened.
type Instruments struct {
	instrument.Monitor
	scope  instrument.Scope
	freeze meter.Freeze
}

// Sample notes a frame that was drawn that long after the last.
func (in *Instruments) Sample(elapsed time.Duration, f *player.Frame) {
	_, frozen := in.freeze.Watch(player.Places(f.Bodies))
	r := instrument.Reading{
		Error: errorOf(f), Kbps: f.Stats.BytesPerTick * f.Stats.TickRate * 8 / 1000,
		RTT: f.Stats.RTT, Buffered: f.Stats.Buffered, Frozen: frozen && !f.Stats.Resting,
	}
	in.scope.Sample(elapsed, r)
}

// Draw puts each at the top of its area.
func (in *Instruments) Draw(c *gui.Canvas, graphs, monitor picture.Rect, f *player.Frame) {
	graphs.H, monitor.H = min(graphs.H, 242), min(monitor.H, in.Height())
	c.Card(graphs, 0.94)
	in.scope.Draw(c.Picture, graphs, fmt.Sprintf("%.0f ticks/s, %.0f fps", f.Stats.TickRate, c.FPS))
	c.Card(monitor, 0.94)
	in.Monitor.Draw(c.Picture, monitor, func(id rules.PlayerID) string { return typeface.Name(&f.Snapshot, id) })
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
