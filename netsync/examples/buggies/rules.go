package main

import (
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// State is the match, and a Seat is one player's part of it.
type State struct {
	Seats  [4]Seat
	Winner int // a seat, for as long as the Cheer lasts
	Cheer  int // in ticks, like Reload and Respawn
}

type Seat struct {
	Player          netsync.PlayerID // Nobody if it is empty
	Buggy           rollback.ID
	Aim             float64 `net:"angle=1024,lerp"`
	Score, Damage   int
	HitBy           int // the last seat to have hit this one
	Reload, Respawn int
}

// A Part says what a body is, and whose.
type Part struct {
	Kind Kind
	Seat int
}

type Kind uint8

const (
	Prop Kind = iota
	Chassis
	Wheel
	Shell
)

// Input is what a player does on one tick.
type Input struct {
	Left, Right, Jump, Fire bool
	Aim                     float64 `net:"angle=1024"`
}

type (
	World = rollback.World[State, Part]
	Body  = rollback.Body[Part]
	Frame = rollback.Frame[State, Part]
	Vec   = physics.Vec
)

const width, height, winningScore = 960, 540, 5

var (
	game   = rollback.Define(rollback.Rules[State, Part, Input]{MaxPlayers: 4, Space: arena, Start: start, Step: step})
	blasts = rollback.NewEffect[Vec]("blast")
)

func slab(w, h, x, y, angle float64) physics.BodyDef {
	return physics.BodyDef{Shape: physics.Box(w, h), Pose: physics.Pose{X: x, Y: y, Angle: angle}, Density: 0.002, Friction: 1}
}

func disc(radius, mass float64, at Vec) physics.BodyDef {
	return physics.BodyDef{Shape: physics.Circle(radius), Pose: physics.Pose{X: at.X, Y: at.Y}, Mass: mass, Friction: 1.5}
}

func arena(*State) (physics.Config, []physics.BodyDef) {
	ledge := slab(130, 10, width/2, 300, 0)
	ledge.OneWay = Vec{Y: -1}
	bounds := physics.Rect{Max: Vec{X: width, Y: height}}.Grow(400)
	return physics.Config{Gravity: Vec{Y: 900}, Bounds: bounds, MaxSpeed: 1500}, []physics.BodyDef{
		slab(250, 40, 225, 440, 0), slab(250, 40, 735, 440, 0), slab(60, 16, 90, 416, 0.4), slab(60, 16, 870, 416, -0.4), ledge,
	}
}

// start hangs a seesaw across the gap, and a wrecking ball over it.
func start(w *World) {
	seesaw, _ := w.Add(netsync.Nobody, slab(250, 14, width/2, 427, 0), Part{})
	ball, _ := w.Add(netsync.Nobody, disc(26, 6, Vec{X: width/2 + 200, Y: 90}), Part{})
	pivot := physics.JointDef{Kind: physics.Hinge, Limited: true, Min: -0.5, Max: 0.5, Stiffness: 150000, Damping: 30000}
	_, _ = w.Join(netsync.Nobody, nil, seesaw, pivot.At(nil, seesaw.Body, seesaw.Pose().Pos()), Part{})
	_, _ = w.Join(netsync.Nobody, nil, ball, physics.JointDef{Kind: physics.Rope, AnchorA: Vec{X: width / 2}, Length: 220}, Part{})
}

func step(w *World, inputs []rollback.Input[Input]) {
	s := &w.State
	for _, in := range inputs {
		seat := &s.Seats[in.Seat]
		switch buggy := w.Body(seat.Buggy); {
		case in.Joined:
			*seat = Seat{Player: in.Player}
		case in.Left:
			scrap(w, in.Seat)
			*seat = Seat{}
		case buggy != nil:
			drive(w, in.Seat, buggy, in.Value)
		case seat.Respawn > 0:
			seat.Respawn--
		default:
			build(w, in.Seat)
		}
	}
	for b := range w.Bodies() {
		switch fallen := b.Pose().Y > height+100; {
		case b.Data.Kind == Shell && (fallen || len(b.Contacts()) > 0):
			explode(w, b)
		case b.Data.Kind == Chassis && fallen:
			score(w, b.Data.Seat)
		}
	}
	if s.Cheer = max(s.Cheer-1, 0); s.Cheer == 1 {
		for i := range s.Seats {
			s.Seats[i].Score = 0
		}
	}
}

func build(w *World, i int) {
	seat, at := &w.State.Seats[i], Vec{X: []float64{180, 780, 290, 670}[i], Y: 250}
	add := func(def physics.BodyDef, kind Kind) *Body {
		def.Group = uint64(i + 1) // a buggy's parts and shells pass through each other
		b, _ := w.Add(seat.Player, def, Part{kind, i})
		return b
	}
	chassis := add(slab(56, 16, at.X, at.Y, 0), Chassis)
	for _, x := range []float64{-24, 24} {
		wheel := add(disc(12, 0.5, at.Add(Vec{X: x, Y: 12})), Wheel)
		spring := physics.JointDef{Kind: physics.Wheel, Axis: Vec{Y: 1}, Stiffness: 250, Damping: 15, Limited: true, Min: -7, Max: 5, Strength: 9000}
		_, _ = w.Join(seat.Player, chassis, wheel, spring.At(chassis.Body, wheel.Body, wheel.Pose().Pos()), Part{Wheel, i})
	}
	seat.Buggy, seat.Damage, seat.HitBy = chassis.ID, 0, i
}

func drive(w *World, i int, buggy *Body, in Input) {
	seat, pose, motion := &w.State.Seats[i], buggy.Pose(), buggy.Motion()
	way := one(in.Right) - one(in.Left)
	grounded := false
	for j := range w.Joints() {
		if j.Data == (Part{Wheel, i}) {
			def := j.Def()
			def.Speed = 28 * way
			_ = j.Tune(def)
			_, wheel := j.Bodies()
			grounded = grounded || len(wheel.Contacts()) > 0
		}
	}
	if tilt := physics.Atan2(physics.Sin(pose.Angle), physics.Cos(pose.Angle)); !grounded {
		_ = buggy.Torque(-40000*tilt - 6000*motion.Spin) // it lands on its wheels
		_ = buggy.Force(Vec{X: 900 * way}, pose.Pos())
	} else if in.Jump && motion.Velocity.Y > -100 {
		_ = buggy.Push(Vec{Y: -1500}, pose.Pos())
	}

	seat.Aim, seat.Reload = in.Aim, max(seat.Reload-1, 0)
	if aim := (Vec{X: 1}).Rotate(in.Aim); in.Fire && seat.Reload == 0 {
		shell := disc(5, 0.2, pose.Pos().Add(aim.Scale(26)))
		shell.Motion.Velocity, shell.Bullet, shell.Group = aim.Scale(760), true, uint64(i+1)
		_, _ = w.Add(seat.Player, shell, Part{Shell, i})
		_ = buggy.Push(aim.Scale(-350), pose.Pos()) // so a shot downwards is a second jump
		seat.Reload = 40
	}
}

// explode throws back all that is near a shell. The more damage a buggy has, the further it flies.
func explode(w *World, shell *Body) {
	const reach = 90
	at := shell.Pose().Pos()
	shell.Remove()
	blasts.Emit(w, shell.ID, at)
	for b := range w.Bodies() {
		away := b.Pose().Pos().Sub(at)
		if away.Len() > reach || b.Data.Kind == Wheel {
			continue
		}
		power := 1 - away.Len()/reach
		if seat := &w.State.Seats[b.Data.Seat]; b.Data.Kind == Chassis && b.Data.Seat != shell.Data.Seat {
			seat.Damage, seat.HitBy = seat.Damage+5+int(30*power), shell.Data.Seat
			power *= 1 + float64(seat.Damage)/60
		}
		_ = b.Push(away.Scale(1/max(away.Len(), 1)).Add(Vec{Y: -0.7}).Scale(750*power), b.Pose().Pos())
	}
}

// score gives a point to whoever knocked a buggy off, or takes one for driving off.
func score(w *World, fallen int) {
	s := &w.State
	by := s.Seats[fallen].HitBy
	scrap(w, fallen)
	s.Seats[fallen].Respawn = 60
	if s.Cheer > 0 {
		return
	}
	if by == fallen {
		s.Seats[by].Score = max(s.Seats[by].Score-1, 0)
	} else if s.Seats[by].Score++; s.Seats[by].Score == winningScore {
		s.Winner, s.Cheer = by, 240
	}
}

func scrap(w *World, seat int) {
	for b := range w.Bodies() {
		if b.Data == (Part{Chassis, seat}) || b.Data == (Part{Wheel, seat}) {
			b.Remove()
		}
	}
}

func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
