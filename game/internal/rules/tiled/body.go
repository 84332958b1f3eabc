package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// addObjects makes each object a body, a joint or the spout, or skips it.
func (l *loader) addObjects() error {
	// In a map with art or with marked scenery, a class is there for the game's code.
	wary := len(l.sheets) > 0
	for _, it := range l.items {
		wary = wary || it.tile != nil || it.own.role() == static || it.in.settings.role() == static
	}
	for _, it := range l.items {
		if err := l.addObject(it, it.role(wary)); err != nil {
			return it.blame(err)
		}
	}
	return nil
}

func (l *loader) addObject(it *item, r role) error {
	_, joins := it.jointKind()
	read, inBuild := it.reader(), false
	switch read.flag(editable, &inBuild); {
	case read.err != nil:
		return read.err
	case it.is("spout") && (it.marker() || cmp.Or(it.own[bodyType], it.in.settings[bodyType]) == ""):
		if l.spout != nil {
			return fmt.Errorf("a map has one spout, and object %d is one too", l.spout.ID)
		}
		l.spout = it
	case joins:
		l.joints = append(l.joints, it)
	case it.marker():
		l.skip(markers, cmp.Or(it.Name, it.label()), 1)
	case r == mistyped:
		return it.mistyped()
	case inBuild:
		return l.addToBuild(it)
	case r == gameLogic:
		l.skip(gameObjects, it.label(), 1)
	case !r.body():
		l.skip(decorations, it.in.name, 1)
	default:
		return l.addBodies(it, r)
	}
	return nil
}

func (it *item) mistyped() error {
	return fmt.Errorf("%s must be static, dynamic or none, not %.40q", bodyType, it.reader().settings[bodyType])
}

// addBodies adds a body for each of an item's parts. A line is always static.
func (l *loader) addBodies(it *item, r role) error {
	if it.Polyline != nil && r == dynamic {
		if it.own.role() == dynamic {
			return errors.New("a line has no area, and cannot be dynamic")
		}
		r = static
	}
	bodies, err := l.bodies(it, r, false)
	if err != nil || len(bodies) == 0 {
		return err
	}
	if r == static {
		l.numbers[it.ID] = 0
		return l.addSolids(bodies...)
	}
	first := len(l.props)
	if first+len(bodies) > rules.MaxProps+l.pieces {
		return fmt.Errorf("it is over the limit of %d dynamic bodies", rules.MaxProps)
	}
	for i, b := range bodies {
		b.ID, b.Pinned = rules.ID(first+i+1), b.Pinned && i == 0
		for j, other := range l.level.Props[first:] { // a weld also stops two parts colliding
			if j == 0 || b.Pose.Pos().Sub(other.Pose.Pos()).Len() <= b.Radius+other.Radius {
				weld := rules.Joint{Kind: rules.Weld, AtB: other.Pose.ToLocal(b.Pose.Pos()), Angle: b.Pose.Angle - other.Pose.Angle}
				l.level.Joints = append(l.level.Joints, rules.BodyJoint{A: b.ID, B: other.ID, Joint: weld})
			}
		}
		l.level.Props, l.props = append(l.level.Props, b), append(l.props, it)
		if b.Form == rules.FormPolygon {
			l.propCorners += len(b.Outline)
		}
		if l.propCorners > rules.MaxMapCorners || len(l.level.Joints) > rules.MaxMapJoints {
			return fmt.Errorf("it is over the limit of %d corners in dynamic polygons, or of %d joints", rules.MaxMapCorners, rules.MaxMapJoints)
		}
	}
	l.numbers[it.ID] = rules.ID(first + 1)
	return nil
}

func (l *loader) addSolids(bodies ...rules.Body) error {
	if l.level.Solids = append(l.level.Solids, bodies...); len(l.level.Solids) > rules.MaxSolids {
		return fmt.Errorf("it is over the limit of %d static bodies", rules.MaxSolids)
	}
	return nil
}

// bodies returns the checked bodies that an item stands for.
func (l *loader) bodies(it *item, r role, snap bool) ([]rules.Body, error) {
	parts, err := l.parts(it, snap)
	if err != nil {
		return nil, err
	}
	bodies := make([]rules.Body, len(parts))
	values := it.reader().settings
	for i, p := range parts {
		b := rules.Solid(p.Shape, it.origin.Add(p.pose.Pos().Rotate(it.angle())))
		b.Pose.Angle = it.angle() + p.pose.Angle
		read := &reader{settings: values.with(p.settings)}
		if r == dynamic {
			it.makeDynamic(&b, read)
		} else {
			read.flag(oneWay, &b.OneWay)
		}
		read.number(friction, &b.Friction)
		read.number(bounce, &b.Bounce)
		if err := cmp.Or(read.err, rules.CheckSolid(&b)); err != nil {
			return nil, err
		}
		bodies[i] = b
	}
	return bodies, nil
}

// makeDynamic starts from the kind that the item's class names.
func (it *item) makeDynamic(b *rules.Body, read *reader) {
	usual := rules.KindShape.Def()
	for kind := rules.KindBox + 1; kind.Valid(); kind++ {
		if fold(it.class()) == kind.String() {
			usual = kind.Def()
		}
	}
	def := *usual
	def.Shape, b.Def = b.Shape, &def
	if def.Kind == rules.KindShape && def.Form == rules.FormCircle {
		def.Brake = rules.KindBall.Def().Brake // or it would roll for ever
	}
	weight, degrees := densityOf(usual), float64(it.ID%360*47)
	if read.number(density, &weight); weight <= 0 {
		read.err = cmp.Or(read.err, fmt.Errorf("the density of a dynamic body must be above 0, not %g", weight))
	}
	def.Mass = weight * def.Area() / rules.DensityUnit
	if def.Mass > 0.0009999 {
		def.Mass = max(def.Mass, 0.001) // the least, after a saved density has been rounded
	}
	read.number(brake, &def.Brake)
	read.number(drag, &def.Drag)
	read.flag(pinned, &def.Pinned)
	read.flag(ownerSimulated, &def.OwnerSimulated)
	read.number(hue, &degrees)
	b.Hue = rules.Hue(int(math.Round(math.Mod(degrees, 360)*256/360)) & 0xff)
}

func densityOf(def *rules.Def) float64 { return def.Mass * rules.DensityUnit / def.Area() }
