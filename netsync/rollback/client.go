package rollback

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// ClientConfig configures a Client. The zero value is usable.
type ClientConfig struct {
	netsync.ClientConfig
	// Stopwatch should be time.Now in a real game. The client then times its steps, and
	// fits its work to the machine. Without it, work is counted and not timed, so that a
	// game on virtual time is the same everywhere.
	Stopwatch func() time.Time
}

// A clientCore is what is behind a Client.
type clientCore[S any, B, I comparable] struct {
	*Client[S, B, I]
	game   *gameCore[S, B, I]
	config ClientConfig
	stats  Stats
	budget budget
	ledger ledger
	easer  easer[S, B]
	summer summer

	now      time.Time
	elapsed  float64 // since the last frame, in seconds
	frame    Frame[S, B]
	truth    result[S, B]
	teleport bool
	runs     int // counts the predictions
	connection[S, B, I]
}

// A connection is what a new link starts afresh.
type connection[S any, B, I comparable] struct {
	net    *netsync.Client
	header *netsync.Object[header]
	err    error
	seat   int // or -1
	asked  want
	mode   Mode // that drew the last frame

	stamped netsync.Tick // the last that has the player's input
	ids     commandIDs
	pending []command // sent lately, in order of ID
	done    ID        // the last of them that is known to have run
	ownedAt netsync.Tick

	timelines[S, B, I]
	inputs inputView[S, B, I]
	state  stateView[S, B]
	off    *unsynced[S, B]
	guess  guesser[I]

	reported, effectsAt netsync.Tick // the last given to OnConfirmed, and to the ledger
}

// Stats are a client's place on the server's clock, and its totals since it was made.
type Stats struct {
	// Newest is the newest tick in hand, and Confirmed the last that is not a guess in
	// what is drawn. Head is the last that has been predicted, or else Confirmed.
	Newest, Confirmed, Head netsync.Tick
	// Playhead is the moment that the jitter buffer has reached.
	Playhead float64
	Delay    time.Duration // from the moment on show to the server's clock; negative in a prediction
	Buffered time.Duration // from the moment on show to Newest, unless that is negative
	Stalled  bool          // the picture is waiting for the server
	Exact    bool          // the client computes the server's very bits, from inputs

	Steps     int64 // of the physics, coarse ones too
	Rollbacks int64
	Desyncs   int
	Desync    *Desync // the last, or nil
}

func (g *gameCore[S, B, I]) NewClient(config ClientConfig) *Client[S, B, I] {
	c := new(Client[S, B, I])
	c.core = &clientCore[S, B, I]{
		Client: c, game: g, config: config, budget: newBudget(config.Stopwatch),
		ledger: ledger{window: g.ticks(0.1), about: map[subject][]*entry{}},
	}
	return c
}

func (c *clientCore[S, B, I]) Connect(link netsync.Link, token string) *netsync.Client {
	c.Close()
	for _, lost := range c.pending {
		if lost.id > c.done {
			c.refused(lost.id, "the connection was lost")
		}
	}
	c.ledger.settle(math.MaxInt64, math.MaxInt64)
	config := c.config.ClientConfig
	config.Token, config.Frame = cmp.Or(token, config.Token), c.heardFrame
	c.connection = connection[S, B, I]{net: netsync.NewClient(c.game.rules.Schema, link, config), seat: -1, asked: want{State: true}}
	c.shown, c.next, c.frame.Joined = new(prediction[S, B, I]), new(prediction[S, B, I]), false

	net := &c.game.net
	net.welcomes.Handle(c.net, func(_ *netsync.Object[header], _ netsync.PlayerID, w welcome) {
		c.seat = min(w.Seat, MaxPlayers-1)
	})
	net.refusals.Handle(c.net, func(_ *netsync.Object[header], _ netsync.PlayerID, r refusal) {
		c.refused(r.ID.join(), r.Reason)
		c.withdraw(r.ID.join())
	})
	net.header.Handle(c.net, netsync.Hooks[header]{Loaded: func(o *netsync.Object[header]) {
		c.header, c.world = o, c.game.emptyWorld(o.State().Seed)
		if o.State().Signature != crc32.ChecksumIEEE([]byte(c.game.signature())) {
			c.fail(fmt.Errorf("the server (%s) has another state or tick rate than this build (%s): update one of them", o.State().Build, buildName()))
		}
	}})
	c.listenToInputs()
	c.listenToState()
	return c.net
}

