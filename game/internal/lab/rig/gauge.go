package rig

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Gauge is what a picture of a client says about it.
type Gauge struct {
	// Known is false until a body has been scored.
	Known bool
	// ErrorPx is that of the body furthest out, on the last tick that scored any.
	ErrorPx float64
	// Delay is averaged over about half a second, so that it can be read.
	Delay time.Duration

	tick rules.Tick
}

func (g *Gauge) add(now rules.Tick, s Sample) {
	const ticks = rules.TickRate / 2
	if now != g.tick {
		delay := time.Duration((float64(s.Tick) - s.Body.At) / rules.TickRate * float64(time.Second))
		if !g.Known {
			g.Delay = delay
		}
		*g = Gauge{Known: true, Delay: g.Delay + (delay-g.Delay)/ticks, tick: now}
	}
	g.ErrorPx = max(g.ErrorPx, s.Error)
}
