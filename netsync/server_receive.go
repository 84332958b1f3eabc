package netsync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

const (
	maxPacketsATick = 64 // from one client, so that a burst cannot hold up the room
	bytesAMessage   = 256
	maxComplaints   = 10 // a second
)

// receive handles what a client has sent since the last tick.
func (s *Server) receive(c *connection) {
	if c.opened.IsZero() {
		c.opened, c.heard, c.refilled = s.now, s.now, s.now
	}
	elapsed, rate := max(s.now.Sub(c.refilled).Seconds(), 0), float64(s.config.MaxMessageRate)
	c.allowance = min(c.allowance+elapsed*rate, 2*rate)
	c.complaints = min(c.complaints+elapsed*maxComplaints, maxComplaints)
	c.refilled = s.now

	for i := 0; i < maxPacketsATick && !c.closed; i++ {
		packet, err := c.link.Receive()
		if err != nil {
			s.lose(c, err)
		}
		if packet == nil || err != nil {
			break
		}
		c.heard, c.silent = s.now, false
		s.stats.BytesReceived += int64(len(packet))
		if err := s.handlePacket(c, packet); err != nil {
			s.stats.Refusals++
			s.disconnect(c, err)
		}
	}
	s.watch(c)
}

// watch deals with a client that has gone quiet.
func (s *Server) watch(c *connection) {
	switch silence := s.now.Sub(c.heard); {
	case c.closed:
	case c.broken != nil:
		s.lose(c, c.broken)
	case !c.ready && s.now.Sub(c.opened) >= s.config.Timeout:
		s.stats.Refusals++
		s.disconnect(c, fmt.Errorf("%w: the handshake took over %v", ErrTimeout, s.config.Timeout))
	case silence >= s.config.Timeout:
		s.disconnect(c, fmt.Errorf("%w: nothing came from the client for %v", ErrTimeout, s.config.Timeout))
	case silence >= ownerSilence && !c.silent && c.player != Nobody:
		c.silent = true
		s.releaseHeld(c.player)
	}
}

// charge counts messages against a client's allowance.
func (s *Server) charge(c *connection, messages int) error {
	if c.allowance -= float64(messages); c.allowance < 0 {
		return fmt.Errorf("too many messages: the limit is %d a second", s.config.MaxMessageRate)
	}
	return nil
}

func (s *Server) handlePacket(c *connection, packet []byte) error {
	if len(packet) > MaxClientPacket {
		return fmt.Errorf("%w: a packet of %d bytes, and the limit is %d", ErrTooLarge, len(packet), MaxClientPacket)
	}
	if err := s.charge(c, 1+len(packet)/bytesAMessage); err != nil {
		return err
	}
	switch {
	case c.player == Nobody:
		return s.greet(c, packet)
	case len(packet) == 0:
		return malformed(wire.ErrShort)
	case packet[0] == packetGoodbye:
		var cause error
		if len(packet) > 1 {
			cause = &Refusal{By: c.player, Reason: cleanReason(string(packet[1:]))}
		}
		s.lose(c, cause)
		return nil
	case packet[0]&^flagReliable != packetInput:
		return malformed(errUnknown)
	}

	r := wire.NewReader(packet[1:])
	reliable, number := packet[0]&flagReliable != 0, r.Uint()
	var after uint64
	if !reliable {
		after = number - r.Uint()
	}
	acknowledged, held := Tick(r.UpTo(maxTick)), readDuration(&r)
	var arrived int64
	if !c.link.Ordered() {
		arrived = int64(r.UpTo(math.MaxInt64))
	}
	if r.Err() == nil && c.input.accept(number, reliable, after) {
		c.acknowledge(acknowledged, held, arrived, s.now)
		for r.Len() > 0 && !c.closed {
			if err := s.charge(c, 1); err != nil {
				return err
			}
			s.handleMessage(c, &r)
		}
	}
	if r.Err() != nil {
		return malformed(r.Err())
	}
	return nil
}

