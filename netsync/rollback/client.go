package rollback

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// ClientConfig configures a Client. The zero value is usable.
type ClientConfig struct {
	netsync.ClientConfig
	// Stopwatch should be time.Now in a real game. The client then times its steps, and
	// fits its work to the machine. Without it, work is counted and not timed, so that a
	// game on virtual time is the same everywhere.
	Stopwatch func() time.Time
}

// A Client is one player's game. It is not safe for concurrent use.
type Client[S any, B, I comparable] struct {
	Tuning Tuning
	// View is what is on screen. A client that is sent poses gets only those around it.
	// The zero value is the whole room.
	View physics.Rect
	// Claim names a body that the player's input is making theirs, by [Rules.Owner]. It is
	// then predicted in every mode from this frame, and not only once the server agrees.
	Claim ID
	// Blind makes a client for a load test: it sends its input and commands, and makes no frame.
	Blind bool

	// Refused hears of each command that the server has refused, or that a lost
	// connection may have lost.
	Refused func(command ID, reason string)
	// OnConfirmed sees the room as the server had it, for each tick that the client
	// learns of, in order. In a mode that is sent poses they are rounded.
	OnConfirmed func(*Frame[S, B])
	// OnRollback hears of each rollback as it is put on show, and may keep what it is given.
	OnRollback func(*Rollback[B, I])

	game   *Game[S, B, I]
	config ClientConfig
	stats  Stats
	budget budget
	ledger ledger
	easer  easer[S, B]
	summer summer

	now          time.Time
	elapsed      float64 // since the last frame, in seconds
	frame, truth Frame[S, B]
	teleport     bool
	runs         int // counts the predictions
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

// NewClient returns a client that has yet to [Client.Connect].
func (g *Game[S, B, I]) NewClient(config ClientConfig) *Client[S, B, I] {
	return &Client[S, B, I]{game: g, config: config, budget: newBudget(config.Stopwatch), ledger: ledger{window: g.ticks(0.1)}}
}

// Connect joins over a link, and ends any earlier connection. It is the callback that
// rooms.Dial wants. With the same token, within the server's grace, the client comes
// back as the same player.
func (c *Client[S, B, I]) Connect(link netsync.Link, token string) *netsync.Client {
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
		c.pending = slices.DeleteFunc(c.pending, func(cmd command) bool { return cmd.id == r.ID.join() })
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

func (c *Client[S, B, I]) refused(id ID, reason string) {
	if c.Refused != nil && !slices.ContainsFunc(c.pending, func(cmd command) bool { return cmd.id == id && cmd.kind == ownerPoses.id }) {
		c.Refused(id, reason)
	}
}

// fail ends the connection over something that the server should not have sent.
func (c *Client[S, B, I]) fail(err error) {
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("rollback: %w", err)
	}
}

// Net returns the netsync client of the last Connect.
func (c *Client[S, B, I]) Net() *netsync.Client { return c.net }

// Close leaves the room.
func (c *Client[S, B, I]) Close() {
	if c.net != nil {
		c.net.Close()
	}
}

// Update is [Client.Receive] and then [Client.Advance]. Call it once for each frame that
// the game draws, at any rate. The frame is never nil.
func (c *Client[S, B, I]) Update(now time.Time, input I) (*Frame[S, B], error) {
	err := c.Receive(now)
	return c.Advance(input), err
}

// Receive takes in what has arrived. An error means that the connection has ended, and
// says why. Before the first Connect there is none.
func (c *Client[S, B, I]) Receive(now time.Time) error {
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

// Teleport has the next input's lerp fields jump, as a pointer should when a finger
// comes down somewhere else.
func (c *Client[S, B, I]) Teleport() { c.teleport = true }

// Advance sends what the player is doing now, and returns what to draw.
func (c *Client[S, B, I]) Advance(input I) *Frame[S, B] {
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

func (c *Client[S, B, I]) stamp(input I) {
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
func (c *Client[S, B, I]) send(k *messageKind, data string) (ID, error) {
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

// Stats returns the client's figures, as of the last frame.
func (c *Client[S, B, I]) Stats() Stats { return c.stats }

// moment turns a reading of the server's clock into ticks.
func (c *Client[S, B, I]) moment(d time.Duration) float64 {
	return d.Seconds() * float64(c.game.rules.TickRate)
}

func (c *Client[S, B, I]) duration(ticks float64) time.Duration {
	return time.Duration(math.Round(ticks * float64(time.Second) / float64(c.game.rules.TickRate)))
}

// elapsedTicks is the time since the last frame.
func (c *Client[S, B, I]) elapsedTicks() float64 { return c.elapsed * float64(c.game.rules.TickRate) }
