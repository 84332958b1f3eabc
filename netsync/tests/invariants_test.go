package tests

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
)

// A ledger is the simulation's own account of what has happened. Its times are
// the serial numbers that count every write and event.
type ledger struct {
	owners     map[netsync.ID]netsync.PlayerID // on the server
	ownedUntil map[holding]int                 // absent if never granted
	secrets    map[string]secret
	heard      map[conversation]call // the latest
}

type (
	holding struct {
		object netsync.ID
		owner  netsync.PlayerID
	}
	secret struct {
		author  netsync.PlayerID
		written int
		blind   bool // its author had not been sent the secret that it replaces
	}
	conversation struct{ from, to netsync.PlayerID }
)

func newLedger() ledger {
	return ledger{map[netsync.ID]netsync.PlayerID{}, map[holding]int{}, map[string]secret{}, map[conversation]call{}}
}

func (s *simulation) newSecret(author netsync.PlayerID) string {
	text := fmt.Sprint("secret ", s.serial)
	s.secrets[text] = secret{author: author, written: s.serial}
	return text
}

// watch checks what a node's callbacks tell it.
func (s *simulation) watch(n netsync.Node) {
	for _, kind := range s.kinds {
		kind.Handle(n, s.hooks(n, kind))
		kind.call.Handle(n, func(on *netsync.Object[piece], from netsync.PlayerID, c call) {
			s.events++
			between := conversation{from, n.Player()}
			last := s.heard[between]
			if !on.Alive() || c.Serial <= last.Serial || c.Roll != 0 && last.Roll != 0 && c.Roll != last.Roll+1 {
				s.Fatalf("%+v: event %+v after %+v, on an object that is alive: %t", between, c, last, on.Alive())
			}
			s.heard[between] = call{Serial: c.Serial, Roll: max(c.Roll, last.Roll)}
			s.checkCall(n, on, from, c)
			s.meddle(n, kind, on)
		})
	}
}

func (s *simulation) hooks(n netsync.Node, kind pieceKind) netsync.Hooks[piece] {
	const absent, created, loaded, started = 0, 1, 2, 3
	stages := map[netsync.ID]int{}
	advance := func(from, to int) func(*netsync.Object[piece]) {
		return func(o *netsync.Object[piece]) {
			if stages[o.ID()] != from {
				s.Fatalf("player %d: object %d went from stage %d to %d", n.Player(), o.ID(), stages[o.ID()], to)
			}
			stages[o.ID()] = to
			if to == created {
				s.noteOwner(n, o)
			}
			if n == s.server {
				s.noteVersion(o)
			}
			s.checkState(n, o)
			s.meddle(n, kind, o)
		}
	}
	verdict := func() error { return pick(s, nil, nil, nil, nil, nil, errors.New("no")) }
	appeared, disappeared := s.watchView(n, kind)
	return netsync.Hooks[piece]{
		Appeared: appeared, Disappeared: disappeared,
		UpdatedFrom: func(_ *netsync.Object[piece], previous piece) { previous.scribble() },
		Created:     advance(absent, created), Loaded: advance(created, loaded),
		Started: advance(loaded, started), Updated: advance(started, started),
		// An object may be destroyed at any stage, but only once.
		Destroyed: func(o *netsync.Object[piece], why netsync.Cause) {
			s.checkEnd(n, o, why)
			advance(max(stages[o.ID()], created), absent)(o)
		},
		OwnerChanged: func(o *netsync.Object[piece], previous netsync.PlayerID) {
			if n == s.server && previous != s.owners[o.ID()] {
				s.Fatalf("object %d was taken from %d while %d owned it", o.ID(), previous, s.owners[o.ID()])
			}
			s.noteOwner(n, o)
			s.meddle(n, kind, o)
		},
		Allow: func(o *netsync.Object[piece], _ netsync.PlayerID) error {
			s.meddle(n, kind, o)
			return verdict()
		},
		Refused: func(o *netsync.Object[piece], _ *netsync.Refusal) {
			s.refusals++
			s.meddle(n, kind, o)
		},
		CheckSpawn: func(netsync.PlayerID, *piece, netsync.Origin) error { return verdict() },
		CheckWrite: func(o *netsync.Object[piece], state *piece) error {
			s.writes++
			s.checked[o.ID()] = state.Serial
			if state.Writer != o.Owner() {
				s.Fatalf("player %d wrote object %d while %d owned it", state.Writer, o.ID(), o.Owner())
			}
			if s.secrets[state.Secret].blind {
				s.Fatalf("player %d overwrote the secret of object %d without having seen it", state.Writer, o.ID())
			}
			state.Writer = pick(s, state.Writer, state.Writer, 999) // an amendment
			s.meddle(n, kind, o)
			return verdict()
		},
	}
}

