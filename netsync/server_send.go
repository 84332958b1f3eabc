package netsync

import (
	"cmp"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/reliable"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A sender is the part of a connection that makes its frames.
type sender struct {
	held        []posted  // events for it alone, from before it was playing
	heldRows    []sentRow // of their objects that have ended since
	early, late []byte    // messages for the next frame
	optional    int       // how many of those bytes are Unreliable events
	endedUnseen []ID      // objects that were out of its scope when they ended, on this tick
	roster      int       // the list of players that it has

	baseline  delta.Snapshot // the last whole frame
	ahead     map[ID]sentRow // the rows that messages have carried since
	encodedAt Tick           // when the baseline was last brought up to date; 0 after a change of scope
	changedAt Tick           // of the last whole frame with a change
	sentAt    Tick           // of the last frame, whole or partial
	resting   bool

	control    congestion.Controller
	counted    reliable.Traffic // what the controller and the statistics know of
	reportDue  bool             // the client has yet to hear of its last acknowledgement
	reportedAt time.Time
}

// restAfter is how many ticks without a change make a rest. Announcing one is not
// worth it for a pause between two writes.
const restAfter = 6

// broadcast ends a tick: it publishes what has changed and sends the frames.
func (s *Server) broadcast() {
	s.broadcasting = true
	s.growTables()
	for _, t := range s.prefabs {
		s.publishTouched(t)
	}
	for _, c := range s.connections {
		if c.player != Nobody && c.offered < len(s.tables) {
			s.offer(c)
		}
		if c.state == playing {
			s.sendFrame(c)
		}
		if c.state != closed {
			c.broken = cmp.Or(c.broken, c.link.Flush())
			c.control.SpendMessages(s.countSent(c))
		}
	}
	for _, t := range s.prefabs {
		t.atlas.EndTick(int64(s.tick))
	}
	s.forgetExact()
	for _, p := range s.posted {
		p.on.server.hasEvents = false
	}
	clear(s.posted)
	s.posted, s.postBytes = s.posted[:0], s.postBytes[:0]
	s.broadcasting = false
}

// sendFrame sends a client a whole frame if its cap and its link allow, and
// otherwise only what must reach it.
func (s *Server) sendFrame(c *connection) {
	c.control.Advance(1 / float64(s.tickRate))
	whole := c.baseline.Tick == 0 || s.hasTurn(c) && c.control.Allows(s.now)
	s.gatherMessages(c, whole)
	c.endedUnseen = c.endedUnseen[:0]
	silence := s.duration(float64(s.tick - c.sentAt))
	if whole {
		s.sendWholeFrame(c, silence >= protocol.Heartbeat)
		return
	}
	s.stats.SkippedFrames++
	s.sendDueRows(c)
	if c.hasMessages() || silence >= protocol.Heartbeat || c.control.WantsProbe(silence) {
		s.sendPartialFrame(c)
	}
}

func (c *connection) hasMessages() bool { return len(c.early)+len(c.late) > 0 }

// sendWholeFrame sends the tick's frame, unless the client knows that all is at rest.
func (s *Server) sendWholeFrame(c *connection, overdue bool) {
	s.encodeSections(c)
	first, rest := c.baseline.Tick == 0, s.tick-c.changedAt >= restAfter
	if rest && c.resting && !overdue && !c.hasMessages() {
		return
	}
	// The frame that announces a rest is urgent, since none follows to repair its loss.
	urgent := first || c.hasMessages() || rest && !c.resting
	c.resting = rest
	s.beginFrame(c, protocol.Frame{Rest: rest})
	s.packet = protocol.AppendSections(s.packet, s.sections)
	state := len(s.packet) - len(c.early) - len(c.late) + c.optional
	if first {
		state = 0
	}
	s.transmitFrame(c, urgent, state)
	s.stats.Frames++
	c.baseline.Tick = int64(s.tick)
}

// encodeSections brings a client's baseline up to date, and makes the sections that do so.
func (s *Server) encodeSections(c *connection) {
	s.sections = s.sections[:0]
	for _, t := range s.prefabs {
		if t.atlas.Rests(int64(c.encodedAt)) || !c.has(t) {
			continue
		}
		step := t.stepFor(c)
		if len(step.Data) > 0 {
			s.sections, c.changedAt = append(s.sections, protocol.Section{Prefab: t.wire, Data: step.Data}), s.tick
			s.noteDepartures(c, t, c.baseline.Section(t.wire), step.Next)
		}
		c.baseline.Put(t.wire, step.Next)
	}
	c.encodedAt = s.tick
	s.catchUp(c)
}

func (s *Server) sendPartialFrame(c *connection) {
	if c.hasMessages() {
		c.changedAt = s.tick // so that a whole frame follows
		c.resting = false
	}
	s.beginFrame(c, protocol.Frame{Partial: true})
	s.transmitFrame(c, c.hasMessages(), 0)
}

// transmitFrame sends the packet, of which some bytes are state that could have waited.
func (s *Server) transmitFrame(c *connection, urgent bool, state int) {
	c.control.SpendMessages(s.countSent(c))
	s.transmit(c, s.packet, urgent)
	c.control.Spend(s.countSent(c), state, len(s.packet))
	c.control.Sent(int64(s.tick), s.now)
	c.early, c.late, c.optional, c.sentAt = c.early[:0], c.late[:0], 0, s.tick
}

// countSent returns the bytes that have gone since the last call, with their framing.
func (s *Server) countSent(c *connection) int64 {
	s.stats.BytesSent += c.link.Sent.Bytes - c.counted.Bytes
	return framedSince(&c.counted, c.link.Sent)
}

// gatherMessages adds what the tick has for a client to its messages. Unreliable
// events go only with a whole frame.
func (s *Server) gatherMessages(c *connection, whole bool) {
	s.sendRoster(c)
	s.reportLateInputs(c)
	s.subjects = s.subjects[:0]
	for i := range s.posted {
		switch p := &s.posted[i]; {
		case p.flushed && c.takesEarly() || !p.reaches(c):
		case !p.event.has(Unreliable):
			c.late, s.subjects = append(c.late, p.message...), append(s.subjects, p.on)
		case whole && c.control.HasRoom(c.optional+len(p.message), s.now):
			c.late, c.optional = append(c.late, p.message...), c.optional+len(p.message)
		}
	}
}

func (s *Server) sendRoster(c *connection) {
	if c.roster != s.rosters {
		c.roster = s.rosters
		c.early = wire.AppendUint(append(c.early, byte(protocol.MsgPlayers)), len(s.players))
		for _, p := range s.players {
			c.early = wire.AppendUint(c.early, p)
		}
	}
}

// noteDepartures tells a client which of the objects that it loses still exist.
func (s *Server) noteDepartures(c *connection, t *table, last, next *delta.Section) {
	if t.seesAll(c) {
		return
	}
	s.missing = last.AppendMissing(s.missing[:0], next)
	for _, id := range s.missing {
		if t.get(ID(id)) != nil {
			c.early = appendAbout(c.early, protocol.MsgLeftScope, t, ID(id))
		}
	}
}

// beginFrame puts a frame's header and messages in the server's packet.
func (s *Server) beginFrame(c *connection, f protocol.Frame) {
	f.Gap, f.Early, f.Late = int64(s.tick-c.sentAt), c.early, c.late
	if c.reportDue && s.now.Sub(c.reportedAt) >= protocol.Heartbeat/2 {
		f.Reports, f.RoundTrip, f.Packets, f.Since = true, c.control.RoundTrip, c.packets, s.now.Sub(c.packetAt)
		c.reportDue, c.reportedAt, c.packets = false, s.now, 0
	}
	s.packet = f.Append(s.packet[:0])
}

// SetFrameInterval sends each client state only on every so many ticks, 1 by default.
// In a crowded room the writes to the sockets are most of a tick. Clients take turns,
// so ticks stay even, and what [Server.SetMaxKbps] never holds back does not wait.
func (s *Server) SetFrameInterval(ticks int) { s.frameInterval = Tick(ticks) }

func (s *Server) hasTurn(c *connection) bool {
	return s.frameInterval <= 1 || (s.tick+Tick(c.number))%s.frameInterval == 0
}

// SetMaxKbps caps what a player is sent, in kilobits a second; 0 lifts the cap.
// A link that cannot keep up lowers the cap by itself.
//
// Under a cap the quantised lerp fields lose precision, down to 32 steps, and
// then rate: first those of [Far] objects, then of those that nobody owns, and
// last of owned ones. Every object keeps being sent, and is exact again once it
// rests. Events, ownership, [Reliable] state and the first frame are never cut down
// or held back. They count towards the cap, and only they can exceed it.
func (s *Server) SetMaxKbps(player PlayerID, kbps int) {
	if c := s.byPlayer[player]; c != nil {
		c.control.SetCap(kbps)
	}
}
