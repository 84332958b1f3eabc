// Package player is the client's side of the game, with no display. Windows,
// bots and the recorder all run it: an [Input] goes in and a [Frame] comes out.
//
//	p := player.New(link, player.Config{Mode: player.Predict})
//	for {
//		if err := p.Update(time.Now(), readInput()); err != nil {
//			return err
//		}
//		draw(p.Frame())
//	}
//
// The sync modes are package rollback's. This one adds what is Boxfall's: a hand that
// grabs and asks, pouring and building, notices and effects, and the error on show.
package player

import (
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/meter"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// Config describes a player.
type Config struct {
	Hello rules.Hello
	// Password and Token are those of netsync.ClientConfig.
	Password, Token string
	Mode            Mode
	// Seed, with the player's ID, chooses the colours and angles of spawns.
	Seed uint64
	// OnSnapshot is shown each of the server's ticks that the player learns of, decoded
	// or computed. The snapshot is valid only during the call.
	OnSnapshot func(*rules.Snapshot)
	Monitor    func(netsync.Record)
	Logger     *slog.Logger
	// Stopwatch, if set, lets the player do less work on a slow machine.
	Stopwatch func() time.Time
	// Drain acknowledges snapshots without decoding them, to load a server.
	// Such a player does nothing, and its frames have only Stats.
	Drain bool
	// Eyes, if set, makes a player who loads a server and still acts. They stop
	// decoding once they have joined, and go by this frame of another player's.
	Eyes *Frame
}

// A Player is one person's game. It is not safe for concurrent use.
type Player struct {
	config     Config
	client     *rules.Client
	drawn      *rules.Frame
	lastSynced Mode
	now        time.Time // of the last update
	connection
	feedback feedback
	traffic  traffic

	frame     Frame
	before    []rules.Body   // of the frame before
	confirmed rules.Snapshot // the last tick that the player has learnt of
}

// A connection is the state that a reconnection discards.
type connection struct {
	net     *netsync.Client
	hand    hand
	spawner spawner
	history history
	truth   meter.History
	meter   meter.Meter[rules.Body]
	// handShifts are how far from their pointers the other hands are drawn.
	handShifts map[rules.PlayerID]rules.Vec
}

// New returns a player that joins over the link, starting with its first update.
func New(link netsync.Link, c Config) *Player {
	p := &Player{config: c, lastSynced: Predict}
	p.client = rules.Game.NewClient(rollback.ClientConfig{Stopwatch: c.Stopwatch, ClientConfig: netsync.ClientConfig{
		Hello: c.Hello.Encode(), Password: c.Password, Monitor: c.Monitor, Logger: c.Logger, Drain: c.Drain,
	}})
	p.client.OnConfirmed, p.client.Refused = p.confirm, p.refused
	p.SetMode(c.Mode)
	p.connect(link)
	return p
}

// Reconnect carries on over a new link, as the same player if the server still
// knows its token. The last frame stays until the room arrives.
func (p *Player) Reconnect(link netsync.Link) {
	p.traffic = traffic{earlier: p.traffic.earlier + p.net.Stats().Frames}
	p.net.Close()
	p.connect(link)
}

func (p *Player) connect(link netsync.Link) {
	p.connection = connection{net: p.client.Connect(link, p.config.Token)}
	p.truth.Span, p.meter = remembered, NewMeter(&p.truth)
	p.frame.Joined, p.frame.Held, p.frame.Hover, p.frame.Kept = false, 0, 0, false
	p.listen()
}

// Client returns the player's end of package rollback, for a lab to tune and watch.
func (p *Player) Client() *rules.Client { return p.client }

// Drawn returns the frame of package rollback's that the last Frame was made from, or nil.
func (p *Player) Drawn() *rules.Frame { return p.drawn }

// Close leaves the room.
func (p *Player) Close() { p.net.Close() }

// Joined reports whether the server has let the player in, over the present link.
func (p *Player) Joined() bool { return p.net.Joined() }

// Instance tells the room that was joined from an earlier one of its name.
func (p *Player) Instance() string { return string(p.net.Reply()) }

// Frame returns what there is to draw. Each update fills the same frame anew.
func (p *Player) Frame() *Frame { return &p.frame }

// Mode returns the sync mode.
func (p *Player) Mode() Mode {
	return Mode(slices.IndexFunc(modes[:], func(m modeRow) bool { return m.rollback == p.client.Tuning.Mode }))
}

// SetMode changes the sync mode. Every body glides to where the new mode has it.
func (p *Player) SetMode(m Mode) {
	if !m.Valid() {
		return
	}
	p.client.Tuning.Mode, p.frame.Mode = modes[m].rollback, m
	if m != Off {
		p.lastSynced = m
	}
}

// ToggleSync switches between Off and the last of the other modes.
func (p *Player) ToggleSync() {
	if p.Mode() == Off {
		p.SetMode(p.lastSynced)
	} else {
		p.SetMode(Off)
	}
}

// Update receives what has arrived, acts on the input, and fills the frame. Call
// it once for each frame drawn, at any rate. An error means that the link has
// ended: it is a *netsync.Refusal if the server said why.
func (p *Player) Update(now time.Time, in Input) error {
	var elapsed time.Duration
	if !p.now.IsZero() {
		elapsed = max(now.Sub(p.now), 0)
	}
	p.now = now
	p.feedback.age(elapsed)

	p.client.View = in.View
	err := p.client.Receive(now)
	if err == nil {
		p.play(in, elapsed)
	}
	p.frame.Mode = p.Mode()
	p.fillStats()
	p.feedback.fill(&p.frame)
	if cause := p.frame.Room.Map.Err(); cause != nil && err == nil {
		return &netsync.Refusal{Reason: "the server's map cannot be played: " + cause.Error()}
	}
	return err
}

func (p *Player) play(in Input, elapsed time.Duration) {
	if p.frame.Joined && p.hand.object != nil {
		p.act(in, elapsed)
	}
	p.drawn = p.client.Advance(p.hand.input)
	switch eyes := p.config.Eyes; {
	case eyes != nil && p.frame.Joined:
		p.client.Blind = true
		p.net.Drain()
		p.frame.Snapshot = eyes.Snapshot
	case p.drawn.Joined:
		p.draw(p.drawn, in, elapsed)
	case !p.frame.Joined:
		p.frame.Status = p.drawn.Status
	}
}

// random returns the source of this player's colours and angles.
func (p *Player) random() *rand.Rand {
	if p.spawner.random == nil {
		p.spawner.random = rand.New(rand.NewPCG(p.config.Seed, uint64(p.net.Player())))
	}
	return p.spawner.random
}
