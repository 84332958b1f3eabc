package tests

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// What a node does to an object is seen in the order done. Each test here runs at
// several send rates, on each kind of link, and with a cap that holds frames back.

type shell struct {
	X     float64 `net:"step=0.0625,lerp"`
	Power int
}

type shellRange struct {
	*room
	shells         *netsync.Prefab[shell]
	burst          *netsync.Event[shell, shell]
	owner, watcher *player
	rate           float64
}

func onEachRange(t *testing.T, test func(s *shellRange)) {
	for _, kbps := range []int{0, 12} {
		for _, rate := range []float64{tickRate, 7, 0} {
			t.Run(fmt.Sprintf("cap %d, rate %v", kbps, rate), func(t *testing.T) {
				onEachLink(t, func(r *room) {
					r.configure(netsync.ServerConfig{Relay: true, MaxKbps: kbps})
					s := &shellRange{room: r, rate: rate}
					s.shells = netsync.Register[shell](r.schema, "shell", netsync.OwnerWrites, netsync.OwnerDestroys, netsync.Transferable, netsync.ReleaseOnLeave)
					s.burst = netsync.RegisterEvent[shell](s.shells, "burst")
					newSwarm(r, 5*kbps)
					s.owner, s.watcher = r.join(), r.join()
					r.settle()
					test(s)
					equal(r, "frames were held back", kbps == 0 || r.server.Stats().SkippedFrames > 0, true)
				})
			})
		}
	}
}

// writtenBy returns a new shell that everybody has, as its writer sees it.
func (s *shellRange) writtenBy(n netsync.Node) *netsync.Object[shell] {
	id := spawnWith(s.room, s.shells, s.server, shell{}, netsync.Origin{Owner: n.Player()}).ID()
	seen(s.room, s.shells, s.watcher.Client, id)
	seen(s.room, s.shells, s.owner.Client, id)
	o := s.shells.Get(n, id)
	o.SetRate(s.rate)
	return o
}

func TestAHandlerSeesTheStateThatWasSetBeforeItsEvent(t *testing.T) {
	onEachRange(t, func(s *shellRange) {
		for _, writer := range []netsync.Node{s.server, s.owner.Client} {
			o, heard := s.writtenBy(writer), 0
			for _, n := range s.nodes() {
				s.burst.Handle(n, func(on *netsync.Object[shell], _ netsync.PlayerID, e shell) {
					if heard++; on.State().X < e.X {
						s.Fatalf("player %d heard %v with the state at %v", n.Player(), e.X, on.State().X)
					}
				})
			}
			for i := range 130 {
				s.ok(o.Set(shell{X: float64(i) * pixelStep}))
				if i%13 == 12 {
					s.ok(s.burst.Send(o, netsync.ToOthers, o.State()))
				}
				s.step()
			}
			s.until("both others have heard every event", func() bool { return heard == 20 })
		}
	})
}

func TestAnEventIsHeardBeforeTheChangeOfOwnerThatFollowsIt(t *testing.T) {
	onEachRange(t, func(s *shellRange) {
		var got transcript
		o := s.writtenBy(s.owner.Client)
		s.shells.Handle(s.watcher.Client, netsync.Hooks[shell]{
			Started:      func(*netsync.Object[shell]) { got.add("started") },
			OwnerChanged: func(o *netsync.Object[shell], _ netsync.PlayerID) { got.add("owner %d", o.Owner()) },
		})
		s.burst.Handle(s.watcher.Client, func(on *netsync.Object[shell], _ netsync.PlayerID, _ shell) { got.add("event under %d", on.Owner()) })
		s.ok(errors.Join(s.burst.Send(o, netsync.ToOthers, shell{}), o.Release()))
		s.settle()
		o = spawn(s.room, s.shells, s.server, shell{})
		s.ok(errors.Join(s.burst.Send(o, netsync.ToAll, shell{}), o.Give(s.owner.Player())))
		s.settle()
		got.want(s.room, "event under 1", "owner 0", "started", "event under 0", "owner 1")
	})
}

