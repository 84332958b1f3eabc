package tests

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var (
	seeds   = flag.Uint64("seeds", 200, "how many seeds TestSimulation plays")
	from    = flag.Uint64("from", 1, "the first of those seeds")
	oneSeed = flag.Uint64("seed", 0, "make TestSimulation play only this seed")
)

// TestSimulation has up to eight players act at random under random faults,
// then heals the network. This file is what they do, and invariants_test.go is
// what must hold meanwhile and afterwards.
func TestSimulation(t *testing.T) {
	first, last := *from, *from+*seeds-1
	if *oneSeed != 0 {
		first, last = *oneSeed, *oneSeed
	}
	var total tally
	for seed, failures := first, 0; seed <= last && failures < 10; seed++ {
		if !t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { simulate(t, seed, &total) }) {
			t.Errorf("repeat with: go test ./netsync/tests -run TestSimulation -seed %d", seed)
			failures++
		}
	}
	t.Logf("%+v", total)
	if last-first >= 50 && min(total.grants, total.refusals, total.writes, total.events, total.disclosures, total.compared, total.ordered, total.burdens, total.rewinds) == 0 {
		t.Error("something that the invariants check never happened")
	}
}

// A tally shows that the invariants had something to check.
type tally struct{ grants, refusals, writes, events, disclosures, compared, ordered, burdens, rewinds int }

type (
	piece struct {
		X      float64 `net:"step=0.0625,lerp"`
		Serial int     // of the write, which decides X, Trail and Chain too
		Trail  []uint8
		Chain  []body
		Writer netsync.PlayerID
		Born   int    `net:"init"`
		Secret string `net:"to=owner"`
	}
	call struct {
		Serial int // counts a sender's events
		Roll   int // counts those on the anchor, which none may miss
		After  int // the serial of the write that its sender made before it, if that owns the object
	}
	pieceKind struct {
		*netsync.Prefab[piece]
		call *netsync.Event[piece, call]
	}
)

// The anchor is the first object. It lasts for ever and is seen by all.
const anchorID = 1

type simulation struct {
	*room
	*tally
	chance *rand.Rand
	kinds  []pieceKind

	active   []*player
	scopes   map[netsync.PlayerID]scope
	serial   int
	healing  bool
	rolls    map[netsync.PlayerID]int
	burdened *burdened // in one game of eight
	ledger
	history
}

// A scope is what the server has been told to show a player.
type scope struct {
	groups []netsync.Group
	limit  float64 // pieces with an X beyond it are hidden; 0 for no rule
}

func simulate(t *testing.T, seed uint64, total *tally) {
	s := &simulation{
		room: newRoom(t, linkKinds[seed%2], seed), tally: total, chance: rand.New(rand.NewPCG(seed, 0)),
		scopes: map[netsync.PlayerID]scope{}, rolls: map[netsync.PlayerID]int{}, ledger: newLedger(), history: newHistory(),
	}
	s.configure(netsync.ServerConfig{Relay: true, Timeout: time.Minute})
	for i, rules := range [][]netsync.Rule{
		{netsync.Transferable, netsync.ReleaseOnLeave},
		{netsync.OwnerWrites, netsync.OnView},
		{netsync.OwnerWrites, netsync.Transferable, netsync.MasterOnLeave, netsync.OnView, netsync.Rewindable},
		{netsync.OwnerWrites, netsync.Transferable, netsync.ReleaseOnLeave, netsync.Reliable},
	} {
		p := netsync.Register[piece](s.schema, fmt.Sprint("kind ", i), append(rules, netsync.ClientsSpawn, netsync.OwnerDestroys)...)
		s.kinds = append(s.kinds, pieceKind{p, netsync.RegisterEvent[call](p, "call")})
	}
	s.watch(s.server)
	spawn(s.room, s.kinds[0].Prefab, s.server, piece{})
	if s.chance.IntN(8) == 0 {
		s.burdened = s.burden(s.chance.IntN(2) == 0)
	}
	for range 1 + s.chance.IntN(4) {
		s.arrive()
	}

	s.during(time.Duration(2+s.chance.IntN(4))*time.Second, func() {
		s.disturb()
		for range s.chance.IntN(4) {
			s.act(s.somebody())
		}
		if s.burdened != nil {
			s.checkBurden(s.burdened)
		}
		s.checkThroughout()
	})
	s.heal()
	s.checkConverged()
	s.checkViewsConverged()
	if seed%4 < 2 {
		s.checkSmooth()
	} else {
		s.checkTrue()
	}
}

func pick[T any](s *simulation, from ...T) T { return from[s.chance.IntN(len(from))] }

