package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// reach is how far outside a body a joint may be, in pixels.
const reach = 12

// jointKind returns the kind that a point or a line is named for. A rope or a
// spring has two ends, so it must be a line.
func (it *item) jointKind() (rules.JointKind, bool) {
	line := it.Polyline != nil && len(*it.Polyline) >= 2
	for kind := rules.Hinge; kind.Valid() && (line || it.marker()); kind++ {
		if it.is(kind.String()) || kind == rules.Hinge && it.is("pin") {
			return kind, line || !spans(kind)
		}
	}
	return 0, false
}

func spans(k rules.JointKind) bool  { return k == rules.Rope || k == rules.Spring }
func slides(k rules.JointKind) bool { return k == rules.Slider || k == rules.Suspension }
func keepsAngle(j rules.Joint) bool {
	return j.Kind == rules.Weld || j.Kind == rules.Slider || j.Min != j.Max
}

const degree = math.Pi / 180

// A jointNumber is a property of a joint, and what 1 of it is in the joint's field.
type jointNumber struct {
	name  string
	value *float64
	unit  float64
}

// numbersOf lists them for both loading and saving.
func numbersOf(j *rules.Joint) []jointNumber {
	limit := degree
	if spans(j.Kind) || slides(j.Kind) {
		limit = 1
	}
	return []jointNumber{
		{angle, &j.Angle, degree}, {least, &j.Min, limit}, {most, &j.Max, limit}, {length, &j.Length, 1},
		{stiffness, &j.Stiffness, 1}, {damping, &j.Damping, 1}, {speed, &j.Speed, 1}, {torque, &j.Torque, 1}, {breakForce, &j.Break, 1},
	}
}

// An end is one side of a joint: a prop, or 0 for the arena, and a point of the map.
type end struct {
	prop rules.ID
	at   rules.Vec
}

func (l *loader) addJoints() error {
	if len(l.joints) > rules.MaxMapJoints+rules.MaxPieces {
		return fmt.Errorf("it has %d joints, and the limit is %d", len(l.joints), rules.MaxMapJoints)
	}
	for _, it := range l.joints {
		kind, _ := it.jointKind()
		ends, err := l.ends(it, kind)
		if err == nil && ends[0].prop == 0 {
			l.skip(looseJoints, it.label(), 1) // a rope to climb, say
			continue
		}
		if err == nil {
			err = l.addJoint(it, kind, ends[0], ends[1])
		}
		if err != nil {
			return it.blame(err)
		}
	}
	l.dampBridges()
	return nil
}

// dampBridges damps the links of each chain of hinges that is pinned in two places,
// unless the map says how. Nothing else would stop it swaying.
func (l *loader) dampBridges() {
	joined := make([]rules.ID, len(l.props)+1) // to another of its chain, or 0 for the last
	last := func(p rules.ID) rules.ID {
		for joined[p] != 0 {
			p = joined[p]
		}
		return p
	}
	hinges, pins := make([]int, len(joined)), make([]int, len(joined))
	for _, j := range l.level.Joints {
		if j.Kind != rules.Hinge {
			continue
		}
		hinges[j.A]++
		hinges[j.B]++
		switch a, b := last(j.A), last(j.B); {
		case b == 0:
			pins[a]++
		case a != b:
			joined[a] = b
			pins[b] += pins[a]
		}
	}
	for i, it := range l.props {
		if b := &l.level.Props[i]; hinges[b.ID] >= 2 && pins[last(b.ID)] >= 2 {
			read := it.reader()
			b.Brake, b.Drag = 20, 3
			read.number(brake, &b.Brake)
			read.number(drag, &b.Drag)
		}
	}
}

