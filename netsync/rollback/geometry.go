package rollback

import (
	"math"

	"github.com/boxfall/boxfall/physics"
)

// plus returns p + k·q.
func plus(p, q physics.Pose, k float64) physics.Pose {
	return physics.Pose{X: p.X + k*q.X, Y: p.Y + k*q.Y, Angle: p.Angle + k*q.Angle}
}

func minus(p, q physics.Pose) physics.Pose { return plus(p, q, -1) }

func times(p physics.Pose, k float64) physics.Pose { return plus(physics.Pose{}, p, k) }

// coast returns a pose after some seconds of steady motion.
func coast(p physics.Pose, m physics.Motion, seconds float64) physics.Pose {
	return plus(p, physics.Pose{X: m.Velocity.X, Y: m.Velocity.Y, Angle: m.Spin}, seconds)
}

// A model is a body's definition, with its outline worked out when first needed.
type model struct {
	def    physics.BodyDef
	parts  [][]physics.Vec // convex; a circle is one point
	radius float64
}

// shared returns the definition without what is the body's own. A pin is where the body began.
func (m *model) shared() physics.BodyDef {
	def := m.def
	if def.Tag, def.Motion = 0, (physics.Motion{}); !def.Pinned {
		def.Pose = physics.Pose{}
	}
	return def
}

// key is the same for bodies that can share a model.
func (m *model) key() string {
	data, _ := m.shared().MarshalBinary() // the physics has accepted it
	return string(data)
}

// reach returns the distance from the body's origin to its furthest point.
func (m *model) reach() float64 {
	if m.parts == nil {
		if m.parts = m.def.Shape.Parts(); m.parts == nil {
			m.parts = [][]physics.Vec{{{}}}
		}
		for _, part := range m.parts {
			for _, corner := range part {
				m.radius = max(m.radius, corner.Len()+m.def.Shape.Radius())
			}
		}
	}
	return m.radius
}

// bounds returns the least box that holds the body at a pose.
func (m *model) bounds(at physics.Pose) physics.Rect {
	m.reach()
	first := at.ToWorld(m.parts[0][0])
	box := physics.Rect{Min: first, Max: first}
	for _, part := range m.parts {
		for _, corner := range part {
			p := at.ToWorld(corner)
			box.Min = physics.Vec{X: min(box.Min.X, p.X), Y: min(box.Min.Y, p.Y)}
			box.Max = physics.Vec{X: max(box.Max.X, p.X), Y: max(box.Max.Y, p.Y)}
		}
	}
	return box.Grow(m.def.Shape.Radius())
}

// extent returns the most that a change of pose moves any point of the body.
func (m *model) extent(change physics.Pose) float64 {
	return change.Pos().Len() + math.Abs(change.Angle)*m.reach()
}

// collides reports whether the physics keeps two bodies apart wherever they meet.
func (m *model) collides(other *model) bool {
	a, b := &m.def, &other.def
	return !a.Sensor && !b.Sensor && a.OneWay == physics.Vec{} && b.OneWay == physics.Vec{} &&
		max(a.Layer, 1)&^b.Ignores != 0 && max(b.Layer, 1)&^a.Ignores != 0
}

// overlap returns the shortest move that takes a body out of another.
func overlap(a *model, atA physics.Pose, b *model, atB physics.Pose) physics.Vec {
	apart, reach := atB.Pos().Sub(atA.Pos()), a.reach()+b.reach()
	if apart.Dot(apart) > reach*reach {
		return physics.Vec{}
	}
	return a.figure(atA).Overlap(b.figure(atB))
}

func (m *model) figure(at physics.Pose) physics.Figure {
	return physics.Figure{Parts: m.parts, Rounding: m.def.Shape.Radius(), Pose: at}
}
