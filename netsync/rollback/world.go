package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// A World is all that decides a room's future. [Rules.Step] changes it, and a
// rollback puts all of it back.
//
// Keep an [ID] in the state to find a body again. Be ready for it to be missing: a
// client that is sent only part of a large room has only that part's bodies.
type World[S any, B comparable] struct {
	State S
	Tick  netsync.Tick
	// Rand follows from the room's seed and the tick, and so is the same each time
	// that a tick is run.
	Rand *rand.Rand
	// Space is for queries and touches. Add bodies, joints and grips through the World.
	Space *physics.Space

	describe func(*S) (physics.Config, []physics.BodyDef)
	tickRate int
	seed     uint64
	source   rand.PCG

	level  *level
	bodies []*Body[B]  // in order of ID
	joints []*Joint[B] // likewise
	grips  []heldGrip[B]
	owed   int // ticks that the physics has yet to run

	// These last for one tick.
	makers   []maker
	gripping []Grip
	commands []command
	effects  []effect
}

// A level is what one call of Rules.Space gave.
type level struct {
	resets  uint32 // before it
	config  physics.Config
	scenery []physics.BodyDef
}

// A maker is a player or the server, and a count of what they have made on this tick.
type maker struct {
	player        netsync.PlayerID
	number, count int
}

// A Body is a body of the physics, with the game's data.
type Body[B any] struct {
	*physics.Body
	ID   ID
	Data B

	model *model
	heard physics.Pose // the last that the state feed gave, to a client that follows it
}

// A Joint is a joint of the physics, with the game's data.
type Joint[B any] struct {
	*physics.Joint
	ID   ID
	Data B

	a, b ID
}

// A Grip is a player's hold on a body. It pulls Anchor, which is relative to the
// body's pose, towards Target.
type Grip struct {
	Player         netsync.PlayerID
	Body           ID
	Anchor, Target physics.Vec
}

type heldGrip[B any] struct {
	Grip
	body   *Body[B]
	handle *physics.Grip
}

// The precision of what is sent to clients that do not simulate.
const (
	quantum      = 1.0 / 16
	angleQuantum = 2 * math.Pi / 4096
)

func roundTo(v, step float64) float64 { return math.RoundToEven(v/step)*step + 0 }

func roundVec(v physics.Vec) physics.Vec {
	return physics.Vec{X: roundTo(v.X, quantum), Y: roundTo(v.Y, quantum)}
}

var errNoSpace = errors.New("rollback: the rules have no Space")

// Add makes a body for a player, or for Nobody. Its first pose and motion are
// rounded to 1/16 px and 1/4096 turn, as they are sent, and its Tag is its ID.
func (w *World[S, B]) Add(by netsync.PlayerID, def physics.BodyDef, data B) (*Body[B], error) {
	return w.AddAs(w.NewID(by), def, data)
}

// NewID returns the next ID for something that a player, or Nobody, makes.
func (w *World[S, B]) NewID(by netsync.PlayerID) ID {
	m := &w.makers[max(slices.IndexFunc(w.makers, func(m maker) bool { return m.player == by }), 0)]
	m.count++
	return newID(w.Tick, m.number, m.count)
}

// AddAs is Add with a given ID: a command's, or that of a body which has been removed.
func (w *World[S, B]) AddAs(id ID, def physics.BodyDef, data B) (*Body[B], error) {
	i, found := search(w.bodies, id)
	switch {
	case w.Space == nil:
		return nil, errNoSpace
	case id == 0 || found && !w.bodies[i].Removed():
		return nil, fmt.Errorf("rollback: the ID %d is not free", id)
	case len(w.bodies) >= MaxBodies:
		return nil, fmt.Errorf("rollback: the room is full: the limit is %d bodies", MaxBodies)
	}
	def.Tag = uint64(id)
	def.Pose = physics.Pose{X: roundTo(def.Pose.X, quantum), Y: roundTo(def.Pose.Y, quantum), Angle: roundTo(def.Pose.Angle, angleQuantum)}
	def.Motion = physics.Motion{Velocity: roundVec(def.Motion.Velocity), Spin: roundTo(def.Motion.Spin, quantum)}
	b := &Body[B]{ID: id, Data: data, model: &model{def: def}}
	if def.Type == physics.Dynamic && !def.Pinned && !def.Bullet {
		def.Pose, def.Motion = w.backdate(def.Pose, def.Motion)
	}
	var err error
	if b.Body, err = w.Space.Add(def); err != nil {
		return nil, err
	}
	w.bodies = put(w.bodies, i, found, b)
	return b, nil
}

// backdate returns where a body in free flight was when the physics last ran. That
// is now, unless the next step is a coarse one.
func (w *World[S, B]) backdate(p physics.Pose, m physics.Motion) (physics.Pose, physics.Motion) {
	dt := 1 / float64(w.tickRate)
	for range w.owed {
		m.Velocity = m.Velocity.Sub(w.level.config.Gravity.Scale(dt))
		p = coast(p, m, -dt)
	}
	return p, m
}

// Body returns the body with an ID, or nil.
func (w *World[S, B]) Body(id ID) *Body[B] { return find(w.bodies, id) }