func (l *loader) addJoint(it *item, kind rules.JointKind, a, b end) error {
	poseA, poseB := l.level.Props[a.prop-1].Pose, rules.Pose{}
	if b.prop != 0 {
		poseB = l.level.Props[b.prop-1].Pose
		if l.level.Props[a.prop-1].Placed != l.level.Props[b.prop-1].Placed {
			return fmt.Errorf("one of its bodies is %s and the other is not", editable)
		}
	}
	j, read := kind.Usual(), it.reader()
	j.AtA, j.AtB = poseA.ToLocal(a.at), poseB.ToLocal(b.at)
	if spans(kind) {
		j.Length = b.at.Sub(a.at).Len()
	}
	if slides(kind) {
		read.scaled(axis, &j.Axis, degree)
		j.Axis = math.Remainder(j.Axis-poseB.Angle, 2*math.Pi)
	}
	for _, n := range numbersOf(&j) {
		read.scaled(n.name, n.value, n.unit)
	}
	if keepsAngle(j) && read.settings[angle] == "" {
		j.Angle = poseA.Angle - poseB.Angle
	}
	l.level.Joints = append(l.level.Joints, rules.BodyJoint{A: a.prop, B: b.prop, Joint: j})
	return cmp.Or(read.err, j.Check())
}

// ends returns a joint's two ends. The first is on a prop, if either is.
func (l *loader) ends(it *item, kind rules.JointKind) (ends [2]end, err error) {
	ends = [2]end{{at: it.origin}, {at: it.origin}}
	if it.Polyline != nil {
		line := *it.Polyline
		ends[0].at = it.origin.Add(line[0].Rotate(it.angle()))
		ends[1].at = it.origin.Add(line[len(line)-1].Rotate(it.angle()))
	}
	named, err := l.name(it, &ends)
	switch {
	case named || err != nil:
	case it.Polyline != nil:
		ends[0].prop = l.nearest(ends[0].at, 0)
		ends[1].prop = l.nearest(ends[1].at, ends[0].prop)
	default:
		err = l.touch(it, kind, &ends)
	}
	if ends[0].prop == 0 {
		ends[0], ends[1] = ends[1], ends[0]
	}
	return ends, err
}

// name puts the ends on the bodies that the joint's properties refer to, if it has any.
func (l *loader) name(it *item, ends *[2]end) (named bool, err error) {
	values := it.reader().settings
	for i, name := range [...]string{bodyA, bodyB} {
		text := cmp.Or(values[name], "0") // Tiled's reference to no object
		if text == "0" {
			continue
		}
		id, _ := strconv.Atoi(text)
		prop, known := l.numbers[id]
		if !known || id == 0 {
			return true, fmt.Errorf("%s must be the ID of a body, not %.40q", name, text)
		}
		if named = true; prop != ends[0].prop {
			ends[i].prop = prop
		}
	}
	if named && ends[0].prop == 0 && ends[1].prop == 0 {
		return true, errors.New("it must join a dynamic body to another body")
	}
	return named, nil
}

// touch puts a point's ends on the nearest two props, or on the nearest for a pin.
func (l *loader) touch(it *item, kind rules.JointKind, ends *[2]end) error {
	a := l.nearest(it.origin, 0)
	b := l.nearest(it.origin, a)
	switch {
	case a == 0 && kind == rules.Hinge:
		return fmt.Errorf("there is no dynamic body within %d px of it", reach)
	case it.is("pin"):
		b = 0
	case b == 0 && kind == rules.Hinge && !slices.ContainsFunc(l.level.Solids, func(s rules.Body) bool { return near(&s, it.origin) }):
		return fmt.Errorf("there is only one body within %d px of it: name it \"pin\" to fix that body to the arena", reach)
	case b != 0 && kind != rules.Hinge && l.level.Props[b-1].Form == rules.FormCircle && l.level.Props[a-1].Form != rules.FormCircle:
		a, b = b, a // the wheel is what turns
	}
	ends[0].prop, ends[1].prop = a, b
	return nil
}

func near(b *rules.Body, p rules.Vec) bool {
	return p.Sub(b.Pose.Pos()).Len() <= b.Radius+reach && b.Distance(p) <= reach
}

// nearest returns the prop within reach that a point is deepest in, but for one, or 0.
func (l *loader) nearest(p rules.Vec, but rules.ID) (prop rules.ID) {
	closest := math.Inf(1)
	for i := range l.level.Props {
		if b := &l.level.Props[i]; b.ID != but && near(b, p) && b.Distance(p) < closest {
			prop, closest = b.ID, b.Distance(p)
		}
	}
	return prop
}