func (s *simulation) faults() simnet.Conditions {
	return simnet.Conditions{
		RTT: pick(s, 0, 10*ms, 60*ms, 250*ms), Jitter: pick(s, 0, 10*ms, 100*ms),
		Loss: pick(s, 0, 0.02, 0.1, 0.5), Duplicate: pick(s, 0, 0.2), Kbps: pick(s, 0, 0, 0, 16, 64),
	}
}

func (s *simulation) arrive() {
	s.conditions = s.faults()
	p := s.dial(s.schema, netsync.ClientConfig{Timeout: time.Minute})
	s.watch(p.Client)
	s.active = append(s.active, p)
}

// disturb now and then changes who is there, and what their network is like.
func (s *simulation) disturb() {
	roll := s.chance.IntN(600)
	if len(s.active) == 0 || roll < 6 && len(s.active) < 8 {
		s.arrive()
		return
	}
	i := s.chance.IntN(len(s.active))
	p := s.active[i]
	switch {
	case roll < 6 || s.burdened != nil && p == s.burdened.player:
	case roll < 9:
		pick(s, p.Close, func() { p.path.Fail(errors.New("reset")) })()
		s.active = slices.Delete(s.active, i, i+1)
	case roll < 18:
		p.path.Set(s.faults())
	case roll < 21:
		p.paused = true
	case roll < 28:
		p.paused = false
	case roll < 36 && p.Joined():
		s.rescope(p.Player())
	case roll < 39 && p.Joined():
		s.server.SetMaxKbps(p.Player(), pick(s, 0, 1, 4, 20))
	case roll < 43 && p.Joined():
		p.path.SetDatagrams(s.chance.IntN(2) == 0)
	case roll == 43:
		s.server.SetFrameInterval(pick(s, 1, 2, 4))
	}
}

func (s *simulation) rescope(p netsync.PlayerID) {
	to := scope{groups: pick(s, nil, []netsync.Group{1}, []netsync.Group{1, 2}), limit: pick(s, 0.0, 20, 50)}
	s.scopes[p] = to
	delete(s.owed, p)
	s.server.SetGroups(p, to.groups...)
	rule := func(o *netsync.Object[piece]) netsync.Interest {
		switch x := o.State().X; {
		case x > to.limit:
			return netsync.Hidden
		case x > to.limit/2:
			return netsync.Far
		}
		return netsync.Near
	}
	if to.limit == 0 {
		rule = nil
	}
	for _, kind := range s.kinds {
		if rule == nil || s.chance.IntN(2) == 0 {
			kind.Scope(s.server, p, rule)
			continue
		}
		// Region n ends at an X of 10n, so the limit falls between two.
		kind.Partition(s.server, func(o *netsync.Object[piece]) netsync.Region {
			return netsync.Region{X: int32(math.Ceil(o.State().X / 10))}
		})
		kind.ScopeRegions(s.server, p, upTo(int32(to.limit/10)))
	}
}

// written returns the fields that follow from a write's serial number.
func written(serial int) (x float64, trail []uint8) {
	return writtenX(serial), []uint8{uint8(serial), uint8(serial >> 8), 3}[:serial%4]
}

func writtenX(serial int) float64 { return float64(serial*37%1024) * pixelStep }

func (s *simulation) rewrite(n netsync.Node, state piece) piece {
	s.serial++
	state.Serial, state.Writer = s.serial, n.Player()
	state.X, state.Trail = written(s.serial)
	state.Chain = []body{{X: state.X}}
	if s.chance.IntN(3) == 0 {
		state.Secret = s.newSecret(n.Player())
	}
	return state
}

// somebody returns the server or a player who is able to act.
func (s *simulation) somebody() netsync.Node {
	if i := s.chance.IntN(len(s.active) + 1); i < len(s.active) && s.active[i].Joined() && !s.active[i].paused {
		return s.active[i].Client
	}
	return s.server
}

// meddle now and then acts from inside a callback, on the object that it is about.
func (s *simulation) meddle(n netsync.Node, kind pieceKind, o *netsync.Object[piece]) {
	if !s.healing && o.ID() != anchorID && s.chance.IntN(12) == 0 {
		s.actOn(n, kind, o)
	}
}

// act has a node try something. Much of it is not allowed, and the errors are
// ignored: the invariants judge what came of it.
func (s *simulation) act(n netsync.Node) {
	kind := pick(s, s.kinds...)
	objects := slices.DeleteFunc(slices.Collect(kind.All(n)), func(o *netsync.Object[piece]) bool { return o.ID() == anchorID })
	switch roll := s.chance.IntN(100); {
	case len(objects) == 0 || roll < 6 && len(objects) < 4:
		s.spawnAny(n, kind)
	case roll < 90:
		s.actOn(n, kind, pick(s, objects...))
	default:
		s.callTheRoll(n)
	}
}