// withdraw takes a refused command out of the predictions, without waiting for its tick.
func (c *clientCore[S, B, I]) withdraw(id ID) {
	c.pending = slices.DeleteFunc(c.pending, func(cmd command) bool { return cmd.id == id })
	for _, p := range [...]*prediction[S, B, I]{c.shown, c.next} {
		if p.wrong == nil && p.sent >= id {
			p.wrong = &Rollback[B, I]{Cause: Commanded, Tick: id.tick(), Player: c.net.Player()}
		}
	}
}

func (c *clientCore[S, B, I]) refused(id ID, reason string) {
	if c.Refused != nil && !slices.ContainsFunc(c.pending, func(cmd command) bool { return cmd.id == id && cmd.kind == ownerPoses.id }) {
		c.Refused(id, reason)
	}
}

// fail ends the connection over something that the server should not have sent.
func (c *clientCore[S, B, I]) fail(err error) {
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("rollback: %w", err)
	}
}

func (c *clientCore[S, B, I]) Net() *netsync.Client { return c.net }

func (c *clientCore[S, B, I]) Close() {
	if c.net != nil {
		c.net.Close()
	}
}

func (c *clientCore[S, B, I]) Update(now time.Time, input I) (*Frame[S, B], error) {
	err := c.Receive(now)
	return c.Advance(input), err
}

func (c *clientCore[S, B, I]) Receive(now time.Time) error {
	if !c.now.IsZero() {
		c.elapsed += max(now.Sub(c.now), 0).Seconds()
	}
	c.now = now
	if c.net == nil {
		return nil
	}
	c.net.SetDelay(c.Tuning.Buffer)
	c.runUnsynced()
	err := c.net.Update(now)
	if c.err != nil {
		c.Close()
	}
	c.err = cmp.Or(c.err, err)
	return c.err
}

func (c *clientCore[S, B, I]) Teleport() { c.teleport = true }

func (c *clientCore[S, B, I]) Advance(input I) *Frame[S, B] {
	if c.net != nil && c.err == nil && c.net.Joined() {
		c.stamp(input)
		if c.header != nil && !c.Blind {
			c.budget.earn(c.elapsed, c.Tuning.Budget)
			c.simulate()
			c.subscribe()
		}
		c.net.Flush() // what the player has just done need not wait for the next frame
	}
	c.frame.deliver(&c.ledger, time.Duration(c.elapsed*float64(time.Second)))
	c.elapsed = 0
	return &c.frame
}

func (c *clientCore[S, B, I]) stamp(input I) {
	set := c.game.net.input.Set
	if c.teleport {
		set = c.game.net.input.Teleport
	}
	_ = set(c.net, input) // a spectator has none, and one with a NaN leaves the last standing
	c.teleport, c.stamped = false, c.net.InputTick()
	for len(c.pending) > 0 && c.pending[0].id.tick() < c.stamped-c.game.ticks(2*maxLead) {
		c.pending = c.pending[1:]
	}
}

// send stamps a command for the first tick that has not been predicted, or the first
// that it can reach in time.
func (c *clientCore[S, B, I]) send(k *messageKind, data string) (ID, error) {
	switch {
	case c.net == nil || c.header == nil || c.seat < 0:
		return 0, netsync.ErrNotJoined
	case c.game.commands[k.id] == nil:
		return 0, fmt.Errorf("%w: it is not among the rules' Commands", netsync.ErrNotAllowed)
	case len(data) > MaxCommand:
		return 0, fmt.Errorf("%w: it has %d bytes, and the limit is %d", netsync.ErrTooLarge, len(data), MaxCommand)
	}
	arrival := netsync.Tick(c.moment(c.net.Clock() + c.net.Stats().RTT/2))
	cmd := command{c.ids.next(max(c.stamped, arrival)+1, c.seat+1), c.net.Player(), k.id, data}
	if err := k.check(data); err != nil {
		return 0, err
	}
	if err := c.game.net.commands.Send(c.header, netsync.ToServer, sentCommand{cmd.id.split(), k.id, data}); err != nil {
		return 0, err
	}
	c.pending = append(c.pending, cmd)
	return cmd.id, nil
}

func (c *clientCore[S, B, I]) Stats() Stats { return c.stats }

// moment turns a reading of the server's clock into ticks.
func (c *clientCore[S, B, I]) moment(d time.Duration) float64 {
	return d.Seconds() * float64(c.game.rules.TickRate)
}

func (c *clientCore[S, B, I]) duration(ticks float64) time.Duration {
	return time.Duration(math.Round(ticks * float64(time.Second) / float64(c.game.rules.TickRate)))
}

// elapsedTicks is the time since the last frame.
func (c *clientCore[S, B, I]) elapsedTicks() float64 {
	return c.elapsed * float64(c.game.rules.TickRate)
}
