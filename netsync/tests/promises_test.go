package tests

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// These are the simulation's invariants for one order, slow lines and caps.

// A history is the order of things on the server. A version counts the states that
// the server has held, of any object.
type history struct {
	versions  map[int]int                       // by the write's serial
	sentAfter map[int]int                       // the version that each was sent after, by its serial
	sentUnder map[int]netsync.PlayerID          // the object's owner then, likewise
	handed    map[holding]int                   // the version at an owner's first grant
	granted   map[netsync.ID]int                // the serial at the last grant
	wrote     map[holding]int                   // the serial of a node's last write
	checked   map[netsync.ID]int                // the serial of the last write to reach the server
	ended     map[holding]int                   // the last serial, for each player who saw the object then
	owed      map[netsync.PlayerID]map[int]bool // events that a player has yet to hear
}

func newHistory() history {
	return history{
		map[int]int{}, map[int]int{}, map[int]netsync.PlayerID{}, map[holding]int{}, map[netsync.ID]int{},
		map[holding]int{}, map[netsync.ID]int{}, map[holding]int{}, map[netsync.PlayerID]map[int]bool{},
	}
}

func (s *simulation) noteVersion(o *netsync.Object[piece]) int {
	serial := o.State().Serial
	if s.versions[serial] == 0 {
		s.versions[serial] = len(s.versions) + 1
	}
	return s.versions[serial]
}

// watches reports whether a client shows the server's state, and none of its own.
func watches(n netsync.Node, o *netsync.Object[piece]) bool {
	return o.Owner() != n.Player() && !o.Pending()
}

// sendCall sends an event that says which write came before it, and notes who must hear it.
func (s *simulation) sendCall(n netsync.Node, kind pieceKind, o *netsync.Object[piece], to netsync.Target) {
	s.serial++
	c := call{Serial: s.serial}
	if mine := s.wrote[holding{o.ID(), n.Player()}]; n != s.server && mine == o.State().Serial && o.Owner() == n.Player() && !o.Pending() {
		c.After = mine
	}
	if n == s.server && o.Alive() {
		s.sentAfter[c.Serial], s.sentUnder[c.Serial] = s.noteVersion(o), o.Owner()
		for _, p := range s.active {
			if id := p.Player(); to == netsync.ToAll && p.Joined() && o.Group() == 0 && s.scopes[id].limit == 0 {
				if s.owed[id] == nil {
					s.owed[id] = map[int]bool{}
				}
				s.owed[id][c.Serial] = true
			}
		}
	}
	_ = kind.call.Send(o, to, c)
}

// checkCall fails if an event has overtaken the state that was set before it, or a
// change of owner has overtaken the event.
func (s *simulation) checkCall(n netsync.Node, on *netsync.Object[piece], from netsync.PlayerID, c call) {
	state := on.State()
	delete(s.owed[n.Player()], c.Serial)
	switch version := s.versions[state.Serial]; {
	case n == s.server:
		s.sentAfter[c.Serial], s.sentUnder[c.Serial] = s.noteVersion(on), on.Owner()
		if on.Owner() == from && c.After > s.granted[on.ID()] && s.checked[on.ID()] != c.After {
			s.Fatalf("player %d's event %+v came before its write to object %d", from, c, on.ID())
		}
	case s.sentAfter[c.Serial] == 0 || !watches(n, on):
	case version < s.sentAfter[c.Serial], version == s.sentAfter[c.Serial] && state.X != writtenX(state.Serial):
		s.Fatalf("player %d heard event %+v on object %d with an older state: %+v", n.Player(), c, on.ID(), state)
	case on.Owner() != s.sentUnder[c.Serial] && s.hearsInOrder(n):
		s.Fatalf("player %d heard event %+v on object %d after it had passed to %d", n.Player(), c, on.ID(), on.Owner())
	default:
		s.ordered++
	}
}

// hearsInOrder leaves out a first frame, where events can only follow the rows.
func (s *simulation) hearsInOrder(n netsync.Node) bool {
	return slices.ContainsFunc(s.active, func(p *player) bool { return p.Client == n && p.Stats().Frames > 1 })
}

