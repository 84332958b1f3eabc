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
	blocks []member
	bodies []member
	spare  []member // the memory for the next merge
	grips  []simGrip
}

// A member is a body or block in the space.
type member struct {
	id   ID
	body *physics.Body

	// For a driven body: what the last snapshot said, and how many ticks ago.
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
	if r := snap.Room; s.space == nil || r.Round != s.room.Round || r.Scene != s.room.Scene || r.Width != s.room.Width {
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
	i, found := slices.BinarySearchFunc(s.bodies, id, func(m member, id ID) int { return cmp.Compare(m.id, id) })
	if !found {
		return nil
	}
	return s.bodies[i].body
}

// Occupied reports whether a body is in the way of a block in that cell.
// Touching it does not count.
func (s *Sim) Occupied(c Cell) bool { return s.space != nil && s.space.Occupied(c.Rect().Grow(-2)) }

func (s *Sim) followBlocks(blocks []Block) {
	rest, next := s.blocks, s.spare[:0]
	for _, b := range blocks {
		var m member
		if m, rest = take(rest, b.ID); m.body == nil {
			at := b.Cell.Centre()
			m.body, _ = s.space.Add(scenery(physics.Box(BlockSize, BlockSize), at)) // any cell is valid
		}
		next = append(next, m)
	}
	removeAll(rest)
	s.blocks, s.spare = next, s.blocks
}

func (s *Sim) followBodies(bodies []Body) {
	rest, next := s.bodies, s.spare[:0]
	for i := range bodies {
		b := &bodies[i]
		if b.Pending {
			continue
		}
		var m member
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
			m = member{id: b.ID, body: body, driven: b.Driven, pose: b.Pose, motion: b.Motion}
		case m.driven && (m.pose != b.Pose || m.motion != b.Motion):
			if m.body.Place(b.Pose, b.Motion) == nil {
				m.pose, m.motion, m.coast = b.Pose, b.Motion, 0
			}
		}
		next = append(next, m)
	}
	removeAll(rest)
	s.bodies, s.spare = next, s.bodies
}

// take is one step in the merge of two sorted lists. It removes from the space
// the members before id, and returns the member for id, which has no body if it
// is new, and those after it.
func take(members []member, id ID) (member, []member) {
	for len(members) > 0 && members[0].id < id {
		members[0].body.Remove()
		members = members[1:]
	}
	if len(members) > 0 && members[0].id == id {
		return members[0], members[1:]
	}
	return member{id: id}, members
}

func removeAll(members []member) {
	for _, m := range members {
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
		panic(err) // NewLevel returns only valid arenas
	}
	const thick = 200
	across, upright := physics.Box(l.Width+2*thick, thick), physics.Box(thick, FloorY+2*thick)
	defs := []physics.BodyDef{
		scenery(across, Vec{X: l.Width / 2, Y: FloorY + thick/2}),
		scenery(across, Vec{X: l.Width / 2, Y: -thick / 2}),
		scenery(upright, Vec{X: -thick / 2, Y: FloorY / 2}),
		scenery(upright, Vec{X: l.Width + thick/2, Y: FloorY / 2}),
	}
	for _, solid := range l.Solids {
		defs = append(defs, scenery(physics.Polygon(solid...), Vec{}))
	}
	for _, def := range defs {
		if _, err := space.Add(def); err != nil {
			panic(err) // a scene declares a solid with no area
		}
	}
	return space
}

func scenery(shape physics.Shape, at Vec) physics.BodyDef {
	return physics.BodyDef{Type: physics.Fixed, Shape: shape, Pose: Pose{X: at.X, Y: at.Y}, Friction: 1, Bounce: 0.8}
}
