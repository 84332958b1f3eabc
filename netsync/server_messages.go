package netsync

import (
	"context"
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
		c.state, c.encodedAt = playing, 0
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
			s.handleRequestOrRelease(c, m, t, id, serial, start-r.Len())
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
