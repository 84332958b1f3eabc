package netsync

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/atlas"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A serverTable is what only the server knows of a prefab.
type serverTable struct {
	atlas    *atlas.Atlas[*object]
	regionOf func(*object) Region // nil unless it is partitioned
	grouped  int                  // objects outside group 0
	touched  []*object            // that may have something to publish

	lively     bool  // most objects were written on the last tick, and none yet on this one
	prefetched int64 // of no use, but the compiler would drop reads that go nowhere
}

// A serverObject is what only the server knows of an object.
type serverObject struct {
	touched   bool     // it is in its table's list
	urgent    bool     // it has a change, not yet published, that every client must hear
	exact     bool     // on this tick no cap coarsens it,
	announced bool     // and no cap holds it back
	payer     PlayerID // the client that last supplied its state
	changedAt Tick     // when its state was last published
	place     atlas.Place[*object]

	weight       int32 // what the payer is billed
	hasEvents    bool  // among those posted
	orphaned     bool  // it goes to the next master
	lastOwner    PlayerID
	creatorStamp int64 // see passStamp
	ask          ask
	remembered   layout.Row // the last row in its history
}

func (s *Server) openTable(t *table) {
	t.wire, t.atlas = t.index, atlas.New[*object](t.codec)
}

func (s *Server) setInterval(o *object, ticks int64) { s.editHeader(o, func() { o.interval = ticks }) }

func (s *Server) wrote(o *object) {
	if o.dirty {
		s.touch(o)
	}
	if o.server.payer != Nobody && o.live.Weigh() < int(o.server.weight) {
		s.bill(o, o.server.payer) // what the server takes out is the payer's no longer
	}
}

// DestroyOwnedBy destroys every object that a player owns.
func (s *Server) DestroyOwnedBy(p PlayerID) {
	for o := range s.objects {
		if o.owner == p {
			s.remove(o, Nobody)
		}
	}
}

// DestroyAll destroys every object.
func (s *Server) DestroyAll() {
	for o := range s.objects {
		s.remove(o, Nobody)
	}
}

func (s *Server) spawn(o *object) error {
	switch {
	case o.owner != Nobody && !slices.Contains(s.players, o.owner):
		return fmt.Errorf("%w: the owner, %d, is not a player here", ErrNotAllowed, o.owner)
	case s.stats.Objects >= s.config.MaxObjects:
		return fmt.Errorf("%w: the room has its limit of %d objects", ErrNotAllowed, s.config.MaxObjects)
	}
	s.count(o, 1)
	s.bill(o, o.creator)
	o.server.changedAt = s.tick
	o.server.place = o.table.atlas.Add(o, uint64(o.id), o.published(), uint32(o.owner))
	s.place(o)
	if o.table.has(Reliable) || o.owner != Nobody || o.creator != Nobody {
		s.announce(o)
	}
	return nil
}

func (s *Server) destroy(o *object) error {
	s.remove(o, Nobody)
	return nil
}

func (s *Server) remove(o *object, by PlayerID) {
	s.sendLastRow(o)
	s.endAsk(o, refuse(Nobody, ErrGone))
	s.count(o, -1)
	s.bill(o, Nobody)
	if o.alive { // a hook may have removed it already
		o.table.atlas.Remove(&o.server.place)
		s.refreshOwner(o)
	}
	o.table.remove(o, by, Deleted)
}

func (s *Server) count(o *object, n int) {
	s.stats.Objects += n
	if o.group != 0 {
		o.table.grouped += n
	}
	s.created.add(o.creator, n)
}

func (s *Server) handleDestroy(c *connection, o *object) {
	if err := o.mayDestroy(c.player, o.owner); err != nil {
		s.reject(c, slog.LevelWarn, "destroy", o.table, o.id, err)
		return
	}
	s.remove(o, c.player)
}

// handleSpawn spawns the table's inbound row.
func (s *Server) handleSpawn(c *connection, t *table, id ID) {
	o, err := s.admitSpawn(c, t, id)
	c.late = appendVerdict(appendAbout(c.late, protocol.MsgSpawnVerdict, t, id), refuse(Nobody, err))
	if err != nil {
		s.reject(c, slog.LevelInfo, "spawn", t, id, err)
		return
	}
	o.introduce()
	o.call(t.hooks.started)
	if o.alive && !c.sees(o) {
		c.early = appendAbout(c.early, protocol.MsgLeftScope, t, id)
	}
}