// checkHandOver fails if a client hears of an owner before the state that it was handed.
func (s *simulation) checkHandOver(n netsync.Node, o *netsync.Object[piece]) {
	owner := holding{o.ID(), o.Owner()}
	if n == s.server {
		s.granted[o.ID()] = s.serial
		if version := s.noteVersion(o); s.handed[owner] == 0 {
			s.handed[owner] = version
		}
	} else if state := o.State(); owner.owner != netsync.Nobody && !o.Pending() && s.wrote[holding{o.ID(), n.Player()}] != state.Serial &&
		state.Writer != n.Player() && s.versions[state.Serial] < s.handed[owner] {
		s.Fatalf("player %d has object %d with owner %d, and a state from before that: %+v", n.Player(), o.ID(), o.Owner(), state)
	}
}

// checkEnd fails if a client sees an object destroyed before its last state.
func (s *simulation) checkEnd(n netsync.Node, o *netsync.Object[piece], why netsync.Cause) {
	state := o.State()
	if n == s.server {
		for _, p := range s.active {
			if p.Joined() && s.shows(p.Player(), o) {
				s.ended[holding{o.ID(), p.Player()}] = state.Serial
			}
		}
	} else if last, saw := s.ended[holding{o.ID(), n.Player()}]; saw && why == netsync.Deleted && state.Writer != n.Player() && state.Serial != last {
		s.Fatalf("player %d saw object %d end at write %d, and its last was %d", n.Player(), o.ID(), state.Serial, last)
	}
}

// A burdened player is sent more than its line or its cap allows: cargo that no
// coder can shrink, a new load on every tick.
type burdened struct {
	*player
	cargo    *netsync.Object[note]
	capped   bool
	since    time.Duration // when it joined
	received int           // loads
}

const (
	cargoGroup = 3
	loadSize   = 400
	burdenKbps = 128
)

// burden adds such a player. On the thin line its first frame takes longer than its timeout.
func (s *simulation) burden(capped bool) *burdened {
	notes := netsync.Register[note](s.schema, "cargo")
	b := &burdened{capped: capped, cargo: spawnWith(s.room, notes, s.server, note{}, netsync.Origin{Group: cargoGroup})}
	s.conditions = simnet.Conditions{RTT: pick(s, 10*ms, 100*ms), Jitter: 10 * ms}
	if !capped {
		s.conditions.Kbps = burdenKbps
		for i := range 3 {
			spawnWith(s.room, notes, s.server, note{Text: bulky[i:]}, netsync.Origin{Group: cargoGroup})
		}
	}
	b.player = s.dial(s.schema, netsync.ClientConfig{Timeout: time.Second})
	s.watch(b.Client)
	notes.Handle(b.Client, netsync.Hooks[note]{Updated: func(*netsync.Object[note]) { b.received++ }})
	s.until("it is admitted", func() bool { return len(s.server.Players()) > 0 })
	id := s.server.Players()[0]
	s.server.SetGroups(id, cargoGroup)
	s.scopes[id] = scope{groups: []netsync.Group{cargoGroup}}
	if capped {
		s.server.SetMaxKbps(id, burdenKbps/4)
	}
	s.until("it has joined", b.Joined)
	s.active, b.since = append(s.active, b.player), s.server.Clock()
	return b
}

func (s *simulation) checkBurden(b *burdened) {
	s.ok(b.cargo.Set(note{Text: bulky[s.server.Tick()%1000:][:loadSize]}))
	allowed := (s.server.Clock() - b.since + time.Second/2).Seconds() * burdenKbps / 4 * 1000 / 8
	if b.capped && float64(b.received*loadSize) > allowed {
		s.Fatalf("%d bytes of state came under a cap that allows %.0f", b.received*loadSize, allowed)
	}
	if behind := s.staleness(b.player); behind > 4*time.Second {
		s.Fatalf("the burdened player is %v behind", behind)
	}
	s.burdens++
}
