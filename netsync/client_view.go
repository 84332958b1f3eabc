package netsync

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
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
		limit = newest + (3 * protocol.Heartbeat).Seconds() + c.clock.Patience()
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
		interval = max(interval, interp.SlowestWrite(rate, c.tickRate))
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

// A timeline holds what has reached a client until the view reaches it. One
// object's cues are played in the order that they came.
type timeline struct {
	client *Client
	cues   []cue
	due    []cue
	size   int // of the cues, in bytes
}

type cueKind uint8

const (
	appearing cueKind = iota
	happening
	disappearing
)

type cue struct {
	kind cueKind
	on   *object
	at   float64 // on the object's own time, in ticks

	event   *table
	from    PlayerID
	payload []byte
}

const (
	// Beyond these bounds a cue is played without waiting for the view.
	maxCueWait      = 2 * time.Second
	maxTimelineSize = MaxServerPacket
	cueSize         = 256 // with what it keeps alive
)

func (c *Client) holdBack(o *object, appears bool) bool {
	if appears {
		return c.timeline.add(cue{on: o, kind: appearing})
	}
	return c.timeline.add(cue{on: o, kind: disappearing})
}

// add holds a cue for the newest frame's tick, or reports that it is to be played now.
func (l *timeline) add(c cue) bool {
	client, o := l.client, c.on
	_, interpolated := client.moment(o, 0)
	switch {
	case client.err != nil || l.size+cueSize+len(c.payload) > maxTimelineSize:
		return false
	case c.kind == appearing && client.stats.Frames <= 1:
		return false // it was there before the player
	case o.client.lastCue == 0 && (!interpolated || o.client.unconfirmed || client.predictor(o) != nil):
		return false // it is not drawn behind the server
	}
	c.at = max(float64(client.arriving)-o.history.RelayDelay, o.client.lastCue)
	c.payload, o.client.lastCue = bytes.Clone(c.payload), c.at
	l.cues, l.size = append(l.cues, c), l.size+cueSize+len(c.payload)
	return true
}

// play plays the cues that the view has reached, or all once the connection has ended.
func (l *timeline) play() {
	client, due := l.client, l.due[:0]
	l.due = nil // a hook may close the client, which plays the rest
	l.cues = slices.DeleteFunc(l.cues, func(c cue) bool {
		if client.err == nil && max(client.reached(c.on), client.ticks(client.ViewClock()-maxCueWait)) < c.at {
			return false
		}
		due, l.size = append(due, c), l.size-cueSize-len(c.payload)
		return true
	})
	for _, c := range due {
		if c.at == c.on.client.lastCue {
			c.on.client.lastCue = 0
		}
		c.play()
	}
	clear(due)
	l.due = due
}

func (c cue) play() {
	switch o := c.on; {
	case c.kind == happening:
		if c.event.handler != nil && c.event.decodeEvent(c.payload) == nil {
			c.event.handler(o, c.from)
		}
	case o.buffers == nil:
	case c.kind == appearing:
		o.appear()
	default:
		o.disappear()
		o.table.recycle(o)
	}
}
