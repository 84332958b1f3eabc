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
// Each sync mode is a file (off.go, snap.go, smooth.go, predict.go, lockstep.go) and
// a row of the table in mode.go. They differ in which moment of the server's clock they draw:
//
//	    view       newest            clock             due
//	-----+-----------+-----------------+----------------+----->
//	   Smooth       Snap          the server         Predict
//	  Lockstep
//
// The newest snapshot is half a round trip old. The view is a little older, so
// that there is a snapshot on each side of it. What the hand does now is due at
// the server half a round trip from now, plus a margin for jitter. So a body
// that answers the hand at once must be drawn at due, and so must all that it
// might touch. docs/prediction.md tells how.
package player

import (
	"cmp"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/meter"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// Config describes a player.
type Config struct {
	Hello rules.Hello
	// Password and Token are those of netsync.ClientConfig.
	Password, Token string
	Mode            Mode
	// Seed, with the player's ID, chooses the colours and angles of spawns.
	Seed uint64
	// OnSnapshot is shown every snapshot as it is decoded, or in Lockstep as it is
	// computed. The snapshot is valid only during the call.
	OnSnapshot func(*rules.Snapshot)
	Monitor    func(netsync.Record)
	Logger     *slog.Logger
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
	mode       Mode // that is running
	chosen     Mode // differs only until a player who leaves Lockstep has poses again
	lastSynced Mode
	now        time.Time // of the last update
	connection
	feedback feedback
	traffic  traffic

	frame  Frame
	before Frame // only the Bodies and Shown of the one before
}

// A connection is the state that a reconnection discards.
type connection struct {
	room     *room
	hand     hand
	spawner  spawner
	look     rules.Look // as last sent
	syncer   syncer     // nil until the first update
	timeline *timeline  // nil unless the mode is Predict or the player simulates a ball
	stream   stream
	easer    *easer
	meter    meter.Meter
	// handShifts are how far from their pointers the other hands are drawn.
	handShifts map[rules.PlayerID]rules.Vec
	switched   bool // the mode has changed since the last frame
}

// New returns a player that joins over the link, starting with its first update.
func New(link netsync.Link, c Config) *Player {
	p := &Player{config: c, lastSynced: Predict}
	p.connect(link)
	p.SetMode(c.Mode)
	return p
}

// Reconnect carries on over a new link, as the same player if the server still
// knows its token. The last frame stays until the room arrives.
func (p *Player) Reconnect(link netsync.Link) {
	p.traffic.retire(p.room.client.Stats())
	p.room.client.Close()
	p.connect(link)
}

func (p *Player) connect(link netsync.Link) {
	r := &room{unconfirmed: map[rules.ID]bool{}, client: netsync.NewClient(rules.Schema, link, netsync.ClientConfig{
		Hello: p.config.Hello.Encode(), Password: p.config.Password, Token: p.config.Token, Frame: p.heard,
		Monitor: p.config.Monitor, Logger: p.config.Logger, Drain: p.config.Drain,
	})}
	p.connection = connection{
		room: r, easer: &easer{offsets: map[rules.ID]*offset{}}, meter: meter.Meter{Truth: r.truth},
	}
	p.frame.Joined, p.frame.Held, p.frame.Hover, p.frame.Kept = false, 0, 0, false
	p.listen()
}

// Close leaves the room.
func (p *Player) Close() { p.room.client.Close() }

// Joined reports whether the server has let the player in, over the present link.
func (p *Player) Joined() bool { return p.room.client.Joined() }

// Instance tells the room that was joined from an earlier one of its name.
func (p *Player) Instance() string { return string(p.room.client.Reply()) }

// Frame returns what there is to draw. Each update fills the same frame anew.
func (p *Player) Frame() *Frame { return &p.frame }

// Mode returns the sync mode.
func (p *Player) Mode() Mode { return p.chosen }

// SetMode changes the sync mode. Every body glides to where the new mode has it.
func (p *Player) SetMode(m Mode) {
	if !m.Valid() || m == p.chosen {
		return
	}
	p.chosen, p.frame.Mode, p.feedback.remarkLeft = m, m, 0
	if m != Off {
		p.lastSynced = m
	}
}

// ToggleSync switches between Off and the last of the other modes.
func (p *Player) ToggleSync() {
	if p.chosen == Off {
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

	if p.syncer == nil || p.mode != p.chosen && p.stream.hiding == 0 {
		p.mode, p.timeline, p.room.lockstep, p.switched = p.chosen, nil, nil, p.frame.Joined
		p.syncer = modes[p.mode].start(p)
	}
	p.stream.want = rules.Subscription{}
	p.syncer.advance(elapsed)
	client := p.room.client
	err := client.Update(now)
	p.traffic.fill(&p.frame.Stats, now, client)
	if p.config.Eyes != nil && err == nil && p.room.arrived() {
		client.Drain()
		p.frame.Snapshot, p.frame.Joined, p.frame.Me = p.config.Eyes.Snapshot, true, client.Player()
		p.room.advance(elapsed)
		p.act(in)
		client.Flush()
	} else if err == nil && p.room.arrived() {
		ready := p.syncer.prepare()
		p.subscribe()
		if ready {
			p.room.advance(elapsed)
			p.act(in)
			p.draw(in)
		}
		client.Flush() // what the hand has just done need not wait for the next frame
	}
	p.feedback.fill(&p.frame)
	return cmp.Or(err, p.room.err())
}

// heard runs after each snapshot is decoded.
func (p *Player) heard() {
	if !p.config.Drain && !p.stream.want.NoPoses && p.room.lockstep == nil {
		p.hearTick()
	}
}

// hearTick passes on the newest snapshot.
func (p *Player) hearTick() {
	if p.config.OnSnapshot != nil {
		p.config.OnSnapshot(p.room.decode())
	}
	p.syncer.hear()
	if p.timeline != nil {
		p.room.read(&p.room.decoded, rules.Newest)
		p.timeline.confirm(&p.room.decoded)
	}
}

// random returns the source of this player's colours and angles.
func (p *Player) random() *rand.Rand {
	if p.spawner.random == nil {
		p.spawner.random = rand.New(rand.NewPCG(p.config.Seed, uint64(p.room.client.Player())))
	}
	return p.spawner.random
}
