// Package experiment is the lab with no display: a game's server and two clients in
// one process, on virtual time that can be slowed, paused and stepped. It reads no
// clock, and the same settings and input give the same run. So a test can ask how a
// game feels on a bad network:
//
//	e, err := experiment.New(experiment.Game[S, B, I]{Rules: game, Bot: bot}, experiment.Default())
//	e.Run(10 * time.Second)
//	if f := e.Figures(experiment.Right); f.MeanError > 5 { ... }
package experiment

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/lab/meter"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Game is what an experiment plays. Only Rules is required.
type Game[S any, B, I comparable] struct {
	Rules *rollback.Game[S, B, I]
	State S // to start from
	// Input returns what you are doing. It goes to both clients.
	Input func() I
	// Bot plays the rival, and your part on autoplay, from the frame that they see.
	Bot func(*rollback.Frame[S, B], *rand.Rand) I
	// Explain, if set, words the cause of a rollback by another player's input, as in
	// "hand turned". The default names the field that changed.
	Explain func(guessed, actual I) string
	// Open, if set, replaces State, Input and Bot, for a game that has more around its
	// server and its clients than package rollback.
	Open func(seed uint64, monitor func(netsync.Record)) (Room[S, B, I], error)
}

// A Room is a game's server and its players, for one run.
type Room[S any, B, I comparable] interface {
	// Join seats a player at the client's end of a path.
	Join(Seat, *simnet.Path) *rollback.Client[S, B, I]
	// Start is called once Left and Right are in, or have had time to be.
	Start()
	// Serve updates the server, and returns its room.
	Serve(now time.Time) *rollback.Frame[S, B]
	// Play updates a player, whose input is the game's own if auto is set.
	Play(seat Seat, now time.Time, auto bool) (*rollback.Frame[S, B], error)
}

// stepRate is how often everybody is updated. Every other step is a frame on a display.
const stepRate = 120

// An Experiment is one game, run under settings that can change as it goes.
type Experiment[S any, B, I comparable] struct {
	Paused  bool
	Speed   float64 // virtual seconds to a real one
	Monitor instrument.Monitor

	game     Game[S, B, I]
	hasBot   bool
	settings Settings
	network  *simnet.Network
	room     Room[S, B, I]
	server   *rollback.Frame[S, B]
	truth    *meter.History
	seats    [3]*Probe[S, B, I] // the rival's may be nil
	steps    int
	owed     time.Duration // virtual time that has passed and not been run
}

// New starts an experiment, and runs it until both clients have joined.
func New[S any, B, I comparable](game Game[S, B, I], settings Settings) (*Experiment[S, B, I], error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	e := &Experiment[S, B, I]{Speed: 1, game: game, settings: settings, hasBot: game.Bot != nil || game.Open != nil}
	if game.Open == nil {
		e.game.Open = game.openPlain
	}
	return e, e.Restart()
}

// Restart begins again with a new server and the present settings.
func (e *Experiment[S, B, I]) Restart() error {
	const patience = 3 * stepRate
	e.Monitor = instrument.Monitor{}
	room, err := e.game.Open(e.settings.Seed, e.Monitor.Add)
	if err != nil {
		return err
	}
	e.network, e.room, e.truth, e.steps = simnet.New(e.settings.Seed), room, &meter.History{Span: netsync.Tick(5 * e.game.Rules.TickRate())}, 0
	e.seats = [3]*Probe[S, B, I]{}
	e.apply()
	// One who never reconciled would never learn that the game has started.
	e.seats[Left].Client.Tuning.NoReconcile, e.seats[Right].Client.Tuning.NoReconcile = false, false
	until := func(done func(*rollback.Frame[S, B]) bool) {
		e.step()
		for i := 0; i < patience && (!done(e.seats[Left].Frame) || !done(e.seats[Right].Frame)); i++ {
			e.step()
		}
	}
	until(func(f *rollback.Frame[S, B]) bool { return f.Joined })
	room.Start()
	began := float64(e.server.Tick + 1)
	until(func(f *rollback.Frame[S, B]) bool {
		filled := len(f.Bodies) > 0 || len(e.server.Bodies) == 0
		return !f.Joined || float64(f.Tick) >= began && f.Moment >= began && filled
	})
	e.apply()
	e.ResetFigures()
	return nil
}

// Settings returns the settings as they are now.
func (e *Experiment[S, B, I]) Settings() Settings { return e.settings }

