package netsync

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/clock"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/input"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/reliable"
)

// ClientConfig configures a Client. The zero value is usable.
type ClientConfig struct {
	// Hello goes to the server's [ServerConfig.Admit]: a name, say.
	Hello []byte
	// Password is never sent. If the server has an [Admission.Password], the client
	// proves that it knows it. Whoever sees a proof can try guesses against it, and a
	// false server could pass on a true one's challenge, so choose a long one and use TLS.
	Password string
	// Token is a secret, such as crypto/rand.Text gives, that names this player. A
	// client that comes back with it within [ServerConfig.Grace] has the same PlayerID.
	Token string
	// Frame runs after each frame from the server has been applied.
	Frame func()
	// Monitor sees every spawn, despawn, event and ownership step that reaches
	// or leaves this client. It must not change anything.
	Monitor func(Record)
	// Logger gets what is rejected. The default is slog.Default.
	Logger *slog.Logger
	// Timeout ends the connection if the server is silent for this long. The
	// default is 8 seconds.
	Timeout time.Duration
	// MaxExtrapolation is how long objects keep moving when frames are late,
	// before they freeze. The default is 50 ms; a negative value means none.
	MaxExtrapolation time.Duration
	// Drain makes a client for load tests, which is sent every prefab and
	// acknowledges frames without decoding them.
	Drain bool
}

// ClientStats is the state of a client's link, and its totals since it was made.
type ClientStats struct {
	RTT      time.Duration // a recent mean
	Delay    time.Duration // that interpolation adds to the link's own
	Buffered time.Duration // from the moment on show to the newest frame; negative when extrapolating
	Lead     time.Duration // of the input clock over the server's

	LateInputs    int64 // that the server has said came after their ticks
	Corrections   int64 // times that the server's state differed from a prediction
	Frames        int64
	BytesSent     int64 // without the transport's framing
	BytesReceived int64

	Resting bool // the server has said that nothing is changing
	Stalled bool // frames are so late that the view is frozen
}

// A Client is one player's connection to a room, and its copy of the objects in
// its scope. It is not safe for concurrent use. To reconnect, make a new one.
type Client struct {
	node
	link   *reliable.Link
	config ClientConfig
	stats  ClientStats
	local  func() // runs an offline client's server
	broken error  // why the link would not send

	challenged bool
	relay      bool
	reply      []byte
	offers     []offer // the server's declarations
	offerBytes int
	offered    bool // some have arrived that have not been matched yet
	matched    int  // how many of the schema's have been compared with them

	started            bool
	start, now         time.Time
	setBack            time.Duration // how far the caller's clock has jumped back, which now never does
	heard              time.Time
	arriving           Tick          // of the newest frame, which is past tick if it was partial
	frameGap           Tick          // between the last two whole frames
	frameAt            time.Time     // when the newest frame arrived
	frameTime          time.Duration // between the last two updates
	draws              drawRate
	clock              clock.Clock
	inputClock         input.Clock
	baseline           delta.Snapshot // the newest whole frame
	next               delta.Snapshot // the one being applied
	rowBytes           int            // of state that messages have added since
	quietBefore        Tick           // nothing had changed up to this tick, before the frame being applied
	spawned, despawned []*object
	changed            []changedObject

	timeline timeline
	outbox
	lastRequest uint64
}

// NewClient returns a client that will join over link on its first Update.
func NewClient(schema *Schema, link Link, config ClientConfig) *Client {
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.MaxExtrapolation = max(cmp.Or(config.MaxExtrapolation, 50*time.Millisecond), 0)
	c := &Client{link: reliable.New(link, MaxServerPacket), config: config}
	c.node = newNode(c, schema, config.Monitor, config.Logger)
	c.timeline.client = c
	return c
}