func TestAnOwnerHearsAnEventOnAnObjectThatItThenLosesSightOf(t *testing.T) {
	onEachRange(t, func(s *shellRange) {
		o, heard := spawnWith(s.room, s.shells, s.server, shell{}, netsync.Origin{Owner: s.owner.Player(), Group: 1}), 0
		s.burst.Handle(s.owner.Client, func(*netsync.Object[shell], netsync.PlayerID, shell) { heard++ })
		s.ok(errors.Join(s.burst.Send(o, netsync.ToOwner, shell{}), o.Give(netsync.Nobody)))
		s.until("it has heard, and lost the object", func() bool { return heard == 1 && s.shells.Get(s.owner.Client, o.ID()) == nil })
	})
}

func TestANewcomersEventOnAnObjectThatHasGoneIsHeard(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	notes := netsync.Register[note](r.schema, "note")
	say := netsync.RegisterEvent[note](notes, "say")
	r.configure(netsync.ServerConfig{Joined: func(p netsync.PlayerID, _ netsync.Link) {
		brief := spawn(r, notes, r.server, note{})
		brief.SetRate(10)
		r.ok(errors.Join(say.Send(brief, netsync.ToPlayer(p), note{N: 1}), brief.Destroy()))
	}})
	a, o := r.join(), spawn(r, notes, r.server, note{})
	r.simulate = func() { // events are going ahead of a change of owner on the tick that it arrives
		r.ok(errors.Join(say.Send(o, netsync.ToAll, note{}), o.Give(a.Player()), o.Give(netsync.Nobody)))
	}
	heard := map[int]bool{}
	say.Handle(r.dial(r.schema, netsync.ClientConfig{}).Client, func(_ *netsync.Object[note], _ netsync.PlayerID, e note) { heard[e.N] = true })
	r.settle()
	equal(r, "it heard both", heard[0] && heard[1], true)
	equal(r, "objects that it has", count(notes, r.players[1].Client), 1)
}

func TestTheEndOfAWritersTurnStrandsNoWrite(t *testing.T) {
	last := shell{X: 5 * pixelStep, Power: 100}
	onEachRange(t, func(s *shellRange) {
		var got transcript
		s.shells.Handle(s.watcher.Client, netsync.Hooks[shell]{
			OwnerChanged: func(o *netsync.Object[shell], _ netsync.PlayerID) { got.add("%v", o.State().Power) },
			Destroyed:    func(o *netsync.Object[shell], _ netsync.Cause) { got.add("%v", o.State().Power) },
		})
		for _, c := range []struct {
			writer netsync.Node
			end    func(o *netsync.Object[shell]) error
		}{
			{s.server, func(o *netsync.Object[shell]) error { return o.Give(s.watcher.Player()) }},
			{s.server, (*netsync.Object[shell]).Destroy},
			{s.owner.Client, (*netsync.Object[shell]).Release},
			{s.owner.Client, (*netsync.Object[shell]).Destroy},
			{s.owner.Client, func(*netsync.Object[shell]) error { s.owner.Close(); return nil }},
		} {
			o := s.writtenBy(c.writer)
			s.ok(o.Set(shell{Power: 1}))
			s.step()
			s.ok(o.Set(last))
			s.ok(c.end(o))
			s.until("the watcher has heard", func() bool { return len(got) > 0 })
			got.want(s.room, "100")
			s.settle()
			if theirs := s.shells.Get(s.watcher.Client, o.ID()); theirs != nil {
				equal(s.room, "the state that lasts", theirs.State(), last)
			}
		}
	})
}

func TestAnEventOnABriefObjectIsHeard(t *testing.T) {
	onEachRange(t, func(s *shellRange) {
		var got transcript
		heard := map[netsync.ID]bool{}
		s.burst.Handle(s.watcher.Client, func(on *netsync.Object[shell], _ netsync.PlayerID, e shell) {
			heard[on.ID()] = on.Alive() && on.State() == e
		})
		s.shells.Handle(s.watcher.Client, netsync.Hooks[shell]{Destroyed: func(o *netsync.Object[shell], why netsync.Cause) {
			if !heard[o.ID()] || why != netsync.Deleted {
				got.add("object %d was %v unheard", o.ID(), why)
			}
		}})
		for i := range 60 {
			o := spawn(s.room, s.shells, s.server, shell{Power: i})
			s.run(time.Duration(i%2) * tick)
			s.ok(s.burst.Send(o, netsync.ToAll, o.State()))
			s.ok(o.Destroy())
			s.run(3 * tick)
		}
		s.until("all have come and gone", func() bool { return len(heard) == 60 && count(s.shells, s.watcher.Client) == 0 })
		got.want(s.room)
	})
}

