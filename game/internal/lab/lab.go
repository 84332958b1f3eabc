// Package lab is Boxfall as a game for netsync's lab: its room, its settings and its
// lessons. It draws nothing and reads no clock.
//
// One person's input goes to both clients. But a box has one owner, and one
// press should make one box, so only the client in the better mode passes
// requests on. The other loses nothing by it: without prediction a client draws
// a held box the same way whoever holds it. [Lab.Race] has both ask.
package lab

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Game is Boxfall as an experiment and its probes see it.
var Game = experiment.Game[rules.State, rules.Data, rules.Input]{Rules: rules.Game, Explain: explain}

// explain says what another player's hand did that was not guessed.
func explain(guessed, actual rules.Input) string {
	switch {
	case guessed.Holding != actual.Holding && actual.Holding == 0:
		return "hand let go"
	case guessed.Holding != actual.Holding:
		return "hand took hold"
	case guessed.Pour != actual.Pour:
		return "pouring started or stopped"
	case guessed.Drive != actual.Drive:
		return "motors changed"
	}
	return "hand turned"
}

// A Tap sees what each client receives, does and draws, on virtual time.
type Tap interface {
	Received(seat experiment.Seat, now time.Time, s *rules.Snapshot)
	Played(seat experiment.Seat, now time.Time, in player.Input, f *player.Frame)
	Restarted()
}

// A Lab is one running experiment. Its fields may be changed at any time.
type Lab struct {
	*experiment.Experiment[rules.State, rules.Data, rules.Input]
	Race bool // both clients pass on every request, and compete
	Tap  Tap  // may be nil

	room *room
}

// New starts an experiment.
func New(s Settings) (l *Lab, err error) {
	l = new(Lab)
	game := Game
	game.Open = func(seed uint64, monitor func(netsync.Record)) (experiment.Room[rules.State, rules.Data, rules.Input], error) {
		scene := s.Room
		if l.room != nil {
			scene = l.Setup().Room
		}
		if l.Tap != nil {
			l.Tap.Restarted()
		}
		r := &room{lab: l, scene: scene, seed: seed}
		scene.Seed = seed
		if r.world, err = world.New(world.Config{Settings: scene, Monitor: monitor, Wait: true}); err != nil {
			return nil, err
		}
		l.room = r
		return r, nil
	}
	l.Experiment, err = experiment.New(game, s.Settings)
	return l, err
}

// Setup returns the settings as they are now, with the scene that is playing.
func (l *Lab) Setup() Settings {
	s := Settings{l.Settings(), l.room.scene}
	if now := l.room.truth.Room.Scene; now != s.Room.Scene {
		s.Room.Scene = now
		s.Room.SpawnRate = s.Room.Room().Level().SpawnRate
	}
	return s
}

// Truth returns the server's own view of the room.
func (l *Lab) Truth() *rules.Snapshot { return &l.room.truth }

// Player returns the left or the right client.
func (l *Lab) Player(seat experiment.Seat) *player.Player { return l.room.players[seat] }

// Leader returns the client that passes requests on: the one that is holding
// something, or else the one in the better mode.
func (l *Lab) Leader() experiment.Seat { return l.room.leader() }

// Do gives the input for the ticks to come. A click that falls between two, as most do
// in slow motion, waits for the next.
func (l *Lab) Do(in player.Input) {
	const most = 64
	r := l.room
	tapped := in.Pour && !r.held.Pour
	r.held = in.Held()
	if (in != r.held || tapped) && len(r.clicks) < most {
		r.clicks = append(r.clicks, in)
	}
}

// A room is one run: a world, and a player for each seat.
type room struct {
	lab   *Lab
	scene rules.Settings
	seed  uint64
	world *world.World
	truth rules.Snapshot
	now   time.Time

	players [3]*player.Player
	bots    [3]bot.Behaviour // nil for one who is not playing by itself
	since   [3]time.Time     // when each bot began

	held, input player.Input // what is held down; that, or a click, for this tick
	clicks      []player.Input
	passes      experiment.Seat // the leader, for this tick
}

func (r *room) Join(seat experiment.Seat, path *simnet.Path) *rules.Client {
	r.world.Accept(path.Server())
	config := player.Config{Hello: rules.Hello{Name: seat.String()}, Seed: r.seed + uint64(seat)}
	config.OnSnapshot = func(s *rules.Snapshot) {
		if r.lab.Tap != nil {
			r.lab.Tap.Received(seat, r.now, s)
		}
	}
	r.players[seat], r.bots[seat] = player.New(path.Client(), config), nil
	return r.players[seat].Client()
}

func (r *room) Start() { r.world.Start() }

func (r *room) Serve(now time.Time) *rules.Frame {
	r.now, r.input, r.passes = now, r.held, r.leader()
	if len(r.clicks) > 0 {
		r.input, r.clicks = r.clicks[0], r.clicks[1:]
	}
	r.world.Update(now)
	r.world.Snapshot(&r.truth)
	return r.world.Server().Frame()
}

func (r *room) leader() experiment.Seat {
	left, right := r.players[experiment.Left], r.players[experiment.Right]
	if right.Frame().Held == 0 && (left.Frame().Held != 0 || left.Mode().Compare(right.Mode()) > 0) {
		return experiment.Left
	}
	return experiment.Right
}

func (r *room) Play(seat experiment.Seat, now time.Time, auto bool) (*rules.Frame, error) {
	p := r.players[seat]
	if seat == experiment.Left && auto {
		r.input = r.script(seat, r.players[r.passes].Frame())
	} else if !auto {
		r.bots[seat] = nil
	}
	in := r.input
	switch {
	case seat == experiment.Rival:
		in = r.script(seat, p.Frame())
	case seat != r.passes && !r.lab.Race:
		in = player.Input{Pointer: in.Pointer, Pointing: in.Pointing}
	}
	master := p.Frame().Me == p.Frame().Master
	in.Clear, in.NextScene = master && r.input.Clear, master && r.input.NextScene

	err := p.Update(now, in)
	if r.lab.Tap != nil && err == nil {
		r.lab.Tap.Played(seat, now, in, p.Frame())
	}
	return p.Drawn(), err
}

// script returns the input of a hand that plays by itself. Left's is yours, and pours too.
func (r *room) script(seat experiment.Seat, f *player.Frame) player.Input {
	if r.bots[seat] == nil {
		r.bots[seat], r.since[seat] = bot.Swing(r.seed+uint64(seat), seat != experiment.Rival), r.now
	}
	return r.bots[seat].Next(r.now.Sub(r.since[seat]), f)
}