// handleMessage fails the reader if the message is malformed. One that is well
// formed but not allowed is only rejected, since a race can cause that.
func (s *Server) handleMessage(c *connection, r *wire.Reader) {
	start := r.Len()
	m := message(r.UpTo(math.MaxUint8))
	if m == msgHave {
		for n := r.UpTo(uint64(c.offered)); n > 0 && r.Err() == nil; n-- {
			c.interests[r.UpTo(uint64(c.offered-1))].registered = true
		}
		c.ready = true
		s.posted, c.held = slices.Insert(s.posted, 0, c.held...), nil
		return
	}
	index, id := r.Uint(), ID(r.Uint())
	if index >= uint64(c.offered) || !c.has(s.tables[index]) || (m == msgEvent) != (s.tables[index].on != nil) {
		r.Fail(errUnknown)
		return
	}
	t := s.tables[index]
	if m == msgEvent {
		s.handleEvent(c, t, id, r)
		return
	}
	o := t.get(id)
	if o != nil && o.urgent && (m == msgRequest || m == msgRelease || m == msgWrite && t.has(Reliable)) {
		// A second change in one tick sends everyone the whole row, however short
		// the message that makes it, so the sender pays for the row.
		c.allowance -= float64(o.live.weigh() / bytesAMessage)
	}
	switch m {
	case msgSpawn:
		if readRow(r, t.inbound); r.Err() == nil {
			s.handleSpawn(c, t, id)
		}
	case msgWrite:
		if readRow(r, t.inbound); r.Err() == nil && o != nil {
			s.handleWrite(c, o)
		}
	case msgDestroy:
		if r.Err() == nil && o != nil {
			s.handleDestroy(c, o)
		}
	case msgRequest, msgRelease:
		if serial := r.Uint(); r.Err() == nil {
			s.handleClaim(c, m, t, id, serial, start-r.Len())
		}
	case msgAnswer:
		if number, refusal := r.Uint(), readVerdict(r); r.Err() == nil && o != nil {
			s.handleAnswer(c, o, number, refusal, start-r.Len())
		}
		if c.unanswered > 0 { // or others could ask until the owner is over its limit
			c.unanswered--
			c.allowance += 1 + float64(min(start-r.Len(), maxReason))/bytesAMessage
		}
	default:
		r.Fail(errUnknown)
	}
}

// reject logs who tried what.
func (s *Server) reject(c *connection, level slog.Level, what string, t *table, id ID, why error) {
	s.stats.Refusals++
	if c.complaints >= 1 && s.log.Enabled(context.Background(), level) {
		c.complaints--
		s.log.Log(context.Background(), level, "netsync: "+what+" rejected",
			"player", c.player, "prefab", t.name, "object", id, "reason", why.Error())
	}
}

func (s *Server) handleEvent(c *connection, t *table, id ID, r *wire.Reader) {
	to, payload := Target(r.Int()), r.Bytes()
	o := s.tables[t.on.index].get(id)
	if r.Err() != nil || o == nil {
		return
	}
	err := errors.Join(t.mayAddress(to, s.config.Relay, o.owner == c.player), checkSize(len(payload)))
	if err == nil && !c.sees(o) && o.creator != c.player {
		err = errOutOfScope
	}
	if err == nil {
		err = t.decodeEvent(payload)
	}
	if err == nil {
		err = s.post(t, o, c.player, to, payload)
	}
	if err != nil {
		s.reject(c, slog.LevelWarn, "event", t, id, err)
	}
}

var errOutOfScope = fmt.Errorf("%w: the object is out of scope", ErrNotAllowed)

func (s *Server) handleDestroy(c *connection, o *object) {
	if err := o.mayDestroy(c.player, o.owner); err != nil {
		s.reject(c, slog.LevelWarn, "destroy", o.table, o.id, err)
		return
	}
	s.remove(o, c.player)
}

func (o *object) mayDestroy(who, owner PlayerID) error {
	if !o.table.has(OwnerDestroys) || who != owner {
		return fmt.Errorf("%w: a client may destroy only what it owns, and only with OwnerDestroys", ErrNotAllowed)
	}
	return nil
}

func (t *table) maySpawn(who, owner PlayerID, isPeer bool) error {
	switch {
	case !t.has(ClientsSpawn):
		return fmt.Errorf("%w: only the server spawns it", ErrNotAllowed)
	case owner != Nobody && (owner != who || isPeer):
		return fmt.Errorf("%w: a client may name only itself as owner, and a peer nobody", ErrNotAllowed)
	}
	return nil
}

// handleSpawn spawns the table's inbound row.
func (s *Server) handleSpawn(c *connection, t *table, id ID) {
	o, err := s.admitSpawn(c, t, id)
	c.late = appendVerdict(appendAbout(c.late, msgSpawnVerdict, t, id), refuse(Nobody, err))
	if err != nil {
		s.reject(c, slog.LevelInfo, "spawn", t, id, err)
		return
	}
	t.insert(o)
	o.introduce()
	o.call(t.hooks.started)
	if o.alive && !c.sees(o) {
		c.early = appendAbout(c.early, msgLeftScope, t, id)
	}
}