// Update applies what has arrived, advances the clocks to now, and sends what
// has been written. Call it once for each frame that the game draws.
//
// An error means that the connection has ended, and is returned from then on.
// It wraps a [*Refusal] if the server said why. The objects stay until Close.
func (c *Client) Update(now time.Time) error {
	if c.err != nil {
		return c.err
	}
	if c.started {
		c.setBack += max(c.now.Sub(now.Add(c.setBack)), 0)
		now = now.Add(c.setBack)
		c.frameTime = now.Sub(c.now)
		c.draws.advance(c.frameTime)
	}
	c.now = now
	if !c.started {
		c.started, c.start, c.heard = true, now, now
		c.sendHandshake(protocol.Hello{Token: c.config.Token, Data: c.config.Hello}.Packet())
	}
	joined, before := c.Joined(), c.tick
	if c.local != nil {
		c.local()
	}
	c.receive()
	switch {
	case c.err != nil:
	case c.broken != nil:
		c.fail(fmt.Errorf("netsync: connection lost: %w", c.broken))
	case now.Sub(c.heard) >= c.config.Timeout && c.local == nil: // an offline server pauses with its client
		c.fail(fmt.Errorf("netsync: %w: nothing came from the server for %v", ErrTimeout, c.config.Timeout))
	default:
		c.advanceClock(!joined, c.tick != before)
		c.advanceInputClock()
		c.advancePredictions()
		c.control.Advance(c.frameTime.Seconds())
		c.flush()
	}
	c.timeline.play()
	c.expireCalls(c.err)
	return c.err
}

// Flush sends what has been written since Update. Without it, what a game does in
// answer to a frame waits for the next Update.
func (c *Client) Flush() {
	if c.err == nil {
		c.flush()
	}
}

// Joined reports whether the first frame has come, and with it the room's objects.
func (c *Client) Joined() bool { return c.tick != 0 }

// Progress returns how many bytes have come of a large frame, such as the first one
// of a large world, and its size. Both are 0 while no such frame is arriving.
func (c *Client) Progress() (arrived, total int) { return c.link.Progress() }

// Reserve returns an id to spawn one object with later, or 0 before joining.
func (c *Client) Reserve() ID {
	if !c.Joined() {
		return 0
	}
	return c.node.Reserve()
}

// Reply returns the [Admission.Reply] that the server welcomed the client with.
func (c *Client) Reply() []byte { return c.reply }

// Stats returns the client's figures.
func (c *Client) Stats() ClientStats {
	stats := c.stats
	stats.BytesSent, stats.BytesReceived = c.link.Sent.Bytes, c.link.Received.Bytes
	_, trip := c.clock.RoundTrip()
	stats.RTT = seconds(trip)
	if c.Joined() {
		stats.Delay = seconds(c.clock.Delay())
		stats.Buffered = c.duration(float64(c.tick)) - c.ViewClock()
		stats.Lead = c.InputClock() - c.Clock()
		stats.Stalled = c.clock.Frozen
	}
	return stats
}

var errClosed = errors.New("netsync: the client is closed")

// Close sends what is waiting, leaves the room, and destroys the client's copies
// of its objects with [Disconnected].
func (c *Client) Close() {
	if c.err == nil {
		for o := range c.objects {
			c.sendWrite(o)
		}
		c.flush()
		c.err = errClosed
		sayGoodbye(c.link, nil)
	}
	c.timeline.play()
	c.expireCalls(c.err)
	for o := range c.objects {
		o.table.remove(o, Nobody, Disconnected)
	}
}

// fail ends the connection, and tells the server why in case it is listening.
func (c *Client) fail(err error) {
	if c.err == nil {
		c.err = err
		sayGoodbye(c.link, err)
	}
}

// usable reports why a prefab or an event cannot be sent now.
func (c *Client) usable(t *table) error {
	c.matchOffers()
	switch {
	case c.err != nil:
		return c.err
	case !c.Joined():
		return ErrNotJoined
	case c.Spectating():
		return errSpectator
	case t.wire < 0:
		return fmt.Errorf("%w: the server has no %v", ErrNotAllowed, t.declaration)
	}
	return nil
}

// Drain stops a client decoding, as [ClientConfig.Drain] does from the start. Its
// objects stay as they are and it may still send, so a load test can play with many
// clients that cost little.
func (c *Client) Drain() { c.config.Drain = true }

// Spectating reports whether the client has joined as an [Admission.Spectator].
func (c *Client) Spectating() bool {
	return c.Joined() && !c.isPeer && !slices.Contains(c.players, c.player)
}

func (c *Client) uptime() time.Duration { return c.now.Sub(c.start) }
