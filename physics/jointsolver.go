package physics

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
	"github.com/boxfall/boxfall/physics/internal/rows"
)

// Chipmunk solves joints one at a time, under which a light chain with a heavy
// load flies apart, and its springs round differently from machine to machine. So
// each joint is turned into rows, which package rows solves together, in turn with
// the passes over the contacts.

const (
	mendTime    = 1.0 / 30 // a joint that has come apart closes by a factor of e in this time
	maxMendSpin = 15.0     // and turns no faster than this to do so
)

// A slot is the place of one of a joint's rows among its forces.
type slot uint8

const (
	first     slot = iota // along x, or across the axis
	second                // along y, or the angle of a slider
	springing             // or the angle of a weld
	lower
	upper
	driving
	slots
)

// A jointSolver holds the joints that are awake in the present step.
type jointSolver struct {
	rows.Solver
	joints []*Joint
	bodies []*Body // those of the rows, from index 1
	owners []owner // of each row

	machine  []*Body // scratch for Body.machine
	steadied []*Body // by startJoints
}

type owner struct {
	joint *Joint
	slot  slot
}

// A constrainer is a joint as Chipmunk knows it, which only reports that it is awake.
type constrainer Joint

func (c *constrainer) PreStep(float64) {
	solver := &(*Joint)(c).space().solver
	solver.joints = append(solver.joints, (*Joint)(c))
}

func (*constrainer) ApplyCachedImpulse(float64) {}
func (*constrainer) ApplyImpulse(float64)       {}
func (*constrainer) GetImpulse() float64        { return 0 }

// solve finds the motions for the next step, in passes over the contacts and the joints in turn.
func (s *Space) solve() {
	v := &s.solver
	for _, j := range v.joints {
		j.addRows()
	}
	v.run(v.Start)
	s.space.Solve(iterations, func() { v.run(v.Iterate) })
}

// run lends the bodies' motions to the rows for one pass.
func (v *jointSolver) run(pass func()) {
	for _, b := range v.bodies {
		m := b.Motion()
		v.Bodies[b.node].Velocity = rows.Vec{m.Velocity.X, m.Velocity.Y, m.Spin}
	}
	pass()
	for _, b := range v.bodies {
		m := v.Bodies[b.node].Velocity
		b.setMotion(Motion{Vec{m[0], m[1]}, m[2]})
	}
}

// startJoints keeps driven bodies awake, and steadies those under strain.
//
// A taut chain straightens each link as a stiff spring would. If that would swing
// a link to and fro within a step, the swings grow without end. For this step such
// a link is made just so hard to turn that they cannot, and keeps its momentum.
func (s *Space) startJoints() {
	s.solver.Reset()
	joints := s.space.Joints()
	for _, c := range joints {
		j := jointOf(c)
		if j.def.Speed != 0 && j.def.Strength > 0 {
			c.ActivateBodies()
		}
		if j.role != joined {
			continue
		}
		force := j.load.Len()
		if j.a != nil {
			j.a.strain += force * j.def.AnchorA.Len()
		}
		if j.b != nil {
			j.b.strain += force * j.def.AnchorB.Len()
		}
	}
	for _, c := range joints {
		for _, b := range [...]*Body{jointOf(c).a, jointOf(c).b} {
			if b == nil {
				continue
			}
			if needed := b.strain * s.span() * s.span(); needed > b.body.Moment() {
				*chipmunk.InverseMoment(b.body) = 1 / needed
				m := b.Motion()
				m.Spin *= b.body.Moment() / needed
				b.setMotion(m)
				s.solver.steadied = append(s.solver.steadied, b)
			}
			b.strain = 0
		}
	}
}

// finishJoints keeps the forces that the step found, and breaks what they break.
func (s *Space) finishJoints() {
	v := &s.solver
	for _, j := range v.joints {
		j.forces, j.load = [slots]float64{}, Vec{}
	}
	for i, o := range v.owners {
		row := &v.Rows[i]
		force := row.Impulse / s.span()
		o.joint.forces[o.slot] = force
		o.joint.load = o.joint.load.Add(Vec{row.OnB[0], row.OnB[1]}.Scale(force))
	}
	for _, j := range v.joints {
		if j.def.Break > 0 && j.Force() > j.def.Break {
			s.broken = append(s.broken, j)
		}
	}
	slices.SortFunc(s.broken, func(j, k *Joint) int { return cmp.Compare(j.id, k.id) })
	for _, j := range s.broken {
		j.Remove()
	}
	for _, b := range v.steadied {
		*chipmunk.InverseMoment(b.body) = 1 / b.body.Moment()
	}
	for _, b := range v.bodies {
		b.node = 0
	}
	v.joints, v.bodies, v.steadied, v.owners = v.joints[:0], v.bodies[:0], v.steadied[:0], v.owners[:0]
}

// A freedom is one way in which a joint's bodies can move against each other.
type freedom struct {
	onA, onB rows.Vec // how each body's motion changes it
	at       float64  // how far it is from rest
	maxMend  float64  // the fastest that it is brought back
}

