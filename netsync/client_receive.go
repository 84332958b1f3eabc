package netsync

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An offer is one of the server's declarations.
type offer struct {
	protocol.Offer
	table *table // ours, once matched
	taken bool
}

const maxPacketsAnUpdate = 4096

func (c *Client) receive() {
	c.link.Begin(c.now, maxPacketsAnUpdate)
	for c.err == nil {
		before := c.link.Received
		packet, err := c.link.Receive()
		if c.link.Received != before { // a piece of a packet is a sign of life too
			c.heard = c.now
		}
		if err != nil {
			c.fail(fmt.Errorf("netsync: connection lost: %w", err))
		}
		if packet == nil || err != nil {
			return
		}
		if err := c.handlePacket(packet); err != nil {
			c.fail(fmt.Errorf("netsync: %w", protocol.Malformed(err)))
		}
	}
}

func (c *Client) handlePacket(packet []byte) error {
	if len(packet) == 0 {
		return wire.ErrShort
	}
	r := wire.NewReader(packet[1:])
	switch kind, welcomed := packet[0], c.player != Nobody; {
	case kind == protocol.PacketGoodbye:
		c.fail(fmt.Errorf("netsync: the server said: %w", readGoodbye(r.Rest())))
	case kind == protocol.PacketChallenge && !welcomed && !c.challenged && r.Len() == protocol.NonceSize:
		c.challenged = true
		c.sendHandshake(append([]byte{protocol.PacketProof}, protocol.Prove(c.config.Password, r.Rest())...))
	case kind == protocol.PacketWelcome && !welcomed:
		c.handleWelcome(&r)
	case kind == protocol.PacketOffer && welcomed:
		c.handleOffer(&r)
	case kind&protocol.PacketFrame != 0 && welcomed:
		c.handleFrame(kind, &r)
	default:
		return protocol.ErrUnknown
	}
	return r.Err()
}

func (c *Client) handleWelcome(r *wire.Reader) {
	w := protocol.ReadWelcome(r)
	if r.Err() != nil {
		return
	}
	c.player, c.lastID, c.tickRate = PlayerID(w.Player), ID(protocol.BaseID(w.Connection)), w.TickRate
	c.isPeer, c.relay, c.reply = w.IsPeer, w.Relay, w.Reply
	c.lastCall = uint64(c.lastID) // so that a reply to an earlier connection matches no call
	c.clock.AddRoundTrip(c.now.Sub(c.sentAt).Seconds())
	c.link.Start()
}

func (c *Client) handleOffer(r *wire.Reader) {
	c.offerBytes += r.Len()
	for r.Len() > 0 {
		if len(c.offers) == protocol.MaxDeclarations || c.offerBytes > MaxServerPacket {
			r.Fail(errors.New("too many declarations"))
			return
		}
		c.offers = append(c.offers, offer{Offer: protocol.ReadOffer(r)})
	}
	c.offered = r.Err() == nil
}

// matchOffers pairs the server's declarations with ours, whenever either list
// has grown, and tells the server which we have.
func (c *Client) matchOffers() {
	c.growTables()
	if c.err != nil || !c.offered && (c.matched == len(c.tables) || c.offers == nil) {
		return
	}
	c.offered, c.matched = false, len(c.tables)
	var have []int
	for index := range c.offers {
		o := &c.offers[index]
		ours := slices.IndexFunc(c.tables, func(t *table) bool { return t.name == o.Name && t.wire < 0 })
		if o.taken || ours < 0 && !c.config.Drain {
			continue
		}
		if ours >= 0 {
			if err := c.tables[ours].match(o.Signature); err != nil {
				c.fail(err)
				return
			}
			o.table = c.tables[ours]
			o.table.wire = index
		}
		o.taken, have = true, append(have, index)
	}
	b := wire.AppendUint(append(c.out, byte(protocol.MsgHave)), len(have))
	for _, index := range have {
		b = wire.AppendUint(b, index)
	}
	c.queue(b)
}

