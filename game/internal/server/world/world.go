// Package world is the server's side of a room: the authoritative physics, and
// the validation of what players ask for.
//
// A [World] is passive, like the netsync server inside it. It has no socket,
// goroutine or clock, so the same code runs behind real WebSockets and on the
// virtual time of tests and recordings. Give it links with [World.Accept], and
// call [World.Update] when it asks.
//
// Each tick, netsync takes in what the players sent, calls World.tick, and
// sends them what changed. Start reading there.
package world

import (
	"cmp"
	"log/slog"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A World is one room. It is not safe for concurrent use.
type World struct {
	config Config
	limits Limits
	log    *slog.Logger
	server *netsync.Server

	room    *netsync.Object[rules.Room]
	current rules.Room // as the scene started, with its map
	level   rules.Level
	scene   scene
	sim     rules.Sim
	snap    rules.Snapshot // the last tick, exactly
	changes changes

	feed *Feed

	players map[rules.PlayerID]*player
	boxes   int // how many there are, not counting props
	blocks  map[rules.Cell]*netsync.Object[rules.BlockState]
	builds  builds
	edits   []edit       // waiting to be saved, oldest first
	placed  []rules.Body // the props that players placed, as they placed them

	spawners    map[rules.PlayerID]*spawner // whoever is here, or has boxes here
	budget      int                         // see SetBudget
	claimsUntil rules.Tick                  // no spawner has a claim from this tick on

	pace     pace
	refusals int64 // of edits and commands; netsync counts the rest
}

// New returns a room, or an error if the settings are out of range.
func New(c Config) (*World, error) {
	if err := c.Settings.Validate(); err != nil {
		return nil, err
	}
	if c.OnPhase == nil {
		c.OnPhase = func(Phase) {}
	}
	w := &World{
		config:   c,
		limits:   c.Limits.orDefaults(),
		log:      cmp.Or(c.Logger, slog.New(slog.DiscardHandler)),
		players:  map[rules.PlayerID]*player{},
		spawners: map[rules.PlayerID]*spawner{},
		budget:   math.MaxInt,
		blocks:   map[rules.Cell]*netsync.Object[rules.BlockState]{},
	}
	w.server = netsync.NewServer(rules.Schema, netsync.ServerConfig{
		TickRate:            rules.TickRate,
		Simulate:            w.tick,
		Admit:               w.admit,
		MaxPlayers:          w.limits.Players,
		Left:                w.leave,
		Monitor:             c.Monitor,
		Logger:              w.log,
		MaxKbps:             c.MaxKbps,
		MaxMessageRate:      w.limits.MessagesPerSecond,
		MaxObjectsPerPlayer: w.limits.BoxesPerPlayer,
		Grace:               5 * time.Minute, // long enough to send an invitation from a phone
		Timeout:             w.limits.Timeout,
	})
	w.handleBodies()
	w.handleHands()

	var err error
	if w.room, err = rules.Rooms.Spawn(w.server, rules.Room{Pace: fullPace}); err != nil {
		return nil, err
	}
	w.setRoom(c.Settings, 0)
	w.feed = NewFeed(w.server, w.room)
	w.feed.MaxKbps, w.feed.MayGrab = c.MaxKbps, func(id rules.PlayerID) error { return w.allowGrab(nil, id) }
	w.builds, _ = openBuilds(c)
	for _, b := range w.builds.of(w.current).Blocks {
		w.setBlock(b)
	}
	if !c.Wait {
		w.Start()
	}
	w.follow()
	return w, nil
}

// Accept takes a new connection. The world closes it when it is done with it.
func (w *World) Accept(link netsync.Link) { w.server.Accept(link) }

// Join takes a client that a lobby has admitted.
func (w *World) Join(g *netsync.Greeting, a netsync.Admission) { w.server.Join(g, a) }

// Update runs the ticks that are due, and returns when the next one is.
func (w *World) Update(now time.Time) (next time.Time) {
	next = w.server.Update(now)
	w.measurePace(now)
	return next
}

// tick is everything that happens in 1/120 of a second.
//
// The step comes first and the changes after it. So a new box is sent at the
// very pose that it is simulated from, and a client with sync off that hears of
// each change on its tick computes exactly what the server does.
func (w *World) tick() {
	w.config.OnPhase(Stepping)
	w.sim.Step()

	w.config.OnPhase(Rules)
	w.expire() // first, or each client would be sent a last pose that it never draws

	w.config.OnPhase(Capturing)
	w.publishPoses()

	w.config.OnPhase(Rules)
	w.playScene()
	w.applyEdits()
	w.steer()
	w.follow()
	if w.config.OnTick != nil {
		w.config.OnTick(&w.snap)
	}

	w.config.OnPhase(Encoding)
	w.logError(w.feed.Tick(&w.sim, &w.snap))
}

// Flush gives the saver the build as it stands.
func (w *World) Flush() {}

// SetFrameInterval sends each player a frame on every so many ticks.
func (w *World) SetFrameInterval(ticks int) { w.server.SetFrameInterval(ticks) }

// Snapshot copies the exact state of the last tick.
func (w *World) Snapshot(into *rules.Snapshot) { into.CopyFrom(&w.snap) }

// Stats are a room's gauges and counters.
type Stats struct {
	netsync.ServerStats
	Tick                   rules.Tick
	Scene                  string // its name
	Players, Boxes, Blocks int
	Built                  bool // it has something that players built
	Pace                   int  // see rules.Room
}

// Stats returns the room's gauges and counters.
func (w *World) Stats() Stats {
	room := w.room.State()
	s := Stats{
		ServerStats: w.server.Stats(),
		Tick:        w.server.Tick(),
		Scene:       w.current.Name(),
		Players:     len(w.players),
		Boxes:       w.boxes,
		Blocks:      len(w.blocks),
		Built:       w.builds.any(w.builds.revision) || len(w.placed) > 0,
		Pace:        int(room.Pace),
	}
	s.Refusals += w.refusals
	return s
}

// Close tells the players why the room is closing, and closes their links.
func (w *World) Close(reason string) { w.server.Close(reason) }

// logError logs the failure of a call that has no reason to fail. The room plays on.
func (w *World) logError(err error) {
	if err != nil {
		w.log.Error("the room could not change its own state", "error", err)
	}
}
