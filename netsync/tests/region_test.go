package tests

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func strip(o *netsync.Object[body]) netsync.Region {
	return netsync.Region{X: int32(math.Floor(o.State().X / 100))}
}

// upTo scopes a player to the regions up to last, which is far.
func upTo(last int32) func(netsync.Region) netsync.Interest { return between(math.MinInt32, last) }

func between(first, last int32) func(netsync.Region) netsync.Interest {
	return func(r netsync.Region) netsync.Interest {
		switch {
		case r.X < first || r.X > last:
			return netsync.Hidden
		case r.X == last:
			return netsync.Far
		}
		return netsync.Near
	}
}

func TestObjectCrossesRegionsUnnoticedAndLeavesTheLast(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a := r.join()
		got := follow(notes, a.Client)
		notes.Partition(r.server, func(o *netsync.Object[note]) netsync.Region { return netsync.Region{X: int32(o.State().N / 10)} })
		o := spawn(r, notes, r.server, note{N: 1})
		for _, step := range []struct {
			do   func()
			want []string
		}{
			{func() {}, []string{"created 1", "loaded 1 with 1", "started 1"}},
			{func() { notes.ScopeRegions(r.server, a.Player(), upTo(1)) }, nil},
			{func() { r.ok(o.Set(note{N: 11})) }, []string{"updated 1 to 11"}},
			{func() { r.ok(o.Set(note{N: 21})) }, []string{"out of scope 1"}},
			{func() { notes.ScopeRegions(r.server, a.Player(), nil) }, []string{"created 1", "loaded 1 with 21", "started 1"}},
			{func() { notes.ScopeRegions(r.server, a.Player(), upTo(2)) }, nil},
			{func() { r.ok(o.Destroy()) }, []string{"deleted 1"}},
		} {
			step.do()
			r.settle()
			got.want(r, step.want...)
		}
	})
}

// Bodies wander, rest, come, go and change hands while views move. On a perfect
// link every client must have exactly its view after every tick.
func TestEachClientHasItsRegionsAndWhatItOwns(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = simnet.Conditions{}
	bodies := netsync.Register[body](r.schema, "body")
	bodies.Partition(r.server, strip)
	chance := rand.New(rand.NewPCG(roomSeed, 0))
	rules := map[*player]func(netsync.Region) netsync.Interest{r.join(): nil, r.join(): nil, r.join(): nil, r.join(): nil}
	r.settle()
	for i := range 4000 {
		p := r.players[chance.IntN(len(r.players))]
		switch roll := chance.IntN(100); {
		case roll < 4:
			first := chance.Int32N(8)
			if rules[p] = between(first, first+chance.Int32N(4)); roll == 0 {
				rules[p] = nil
			}
			bodies.ScopeRegions(r.server, p.Player(), rules[p])
		case roll < 8:
			spawn(r, bodies, r.server, body{X: float64(chance.IntN(1000))})
		}
		for o := range bodies.All(r.server) {
			switch roll := chance.IntN(1000); {
			case i%200 > 100: // a rest
			case roll < 4:
				r.ok(o.Destroy())
			case roll < 12:
				r.ok(o.Give([]netsync.PlayerID{p.Player(), netsync.Nobody}[roll%2]))
			case roll < 30: // far away, so that regions give up their slots
				r.ok(o.Set(body{X: float64(chance.IntN(1000) + roll%2*chance.IntN(1e7))}))
			case o.ID()%2 == 0:
				r.ok(o.Set(body{X: o.State().X + float64(roll%41-20+roll%2*100)}))
			}
		}
		r.step()
		for p, rule := range rules {
			r.ok(p.err)
			want := 0
			for o := range bodies.All(r.server) {
				if rule == nil || rule(strip(o)) != netsync.Hidden || o.Owner() == p.Player() {
					want++
					equal(r, "state", seen(r, bodies, p.Client, o.ID()).State(), o.State())
				}
			}
			equal(r, "bodies", count(bodies, p.Client), want)
		}
	}
}

func TestNothingIsAskedWhileRegionsRest(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies := netsync.Register[body](r.schema, "body")
		a, asked := r.join(), 0
		bodies.Partition(r.server, func(o *netsync.Object[body]) netsync.Region { asked++; return strip(o) })
		bodies.ScopeRegions(r.server, a.Player(), func(netsync.Region) netsync.Interest { asked++; return netsync.Near })
		for x := range 500 {
			spawn(r, bodies, r.server, body{X: float64(x)})
		}
		r.settle()
		asked = 0
		o := bodies.Get(r.server, 1)
		r.ok(o.Set(body{Y: 1}))
		r.settle()
		equal(r, "questions after one change", asked, 1)
		equal(r, "state", seen(r, bodies, a.Client, o.ID()).State(), o.State())
	})
}

// BenchmarkRegions times the server's tick for 64 players who each see a tenth of
// the world. Still bodies should add nothing, and moving ones about one encoding.
func BenchmarkRegions(b *testing.B) {
	for _, c := range []struct {
		still, moving int
		views         bool
	}{{0, 0, true}, {4000, 0, true}, {0, 1000, false}, {0, 1000, true}} {
		b.Run(fmt.Sprintf("still=%d/moving=%d/views=%v", c.still, c.moving, c.views), func(b *testing.B) {
			r := newRoom(b, stream, roomSeed)
			r.conditions = simnet.Conditions{}
			bodies := netsync.Register[body](r.schema, "body")
			bodies.Partition(r.server, strip)
			var moving []*netsync.Object[body]
			for i := range c.still + c.moving {
				if o := spawn(r, bodies, r.server, body{X: float64(i * 37 % 4000)}); i < c.moving {
					moving = append(moving, o)
				}
			}
			for i := range int32(64) {
				if p := r.joinWith(netsync.ClientConfig{Drain: true}); c.views {
					bodies.ScopeRegions(r.server, p.Player(), between(i%37, i%37+3))
				}
			}
			r.simulate = func() {
				for _, o := range moving {
					_ = o.Set(body{X: o.State().X, Y: 300 * math.Sin(float64(r.server.Tick())/100+float64(o.ID()))}) // r.ok would cost more
				}
			}
			r.settle()
			var spent time.Duration
			for b.Loop() {
				r.network.Advance(tick)
				start := time.Now()
				r.server.Update(r.network.Now())
				spent += time.Since(start)
				for _, p := range r.players {
					r.ok(p.Update(r.network.Now()))
				}
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "server-ns/tick")
		})
	}
}
