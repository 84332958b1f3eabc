package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// reach is how far outside a body a pin or a hinge may be, in pixels.
const reach = 12

func (l *loader) addHinges() error {
	if len(l.hinges) > rules.MaxMapJoints {
		return fmt.Errorf("it has %d pins and hinges, and the limit is %d", len(l.hinges), rules.MaxMapJoints)
	}
	joints := map[rules.PropNumber]int{}
	for _, it := range l.hinges {
		props, err := l.named(it)
		if err == nil && props == nil {
			props, err = l.touched(it)
		}
		if err != nil {
			return it.blame(err)
		}
		local := func(p rules.PropNumber) rules.Vec { return l.level.Props[p-1].Pose.ToLocal(it.origin) }
		h := rules.MapJoint{A: props[0], Joint: rules.Joint{AtA: local(props[0]), AtB: it.origin}}
		if len(props) > 1 {
			h.B, h.AtB = props[1], local(props[1])
		}
		l.level.Joints = append(l.level.Joints, h)
		for _, p := range props {
			if joints[p]++; joints[p] == 2 {
				l.dampLink(p)
			}
		}
	}
	return nil
}

// dampLink damps a link of a chain, unless the map says how. Chipmunk's solver
// leaves a taut chain with an error that would otherwise shake it for ever.
func (l *loader) dampLink(p rules.PropNumber) {
	b, it := &l.level.Props[p-1], l.props[p-1]
	b.Brake, b.Drag = 20, 3
	it.number(brake, &b.Brake)
	it.number(drag, &b.Drag)
}

// named returns the props that a hinge's properties refer to, or nil if it has
// no such properties.
func (l *loader) named(it *item) (props []rules.PropNumber, err error) {
	for _, name := range [...]string{bodyA, bodyB} {
		text := cmp.Or(it.values[name], "0") // Tiled's reference to no object
		if text == "0" {
			continue
		}
		id, _ := strconv.Atoi(text)
		prop, known := l.numbers[id]
		switch {
		case !known || id == 0:
			return nil, fmt.Errorf("%s must be the ID of a body, not %.40q", name, text)
		case prop != 0 && !slices.Contains(props, prop):
			props = append(props, prop)
		default:
			err = errors.New("it must join a dynamic body to another body")
		}
	}
	if props != nil {
		return props, nil
	}
	return nil, err
}

// touched returns the nearest prop for a pin, and the nearest two for a hinge.
// A hinge between a prop and a static body is a pin.
func (l *loader) touched(it *item) ([]rules.PropNumber, error) {
	near := func(b rules.Body) bool { return b.Distance(it.origin) <= reach }
	var props []rules.PropNumber
	for _, b := range l.level.Props {
		if near(b) {
			props = append(props, b.Prop)
		}
	}
	distance := func(p rules.PropNumber) float64 { return l.level.Props[p-1].Distance(it.origin) }
	slices.SortStableFunc(props, func(a, b rules.PropNumber) int { return cmp.Compare(distance(a), distance(b)) })
	switch {
	case len(props) == 0:
		return nil, fmt.Errorf("there is no dynamic body within %d px of it", reach)
	case it.is("pin"):
		return props[:1], nil
	case len(props) == 1 && !slices.ContainsFunc(l.level.Solids, near):
		return nil, fmt.Errorf("there is only one body within %d px of it: name it \"pin\" to fix that body to the arena", reach)
	}
	return props[:min(len(props), 2)], nil
}
