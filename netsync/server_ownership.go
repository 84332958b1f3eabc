package netsync

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An ask is a request that the owner has been asked about. An object has one at
// most, and the server alone decides, which is why a race has one winner.
type ask struct {
	from     *connection // nil for none
	serial   uint64      // of the request; 0 once it is withdrawn
	number   uint64      // for the owner to quote
	deadline time.Time
}

// ownerSilence is how long an owner has to answer.
const ownerSilence = 3 * time.Second

var errContested = errors.New("another player's request came first")

func (c *connection) giveVerdict(t *table, id ID, serial uint64, refusal *Refusal) {
	c.late = appendVerdict(wire.AppendUint(appendAbout(c.late, protocol.MsgRequestVerdict, t, id), serial), refusal)
}

// handleRequestOrRelease answers a request or a release, now or when the owner has.
func (s *Server) handleRequestOrRelease(c *connection, m protocol.Message, t *table, id ID, serial uint64, size int) {
	o := t.get(id)
	switch {
	case o == nil:
		c.giveVerdict(t, id, serial, refuse(Nobody, ErrGone))
	case m == protocol.MsgRequest:
		s.recordStep(RecordRequest, c.player, o, size)
		if err := s.handleRequest(c, o, serial); err != nil {
			s.recordStep(RecordRefuse, Nobody, o, len(err.Error()))
			c.giveVerdict(t, id, serial, refuse(Nobody, err))
		}
	default:
		c.giveVerdict(t, id, serial, nil)
		if o.server.ask.from == c {
			// The ask stands, so that asking and withdrawing cannot flood the owner.
			o.server.ask.serial = 0
		}
		if o.owner == c.player && t.has(Transferable) {
			s.recordStep(RecordRelease, c.player, o, size)
			s.free(o)
		}
	}
}

func (s *Server) handleRequest(c *connection, o *object, serial uint64) error {
	if c.isSpectator {
		return errSpectator
	}
	if !c.sees(o) {
		return errOutOfScope
	}
	if o.owner != c.player {
		if err := o.mayOwn(c.player, c.isPeer); err != nil {
			return err
		}
	}
	switch owner := s.byPlayer[o.owner]; {
	case !o.alive || c.state == closed:
		return ErrGone
	case o.server.ask.from == c:
		o.server.ask.serial = serial
	case o.server.ask.from != nil && o.server.ask.serial != 0 && owner != c:
		return errContested
	case owner == nil || owner == c || owner.silent:
		c.giveVerdict(o.table, o.id, serial, nil)
		s.setOwner(o, c.player)
	default:
		s.endAsk(o, nil)
		s.lastAsk++
		o.server.ask = ask{from: c, serial: serial, number: s.lastAsk, deadline: s.now.Add(ownerSilence)}
		s.asking = append(s.asking, o)
		owner.unanswered++
		before := len(owner.late)
		owner.late = wire.AppendUint(wire.AppendUint(appendAbout(owner.late, protocol.MsgAsk, o.table, o.id), s.lastAsk), c.player)
		s.recordStep(RecordAsk, c.player, o, len(owner.late)-before)
	}
	return nil
}

func (s *Server) handleAnswer(c *connection, o *object, number uint64, refusal *Refusal, size int) {
	if o.server.ask.from == nil || o.server.ask.number != number || o.owner != c.player {
		return
	}
	if refusal == nil {
		s.grantAsk(o)
		return
	}
	refusal.By = c.player
	s.recordStep(RecordRefuse, c.player, o, size)
	s.endAsk(o, refusal)
}

// waiting returns the player whose request for an object is open, or Nobody.
func (o *object) waiting() PlayerID {
	if o.server.ask.serial == 0 || o.server.ask.from.state == closed {
		return Nobody
	}
	return o.server.ask.from.player
}

func (s *Server) grantAsk(o *object) {
	if to := o.waiting(); to != Nobody {
		s.setOwner(o, to)
	} else {
		s.endAsk(o, nil)
	}
}