// tableAt returns our table for the server's index, or fails the reader.
func (c *Client) tableAt(index uint64, want kind, r *wire.Reader) *table {
	if r.Err() == nil && index < uint64(len(c.offers)) {
		if t := c.offers[index].table; t != nil && t.kind == want {
			return t
		}
	}
	r.Fail(protocol.ErrUnknown)
	return nil
}

// handleFrame decodes a frame whole before it applies any of it.
func (c *Client) handleFrame(first byte, r *wire.Reader) {
	f := protocol.ReadFrame(first, int64(c.arriving), r)
	if f.Reports {
		c.clock.AddRoundTrip(f.RoundTrip.Seconds())
		c.delivered += int64(min(f.Packets, uint64(c.sent-c.delivered))) // a played-back capture counts another client's
		c.control.Acknowledge(c.delivered, f.Since, c.now)
	}
	switch tick := c.arriving + Tick(f.Gap); {
	case r.Err() != nil:
	case f.Partial && c.Joined():
		c.handlePartialFrame(tick, &f, r)
	case f.Partial || tick <= c.tick:
		r.Fail(errors.New("a frame is out of turn"))
	default:
		c.handleWholeFrame(tick, &f, r)
	}
}

func (c *Client) handleWholeFrame(tick Tick, f *protocol.Frame, r *wire.Reader) {
	var next *delta.Snapshot
	if !c.config.Drain {
		if next = c.decodeSections(tick, r); next == nil {
			return
		}
	}
	c.quietBefore = c.tick
	if c.stats.Resting {
		c.quietBefore = tick - 1
	}
	// One long gap is an outage, and two are the pace of the frames.
	gap := tick - c.quietBefore
	c.clock.Period = min(c.duration(float64(max(min(gap, c.frameGap), 1))), time.Second).Seconds()
	c.frameGap = min(gap, c.tick)
	c.tick, c.arriving, c.frameAt, c.stats.Resting = tick, tick, c.now, f.Rest
	c.stats.Frames++
	if next != nil {
		if err := c.applyFrame(next, f); err != nil {
			r.Fail(err)
			return
		}
	}
	if c.config.Frame != nil && c.err == nil {
		c.config.Frame()
	}
}

// handlePartialFrame applies messages and the rows that they need. The other
// objects are as old as before, so the client's tick stays.
func (c *Client) handlePartialFrame(tick Tick, f *protocol.Frame, r *wire.Reader) {
	c.quietBefore, c.arriving, c.frameAt = c.tick, tick, c.now
	c.probed = c.probed || len(f.Early)+len(f.Late) == 0
	if !c.config.Drain {
		if err := c.applyFrame(nil, f); err != nil {
			r.Fail(err)
		}
	}
}

// decodeSections returns the frame's snapshot, or nil if it has failed the reader.
func (c *Client) decodeSections(tick Tick, r *wire.Reader) *delta.Snapshot {
	next := &c.next
	next.CopyFrom(&c.baseline)
	next.Tick = int64(tick)
	for previous := -1; r.Len() > 0; {
		coded := protocol.ReadSection(r)
		t := c.tableAt(uint64(coded.Prefab), prefabKind, r)
		if t == nil || t.wire <= previous {
			r.Fail(protocol.ErrUnknown)
			return nil
		}
		previous = t.wire
		section, err := t.codec.Decode(coded.Data, next.Section(t.wire), int64(tick))
		if err != nil {
			r.Fail(fmt.Errorf("%v: %w", t.declaration, err))
			return nil
		}
		next.Put(t.wire, section)
		section.Release()
	}
	return next
}