func TestAnOwnerWhoLosesAndRegainsAnObjectInATickTakesTheServersState(t *testing.T) {
	for _, c := range []struct {
		name        string
		justSpawned bool
		group       netsync.Group
	}{
		{name: "in the tick of its spawn", justSpawned: true},
		{name: "out of scope meanwhile", group: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRoom(t, stream, roomSeed)
			r.conditions = calm
			shells := netsync.Register[shell](r.schema, "shell", netsync.ClientsSpawn, netsync.OwnerWrites)
			owner := r.dial(r.schema, netsync.ClientConfig{})
			r.settle()
			shells.Handle(r.server, netsync.Hooks[shell]{Updated: func(o *netsync.Object[shell]) {
				r.ok(errors.Join(o.Give(netsync.Nobody), o.Set(shell{Power: 2}), o.Give(owner.Player())))
			}})
			o := spawnWith(r, shells, owner.Client, shell{}, netsync.Origin{Owner: owner.Player(), Group: c.group})
			if !c.justSpawned {
				r.settle()
			}
			r.ok(o.Set(shell{Power: 1}))
			r.settle()
			equal(r, "the owner's state", o.State().Power, 2)
		})
	}
}

func TestACapNeverTakesAStateBackToBeforeAnEvent(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{MaxKbps: 12})
		r.conditions = calm
		newSwarm(r, 100)
		dots := netsync.Register[dot](r.schema, "dot")
		poke := netsync.RegisterEvent[float64](dots, "poke")
		o, swarm := spawn(r, dots, r.server, dot{}), r.simulate
		r.simulate = func() {
			swarm()
			if r.ok(o.Set(dotAt(r.server.Clock()))); r.server.Tick()%29 == 0 {
				r.ok(poke.Send(o, netsync.ToAll, o.State().X))
			}
		}
		a := r.join()
		var heard float64
		poke.Handle(a.Client, func(_ *netsync.Object[dot], _ netsync.PlayerID, x float64) { heard = x })
		r.during(20*time.Second, func() {
			if x := dots.Get(a.Client, o.ID()).State().X; x < heard-32*0.01 { // it may be rounded
				r.Fatalf("it is at %v, after an event at %v", x, heard)
			}
		})
	})
}

func TestTheServersLastWordsAreHeard(t *testing.T) {
	onEachRange(t, func(s *shellRange) {
		var got transcript
		for _, p := range s.players {
			s.burst.Handle(p.Client, func(on *netsync.Object[shell], _ netsync.PlayerID, _ shell) { got.add("%d", on.State().Power) })
		}
		o, silent := s.writtenBy(s.server), s.writtenBy(s.server)
		s.ok(errors.Join(o.Set(shell{Power: 1}), s.burst.Send(o, netsync.ToPlayer(s.owner.Player()), shell{})))
		s.server.Kick(s.owner.Player(), "out")
		s.settle()
		got.want(s.room, "1")
		s.fails(s.owner.err, "out")

		s.ok(errors.Join(o.Set(shell{Power: 2}), s.burst.Send(o, netsync.ToAll, shell{}), silent.Set(shell{Power: 3})))
		s.server.Close("over")
		s.settle()
		got.want(s.room, "2")
		s.fails(s.watcher.err, "over")
		equal(s.room, "the last state", s.shells.Get(s.watcher.Client, silent.ID()).State().Power, 3)
	})
}

func TestARequestersDestroyFollowsItsGrantAndItsWrite(t *testing.T) {
	onEachRange(t, func(s *shellRange) {
		for _, writer := range []netsync.Node{s.server, s.owner.Client} {
			id := s.writtenBy(writer).ID()
			o, mine := s.shells.Get(s.server, id), s.shells.Get(s.watcher.Client, id)
			s.ok(errors.Join(mine.Request(), mine.Set(shell{Power: 7}), mine.Destroy()))
			s.until("it has gone", func() bool { return !o.Alive() })
			equal(s.room, "its last state", o.State().Power, 7)
		}
	})
}

