package rules

import (
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/physics"
)

// maxCoast is how many ticks a driven body carries on without news.
const maxCoast = 12

// A Sim is the physics of a room. The zero value is ready, and takes its level
// from the first snapshot that it follows.
//
// Two sims that follow the same snapshots between the same steps, from the
// start of a round, agree bit for bit. To predict, follow a snapshot of your own
// making: a few bodies, some of them Driven, and your own Grip.
type Sim struct {
	room   Room
	space  *physics.Space
	blocks []simBody
	bodies []simBody
	spare  []simBody // the memory for the next merge
	grips  []simGrip
}

// A simBody is a body or block in the space.
type simBody struct {
	id   ID
	body *physics.Body

	// What a snapshot said when the body was added, or last driven, and how
	// many ticks ago a driven body heard it.
	driven bool
	pose   Pose
	motion Motion
	coast  int
}

type simGrip struct {
	body   *physics.Body
	anchor Vec
	grip   *physics.Grip
	wanted bool
}

// Step advances the sim by a tick. A grip changes a body's motion in the first
// step after it is aimed, and so its pose in the second.
func (s *Sim) Step() {
	if s.space == nil {
		return
	}
	for i := range s.bodies {
		if m := &s.bodies[i]; m.driven {
			if m.coast++; m.coast == maxCoast {
				_ = m.body.Place(m.body.Pose(), Motion{}) // its own pose is always valid
			}
		}
	}
	s.space.Step()
}

// Follow makes the sim hold the snapshot's level, blocks, bodies and grips. A
// body starts from the pose and motion that it has when first seen, or when it
// stops being Driven. After that the snapshots' poses are ignored. What the
// physics refuses, such as a pose that is NaN, is left out.
func (s *Sim) Follow(snap *Snapshot) {
	if r := snap.Room; s.space == nil || r.Round != s.room.Round || !r.SameLevel(s.room) {
		*s = Sim{room: r, space: newSpace(r.Level())}
	}
	s.followBlocks(snap.Blocks)
	s.followBodies(snap.Bodies)
	s.followGrips(snap.Grips)
}

// Read replaces the pose and motion of each body of the snapshot that is in
// the sim.
func (s *Sim) Read(snap *Snapshot) {
	rest := s.bodies
	for i := range snap.Bodies {
		b := &snap.Bodies[i]
		for len(rest) > 0 && rest[0].id < b.ID {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].id == b.ID {
			b.Pose, b.Motion = rest[0].body.Pose(), rest[0].body.Motion()
		}
	}
}

// Body returns the body with that ID, to read or Place, or nil.
func (s *Sim) Body(id ID) *physics.Body {
	i, found := slices.BinarySearchFunc(s.bodies, id, func(m simBody, id ID) int { return cmp.Compare(m.id, id) })
	if !found {
		return nil
	}
	return s.bodies[i].body
}

// Occupied reports whether a body is in the way of a block in that cell.
// Touching it does not count.
func (s *Sim) Occupied(c Cell) bool { return s.space != nil && s.space.Occupied(c.Rect().Grow(-2)) }

func (s *Sim) followBlocks(blocks []Block) {
	if slices.EqualFunc(s.blocks, blocks, func(m simBody, b Block) bool { return m.id == b.ID }) {
		return
	}
	rest, next := s.blocks, s.spare[:0]
	for _, b := range blocks {
		var m simBody
		if m, rest = take(rest, b.ID); m.body == nil {
			def := fixed(b.Cell.Solid())
			def.Tag = uint64(b.ID)
			m.body, _ = s.space.Add(def) // any cell is valid
		}
		next = append(next, m)
	}
	removeAll(rest)
	s.blocks, s.spare = next, s.blocks
}

func (s *Sim) followBodies(bodies []Body) {
	rest, next := s.bodies, s.spare[:0]
	var props []PropNumber // that are added
	for i := range bodies {
		b := &bodies[i]
		if b.Pending {
			continue
		}
		var m simBody
		m, rest = take(rest, b.ID)
		switch {
		case m.body == nil || m.driven != b.Driven:
			if m.body != nil {
				m.body.Remove()
			}
			body, err := s.space.Add(b.def())
			if err != nil {
				continue
			}
			m = simBody{id: b.ID, body: body, driven: b.Driven, pose: b.Pose, motion: b.Motion}
			if b.Prop != 0 {
				props = append(props, b.Prop)
			}
		case m.driven && (m.pose != b.Pose || m.motion != b.Motion):
			if m.body.Place(b.Pose, b.Motion) == nil {
				m.pose, m.motion, m.coast = b.Pose, b.Motion, 0
			}
		}
		next = append(next, m)
	}
	removeAll(rest)
	s.bodies, s.spare = next, s.bodies
	s.hinge(bodies, props)
}

// take is one step in the merge of two sorted lists. It removes from the space
// the bodies before id, and returns the one for id, which is not yet in the space
// if it is new, and those after it.
func take(bodies []simBody, id ID) (simBody, []simBody) {
	for len(bodies) > 0 && bodies[0].id < id {
		bodies[0].body.Remove()
		bodies = bodies[1:]
	}
	if len(bodies) > 0 && bodies[0].id == id {
		return bodies[0], bodies[1:]
	}
	return simBody{id: id}, bodies
}

func removeAll(bodies []simBody) {
	for _, m := range bodies {
		m.body.Remove()
	}
}

func (s *Sim) followGrips(grips []Grip) {
	for _, g := range grips {
		body := s.Body(g.Body)
		if body == nil {
			continue
		}
		held := find(s.grips, func(h *simGrip) bool { return h.body == body && h.anchor == g.Anchor })
		if held == nil {
			grip, err := body.Grip(g.Anchor)
			if err != nil {
				continue // it is driven: whoever drives it applies the grip
			}
			s.grips = append(s.grips, simGrip{body: body, anchor: g.Anchor, grip: grip})
			held = &s.grips[len(s.grips)-1]
		}
		held.wanted = held.grip.Aim(g.Target) == nil
	}
	kept := s.grips[:0]
	for _, g := range s.grips {
		if !g.wanted {
			g.grip.Release()
			continue
		}
		g.wanted = false
		kept = append(kept, g)
	}
	s.grips = kept
}

// newSpace returns a space that holds the level's walls and solids.
func newSpace(l Level) *physics.Space {
	space, err := physics.NewSpace(physics.Config{
		StepRate: TickRate,
		Gravity:  Vec{Y: Gravity},
		Bounds:   l.Arena,
		MaxSpeed: MaxSpeed,
	})
	if err != nil {
		panic(err) // every level's arena has been checked
	}
	l.AddScenery(space)
	return space
}

func fixed(b Body) physics.BodyDef {
	def := b.def()
	def.Type = physics.Fixed
	return def
}