// applyFrame brings the objects up to a snapshot, if there is one. Its data goes in before
// any hook runs, so that a hook sees one tick of the world; and objects go last,
// so that an event sent just before its object's end still finds it.
func (c *Client) applyFrame(next *delta.Snapshot, f *protocol.Frame) error {
	if err := c.handleMessages(f.Early); err != nil {
		return err
	}
	if next != nil {
		for _, t := range c.prefabs {
			if section := next.Section(t.wire); c.err == nil && (t.stale || section != c.baseline.Section(t.wire)) {
				c.merge(t, t.codec.OrEmpty(section))
			}
		}
		c.baseline.CopyFrom(next)
		c.rowBytes = 0
	}

	c.runHooks()
	err := c.handleMessages(f.Late)
	for _, o := range c.despawned {
		if o.client.request.wants {
			c.sendWaiting(o, o.client.request.events)
			o.sendErr = refuse(Nobody, ErrGone)
			o.notifyRefused(refuse(Nobody, ErrGone))
		}
		o.table.remove(o, Nobody, o.client.cause)
	}
	clear(c.despawned)
	c.despawned = c.despawned[:0]
	return err
}

// runHooks tells the game of the rows that have arrived.
func (c *Client) runHooks() {
	for _, o := range c.spawned {
		if !o.introduced {
			o.introduce()
		}
	}
	for _, o := range c.spawned {
		o.client.starting = false
		o.call(o.table.hooks.started)
	}
	clear(c.spawned)
	c.spawned = c.spawned[:0]
	c.notifyChanges(0)
}

// maxRowBytes bounds the state that messages add to a client between two whole frames.
const maxRowBytes = 64 << 20

// handleMessages handles one of a frame's two lists of messages.
func (c *Client) handleMessages(data []byte) error {
	r := wire.NewReader(data)
	for r.Len() > 0 && c.err == nil {
		start := r.Len()
		m := protocol.Message(r.UpTo(math.MaxUint8))
		if m == protocol.MsgPlayers {
			c.players = make([]PlayerID, r.UpTo(uint64(r.Len())))
			for i := range c.players {
				c.players[i] = readPlayer(&r)
			}
		} else if m == protocol.MsgLateInputs {
			c.handleLateInputs(&r)
		} else if t := c.tableAt(r.Uint(), kindAbout(m), &r); t != nil {
			c.handleMessage(m, t, ID(r.Uint()), &r, start)
		}
	}
	return r.Err()
}

// handleMessage handles a message about an object, which may have gone meanwhile.
func (c *Client) handleMessage(m protocol.Message, t *table, id ID, r *wire.Reader, start int) {
	o := t.get(id)
	valid := func() bool { return r.Err() == nil && o != nil }
	switch m {
	case protocol.MsgEvent:
		from, payload := readPlayer(r), r.Bytes()
		c.runHooks() // an early event may be on an object that has only just been added
		prefab := c.tables[t.on.index]
		if o = prefab.get(id); o == nil && t.isReply {
			o = prefab.absent(id)
		}
		if valid() {
			c.handleEvent(t, o, from, payload)
		}
	case protocol.MsgLeftScope:
		if valid() {
			o.client.cause = OutOfScope
		}
	case protocol.MsgAdd, protocol.MsgEdit:
		t.inbound.Clear()
		if m == protocol.MsgEdit && o != nil {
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
		if r.Err() == nil && (o != nil || m == protocol.MsgAdd) {
			c.applyRow(t, id, o)
		}
	case protocol.MsgAsk:
		if number, to := r.Uint(), readPlayer(r); r.Err() == nil {
			c.answer(t, id, number, to, start-r.Len())
		}
	case protocol.MsgSpawnVerdict:
		if refusal := readVerdict(r); valid() && o.client.unconfirmed {
			c.loseSpawn(o, refusal)
		}
	case protocol.MsgRequestVerdict:
		if serial, refusal := r.Uint(), readVerdict(r); valid() {
			c.settleRequest(o, serial, refusal, start-r.Len())
		}
	case protocol.MsgWriteVerdict:
		if stamp, refusal := r.Int(), readVerdict(r); valid() && refusal != nil {
			if stamp == o.client.stamp && !o.dirty {
				o.sendErr = refusal
			}
			o.notifyRefused(refusal)
		}
	default:
		r.Fail(protocol.ErrUnknown)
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