// spawnAny spawns a piece, which now and then lives just long enough for an event.
func (s *simulation) spawnAny(n netsync.Node, kind pieceKind) {
	state := s.rewrite(n, piece{Born: s.serial})
	defer state.scribble()
	o, err := kind.SpawnWith(n, state, netsync.Origin{
		Owner: pick(s, n.Player(), netsync.Nobody),
		Group: pick[netsync.Group](s, 0, 0, 0, 1, 2),
		Name:  pick(s, "", "", "", "king", "queen"),
	})
	if err == nil && s.chance.IntN(6) == 0 {
		s.sendCall(n, kind, o, netsync.ToAll)
		_ = o.Destroy()
	}
}

func (s *simulation) actOn(n netsync.Node, kind pieceKind, o *netsync.Object[piece]) {
	switch roll := s.chance.IntN(90); {
	case roll < 2:
		s.spawnAny(n, kind)
	case roll < 45:
		state := s.rewrite(n, o.State())
		s.noteBlindWrite(n, o, state)
		if pick(s, o.Set, o.Set, o.Set, o.Teleport)(state) == nil {
			s.wrote[holding{o.ID(), n.Player()}] = state.Serial
			if n == s.server {
				s.noteVersion(o)
			}
		}
		state.scribble()
	case roll < 62:
		_ = o.Request()
	case roll < 68:
		_ = o.Release()
	case roll < 72:
		_ = o.Give(pick(s, append([]netsync.PlayerID{netsync.Nobody}, n.Players()...)...))
	case roll < 76:
		_ = o.Destroy()
	case roll < 80:
		o.SetRate(pick(s, 0, 5.0, 30, 50, tickRate))
	default:
		s.sendCall(n, kind, o, pick(s, netsync.ToServer, netsync.ToOwner, netsync.ToMaster, netsync.ToOthers, netsync.ToAll, netsync.ToPlayer(2)))
	}
}

func (s *simulation) callTheRoll(n netsync.Node) {
	if anchor := s.kinds[0].Get(n, anchorID); anchor != nil {
		s.serial++
		s.rolls[n.Player()]++
		s.ok(s.kinds[0].call.Send(anchor, netsync.ToAll, call{Serial: s.serial, Roll: s.rolls[n.Player()]}))
	}
}

// heal mends every link, eases the caps and restarts what was stopped, but leaves
// scopes as they are. A roll call shows up any event that went missing before, and
// waits for the queues to empty.
func (s *simulation) heal() {
	s.healing = true
	for _, p := range s.players { // the goodbye of one who has left may be on its way
		p.paused = false
		p.path.Set(simnet.Conditions{RTT: 10 * ms})
		s.server.SetMaxKbps(p.Player(), pick(s, 0, 20))
	}
	s.until("all who are left have joined", func() bool {
		s.checkThroughout()
		return len(s.server.Players()) == len(s.active) && !slices.ContainsFunc(s.active, func(p *player) bool { return !p.Joined() })
	})
	for range 2 {
		for _, n := range s.present() {
			for _, kind := range s.kinds {
				for o := range kind.All(n) {
					o.SetRate(tickRate)
				}
			}
			s.callTheRoll(n)
		}
		s.until("all have heard the roll call", func() bool {
			s.checkThroughout()
			return s.allHeard()
		})
	}
	s.until("every write has gone", s.allSent) // an uplink that was full is trusted again only by degrees
	// A cap may owe for earlier frames, and an owner's last write is then still to be relayed.
	// A new object is the sign of a frame with state, which a heartbeat is not.
	signs := netsync.Register[note](s.schema, "sign")
	for range 2 {
		s.run(time.Second / 4)
		sign := spawn(s.room, signs, s.server, note{})
		for _, p := range s.active {
			seen(s.room, signs, p.Client, sign.ID())
		}
	}
	s.run(time.Second)
}

func (s *simulation) present() []netsync.Node {
	nodes := []netsync.Node{s.server}
	for _, p := range s.active {
		nodes = append(nodes, p.Client)
	}
	return nodes
}

func (s *simulation) allSent() bool {
	for _, p := range s.active {
		for _, kind := range s.kinds {
			for o := range kind.All(p.Client) {
				if sent, err := o.Sent(); !sent && err == nil {
					return false
				}
			}
		}
	}
	return true
}

func (s *simulation) allHeard() bool {
	nodes := s.present()
	for _, to := range nodes {
		for _, from := range nodes {
			if s.heard[conversation{from.Player(), to.Player()}].Roll != s.rolls[from.Player()] {
				return false
			}
		}
	}
	return true
}