// endAsk gives an open request its verdict.
func (s *Server) endAsk(o *object, refusal *Refusal) {
	if o.server.ask.from == nil {
		return
	}
	if o.server.ask.serial != 0 {
		o.server.ask.from.giveVerdict(o.table, o.id, o.server.ask.serial, refusal)
	}
	o.server.ask = ask{}
	s.asking = slices.DeleteFunc(s.asking, func(other *object) bool { return other == o })
}

// expireAsks grants the requests whose owners have stayed silent.
func (s *Server) expireAsks() {
	expired := func(o *object) bool {
		owner := s.byPlayer[o.owner]
		return owner == nil || owner.silent || !s.now.Before(o.server.ask.deadline)
	}
	for i := slices.IndexFunc(s.asking, expired); i >= 0; i = slices.IndexFunc(s.asking, expired) {
		s.grantAsk(s.asking[i])
	}
}

// free takes an object from its owner. Whoever was waiting for it gets it.
func (s *Server) free(o *object) { s.setOwner(o, o.waiting()) }

func (s *Server) release(o *object) error { return s.give(o, Nobody) }

func (s *Server) request(*object) error {
	return fmt.Errorf("%w: the server cannot be an owner", ErrNotAllowed)
}

func (s *Server) give(o *object, to PlayerID) error {
	if to != Nobody && !slices.Contains(s.players, to) {
		return fmt.Errorf("%w: %d is not a player here", ErrNotAllowed, to)
	}
	s.setOwner(o, to)
	return nil
}

// setOwner is the one place where an owner changes.
func (s *Server) setOwner(o *object, to PlayerID) {
	o.server.orphaned = false
	if o.owner == to {
		return
	}
	var refusal *Refusal
	if o.server.ask.from != nil && o.server.ask.from.player != to {
		refusal = &Refusal{Reason: "the server has decided otherwise"}
	}
	s.endAsk(o, refusal)
	s.flushEvents(o)
	s.flushUrgent(o)
	s.markUrgent(o)
	s.publishNow(o) // the next writer starts from the last one's state
	s.refreshOwner(o)
	s.editHeader(o, func() {
		s.passStamp(o, to)
		o.server.lastOwner, o.owner = o.owner, to
	})
	o.server.place.SetOwner(uint32(to))
	s.refreshOwner(o)
	s.recordStep(RecordOwner, to, o, 0)
	o.notifyOwner()
}

// passStamp starts the next owner's stamps afresh. But a client can spawn, write, lose
// and regain an object in one tick. It then sees no change of owner, and is still
// waiting for its stamp to come back.
func (s *Server) passStamp(o *object, to PlayerID) {
	stamp := &o.table.Header(o.live)[layout.HeadStamp]
	if c := s.byPlayer[o.owner]; c != nil && o.owner == o.creator && !c.holds(o) {
		o.server.creatorStamp = *stamp
	}
	if *stamp = 0; to == o.creator {
		*stamp = o.server.creatorStamp
	}
}

// releaseHeld frees what a silent player may not keep.
func (s *Server) releaseHeld(p PlayerID) {
	for o := range s.objects {
		if o.owner == p && o.table.has(ReleaseOnLeave) && !o.table.has(KeepOnLeave) {
			s.free(o)
		}
	}
}

// applyLeaveRules deals with the objects of a player who has left. One who was
// lost may be back, and one who said goodbye is not waited for.
func (s *Server) applyLeaveRules(c *connection, lost bool) {
	for o := range s.objects {
		if o.server.ask.from == c {
			s.endAsk(o, nil)
		}
		if o.owner == c.player && (!lost || !o.table.has(KeepOnLeave)) {
			s.applyLeaveRule(o)
		}
	}
}

func (s *Server) applyLeaveRule(o *object) {
	switch {
	case o.table.has(ReleaseOnLeave):
		s.free(o)
	case o.table.has(MasterOnLeave):
		s.setOwner(o, s.Master())
		o.server.orphaned = o.owner == Nobody
	default:
		s.remove(o, Nobody)
	}
}

// adoptOrphans gives the first player in an empty room what the last one left.
func (s *Server) adoptOrphans() {
	if len(s.players) != 1 {
		return
	}
	for o := range s.objects {
		if o.server.orphaned && s.Master() != Nobody { // a hook may have kicked the master
			s.setOwner(o, s.Master())
		}
	}
}
