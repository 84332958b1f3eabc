package bench

import (
	"log/slog"
	"math"
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A crowdPlayer sends what a window would, with no window's work: it neither draws
// nor predicts, and unless it is a decoder it stops decoding once it has joined.
// Its hand never rests. Of every five legs, the third goes to a body and the last two
// hold it.
type crowdPlayer struct {
	room    *rooms.Session[*netsync.Client]
	path    *simnet.Path // counts the bytes, with their framing
	random  *rand.Rand
	view    rules.Rect
	decodes bool
	seen    map[sighting]rules.Pose // nil unless it is being checked

	hand     *netsync.Object[rules.HandState]
	leg      int
	from, to rules.Vec
	legStart time.Time
	legTime  time.Duration
	body     *netsync.Object[rules.BoxState] // that it is going for, or holds
	input    rules.HandInput

	pouring          bool
	spellEnd, pourAt time.Time
}

// A sighting names a body on a tick.
type sighting struct {
	tick rules.Tick
	id   rules.ID
}

func (g *gathering) dial(decodes bool) *crowdPlayer {
	p := &crowdPlayer{random: rand.New(rand.NewPCG(g.seed, uint64(len(g.players)))), decodes: decodes}
	p.view = randomView(p.random, g.level.Arena)
	p.leg, p.to = p.random.IntN(5), p.somewhere()
	p.room = rooms.Dial(rooms.DialConfig{URL: g.url}, func(link netsync.Link, _ string) *netsync.Client {
		p.path = g.network.Wrap(link, simnet.Conditions{})
		return netsync.NewClient(rules.Schema, p.path.Client(), netsync.ClientConfig{Frame: p.note, Logger: slog.New(slog.DiscardHandler)})
	})
	return p
}

// randomView returns a window's worth of the arena.
func randomView(random *rand.Rand, arena rules.Rect) rules.Rect {
	left := math.Round(random.Float64() * max(arena.Max.X-rules.DefaultWidth, 0))
	return rules.Rect{Min: rules.Vec{X: left}, Max: rules.Vec{X: left + rules.DefaultWidth, Y: arena.Max.Y}}
}

func (p *crowdPlayer) somewhere() rules.Vec {
	return rules.Vec{X: p.view.Min.X + 60 + p.random.Float64()*(rules.DefaultWidth-120), Y: 80 + p.random.Float64()*440}
}

// note keeps the poses of the frame just decoded.
func (p *crowdPlayer) note() {
	if p.seen == nil {
		return
	}
	client := p.room.Client()
	for o := range rules.Boxes.All(client) {
		if !o.Pending() {
			p.seen[sighting{client.Tick(), o.ID()}] = o.State().Pose()
		}
	}
}

// ownHand returns a client's hand, once it has come.
func ownHand(client *netsync.Client) *netsync.Object[rules.HandState] {
	for o := range rules.Hands.All(client) {
		if o.Owner() == client.Player() {
			return o
		}
	}
	return nil
}

// play is one frame. Refusals are part of the play, so errors are dropped: a client
// that has failed shows in its status.
func (p *crowdPlayer) play(now time.Time, g *gathering) {
	p.room.Update(now)
	client := p.room.Client()
	if p.hand == nil {
		if p.hand = ownHand(client); p.hand == nil {
			return
		}
		if p != g.players[0] { // whose eyes the others borrow
			_ = rules.Looks.Send(p.hand, netsync.ToServer, rules.Look{View: p.view})
		}
		if !p.decodes {
			client.Drain()
		}
	}

	if now.Sub(p.legStart) >= p.legTime {
		p.startLeg(now, g.players[0].room.Client())
	}
	t := float64(now.Sub(p.legStart)) / float64(p.legTime)
	pointer := rules.Round(p.from.Add(p.to.Sub(p.from).Scale(t * t * (3 - 2*t))))
	if p.input.Holding != 0 {
		p.input.Target = pointer
	}
	_ = rules.HandInputs.Set(client, p.input)
	p.hand.SetRate(rules.HandRate(len(g.players)))
	_ = p.hand.Set(rules.HandState{Pos: pointer, Shown: true, Holding: p.input.Holding})

	if now.After(p.spellEnd) {
		p.pouring, p.spellEnd = g.pours && p.random.IntN(5) == 0, now.Add(time.Second+time.Duration(p.random.IntN(2e9)))
	}
	if p.pouring && now.After(p.pourAt) {
		at := g.level.Spout
		if g.atPointer {
			at = pointer
		}
		p.pourAt = now.Add(rules.Duration(rules.PourInterval - 1)) // the next frame is a tick later, on average
		_, _ = rules.Boxes.Spawn(client, rules.BoxState{X: at.X, Y: at.Y, Angle: p.random.Float64() * math.Pi, Hue: rules.Hue(p.random.UintN(256))})
	}
	client.Flush()
}

func (p *crowdPlayer) startLeg(now time.Time, eyes *netsync.Client) {
	p.leg, p.from, p.to = (p.leg+1)%5, p.to, p.somewhere()
	p.legStart, p.legTime = now, time.Duration(400+p.random.IntN(600))*time.Millisecond
	switch {
	case p.leg == 2:
		// It can ask only for what it saw on joining, and for its own boxes.
		candidates := 0
		for o := range rules.Boxes.All(p.room.Client()) {
			if live := rules.Boxes.Get(eyes, o.ID()); live != nil && p.view.Contains(live.State().Pose().Pos()) {
				if candidates++; p.random.IntN(candidates) == 0 {
					p.body, p.to = o, live.State().Pose().Pos()
				}
			}
		}
	case p.body == nil:
	case p.leg == 3:
		_ = p.body.Request()
		p.input.Holding, p.input.Target = p.body.ID(), rules.Round(p.from)
		_ = rules.HandInputs.Teleport(p.room.Client(), p.input)
	case p.leg == 0:
		_ = p.body.Release()
		p.body, p.input.Holding = nil, 0
	}
}
