package netsync

import (
	"bytes"
	"slices"
	"time"
)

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
	c.at = max(float64(client.arriving)-o.relayDelay, o.client.lastCue)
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
