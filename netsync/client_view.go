package netsync

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// Clock is the server's clock at the time of the last Update, as best the client
// can tell. Errors of up to a quarter of a second are slewed, and larger ones snapped.
func (c *Client) Clock() time.Duration { return seconds(c.clock.Server) }

// ViewClock is the reading of the server's clock that [Object.View] shows: just
// far enough behind the newest frame to ride out the link's jitter.
func (c *Client) ViewClock() time.Duration { return seconds(c.clock.View) }

// SetDelay holds [Client.ViewClock] so far behind the frames that travel fastest, at
// most half a second. With 0, the default, the delay follows the link's jitter.
func (c *Client) SetDelay(d time.Duration) { c.clock.Hold = min(d, maxHold).Seconds() }

const maxHold = 500 * time.Millisecond // what an object's history is sure to reach

func (c *Client) advanceClock(first, fresh bool) {
	if !c.Joined() {
		return
	}
	local, newest := c.now.Sub(c.start).Seconds(), float64(c.tick)/float64(c.tickRate)
	if fresh || !c.stats.Resting {
		c.clock.Observe(local, newest, fresh)
	}
	limit := newest + c.config.MaxExtrapolation.Seconds()
	if c.stats.Resting {
		limit = newest + (3 * heartbeat).Seconds() + c.clock.Patience()
	}
	c.clock.Advance(local, limit, first)
}

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * float64(time.Second))) }

func (c *Client) viewClock() time.Duration { return c.ViewClock() }

// moment interpolates unless the client has state of its own to show. Asking for
// an object is not enough: until it is written or granted, it moves as before.
func (c *Client) moment(o *object, at time.Duration) (interp.Moment, bool) {
	showsOwn := o.writesLocally() && (o.client.unrounded || o.owner == c.player)
	return interp.Moment{Time: c.ticks(at), Newest: int64(c.tick), Beyond: c.ticks(c.config.MaxExtrapolation)}, !showsOwn
}

func (c *Client) shownAt(o *object) time.Duration {
	m, clock, interpolated := c.ownTime(o)
	if !interpolated {
		return clock
	}
	h := o.table.Header(o.shared)
	rate := min(h[layout.HeadInterval], layout.MaxInterval)
	interval := float64(max(o.client.detail.Interval(), rate))
	if rate > 1 || h[layout.HeadStamp] != 0 { // the next row may be stamped
		interval = max(interval, c.slowestWrite(rate))
	}
	return c.duration(o.history.Shown(m, interval))
}

// reached returns how far an object's own time has come, in ticks, whatever there is to show for it.
func (c *Client) reached(o *object) float64 {
	m, clock, interpolated := c.ownTime(o)
	if !interpolated {
		return c.ticks(clock)
	}
	return o.history.Time(m)
}

// ownTime returns the moment to read an object's history at, or else the clock that it is drawn by.
func (c *Client) ownTime(o *object) (m interp.Moment, clock time.Duration, interpolated bool) {
	if c.predictor(o) != nil {
		return m, c.InputClock(), false
	}
	if m, interpolated = c.moment(o, c.ViewClock()); !interpolated {
		return m, c.Clock(), false
	}
	return m, c.ViewClock(), o.buffers != nil
}

// Coarseness returns how a bandwidth cap has cut down what this client is sent of
// the object: its quantised lerp fields are rounded to a multiple of that many
// steps, and sent once in that many ticks. Both are 1 if nothing is cut. A game
// that checks a prediction against State needs to know.
func (o *Object[T]) Coarseness() (steps int, ticks Tick) {
	d := o.core.client.detail
	return d.Steps(), Tick(d.Interval())
}
