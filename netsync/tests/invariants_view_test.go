package tests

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
	if secret := s.secrets[state.Secret]; secret.written == s.serial && n != s.server && o.Creator() != p && s.ownedUntil[holding{o.ID(), p}] == 0 {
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

// checkTrue has the server move an object steadily, change a field without lerp,
// teleport it and change its rate, all at random. Each client must draw what was true
// at the moment that it says it shows, and the server must rewind to just that.
func (s *simulation) checkTrue() {
	type runner struct {
		X    float64 `net:"step=0.01,lerp"` // a dot's, and 1000 for each lap
		Lap  int     // goes up with each teleport
		Mood int
	}
	runners := netsync.Register[runner](s.schema, "runner", netsync.OnView, netsync.Rewindable)
	s.server.SetFrameInterval(1)
	for _, p := range s.active {
		s.server.SetMaxKbps(p.Player(), 0)
	}
	o, start := spawn(s.room, runners, s.server, runner{X: dotAt(s.server.Clock()).X}), s.server.Tick()
	truth := map[netsync.Tick]runner{start: o.State()}
	rates, slowest := pick(s, []float64{tickRate}, []float64{tickRate, 50, 30, 10}), 1.0
	often := pick(s, 2, 30)
	s.simulate = func() {
		next, set := o.State(), o.Set
		switch s.chance.IntN(often) {
		case 0:
			next.Lap, set = next.Lap+1, o.Teleport
		case 1:
			next.Mood++
		}
		next.X = dotAt(s.server.Clock()).X + 1000*float64(next.Lap)
		s.ok(set(next))
		truth[s.server.Tick()] = next
		if s.chance.IntN(60) == 0 {
			rate := pick(s, rates...)
			o.SetRate(rate)
			slowest = max(slowest, math.Ceil(tickRate/rate))
		}
	}
	s.run(time.Second) // for what the caps have left
	skipped, skippedAt := s.server.Stats().SkippedFrames, s.server.Clock()-time.Second/2
	s.during(1500*ms, func() {
		if now := s.server.Stats().SkippedFrames; now != skipped {
			skipped, skippedAt = now, s.server.Clock()
		}
		for _, p := range s.active {
			theirs := runners.Get(p.Client, o.ID())
			view, clock := theirs.View(), theirs.ViewClock()
			if steps, _ := theirs.Coarseness(); p.Stats().Buffered < 0 || steps > 1 || clock < skippedAt+time.Second/4 {
				continue // it has not been sent what the server had
			}
			// What is not sent cannot be known, so a state may be as old as the intervals on both sides of a change of rate.
			at := clock.Seconds() * tickRate
			oldest, newest := truth[netsync.Tick(at+1e-5-2*(slowest-1))], truth[netsync.Tick(at+1e-5)]
			behind := dotAt(clock).X + 1000*float64(view.Lap) - view.X
			if view.Lap < oldest.Lap || view.Lap > newest.Lap || view.Mood < oldest.Mood || view.Mood > newest.Mood || behind < -0.02 || behind > 2*slowest*100/tickRate+0.02 {
				s.Fatalf("player %d draws %+v at tick %v, when it was %+v", p.Player(), view, at, newest)
			}
			if then, known := o.StateAt(clock); !known || then.Lap != view.Lap || then.Mood != view.Mood || math.Abs(then.X-view.X) > 0.02 {
				s.Fatalf("player %d draws %+v at tick %v, and the server rewinds to %+v, %t", p.Player(), view, at, then, known)
			}
			s.rewinds++
		}
	})
}
