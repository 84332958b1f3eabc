package rollback

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// ServerConfig configures a Server. The zero value is usable.
type ServerConfig struct {
	// ServerConfig is netsync's. Its TickRate is the game's, and its Simulate runs
	// before each tick, which is the time to send that tick's commands.
	netsync.ServerConfig
	// Seed decides the room's random numbers.
	Seed uint64
	// Record, if set, is sent a replay for [Game.OpenReplay]: a second's worth at a
	// time, and the rest on Close. The room waits for each write.
	Record io.Writer
}

// A serverCore is what is behind a Server.
type serverCore[S any, B, I comparable] struct {
	*Server[S, B, I]
	net    *netsync.Server
	game   *gameCore[S, B, I]
	config ServerConfig
	log    *slog.Logger
	world  *World[S, B]
	frame  Frame[S, B]
	header *netsync.Object[header]
	summer summer
	recent []happening

	seating[I]
	inputs   inputFeed[I]
	state    stateFeed[S, B, I]
	recorder *recorder[I]
}

// A Phase is a part of a server's tick.
type Phase uint8

// The phases, in order.
const (
	Physics Phase = iota
	Stepping
	Publishing // the world to the feeds
	Sending    // netsync encodes and sends
)

func (g *gameCore[S, B, I]) NewServer(state S, config ServerConfig) (*Server[S, B, I], error) {
	w, err := g.NewWorld(state, config.Seed)
	if err != nil {
		return nil, err
	}
	s := &serverCore[S, B, I]{game: g, config: config, log: cmp.Or(config.Logger, slog.Default()), world: w}
	s.seating = seating[I]{rows: newInputRows[I](g.input), members: map[netsync.PlayerID]*seat{}, checks: map[kindID]commandCheck{}}

	c := config.ServerConfig
	c.TickRate, c.Simulate, c.MaxPlayers = g.rules.TickRate, s.tick, min(cmp.Or(c.MaxPlayers, MaxPlayers), g.rules.MaxPlayers)
	c.Joined = func(p netsync.PlayerID, link netsync.Link) {
		s.arrive(p)
		s.subscribe(p, want{State: true})
		if config.Joined != nil {
			config.Joined(p, link)
		}
	}
	c.Left = func(p netsync.PlayerID, cause error) {
		s.depart(p)
		s.inputs.drop(p)
		delete(s.state.viewer, p)
		delete(s.state.guessers, p)
		if config.Left != nil {
			config.Left(p, cause)
		}
	}
	s.net = netsync.NewServer(g.rules.Schema, c)
	s.Server = &Server[S, B, I]{Server: s.net, core: s}
	g.net.commands.Handle(s, func(_ *netsync.Object[header], from netsync.PlayerID, c sentCommand) { s.takeCommand(from, c) })
	g.net.wants.Handle(s, func(_ *netsync.Object[header], from netsync.PlayerID, w want) { s.subscribe(from, w) })

	s.header, err = g.net.header.Spawn(s, header{crc32.ChecksumIEEE([]byte(g.signature())), physics.Fingerprint(), buildName(), config.Seed, w.load()})
	if err == nil {
		err = s.openInputFeed()
	}
	if err == nil {
		err = s.openStateFeed()
	}
	if err == nil && config.Record != nil {
		s.recorder, err = g.newRecorder(config.Record, w)
	}
	if err != nil {
		return nil, fmt.Errorf("rollback: %w", err)
	}
	return s.Server, nil
}

func (s *serverCore[S, B, I]) World() *World[S, B] { return s.world }

func (s *serverCore[S, B, I]) Frame() *Frame[S, B] {
	s.game.capture(&s.frame, s.world)
	s.frame.captureEffects(s.world)
	s.frame.recent, s.frame.clock = s.recent, s.Clock()
	return &s.frame
}

func (s *serverCore[S, B, I]) tick() {
	if s.config.Simulate != nil {
		s.config.Simulate()
	}
	w := s.world
	s.enter(Physics)
	if s.Script == nil {
		w.move()
	}

	s.enter(Stepping)
	t := s.gather()
	if s.Script != nil {
		w.Tick, w.owed = w.Tick+1, 0
		w.begin()
		s.Script(w)
		w.end()
	} else if err := s.game.play(w, t); err != nil {
		s.blame(t, err)
	}
	s.recent = dropOld(s.recent, s.Clock())
	for _, e := range w.effects {
		s.recent = append(s.recent, happening{effect: e, seen: s.Clock()})
	}
	if s.OnTick != nil {
		s.OnTick(w)
	}

	s.enter(Publishing)
	if s.recorder != nil {
		s.record(*t)
	}
	s.updateHeader()
	if err := cmp.Or(s.sendInputs(t), s.sendState(t)); err != nil {
		s.log.Error("rollback: the room cannot go on", "error", err)
		s.Close(err.Error())
	}
	s.enter(Sending)
}

func (s *serverCore[S, B, I]) enter(p Phase) {
	if s.OnPhase != nil {
		s.OnPhase(p)
	}
}

func (s *serverCore[S, B, I]) updateHeader() {
	h := s.header.State()
	if s.Script != nil {
		h.Fingerprint = 0
	}
	if s.world.Tick%s.game.ticks(1) == 0 {
		if load := s.world.load(); max(load-h.Load, h.Load-load) > h.Load/8+16 {
			h.Load = load
		}
	}
	_ = s.header.Set(h) // the server writes it, and it is small
}

func (s *serverCore[S, B, I]) Close(reason string) {
	if s.recorder != nil {
		s.stopRecording(s.recorder.flush())
	}
	s.net.Close(reason)
}

// subscribe takes what a client wants to be sent.
func (s *serverCore[S, B, I]) subscribe(p netsync.PlayerID, w want) {
	s.subscribeToInputs(p, w)
	s.subscribeToState(p, w)
}

// scope sends a player all of a prefab, or none of it.
func scope[T any](prefab *netsync.Prefab[T], s *netsync.Server, p netsync.PlayerID, sent bool) {
	if sent {
		prefab.Scope(s, p, nil)
	} else {
		prefab.ScopeRegions(s, p, func(netsync.Region) netsync.Interest { return netsync.Hidden })
	}
}
