//go:build !js

package main

import (
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// A room is one match on the server. Only the server has physics.
type room struct {
	*netsync.Server
	match  *netsync.Object[match]
	space  *physics.Space
	ball   *physics.Body
	goals  [2]*physics.Body
	bodies map[netsync.ID]*physics.Body // of the avatars
}

func newRoom() *room {
	r := &room{bodies: map[netsync.ID]*physics.Body{}}
	r.Server = netsync.NewServer(schema, netsync.ServerConfig{TickRate: tickRate, MaxPlayers: 8, Simulate: r.tick, Joined: r.joined})
	r.match = must(matches.Spawn(r.Server, match{Ball: centre}))

	r.space = must(physics.NewSpace(physics.Config{StepRate: tickRate, Bounds: pitch.Grow(-ballRadius / 2), MaxSpeed: 900}))
	for _, side := range []vec{{X: -width}, {X: width}, {Y: -height}, {Y: height}} {
		r.add(centre.Add(side), physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(width, height), Bounce: 1})
	}
	for team := range r.goals {
		r.goals[team] = r.add(goal(team), physics.BodyDef{Type: physics.Fixed, Sensor: true, Shape: physics.Box(goalDepth, goalWidth)})
	}
	r.ball = r.add(centre, physics.BodyDef{Shape: physics.Circle(ballRadius), Mass: 1, Bounce: 0.8, Drag: 0.9})

	avatars.Handle(r.Server, netsync.Hooks[avatar]{
		Created: func(o *netsync.Object[avatar]) {
			def := physics.BodyDef{Type: physics.Kinematic, Shape: physics.Circle(avatarRadius), Bounce: 1, Tag: uint64(o.ID())}
			r.bodies[o.ID()] = r.add(o.State().Pos, def)
		},
		Destroyed: func(o *netsync.Object[avatar], _ netsync.Cause) {
			r.bodies[o.ID()].Remove()
			delete(r.bodies, o.ID())
		},
	})
	return r
}

// joined puts a new player in the smaller team. One who returns still has an avatar.
func (r *room) joined(p netsync.PlayerID, _ netsync.Link) {
	if r.Resumed(p) {
		return
	}
	var sizes [2]int
	for o := range avatars.All(r.Server) {
		sizes[o.State().Team]++
	}
	a := avatar{}
	if sizes[1] < sizes[0] {
		a.Team = 1
	}
	a.Pos = goal(a.Team).Add(centre).Scale(0.5).Add(vec{Y: 50 * float64(sizes[a.Team]%5)})
	must(avatars.SpawnWith(r.Server, a, netsync.Origin{Owner: p}))
}

func (r *room) tick() {
	for o := range avatars.All(r.Server) {
		c, _ := controls.At(r.Server, o.Owner(), r.Tick())
		a := step(o.State(), c)
		place(r.bodies[o.ID()], o.State().Pos, a.Velocity)
		if a.Reload == reloadTicks {
			a.Beam = r.shoot(o, a, c)
		}
		check(o.Set(a))
	}
	r.space.Step()

	m := r.match.State()
	m.Ball = r.ball.Pose().Pos()
	for team, sensor := range r.goals {
		for _, touch := range sensor.Contacts() {
			if touch.Other == r.ball {
				m.Goals[1-team]++
				m.Ball = centre
				place(r.ball, centre, vec{})
				check(r.match.Teleport(m))
			}
		}
	}
	check(r.match.Set(m))
}

// shoot casts a beam among the others as the shooter saw them, and returns its end.
func (r *room) shoot(shooter *netsync.Object[avatar], a avatar, c control) vec {
	var now physics.Checkpoint
	r.space.Save(&now)
	for o := range avatars.All(r.Server) {
		if then, _ := o.StateAt(c.Seen); o != shooter {
			place(r.bodies[o.ID()], then.Pos, vec{})
		}
	}
	then, _ := r.match.StateAt(c.Seen)
	place(r.ball, then.Ball, vec{})
	hit, ok := r.space.Ray(a.Pos, a.Beam, physics.AllLayers)
	check(r.space.Restore(&now))
	if !ok {
		return a.Beam
	}
	if target := avatars.Get(r.Server, netsync.ID(hit.Body.Tag())); target != nil {
		stunned := target.State()
		stunned.Stun = stunTicks
		check(target.Set(stunned))
	} else if hit.Body == r.ball {
		check(r.ball.Push(hit.Normal.Scale(-380), r.ball.Pose().Pos()))
	}
	return hit.Point
}

func (r *room) add(at vec, def physics.BodyDef) *physics.Body {
	def.Pose = physics.Pose{X: at.X, Y: at.Y}
	return must(r.space.Add(def))
}

func place(body *physics.Body, at, velocity vec) {
	check(body.Place(physics.Pose{X: at.X, Y: at.Y}, physics.Motion{Velocity: velocity}))
}

// check is for calls that only a bug can make fail. A panic closes just its own room.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