func TestAnUnreliableEventOnABriefObjectIsHeardIfThereIsRoom(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	notes := netsync.Register[note](r.schema, "note")
	spark := netsync.RegisterEvent[note](notes, "spark", netsync.Unreliable)
	free, capped := r.join(), r.join()
	r.server.SetMaxKbps(capped.Player(), 16)
	heard := 0
	spark.Handle(free.Client, func(*netsync.Object[note], netsync.PlayerID, note) { heard++ })
	sent := 0
	down, _ := r.kbps(capped, 5*time.Second, func() {
		o := spawn(r, notes, r.server, note{Text: bulky[:100]})
		r.ok(errors.Join(spark.Send(o, netsync.ToAll, note{}), o.Destroy()))
		sent++
	})
	r.settle()
	equal(r, "events heard with no cap", heard, sent)
	if down > 16*1.1 {
		t.Errorf("%.0f kbit/s under a cap of 16", down)
	}
}

func TestAnObjectEndsWhereItWasUnderACap(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{MaxKbps: 12})
		r.conditions = calm
		s := newSwarm(r, 100)
		a := r.join()
		r.run(3 * time.Second)
		dots := netsync.Register[dot](r.schema, "dot")
		o := spawn(r, dots, r.server, dot{})
		theirs := seen(r, dots, a.Client, o.ID())
		r.during(time.Second, func() { r.ok(o.Set(dotAt(r.server.Clock()))) })
		steps, _ := s.bodies.Get(a.Client, 1).Coarseness()
		equal(r, "the cap is coarsening", steps > 1, true)
		r.ok(errors.Join(o.Set(dot{1234.5}), o.Destroy()))
		r.until("it has gone", func() bool { return !theirs.Alive() })
		equal(r, "its last state", theirs.State(), dot{1234.5})
	})
}

func TestARequestersOwnerOnlyEventWaitsForTheVerdict(t *testing.T) {
	for verdict, want := range map[string][]string{
		"grant":   {"fire 1, with 7", "shout 2, with 7", "bought: true"},
		"refusal": {"shout 2, with 0", "bought: false"},
		"end":     {"bought: false"},
	} {
		t.Run(verdict, func(t *testing.T) {
			onEachLink(t, func(r *room) {
				guns := netsync.Register[note](r.schema, "gun", netsync.Transferable, netsync.OwnerWrites)
				fire, shout := netsync.RegisterEvent[int](guns, "fire", netsync.OwnerOnly), netsync.RegisterEvent[int](guns, "shout")
				buy := netsync.RegisterCall[int, int](guns, "buy", netsync.OwnerOnly)
				var got transcript
				for name, event := range map[string]*netsync.Event[note, int]{"fire": fire, "shout": shout} {
					event.Handle(r.server, func(on *netsync.Object[note], _ netsync.PlayerID, n int) {
						got.add("%s %d, with %d", name, n, on.State().N)
					})
				}
				buy.Handle(r.server, func(*netsync.Object[note], netsync.PlayerID, int) (int, error) { return 0, nil })
				owner, a := r.join(), r.join()
				o := spawnWith(r, guns, r.server, note{}, netsync.Origin{Owner: owner.Player()})
				guns.Handle(owner.Client, netsync.Hooks[note]{Allow: func(*netsync.Object[note], netsync.PlayerID) error {
					if verdict == "end" {
						r.ok(o.Destroy())
					}
					if verdict == "grant" {
						return nil
					}
					return errors.New("mine")
				}})
				r.settle()
				gun := guns.Get(a.Client, o.ID())
				r.ok(errors.Join(gun.Request(), gun.Set(note{N: 7}), fire.Send(gun, netsync.ToServer, 1), shout.Send(gun, netsync.ToServer, 2)))
				r.ok(buy.Send(gun, netsync.ToServer, 3, time.Minute, func(_ int, err error) { got.add("bought: %t", err == nil) }))
				r.ok(gun.Release())
				r.settle()
				got.want(r, want...)
			})
		})
	}
}
