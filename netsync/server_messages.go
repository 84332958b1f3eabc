package netsync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// handleMessage fails the reader if the message is malformed. One that is well
// formed but not allowed is only rejected, since a race can cause that.
func (s *Server) handleMessage(c *connection, r *wire.Reader) {
	start := r.Len()
	number := r.Uint()
	if number >= uint64(msgInput) {
		s.handleInput(c, number-uint64(msgInput), r)
		return
	}
	m := message(number)
	if m == msgHave {
		for n := r.UpTo(uint64(c.offered)); n > 0 && r.Err() == nil; n-- {
			c.interests[r.UpTo(uint64(c.offered-1))].registered = true
		}
		c.state = playing
		s.postHeld(c)
		return
	}
	index, id := r.Uint(), ID(r.Uint())
	if index >= uint64(c.offered) || !c.has(s.tables[index]) || s.tables[index].kind != m.about() {
		r.Fail(errUnknown)
		return
	}
	t := s.tables[index]
	if m == msgEvent {
		s.handleEvent(c, t, id, r)
		return
	}
	o := t.get(id)
	if o != nil && o.server.urgent && (m == msgRequest || m == msgRelease || m == msgWrite && t.has(Reliable)) {
		// A second change in one tick sends everyone the whole row, however short
		// the message that makes it, so the sender pays for the row.
		c.allowance -= float64(o.live.Weigh() / bytesAMessage)
	}
	switch m {
	case msgSpawn:
		if t.inbound.Read(r); r.Err() == nil {
			s.handleSpawn(c, t, id)
		}
	case msgWrite:
		if t.inbound.Read(r); r.Err() == nil && o != nil {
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
	if c.logAllowance >= 1 && s.log.Enabled(context.Background(), level) {
		c.logAllowance--
		s.log.Log(context.Background(), level, "netsync: "+what+" rejected",
			"player", c.player, "prefab", t.name, "object", id, "reason", why.Error())
	}
}

func (s *Server) handleEvent(c *connection, t *table, id ID, r *wire.Reader) {
	to, payload := Target(r.Int()), r.Bytes()
	if r.Err() != nil {
		return
	}
	prefab := s.tables[t.on.index]
	o := prefab.get(id)
	if o == nil {
		o = prefab.absent(id)
	}
	err := s.checkEvent(c, t, o, to, payload)
	if err == nil {
		err = s.post(t, o, c.player, to, payload)
	}
	if err == nil {
		return
	}
	if o.alive { // an event that crosses its object's end is nobody's fault
		s.reject(c, slog.LevelWarn, "event", t, id, err)
	}
	if t.refusal != nil {
		s.refuseCall(c, t, prefab.absent(id), to, payload, err)
	}
}

// checkEvent says why a client may not send an event, or leaves it in the table's draft.
func (s *Server) checkEvent(c *connection, t *table, o *object, to Target, payload []byte) error {
	switch {
	case c.isSpectator:
		return errSpectator
	case t.isReply:
	case !o.alive:
		return ErrGone
	case !c.sees(o) && o.creator != c.player:
		return errOutOfScope
	}
	if err := errors.Join(t.mayAddress(to, s.config.Relay, o.owner == c.player), checkSize(len(payload))); err != nil {
		return err
	}
	return t.decodeEvent(payload)
}

// refuseCall replies, in the callee's name, to a question that will never reach it.
func (s *Server) refuseCall(c *connection, questions *table, on *object, callee Target, payload []byte, why error) {
	if questions.decodeEvent(payload) != nil {
		return
	}
	if errors.Is(why, errOutOfScope) {
		why = ErrGone // as it is for the caller, by now
	}
	replies := questions.refusal(&s.node, why)
	if payload, err := replies.AppendValue(nil, replies.draft.state); err == nil {
		_ = s.post(replies, on, PlayerID(callee), ToPlayer(c.player), payload) // unless the caller has gone
	}
}

var errOutOfScope = fmt.Errorf("%w: the object is out of scope", ErrNotAllowed)
