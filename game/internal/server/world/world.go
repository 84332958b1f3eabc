// Package world is the server's side of a room. It runs rules.Game, and does what the
// step cannot: admitting players, judging grabs, holding them to limits, and saving.
//
// A [World] is passive, like the netsync server inside it. It has no socket,
// goroutine or clock, so the same code runs behind real WebSockets and on the
// virtual time of tests and recordings. Give it links with [World.Accept], and
// call [World.Update] when it asks.
//
// What it decides reaches the step as a vetted input or a command of its own.
package world

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// A World is one room. It is not safe for concurrent use.
type World struct {
	config Config
	limits Limits
	log    *slog.Logger
	server *rules.Server

	players map[rules.PlayerID]*player
	holds   map[rules.ID]bool // the bodies that have one

	scene    rules.Scene // that is playing, or is to start
	starting bool
	builds   builds
	spawning spawning
	pace     pace
	refusals int64          // of commands; netsync counts the rest
	snap     rules.Snapshot // memory for snapshot
}

// New returns a room. It is an error if the settings are out of range, or if the room
// cannot hold all that was saved.
func New(c Config) (*World, error) {
	if err := c.Settings.Validate(); err != nil {
		return nil, err
	}
	w := &World{
		config:   c,
		limits:   c.Limits.orDefaults(),
		log:      cmp.Or(c.Logger, slog.New(slog.DiscardHandler)),
		players:  map[rules.PlayerID]*player{},
		holds:    map[rules.ID]bool{},
		spawning: spawning{budget: math.MaxInt, counts: map[rules.PlayerID]int{}},
		starting: !c.Wait,
	}
	w.builds, w.scene = openBuilds(c), c.Settings.Scene
	for _, room := range w.rooms() {
		if err := room.Level().CheckRoomFor(w.builds.of(room)); err != nil {
			return nil, fmt.Errorf("the saved build of %s: %w", room.Name(), err)
		}
		if w.builds.leftIn(c.Saved, room) {
			w.scene = room.Scene
		}
	}
	state := rules.State{Room: w.settings(w.scene).Room(), Workshop: rules.Workshop{MaxBlocks: w.limits.Blocks, MaxPieces: w.limits.Pieces}}
	state.Pace, state.Room.SpawnRate = fullPace, 0
	if c.Saver != nil {
		state.Workshop.Report = c.Saver.Report()
	}

	var err error
	w.server, err = rules.Game.NewServer(state, rollback.ServerConfig{Seed: c.Settings.Seed, ServerConfig: netsync.ServerConfig{
		Simulate:       w.beforeTick,
		Admit:          w.admit,
		MaxPlayers:     w.limits.Players,
		Left:           w.leave,
		Monitor:        c.Monitor,
		Logger:         w.log,
		MaxKbps:        c.MaxKbps,
		MaxMessageRate: w.limits.MessagesPerSecond,
		Grace:          5 * time.Minute, // long enough to send an invitation from a phone
		Timeout:        w.limits.Timeout,
	}})
	if err != nil {
		return nil, err
	}
	w.server.OnTick = w.afterTick
	w.handleHands()
	w.handleHolds()
	return w, nil
}

// Server returns the room's end of package rollback, for a lab or a benchmark to watch.
func (w *World) Server() *rules.Server { return w.server }

func (w *World) state() *rules.State { return &w.server.World().State }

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

// beforeTick sends the server's own commands.
func (w *World) beforeTick() {
	if w.starting {
		w.startScene()
	}
	w.allowScene()
	if saver := w.config.Saver; saver != nil {
		if report := saver.Report(); report != w.state().Workshop.Report {
			command(w, rules.SaveReports, report)
		}
	}
}

func (w *World) afterTick(now *rules.World) {
	w.spawning.coming = w.spawning.coming[:0]
	if w.builds.due(now.Tick, now.State.Workshop.Revision) {
		w.Flush()
	}
	if w.config.OnTick != nil {
		w.Snapshot(&w.snap)
		w.config.OnTick(&w.snap)
	}
}

// command has the next step do something.
func command[T any](w *World, c *rollback.Command[T], value T) {
	_, err := c.Send(w.server, value)
	w.logError(err)
}

// Flush gives the saver the build as it stands.
func (w *World) Flush() {
	if w.state().Room.Round > 0 {
		w.Snapshot(&w.snap)
		w.builds.note(&w.snap, w.state().Workshop.Revision)
	}
}

// SetFrameInterval sends each player a frame on every so many ticks.
func (w *World) SetFrameInterval(ticks int) { w.server.SetFrameInterval(ticks) }

// Snapshot copies the exact state of the last tick.
func (w *World) Snapshot(into *rules.Snapshot) {
	into.Fill(w.server.Frame())
	into.FillHands(w.server)
}

// Stats are a room's gauges and counters.
type Stats struct {
	netsync.ServerStats
	Tick                   rules.Tick
	Scene                  string // its name
	Players, Boxes, Blocks int
	Built                  bool // it has something that players built
}

// Stats returns the room's gauges and counters.
func (w *World) Stats() Stats {
	state := w.state()
	blocks, _, _ := rules.Census(w.server.World())
	s := Stats{
		ServerStats: w.server.Stats(),
		Tick:        w.server.Tick(),
		Scene:       state.Room.Name(),
		Players:     len(w.players),
		Boxes:       state.Boxes,
		Blocks:      blocks,
		Built:       w.builds.any(state.Workshop.Revision),
	}
	s.Refusals += w.refusals + int64(state.Workshop.Refused)
	return s
}

// Awake returns how many bodies the physics is moving, which is what a tick costs.
func (w *World) Awake() (n int) {
	for b := range w.server.World().Bodies() {
		if b.Data.Grabbable() && !b.Asleep() {
			n++
		}
	}
	return n
}

// Close tells the players why the room is closing, and closes their links.
func (w *World) Close(reason string) {
	w.Flush()
	w.server.Close(reason)
}

// logError logs the failure of a call that has no reason to fail. The room plays on.
func (w *World) logError(err error) {
	if err != nil {
		w.log.Error("the room could not change its own state", "error", err)
	}
}
