package netsync_test

import (
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// These are the simulation's invariants of state as a value, and of the view.

// scribble ruins the memory of a state that the game holds. If an object shares
// it, checkState finds the object garbled.
func (p piece) scribble() {
	clear(p.Trail)
	for i := range p.Chain {
		p.Chain[i].X = -1
	}
}

// noteBlindWrite marks a new secret whose author has never been the owner.
func (s *simulation) noteBlindWrite(n netsync.Node, o *netsync.Object[piece], state piece) {
	p := n.Player()
	if secret := s.secrets[state.Secret]; secret.written == s.serial && n != s.server && o.Creator() != p && s.ownedUntil[claim{o.ID(), p}] == 0 {
		secret.blind = true
		s.secrets[state.Secret] = secret
	}
}

// checkView fails on a view whose unblended fields nobody wrote together, or whose
// blended slice is outside all that was written.
func (s *simulation) checkView(n netsync.Node, o *netsync.Object[piece]) {
	view := o.View()
	defer view.scribble()
	if _, trail := written(view.Serial); !slices.Equal(view.Trail, trail) || len(view.Chain) > 0 && !(view.Chain[0].X >= 0 && view.Chain[0].X <= 64) {
		s.Fatalf("player %d: the view of object %d is garbled: %+v", n.Player(), o.ID(), view)
	}
}

// watchView returns hooks that fail unless they alternate and agree with InView.
func (s *simulation) watchView(n netsync.Node, kind pieceKind) (appeared, disappeared func(*netsync.Object[piece])) {
	shown := map[netsync.ID]*netsync.Object[piece]{}
	hook := func(appears bool) func(*netsync.Object[piece]) {
		return func(o *netsync.Object[piece]) {
			if was := shown[o.ID()]; appears && was != nil || !appears && was != o || slices.Contains(slices.Collect(kind.InView(n)), o) != appears {
				s.Fatalf("player %d: object %d appears: %t, and was shown: %t", n.Player(), o.ID(), appears, was != nil)
			}
			if delete(shown, o.ID()); appears {
				shown[o.ID()] = o
			}
			s.checkView(n, o)
			s.meddle(n, kind, o)
		}
	}
	return hook(true), hook(false)
}

func (s *simulation) checkViewsConverged() {
	for _, p := range s.active {
		for _, kind := range s.kinds {
			same(s.room, "objects in view", slices.Collect(kind.InView(p.Client)), slices.Collect(kind.All(p.Client)))
			for o := range kind.All(p.Client) {
				if view, state := o.View(), o.State(); view.Serial != state.Serial || len(state.Chain) > 0 && math.Abs(view.Chain[0].X-state.Chain[0].X) > 0.01 {
					s.Fatalf("player %d draws %+v for %+v", p.Player(), view, state)
				}
			}
		}
	}
}

// checkSmooth has somebody move an object steadily, at any send rate and frame
// rate. Whatever the clients have been through, each must draw it where it was at
// the moment that it says it shows.
func (s *simulation) checkSmooth() {
	type mover struct {
		Dot   dot
		Chain []dot
	}
	movers := netsync.Register[mover](s.schema, "mover", netsync.OwnerWrites)
	for _, p := range s.active {
		s.server.SetMaxKbps(p.Player(), 0)
	}
	writer, rate, frame := s.somebody(), pick(s, 10.0, 25, 50, tickRate), pick[netsync.Tick](s, 1, 2, 8, 12)
	id := spawnWith(s.room, movers, s.server, mover{}, netsync.Origin{Owner: writer.Player()}).ID()
	o := seen(s.room, movers, writer, id)
	o.SetRate(rate)
	write := func() { s.ok(o.Set(mover{dotAt(writer.Clock()), []dot{dotAt(writer.Clock())}})) }
	if writer == s.server {
		s.simulate = write
	}
	start := s.server.Clock()
	s.during(2*time.Second, func() {
		for _, p := range s.active {
			if p.Client == writer {
				if !p.paused {
					write()
					p.Flush()
				}
				p.paused = s.server.Tick()%frame != 0
			} else if theirs := movers.Get(p.Client, id); s.server.Clock()-start > 1500*ms {
				if view, want := theirs.View(), dotAt(theirs.ViewClock()); math.Abs(view.Dot.X-want.X) > 1 || math.Abs(view.Chain[0].X-want.X) > 1 {
					s.Fatalf("at rate %v and %d ticks a frame, player %d draws %v at the moment of %v", rate, frame, p.Player(), view, want)
				}
			}
		}
	})
}
