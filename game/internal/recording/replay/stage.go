package replay

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
)

// A stage is a server that needs no physics. On each tick it makes its objects what
// the script says, and netsync sends them as it would a world's.
type stage struct {
	server *netsync.Server
	script *script
	err    error
	// opening is the server's tick on which the script starts, or 0 before that.
	opening rules.Tick

	followed   rules.PlayerID // in the recording
	player     rules.PlayerID // who makes their moves here
	playerHand rules.HandState
	others     others
	rerun      rerun

	room   *netsync.Object[rules.Room]
	boxes  mirror[rules.BoxState]
	balls  mirror[rules.BallState]
	grips  mirror[rules.Grip]
	blocks mirror[rules.BlockState]
}

var quiet = slog.New(slog.DiscardHandler)

func newStage(script *script, followed rules.PlayerID) *stage {
	s := &stage{script: script, followed: followed}
	s.server = netsync.NewServer(rules.Schema, netsync.ServerConfig{
		TickRate: rules.TickRate, Simulate: s.tick, Joined: s.join, Logger: quiet,
	})
	s.boxes, s.balls = newMirror(s, rules.Boxes), newMirror(s, rules.Balls)
	s.grips, s.blocks = newMirror(s, rules.Grips), newMirror(s, rules.Blocks)
	s.balls.ownerWrites = true
	var err error
	s.room, err = rules.Rooms.Spawn(s.server, script.room.Room)
	s.check(cmp.Or(err, script.room.Room.Publish(s.server)))
	s.rerun.feed = world.NewFeed(s.server, s.room)
	return s
}

// Accept takes the player's link.
func (s *stage) Accept(link netsync.Link) { s.server.Accept(link) }

// Snapshot copies the state of the last tick.
func (s *stage) Snapshot(into *rules.Snapshot) { into.Capture(s.server, rules.Newest) }

// Update runs a tick.
func (s *stage) Update(now time.Time) time.Time {
	if s.opening != 0 {
		s.script.advance(s.elapsed() + 1)
		s.updateOthers(now)
	}
	return s.server.Update(now)
}

// begin has the script start on the next tick.
func (s *stage) begin() { s.opening = s.server.Tick() + 1 }

// elapsed returns the script's tick that the server has reached.
func (s *stage) elapsed() rules.Tick { return s.server.Tick() - s.opening }

func (s *stage) check(err error) { s.err = cmp.Or(s.err, err) }

func (s *stage) join(id rules.PlayerID, link netsync.Link) {
	hand := s.playerHand
	if e := s.others.on(link); e != nil {
		e.id, hand = id, e.hand
		rules.Boxes.Scope(s.server, id, func(*netsync.Object[rules.BoxState]) netsync.Interest { return netsync.Hidden })
	} else {
		s.player = id
	}
	_, err := rules.Hands.SpawnWith(s.server, hand, netsync.Origin{Owner: id})
	s.check(err)
}

func (s *stage) tick() {
	s.apply()
	s.check(s.rerun.tick(s.server))
}

// apply makes the objects what the script says.
func (s *stage) apply() {
	scene := &s.script.room
	if s.opening == 0 || s.err != nil {
		return
	}
	if limits := world.DefaultLimits(); len(scene.Bodies) > 2*limits.Boxes || len(scene.Blocks) > 2*limits.Blocks {
		s.check(fmt.Errorf("%d bodies and %d blocks are too many to compute the modes", len(scene.Bodies), len(scene.Blocks)))
		return
	}
	room := scene.Room
	room.Round++ // a new round gives sync off a fresh simulation, as the server's was
	s.check(cmp.Or(room.Map.Err(), s.room.Set(room), room.Publish(s.server)))
	for i := range scene.Bodies {
		if b := &scene.Bodies[i]; !b.Pending && b.Born <= scene.Tick {
			s.setBody(b, scene.Tick-b.Born)
		}
	}
	for _, g := range scene.Grips {
		s.setGrip(g)
	}
	for _, b := range scene.Blocks {
		s.blocks.set(key{id: b.ID, cell: b.Cell}, rules.BlockState{Cell: b.Cell, Health: b.Health}, netsync.Nobody)
	}
	s.boxes.sweep()
	s.balls.sweep()
	s.grips.sweep()
	s.blocks.sweep()
}