// Set changes the settings in mid-game, and resets the figures. It restarts for another
// seed, or if a client has lost its connection.
func (e *Experiment[S, B, I]) Set(s Settings) error {
	if err := s.Validate(); err != nil || s == e.settings {
		return err
	}
	restart := s.Seed != e.settings.Seed || slices.ContainsFunc(e.seats[:], func(p *Probe[S, B, I]) bool { return p != nil && p.Err != nil })
	if e.settings = s; restart {
		return e.Restart()
	}
	e.apply()
	e.ResetFigures()
	return nil
}

func (e *Experiment[S, B, I]) apply() {
	// The rival's own picture is never seen, so it takes the cheapest mode.
	rival := e.settings.Clients[Left]
	rival.Tuning = rollback.Tuning{Mode: rollback.Smooth}
	for i, c := range [...]Client{e.settings.Clients[Left], e.settings.Clients[Right], rival} {
		seat, p := Seat(i), e.seats[i]
		if seat == Rival && (!e.settings.Rival || e.rival() != Rival) {
			if e.seats[seat] = nil; p != nil {
				p.Client.Close()
			}
			continue
		}
		if p == nil {
			path := e.network.Stream(c.Net)
			p = e.game.Watch(e.room.Join(seat, path), path, e.truth, e.Name)
			e.seats[seat] = p
		}
		p.Client.Tuning = c.Tuning
		p.path.Set(c.Net)
		p.path.SetDatagrams(c.Datagram)
	}
}

// rival returns the seat that plays by itself. A game for two has no third.
func (e *Experiment[S, B, I]) rival() Seat {
	if e.game.Rules.MaxPlayers() < len(e.seats) {
		return Left
	}
	return Rival
}

// Name returns what a player is called.
func (e *Experiment[S, B, I]) Name(player netsync.PlayerID) string {
	for seat, p := range e.seats {
		if p != nil && p.Client.Net().Player() == player {
			return Seat(seat).String()
		}
	}
	return Rival.String() // who has left
}

// Server returns the server's own view of the room.
func (e *Experiment[S, B, I]) Server() *rollback.Frame[S, B] { return e.server }

// Probe returns the left or the right client, as its instruments see it.
func (e *Experiment[S, B, I]) Probe(seat Seat) *Probe[S, B, I] { return e.seats[seat] }

// Figures sums up the left or the right client, since the settings last changed.
func (e *Experiment[S, B, I]) Figures(seat Seat) Figures { return e.seats[seat].Figures() }

// ResetFigures starts the figures afresh, as after a warm-up.
func (e *Experiment[S, B, I]) ResetFigures() {
	e.seats[Left].reset()
	e.seats[Right].reset()
}

// Update lets real time pass, at the experiment's speed.
func (e *Experiment[S, B, I]) Update(elapsed time.Duration) {
	const longest = time.Second / 20 // a slow machine runs slowly, rather than falling behind
	if !e.Paused {
		e.Run(time.Duration(float64(min(elapsed, longest)) * e.Speed))
	}
}

// Run lets that much virtual time pass.
func (e *Experiment[S, B, I]) Run(d time.Duration) {
	for e.owed += d; e.owed >= time.Second/stepRate; e.owed -= time.Second / stepRate {
		e.step()
	}
}

// Step pauses, and runs one tick.
func (e *Experiment[S, B, I]) Step() {
	e.Paused = true
	for i, tick := 0, e.server.Tick; i < stepRate && e.server.Tick == tick; i++ {
		e.step()
	}
}

func (e *Experiment[S, B, I]) step() {
	at := func(steps int) time.Duration { return (time.Duration(steps)*time.Second + stepRate - 1) / stepRate }
	e.network.Advance(at(e.steps+1) - at(e.steps))
	e.steps++
	now := e.network.Now()
	e.server = e.room.Serve(now)
	e.truth.Add(e.server.Tick, Places(e.server.Bodies))
	for i, p := range e.seats {
		if p == nil || p.Err != nil {
			continue
		}
		seat := Seat(i)
		f, err := e.room.Play(seat, now, e.settings.Autoplay || e.settings.Rival && seat == e.rival())
		if p.Err = err; err == nil && seat != Rival {
			p.Updated(now, e.server.Tick, f, e.steps%2 == 0)
		}
	}
}

// HasBot reports whether the game can play by itself, as a rival and autoplay need.
func (e *Experiment[S, B, I]) HasBot() bool { return e.hasBot }