func (s *simulation) noteOwner(n netsync.Node, o *netsync.Object[piece]) {
	s.checkHandOver(n, o)
	if n == s.server {
		s.grants++
		s.ownedUntil[holding{o.ID(), s.owners[o.ID()]}] = s.serial
		s.ownedUntil[holding{o.ID(), o.Owner()}] = math.MaxInt
		s.owners[o.ID()] = o.Owner()
	}
}

// checkState fails on a state that nobody wrote, or that gives a secret away.
func (s *simulation) checkState(n netsync.Node, o *netsync.Object[piece]) {
	s.checkView(n, o)
	state := o.State()
	defer state.scribble()
	if _, trail := written(state.Serial); !slices.Equal(state.Trail, trail) {
		s.Fatalf("player %d: object %d is garbled: %+v", n.Player(), o.ID(), state)
	}
	if secret, ok := s.secrets[state.Secret]; ok && n != s.server && secret.author != n.Player() {
		s.disclosures++
		if s.ownedUntil[holding{o.ID(), n.Player()}] < secret.written {
			s.Fatalf("player %d knows %q, and has not owned object %d since it was written", n.Player(), state.Secret, o.ID())
		}
	}
}

func (s *simulation) checkThroughout() {
	for _, p := range s.active {
		if p.err != nil {
			s.Fatalf("player %d: %v", p.Player(), p.err)
		}
	}
	for _, kind := range s.kinds {
		for o := range kind.All(s.server) {
			if owner := o.Owner(); owner != s.owners[o.ID()] || owner != netsync.Nobody && !slices.Contains(s.server.Players(), owner) {
				s.Fatalf("object %d is owned by %d, was given to %d, and the players are %v", o.ID(), owner, s.owners[o.ID()], s.server.Players())
			}
		}
		for _, p := range s.active {
			for o := range kind.All(p.Client) {
				if o.Owner() == p.Player() && !o.Pending() && s.ownedUntil[holding{o.ID(), p.Player()}] == 0 {
					s.Fatalf("player %d is sure that it owns object %d, which it was never granted", p.Player(), o.ID())
				}
			}
		}
	}
}

// shows reports whether a player should have an object.
func (s *simulation) shows(p netsync.PlayerID, o *netsync.Object[piece]) bool {
	scope := s.scopes[p]
	inGroup := o.Group() == 0 || slices.Contains(scope.groups, o.Group())
	return o.Owner() == p || inGroup && (scope.limit == 0 || o.State().X <= scope.limit)
}

func (s *simulation) checkConverged() {
	s.checkThroughout()
	equal(s.room, "players", len(s.server.Players()), len(s.active))
	describe := func(into *transcript, o *netsync.Object[piece], state piece) {
		into.add("%d %q in group %d by %d, owner %d, pending %t: %+v", o.ID(), o.Name(), o.Group(), o.Creator(), o.Owner(), o.Pending(), state)
	}
	for _, p := range s.active {
		same(s.room, "players", p.Players(), s.server.Players())
		equal(s.room, "master", p.Master(), s.server.Master())
		equal(s.room, "events never heard", len(s.owed[p.Player()]), 0)
		var got, want transcript
		for _, kind := range s.kinds {
			for o := range kind.All(p.Client) {
				describe(&got, o, o.State())
				equal(s.room, fmt.Sprintf("player %d's view of object %d", p.Player(), o.ID()), o.View().X, o.State().X)
				if o.Name() != "" {
					equal(s.room, "by name", kind.Named(p.Client, o.Name()) == o, true)
				}
			}
			for o := range kind.All(s.server) {
				state := o.State()
				if o.Owner() != p.Player() {
					state.Secret = ""
				}
				if s.shows(p.Player(), o) {
					describe(&want, o, state)
				}
			}
		}
		s.compared += len(want)
		if got.want(s.room, want...); s.Failed() {
			s.Fatalf("player %d differs from the server", p.Player())
		}
	}
}