func (s *stage) setBody(b *rules.Body, age rules.Tick) {
	born := cmp.Or(s.server.Tick()-age, -1) // 0 would mean that it is not confirmed
	owner := s.others.id(b.Owner)
	if b.OwnerSimulated {
		ball := s.balls.set(keyOf(b), rules.BallState{Prop: b.Prop, Hue: b.Hue, Born: born}.At(b.Pose, b.Motion), netsync.Nobody)
		if ball != nil && ball.Owner() != owner {
			s.check(ball.Give(owner))
		}
		return
	}
	if b.Owner == s.followed {
		owner = netsync.Nobody // the player asks for it, and lets it go, by itself
	}
	box := s.boxes.set(keyOf(b), rules.BoxState{Kind: b.Kind, Prop: b.Prop, Hue: b.Hue, Born: born}.At(b.Pose), netsync.Nobody)
	if box != nil && box.Owner() != owner && box.Owner() != s.player {
		s.check(box.Give(owner))
	}
}

func (s *stage) setGrip(g rules.Grip) {
	b := s.script.room.Body(g.Body)
	if b == nil {
		return
	}
	if g.Player == s.followed && !b.OwnerSimulated {
		g.Player = s.player
	} else {
		g.Player = s.others.id(g.Player)
	}
	g.Body = s.idOf(b)
	s.grips.set(key{id: g.Body, player: g.Player}, g, g.Player)
}

// idOf returns the id that a recorded body has on the stage, or 0.
func (s *stage) idOf(b *rules.Body) rules.ID {
	if a := s.boxes.objects[keyOf(b)]; a != nil {
		return a.ID()
	}
	if a := s.balls.objects[keyOf(b)]; a != nil {
		return a.ID()
	}
	return 0
}

// A key identifies something in the recording. An id is not enough, since a
// server that restarts uses its ids again.
type key struct {
	id     rules.ID
	born   rules.Tick
	prop   rules.PropNumber
	cell   rules.Cell
	player rules.PlayerID
}

func keyOf(b *rules.Body) key { return key{id: b.ID, born: b.Born, prop: b.Prop} }

// A mirror is the objects of one prefab, by what they stand for in the recording.
type mirror[T any] struct {
	stage   *stage
	prefab  *netsync.Prefab[T]
	objects map[key]*mirrored[T]

	ownerWrites bool // so while it has an owner, its state is up to that player
}

type mirrored[T any] struct {
	*netsync.Object[T]
	tick rules.Tick // on which it was last set
}

func newMirror[T any](s *stage, prefab *netsync.Prefab[T]) mirror[T] {
	return mirror[T]{stage: s, prefab: prefab, objects: make(map[key]*mirrored[T])}
}

// set gives an object its state for this tick, and spawns it if need be.
func (c mirror[T]) set(p key, state T, owner rules.PlayerID) *netsync.Object[T] {
	a := c.objects[p]
	if a == nil {
		o, err := c.prefab.SpawnWith(c.stage.server, state, netsync.Origin{Owner: owner})
		if c.stage.check(err); err != nil {
			return nil
		}
		a = &mirrored[T]{Object: o}
		c.objects[p] = a
	} else if a.Alive() && (!c.ownerWrites || a.Owner() == netsync.Nobody) {
		c.stage.check(a.Set(state))
	}
	a.tick = c.stage.server.Tick()
	return a.Object
}

// sweep destroys the objects that were not set on this tick.
func (c mirror[T]) sweep() {
	for p, a := range c.objects {
		if a.tick != c.stage.server.Tick() {
			delete(c.objects, p)
			if a.Alive() {
				c.stage.check(a.Destroy())
			}
		}
	}
}
