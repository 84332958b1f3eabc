//go:build !js

package server

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/server/store"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
)

const reportPeriod = 100 * time.Millisecond

// A room is a world with its saving, recording and accounting, from opening to
// closing. Other goroutines see only what it reports.
type room struct {
	*world.World
	server   *Server
	name     string
	instance string // tells it from an earlier room of that name
	log      *slog.Logger
	saver    *saver // nil if nothing is saved
	replay   Replay // nil if nothing is recorded

	governor governor
	reportAt time.Time
	reported world.Stats
}

func (s *Server) openRoom(name string) (_ rooms.Room, err error) {
	r := &room{server: s, name: name, instance: rand.Text()[:8], log: s.log.With("room", name), governor: governor{boxes: firstBoxes}}
	r.log.Info("room opened")
	config := world.Config{
		Settings: s.config.Settings,
		Limits:   s.config.Limits.Room,
		MaxKbps:  s.config.MaxKbps,
		Left:     r.left,
		Logger:   r.log,
	}
	if s.replays != nil || r.traced() || s.config.onTick != nil { // a snapshot is not free
		config.OnTick = r.ticked
	}
	if s.store != nil {
		lost := func() { s.handler.Close(name, "the room has moved to another server") }
		if r.saver, config.Saved, err = holdRoom(s.store, name, r.log, lost); errors.Is(err, store.ErrHeld) {
			return nil, &netsync.Refusal{Reason: err.Error()}
		} else if err != nil {
			return nil, err
		}
		config.Saver = r.saver
	}
	if r.World, err = world.New(config); err != nil {
		if r.saver != nil {
			r.saver.close()
		}
		return nil, err
	}
	r.startRecording()
	r.report()
	return r, nil
}

// Join tells a player which room of this name they are in, so that one who
// reconnects can tell if it was reset.
func (r *room) Join(g *netsync.Greeting, a netsync.Admission) {
	a.Reply = []byte(r.instance)
	r.World.Join(g, a)
}

func (r *room) left(player rules.PlayerID, name string, cause error) {
	log := r.log.With("player", player, "name", name)
	if cause != nil {
		log = log.With("cause", cause)
	}
	log.Info(playerLeft)
}

func (r *room) Update(now time.Time) (next time.Time) {
	start, before := time.Now(), r.Server().Tick()
	next = r.World.Update(now)
	took, ticks := time.Since(start), int(r.Server().Tick()-before)
	r.governor.awake += ticks * r.Awake()
	r.server.metrics.observeTicks(ticks, took)
	r.governor.observe(ticks, took, now.Add(took).Sub(next))
	if now.After(r.reportAt) || r.Players() != r.reported.Players {
		r.reportAt = now.Add(reportPeriod)
		r.report()
		if r.saver == nil && r.reported.Built {
			r.Warn("this server does not save builds: one may go once its room is empty. E saves it as a map")
		}
		r.governor.review(now, &r.server.budget, r.reported.Boxes, r.reported.Players)
		r.SetFrameInterval(r.governor.thinning.frameInterval())
		r.SetBudget(int(r.governor.boxes))
	}
	if paused := now.Add(r.governor.pause(ticks)); paused.After(next) {
		return paused
	}
	return next
}

// ticked passes a tick to the trace and the replay, which copy it and return.
func (r *room) ticked(snapshot *rules.Snapshot) {
	if r.traced() {
		r.server.trace.Tick(snapshot)
	}
	if r.replay != nil {
		r.record(snapshot)
	}
	if hook := r.server.config.onTick; hook != nil {
		hook(r.name, snapshot)
	}
}

func (r *room) traced() bool { return r.name == roomname.Main && r.server.trace != nil }

// report publishes the room's figures to /rooms and /metrics.
func (r *room) report() {
	stats, s := r.Stats(), r.server
	s.metrics.add(r.reported, stats)
	r.reported = stats
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms[r.name] = stats
}

// Sleep keeps a room with a build for much longer, unless another server may want it.
func (r *room) Sleep() (keep time.Duration, ok bool) {
	r.Flush()
	r.report()
	r.server.budget.release(&r.governor)
	if keep = r.server.config.timing.keep; r.reported.Built && !r.server.shared() {
		keep = r.server.config.timing.keepBuilt
	}
	return keep, !r.traced()
}

// Close releases everything, even if a panic has left the world in pieces.
func (r *room) Close(reason string) {
	defer func() {
		if r.saver != nil {
			r.saver.close()
		}
		r.stopRecording()
		r.server.budget.release(&r.governor)
		r.log.Info("room closed")
		r.server.mu.Lock()
		defer r.server.mu.Unlock()
		delete(r.server.rooms, r.name)
	}()
	r.World.Close(reason)
	r.report()
}