// addRows says what the joint asks of the present step.
func (j *Joint) addRows() {
	d, s := &j.def, j.space()
	poseA, poseB := poseOf(j.a), poseOf(j.b)
	turn := freedom{rows.Vec{2: -1}, rows.Vec{2: 1}, poseB.Angle - poseA.Angle - d.Angle, maxMendSpin}
	if d.Kind == Motor {
		j.drive(turn)
		return
	}
	turn.at = d.unwound(turn.at)
	armA, armB := rotated(j.a, d.AnchorA), rotated(j.b, d.AnchorB)
	apart := poseB.Pos().Add(armB).Sub(poseA.Pos().Add(armA))
	along := func(u, armA Vec) freedom {
		return freedom{rows.Vec{-u.X, -u.Y, -armA.Cross(u)}, rows.Vec{u.X, u.Y, armB.Cross(u)}, apart.Dot(u), s.config.MaxSpeed / 2}
	}

	switch d.Kind {
	case Hinge, Weld:
		if j.role == gripping {
			j.pull(along(Vec{X: 1}, armA), along(Vec{Y: 1}, armA), turn)
			return
		}
		// Both bodies are pushed at one point, or a gap would twist the pair.
		armA, armB = armA.Add(apart.Scale(0.5)), armB.Sub(apart.Scale(0.5))
		j.hold(first, along(Vec{X: 1}, armA))
		j.hold(second, along(Vec{Y: 1}, armA))
		if d.Kind == Weld {
			j.hold(springing, turn)
			return
		}
		j.spring(turn, 0)
		j.drive(turn)
		j.limit(turn)
	case Slider, Wheel:
		axis, arm := rotated(j.a, d.Axis.unit()), armA.Add(apart)
		slide := along(axis, arm)
		j.hold(first, along(axis.perp(), arm))
		j.spring(slide, 0)
		if d.Kind == Slider {
			j.hold(second, turn)
			j.drive(slide)
		} else {
			j.drive(turn)
		}
		j.limit(slide)
	case Rope:
		j.stop(upper, along(apart.unit(), armA), d.Length)
	case Spring:
		stretch := along(apart.unit(), armA)
		j.spring(stretch, d.Length)
		j.limit(stretch)
	}
}

// unwound takes whole turns off a joint's angle, unless they matter: to a hinge's
// spring, or to limits that are further apart.
func (d *JointDef) unwound(angle float64) float64 {
	middle := 0.0
	if d.Kind == Hinge {
		if !d.Limited || d.Max-d.Min >= 2*math.Pi {
			return angle
		}
		middle = (d.Min + d.Max) / 2
	}
	return angle - 2*math.Pi*math.Round((angle-middle)/(2*math.Pi))
}

// rotated turns a vector from a body's frame, or the space's, to the space's.
func rotated(b *Body, v Vec) Vec {
	if b == nil {
		return v
	}
	x := Vec(b.body.Rotation())
	return x.Scale(v.X).Add(x.perp().Scale(v.Y))
}

// mending returns the speed that takes an error away.
func (j *Joint) mending(f freedom, err float64) float64 {
	return min(max(-err/(mendTime+j.space().span()), -f.maxMend), f.maxMend)
}

func (j *Joint) hold(slot slot, f freedom) {
	row := rows.Row{Target: j.mending(f, f.at), Min: -maxMagnitude, Max: maxMagnitude, Role: rows.AlsoHolds}
	if slot == first || j.def.Kind == Spring {
		row.Role = rows.Holds
	}
	j.add(slot, f, row)
}

func (j *Joint) limit(f freedom) {
	switch d := &j.def; {
	case !d.Limited:
	case d.Min == d.Max:
		f.at -= d.Min
		j.hold(lower, f)
	default:
		j.stop(lower, f, d.Min)
		j.stop(upper, f, d.Max)
	}
}

// stop lets a freedom come up to its lower or upper end, and no further.
func (j *Joint) stop(end slot, f freedom, at float64) {
	row, over := rows.Row{Max: maxMagnitude}, f.at < at
	if end == upper {
		row, over = rows.Row{Min: -maxMagnitude}, f.at > at
	}
	if row.Target = (at - f.at) / j.space().span(); over {
		row.Target = j.mending(f, f.at-at)
	}
	j.add(end, f, row)
}

// spring takes its force from where the step will end, and so cannot overshoot.
func (j *Joint) spring(f freedom, rest float64) {
	d, span := &j.def, j.space().span()
	if resistance := d.Damping + d.Stiffness*span; resistance > minSize*minSize {
		target := (rest - f.at) * d.Stiffness / resistance
		j.add(springing, f, rows.Row{Target: target, Softness: 1 / (resistance * span), Min: -maxMagnitude, Max: maxMagnitude})
	}
}

func (j *Joint) drive(f freedom) {
	if d := &j.def; d.Strength > 0 {
		j.add(driving, f, rows.Row{Target: d.Speed, Min: -d.Strength, Max: d.Strength})
	}
}

// add completes a row whose bounds are given as forces, and hands it to the solver.
func (j *Joint) add(slot slot, f freedom, row rows.Row) {
	s := j.space()
	row.Impulse = j.forces[slot] * s.span()
	row.Min, row.Max = row.Min*s.span(), row.Max*s.span()
	row.OnA, row.OnB = f.onA, f.onB
	row.A = s.solver.node(j.a, f.onA, &row.Target)
	row.B = s.solver.node(j.b, f.onB, &row.Target)
	s.solver.Rows = append(s.solver.Rows, row)
	s.solver.owners = append(s.solver.owners, owner{j, slot})
}

// node returns a body's index among the rows' bodies. One that joints cannot move
// has none, and its motion is taken off the row's target.
func (v *jointSolver) node(b *Body, effect rows.Vec, target *float64) int {
	switch {
	case b == nil:
		return 0
	case b.def.Type != Dynamic:
		m := b.Motion()
		*target -= effect.Dot(rows.Vec{m.Velocity.X, m.Velocity.Y, m.Spin})
	case b.node == 0:
		b.node = len(v.Bodies)
		v.Bodies = append(v.Bodies, rows.Body{Yield: rows.Vec{1 / b.def.Mass, 1 / b.def.Mass, *chipmunk.InverseMoment(b.body)}})
		v.bodies = append(v.bodies, b)
	}
	return b.node
}
