package server

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
)

// A sitting is one life of a room, from opening to closing.
type sitting struct {
	*room
	world    *world.World
	saver    *saver // nil if nothing is saved
	recorder Replay // nil if nothing is recorded
	visitors map[*visitor]bool
	seats    *seats

	ticks    int           // run by the current update
	slept    time.Duration // kept from the world, for which no time passes in its sleep
	reportAt time.Time
	reported world.Stats
}

func (g *sitting) open() (err error) {
	c := g.server.config
	config := world.Config{
		Settings: c.Settings,
		Limits:   c.Limits.Room,
		MaxKbps:  c.MaxKbps,
		Admit:    func(_ netsync.Link, hello rules.Hello) (netsync.Admission, error) { return g.seats.admit(hello), nil },
		Joined:   g.joined,
		Left:     g.left,
		OnTick:   g.ticked,
		Logger:   g.log,
	}
	if store := g.server.store; store != nil {
		if config.Blocks, err = store.Load(g.name); err != nil {
			return err
		}
		g.saver = newSaver(config.Blocks, func(blocks []rules.BlockState) error { return store.Save(g.name, blocks) }, g.log)
		config.Save = g.saver.save
	}
	if c.RecordDir != "" {
		g.startRecording(c.RecordDir)
	}
	g.world, err = world.New(config)
	return err
}

// play runs the room until it has been empty for long, or the server stops.
func (g *sitting) play() error {
	if err := g.open(); err != nil {
		return err
	}
	config := g.server.config
	timer := time.NewTimer(0)
	defer timer.Stop()
	for occupied := time.Now(); ; {
		select {
		case <-g.server.stopping:
			return nil
		case v := <-g.arrivals:
			g.accept(v)
		case <-timer.C:
			now := time.Now()
			next := g.update(now)
			if len(g.visitors) > 0 {
				occupied = now
			}
			if !g.traced() && now.Sub(occupied) > config.timing.settle {
				if !g.sleep(occupied.Add(config.timing.grace)) {
					return nil
				}
				occupied = time.Now()
			}
			timer.Reset(time.Until(next))
		}
	}
}

// sleep waits, at no cost, for a visitor. Only the main room waits past the deadline.
func (g *sitting) sleep(deadline time.Time) (woken bool) {
	g.report(g.world.Stats())
	start := time.Now()
	var (
		expired  <-chan time.Time
		sleepers chan<- *room
	)
	if g.name != roomname.Main {
		expired, sleepers = time.After(time.Until(deadline)), g.server.sleepers
	}
	select {
	case v := <-g.arrivals:
		g.slept += time.Since(start)
		g.accept(v)
		return true
	case <-expired:
	case sleepers <- g.room:
	case <-g.server.stopping:
	}
	return false
}

func (g *sitting) accept(v *visitor) {
	g.visitors[v] = true
	v.onClose = func() { delete(g.visitors, v) }
	g.world.Accept(v)
}

func (g *sitting) update(now time.Time) (next time.Time) {
	g.ticks = 0
	next = g.world.Update(now.Add(-g.slept)).Add(g.slept)
	g.server.metrics.observeTicks(g.ticks, time.Since(now))
	if now.After(g.reportAt) {
		g.reportAt = now.Add(reportPeriod)
		g.report(g.world.Stats())
	}
	return next
}

func (g *sitting) report(stats world.Stats) {
	g.server.metrics.add(g.reported, stats)
	g.reported = stats
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stats = stats
}

func (g *sitting) ticked(snapshot *rules.Snapshot) {
	g.ticks++
	g.record(snapshot)
	if hook := g.server.config.onTick; hook != nil {
		hook(g.name, snapshot)
	}
}

func (g *sitting) joined(player rules.PlayerID, link netsync.Link) {
	log := g.log.With("player", player, "returning", g.seats.take(player))
	if v, ok := link.(*visitor); ok {
		log = log.With("from", v.addr.String())
	}
	log.Info("player joined")
	g.reportAt = time.Time{}
}

func (g *sitting) left(player rules.PlayerID, cause error) {
	g.seats.vacate(player, time.Now())
	log := g.log.With("player", player)
	if cause != nil {
		log = log.With("cause", cause)
	}
	log.Info("player left")
	g.reportAt = time.Time{}
}

// close lets go of everything, even if a panic has left the world in pieces.
func (g *sitting) close(reason string) {
	if g.world != nil {
		if err := recovered(func() error { g.world.Close(reason); return nil }); err != nil {
			g.log.Error("could not tell the players", "error", err)
		}
	}
	for v := range g.visitors {
		_ = v.Close()
	}
	if g.saver != nil {
		g.saver.close()
	}
	if g.recorder != nil {
		g.stopRecording()
	}
	g.report(world.Stats{ServerStats: g.reported.ServerStats, Scene: g.reported.Scene})
}