// BodyOf returns the Body of one that the physics names, or nil for scenery.
func (w *World[S, B]) BodyOf(b *physics.Body) *Body[B] {
	if b == nil {
		return nil
	}
	return w.Body(ID(b.Tag()))
}

// Bodies yields the bodies in order of ID. The loop may add and remove.
func (w *World[S, B]) Bodies() iter.Seq[*Body[B]] { return walk(&w.bodies) }

// Join makes a joint between two bodies. A nil body is the space itself.
func (w *World[S, B]) Join(by netsync.PlayerID, a, b *Body[B], def physics.JointDef, data B) (*Joint[B], error) {
	return w.JoinAs(w.NewID(by), a, b, def, data)
}

// JoinAs is Join with a given ID.
func (w *World[S, B]) JoinAs(id ID, a, b *Body[B], def physics.JointDef, data B) (*Joint[B], error) {
	i, found := search(w.joints, id)
	switch {
	case w.Space == nil:
		return nil, errNoSpace
	case id == 0 || found && !w.joints[i].Removed():
		return nil, fmt.Errorf("rollback: the ID %d is not free", id)
	case len(w.joints) >= MaxBodies:
		return nil, fmt.Errorf("rollback: the room is full: the limit is %d joints", MaxBodies)
	}
	j := &Joint[B]{ID: id, Data: data}
	var first, second *physics.Body
	if a != nil {
		j.a, first = a.ID, a.Body
	}
	if b != nil {
		j.b, second = b.ID, b.Body
	}
	def.Tag = uint64(id)
	var err error
	if j.Joint, err = w.Space.Join(first, second, def); err != nil {
		return nil, err
	}
	w.joints = put(w.joints, i, found, j)
	return j, nil
}

// Joint returns the joint with an ID, or nil.
func (w *World[S, B]) Joint(id ID) *Joint[B] { return find(w.joints, id) }

// Joints yields the joints in order of ID. The loop may join and remove.
func (w *World[S, B]) Joints() iter.Seq[*Joint[B]] { return walk(&w.joints) }

// Ends returns the IDs of the joint's bodies. The space itself is 0.
func (j *Joint[B]) Ends() (a, b ID) { return j.a, j.b }

// Grip has a player drag a dynamic body, as with a mouse. A grip lasts for as long
// as Step asks for it on every tick. A player has one at most.
func (w *World[S, B]) Grip(player netsync.PlayerID, body *Body[B], anchor, target physics.Vec) {
	if body != nil {
		w.gripping = append(w.gripping, Grip{player, body.ID, roundVec(anchor), roundVec(w.level.config.Bounds.Clamp(target))})
	}
}

// Reset removes every body, and makes a new space from the state as it now is.
func (w *World[S, B]) Reset() error {
	next := &level{resets: w.level.resets + 1}
	var space *physics.Space
	if w.describe != nil {
		next.config, next.scenery = w.describe(&w.State)
		next.config.StepRate = w.tickRate
		var err error
		if space, err = physics.NewSpace(next.config); err != nil {
			return err
		}
		for _, def := range next.scenery {
			def.Type, def.Tag = physics.Fixed, 0
			if _, err := space.Add(def); err != nil {
				return fmt.Errorf("rollback: the scenery: %w", err)
			}
		}
	}
	w.level, w.Space, w.owed = next, space, 0
	w.bodies, w.joints, w.grips, w.gripping = nil, nil, nil, nil
	return nil
}

// RandFor returns numbers that follow from the room's seed and an ID alone. Unlike
// those of Rand, they do not depend on what else happens on the tick.
func (w *World[S, B]) RandFor(id ID) *rand.Rand {
	return rand.New(rand.NewPCG(scatter(uint64(id)), ^w.seed))
}

// scatter spreads neighbouring numbers over all 64 bits, for a seed.
func scatter(n uint64) uint64 {
	n *= 0x9e3779b97f4a7c15
	return (n ^ n>>32) * 0xd6e8feb86659fd93
}

// A member is a body or a joint.
type member interface {
	id() ID
	Removed() bool
}

func (b *Body[B]) id() ID  { return b.ID }
func (j *Joint[B]) id() ID { return j.ID }

func search[M member](list []M, id ID) (int, bool) {
	return slices.BinarySearchFunc(list, id, func(m M, id ID) int { return cmp.Compare(m.id(), id) })
}

func find[M member](list []M, id ID) (m M) {
	if i, found := search(list, id); found && !list[i].Removed() {
		return list[i]
	}
	return m
}

func put[M member](list []M, i int, replace bool, m M) []M {
	if !replace {
		return slices.Insert(list, i, m)
	}
	list[i] = m
	return list
}

func walk[M member](list *[]M) iter.Seq[M] {
	return func(yield func(M) bool) {
		for i := 0; i < len(*list); i++ {
			m := (*list)[i]
			if !m.Removed() && !yield(m) {
				return
			}
			if i < len(*list) && (*list)[i].id() != m.id() {
				i, _ = search(*list, m.id()) // something has gone in before it
			}
		}
	}
}