func (s *Server) admitSpawn(c *connection, t *table, id ID) (*object, error) {
	if c.isSpectator {
		return nil, errSpectator
	}
	// The search is for the day when connection numbers have wrapped round.
	if !c.ids.Take(uint64(id)) || slices.ContainsFunc(s.prefabs, func(other *table) bool { return other.get(id) != nil }) {
		return nil, fmt.Errorf("%w: the id has been used, or is not this client's", ErrNotAllowed)
	}
	h := t.Header(t.inbound)
	origin := Origin{Owner: PlayerID(h[layout.HeadOwner]), Group: Group(h[layout.HeadGroup]), Name: t.inbound.Blobs[layout.HeadName], ID: id}
	if err := errors.Join(t.maySpawn(c.player, origin.Owner, c.isPeer), checkSize(t.Size(t.inbound))); err != nil {
		return nil, err
	}
	if limit := s.config.MaxObjectsPerPlayer; s.created[c.player] >= limit {
		return nil, fmt.Errorf("%w: a player may have %d objects at most", ErrNotAllowed, limit)
	}
	if err := cmp.Or(s.checkName(origin.Name), s.afford(c.player, t.inbound.Weigh())); err != nil {
		return nil, err
	}
	t.copyState(t.draft, t.zero)
	err := t.LoadChanges(t.draft.state, t.codec.Zero, t.inbound)
	if err == nil && t.hooks.checkSpawn != nil {
		// The hook may itself take the name.
		err = cmp.Or(t.hooks.checkSpawn(c.player, origin), s.checkName(origin.Name))
	}
	if err != nil {
		return nil, err
	}
	return t.build(c.player, origin)
}

// handleWrite applies the table's inbound row to an object.
func (s *Server) handleWrite(c *connection, o *object) {
	t := o.table
	if o.authority() != c.player {
		level := slog.LevelWarn
		if t.has(OwnerWrites) && o.server.lastOwner == c.player {
			level = slog.LevelDebug // it has yet to hear that it lost the object
		}
		s.reject(c, level, "write", t, o.id, fmt.Errorf("%w: not the object's authority", ErrNotAllowed))
		return
	}
	header := *t.Header(t.inbound)
	if header[layout.HeadStamp] <= t.Header(o.live)[layout.HeadStamp] {
		return // a repeat
	}
	if t.has(Reliable) {
		s.flushUrgent(o)
		s.markUrgent(o)
	}
	changed, err := s.acceptWrite(c, o)
	if !o.alive || o.owner != c.player {
		return // the check has taken it away
	}
	// The stamp goes out even for a refused write. When the owner sees its own
	// stamp it adopts the server's state, which undoes a refusal or an amendment.
	h := t.Header(o.live)
	h[layout.HeadStamp], h[layout.HeadInterval] = header[layout.HeadStamp], max(min(header[layout.HeadInterval], layout.MaxInterval), 1)
	o.dirty, o.edited = true, true
	s.touch(o)
	if o.interval != 1 { // with a stamp, it is no longer held back
		o.republish()
	}
	if err != nil {
		s.reject(c, slog.LevelInfo, "write", t, o.id, err)
		c.late = appendVerdict(wire.AppendInt(appendAbout(c.late, protocol.MsgWriteVerdict, t, o.id), header[layout.HeadStamp]), refuse(Nobody, err))
		return
	}
	h[layout.HeadTeleports] = header[layout.HeadTeleports]
	s.bill(o, c.player)
	if changed {
		o.call(t.hooks.updated)
	}
}

func (s *Server) acceptWrite(c *connection, o *object) (changed bool, err error) {
	t, role := o.table, c.role(o)
	for _, f := range t.Fields {
		if f.Init || Role(f.To)&role == 0 {
			f.Copy(t.inbound, o.live)
		}
	}
	t.inbound.Blobs[layout.HeadName] = o.name
	t.copyState(t.draft, o)
	err = cmp.Or(checkSize(t.Size(t.inbound)), s.afford(c.player, t.inbound.Weigh()-o.live.Weigh()))
	if err == nil {
		err = t.LoadChanges(t.draft.state, o.live, t.inbound)
	}
	if err == nil && t.hooks.checkWrite != nil {
		err = t.hooks.checkWrite(o)
	}
	if err != nil || !o.alive || o.owner != c.player {
		return false, err
	}
	o.call(t.hooks.updating)
	return o.commit(&t.inbound)
}

// maxRoomBytes bounds the state that clients have put in a room. The other half
// of a newcomer's first frame is left to the server's own.
const maxRoomBytes = MaxServerPacket / 2

// afford reports why a player may not add some bytes to the room's state.
func (s *Server) afford(p PlayerID, more int) error {
	switch limit := s.config.MaxBytesPerPlayer; {
	case more <= 0:
	case s.billed[p]+more > limit:
		return fmt.Errorf("%w: a player's objects may hold %d bytes at most", ErrTooLarge, limit)
	case s.billedInAll+more > maxRoomBytes:
		return fmt.Errorf("%w: the room is full, with %d bytes of its clients' state", ErrTooLarge, s.billedInAll)
	}
	return nil
}

// bill counts an object's state against one player from now on, or against Nobody.
func (s *Server) bill(o *object, to PlayerID) {
	weight := 0
	if to != Nobody {
		weight = o.live.Weigh()
	}
	if to == o.server.payer && weight == int(o.server.weight) {
		return
	}
	s.billed.add(o.server.payer, -int(o.server.weight))
	s.billed.add(to, weight)
	s.billedInAll += weight - int(o.server.weight)
	o.server.payer, o.server.weight = to, int32(weight)
}

// A tally is a count for each player. It keeps no zeros.
type tally map[PlayerID]int

func (t tally) add(p PlayerID, n int) {
	t[p] += n
	if t[p] == 0 {
		delete(t, p)
	}
}