func (s *Server) admitSpawn(c *connection, t *table, id ID) (*object, error) {
	// The search is for the day when connection numbers have wrapped round.
	if !c.ids.take(id) || slices.ContainsFunc(s.prefabs, func(other *table) bool { return other.get(id) != nil }) {
		return nil, fmt.Errorf("%w: the id has been used, or is not this client's", ErrNotAllowed)
	}
	h := t.header(t.inbound)
	origin := Origin{Owner: PlayerID(h[headOwner]), Group: Group(h[headGroup]), Name: t.inbound.blobs[headName], ID: id}
	if err := errors.Join(t.maySpawn(c.player, origin.Owner, c.isPeer), checkSize(t.size(t.inbound))); err != nil {
		return nil, err
	}
	if limit := s.config.MaxObjectsPerPlayer; s.created[c.player] >= limit {
		return nil, fmt.Errorf("%w: a player may have %d objects at most", ErrNotAllowed, limit)
	}
	if err := cmp.Or(s.checkName(origin.Name), s.afford(c.player, t.inbound.weigh())); err != nil {
		return nil, err
	}
	t.copyState(t.draft, t.zero)
	err := t.loadChanges(t.draft, t.codec.zero, t.inbound)
	if err == nil && t.hooks.checkSpawn != nil {
		// The hook may itself take the name.
		err = cmp.Or(t.hooks.checkSpawn(c.player, t.draft, origin), s.checkName(origin.Name))
	}
	if err != nil {
		return nil, err
	}
	o, err := t.build(t.draft, c.player, origin)
	if err != nil {
		return nil, err
	}
	if err := s.spawn(o); err != nil {
		t.recycle(o)
		return nil, err
	}
	return o, nil
}

// handleWrite applies the table's inbound row to an object.
func (s *Server) handleWrite(c *connection, o *object) {
	t := o.table
	if o.authority() != c.player {
		level := slog.LevelWarn
		if t.has(OwnerWrites) && o.formerly == c.player {
			level = slog.LevelDebug // it has yet to hear that it lost the object
		}
		s.reject(c, level, "write", t, o.id, fmt.Errorf("%w: not the object's authority", ErrNotAllowed))
		return
	}
	header := *t.header(t.inbound)
	if header[headStamp] <= t.header(o.live)[headStamp] {
		return // a repeat
	}
	if t.has(Reliable) {
		s.overtake(o)
		s.hurry(o)
	}
	changed, err := s.acceptWrite(c, o)
	if !o.alive || o.owner != c.player {
		return // the check has taken it away
	}
	// The stamp goes out even for a refused write. When the owner sees its own
	// stamp it adopts the server's state, which undoes a refusal or an amendment.
	h := t.header(o.live)
	h[headStamp], h[headInterval] = header[headStamp], max(min(header[headInterval], maxInterval), 1)
	o.dirty = true
	if err != nil {
		s.reject(c, slog.LevelInfo, "write", t, o.id, err)
		c.late = appendVerdict(wire.AppendInt(appendAbout(c.late, msgWriteVerdict, t, o.id), header[headStamp]), refuse(Nobody, err))
		return
	}
	h[headTeleports] = header[headTeleports]
	s.bill(o, c.player)
	if changed {
		o.call(t.hooks.updated)
	}
}

func (s *Server) acceptWrite(c *connection, o *object) (changed bool, err error) {
	t, role := o.table, c.role(o)
	for _, f := range t.fields {
		if f.init || f.to&role == 0 {
			f.copy(t.inbound, o.live)
		}
	}
	t.inbound.blobs[headName] = o.name
	t.copyState(t.draft, o.state)
	if err = cmp.Or(checkSize(t.size(t.inbound)), s.afford(c.player, t.inbound.weigh()-o.live.weigh())); err == nil {
		err = t.loadChanges(t.draft, o.live, t.inbound)
	}
	if err == nil && t.hooks.checkWrite != nil {
		err = t.hooks.checkWrite(o, t.draft)
	}
	if err != nil || !o.alive || o.owner != c.player {
		return false, err
	}
	return o.commit(t.inbound)
}
