package netsync

import (
	"fmt"
	"math"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// maxRowBytes bounds the state that messages add to a client between two whole frames.
const maxRowBytes = 64 << 20

// handleMessages handles one of a frame's two lists of messages.
func (c *Client) handleMessages(data []byte) error {
	r := wire.NewReader(data)
	for r.Len() > 0 && c.err == nil {
		start := r.Len()
		m := message(r.UpTo(math.MaxUint8))
		if m == msgPlayers {
			c.players = make([]PlayerID, r.UpTo(uint64(r.Len())))
			for i := range c.players {
				c.players[i] = readPlayer(&r)
			}
		} else if m == msgLateInputs {
			c.handleLateInputs(&r)
		} else if t := c.tableAt(r.Uint(), m.about(), &r); t != nil {
			c.handleMessage(m, t, ID(r.Uint()), &r, start)
		}
	}
	return r.Err()
}

// handleMessage handles a message about an object, which may have gone meanwhile.
func (c *Client) handleMessage(m message, t *table, id ID, r *wire.Reader, start int) {
	o := t.get(id)
	valid := func() bool { return r.Err() == nil && o != nil }
	switch m {
	case msgEvent:
		from, payload := readPlayer(r), r.Bytes()
		c.runHooks() // an early event may be on an object that has only just been added
		prefab := c.tables[t.on.index]
		if o = prefab.get(id); o == nil && t.isReply {
			o = prefab.absent(id)
		}
		if valid() {
			c.handleEvent(t, o, from, payload)
		}
	case msgLeftScope:
		if valid() {
			o.client.cause = OutOfScope
		}
	case msgAdd, msgEdit:
		t.inbound.Clear()
		if m == msgEdit && o != nil {
			t.inbound.CopyFrom(o.shared)
		}
		t.inbound.ReadChanges(r)
		c.rowBytes += t.inbound.Weigh()
		if o != nil {
			c.rowBytes -= o.shared.Weigh()
		}
		if c.rowBytes > maxRowBytes || len(t.objects) > 2*delta.MaxObjects {
			r.Fail(ErrTooLarge)
		}
		if r.Err() == nil && (o != nil || m == msgAdd) {
			c.applyRow(t, id, o)
		}
	case msgAsk:
		if number, to := r.Uint(), readPlayer(r); r.Err() == nil {
			c.answer(t, id, number, to, start-r.Len())
		}
	case msgSpawnVerdict:
		if refusal := readVerdict(r); valid() && o.client.unconfirmed {
			c.loseSpawn(o, refusal)
		}
	case msgRequestVerdict:
		if serial, refusal := r.Uint(), readVerdict(r); valid() {
			c.settleRequest(o, serial, refusal, start-r.Len())
		}
	case msgWriteVerdict:
		if stamp, refusal := r.Int(), readVerdict(r); valid() && refusal != nil {
			if stamp == o.client.stamp && !o.dirty {
				o.sendErr = refusal
			}
			o.notifyRefused(refusal)
		}
	default:
		r.Fail(errUnknown)
	}
}

func (c *Client) handleEvent(t *table, on *object, from PlayerID, payload []byte) {
	if err := t.decodeEvent(payload); err != nil {
		c.fail(fmt.Errorf("netsync: %v: %w", t.declaration, err))
		return
	}
	c.record(RecordEvent, from, on, t.name, len(payload))
	if t.handler != nil && (!t.onView || !c.timeline.add(cue{on: on, kind: happening, event: t, from: from, payload: payload})) {
		t.handler(on, from)
	}
}

// loseSpawn ends an object of ours that has its verdict and is in no frame: it
// was refused, or destroyed at once, or is out of our scope.
func (c *Client) loseSpawn(o *object, refusal *Refusal) {
	if refusal != nil {
		o.client.cause, o.sendErr = SpawnRefused, refusal
		o.notifyRefused(refusal)
	}
	o.table.remove(o, Nobody, o.client.cause)
}
