package world

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const fullPace = 100

// A pace is a second's measurement of how well the room keeps up. When it cannot,
// netsync runs fewer ticks and never longer ones, so play slows down evenly.
type pace struct {
	// When the measurement began, and the server's counters then.
	since   time.Time
	tick    rules.Tick
	dropped int64

	// The last update, and whether there were players after it.
	last     time.Time
	occupied bool
}

// measurePace tells the players and the log when the room is overloaded.
func (w *World) measurePace(now time.Time) {
	p := &w.pace
	paused := !p.occupied && now.Sub(p.last) > time.Second // an empty room may be left alone
	p.last, p.occupied = now, len(w.players) > 0
	elapsed := now.Sub(p.since)
	if !paused && elapsed < time.Second {
		return
	}
	tick, dropped := w.server.Tick(), w.server.Stats().DroppedTicks
	before := *p
	p.since, p.tick, p.dropped = now, tick, dropped
	if paused {
		return
	}

	room := w.state()
	percent := fullPace * rules.Duration(tick-before.tick) / elapsed
	// A short delay is made up for, so it takes lost ticks to begin a slowdown.
	if percent >= 98 || room.Pace == fullPace && dropped == before.dropped {
		percent = fullPace
	}
	switch {
	case percent < fullPace && room.Pace == fullPace:
		w.log.Warn("the room is overloaded, and runs slower than real time", "percent", int(percent), "boxes", w.state().Boxes)
	case percent == fullPace && room.Pace < fullPace:
		w.log.Info("the room is back to full speed")
	}
	if uint8(percent) != room.Pace {
		command(w, rules.Paces, rules.Pace{Percent: uint8(percent)})
	}
}
