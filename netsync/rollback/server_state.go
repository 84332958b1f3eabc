package rollback

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// A stateFeed is the server's end of the state feed: a netsync object for each body,
// joint, grip and seat of the world, and for each page of its state.
type stateFeed[S any, B, I comparable] struct {
	resets *netsync.Object[page]
	state  S // as it is on the pages
	parts  []pagedPart
	words  []int64

	models   map[string]*sharedModel // by their encoding
	bodies   mirror[*Body[B], bodyNews[B], bodyState[B]]
	joints   mirror[*Joint[B], jointState[B], jointState[B]]
	grips    mirror[gripState, gripState, gripState]
	seats    mirror[*seat, seatState[I], seatState[I]]
	joined   []ID                      // the bodies that have joints
	viewer   map[netsync.PlayerID]want // what each player was last given
	guessers map[netsync.PlayerID]bool // those of them who are sent the seats
	logged   bool                      // that something cannot be sent
}

// bodyNews is what can change of a body, and two facts that save a look at its model.
type bodyNews[B any] struct {
	pose         physics.Pose
	joined       bool
	large, fixed bool
	data         B
}

type pagedPart struct {
	pages []*netsync.Object[page]
	words int
}

type sharedModel struct {
	object *netsync.Object[modelState]
	large  bool // its bodies may reach into a view from beyond the margin
	idle   bool // no body had it when last looked at
}

func (s *serverCore[S, B, I]) openStateFeed() (err error) {
	net, f := &s.game.net, &s.state
	f.parts, f.models = make([]pagedPart, s.game.state.Parts()), map[string]*sharedModel{}
	f.viewer, f.guessers = map[netsync.PlayerID]want{}, map[netsync.PlayerID]bool{}
	f.bodies.prefab, f.joints.prefab, f.grips.prefab, f.seats.prefab = net.bodies, net.joints, net.grips, net.seats
	net.bodies.Partition(s.net, func(o *netsync.Object[bodyState[B]]) netsync.Region {
		state := o.State()
		r := regionAt(physics.Vec{X: state.X, Y: state.Y})
		if state.Wide {
			r.Y = ^r.Y
		}
		return r
	})
	if f.resets, err = net.pages.Spawn(s, page{Part: resetsPart}); err != nil {
		return err
	}
	return s.sendState(new(turn[I]))
}

// sendState copies the world to the objects. netsync works out what has changed by as
// much as a quantum, and who is to hear of it.
func (s *serverCore[S, B, I]) sendState(t *turn[I]) error {
	w, f := s.world, &s.state
	f.joints.begin()
	f.joined = f.joined[:0]
	for _, j := range w.joints {
		mirrorWhole(&f.joints, s.net, uint64(j.ID), j, jointState[B]{j.ID.split(), j.a.split(), j.b.split(), j.Def(), j.Data})
		f.joined = append(f.joined, j.a, j.b)
	}
	slices.Sort(f.joined)
	s.sendBodies()

	f.grips.begin()
	for _, held := range w.grips {
		key := gripState{Player: held.Player, Body: held.Body.split(), Anchor: held.Anchor}
		state := key
		state.Target = held.Target
		mirrorWhole(&f.grips, s.net, uint64(held.Player), key, state)
	}
	f.seats.begin()
	for i, in := range t.inputs {
		if !in.Left && len(f.guessers) > 0 {
			mirrorWhole(&f.seats, s.net, uint64(in.Seat), s.seats[i], seatState[I]{in.Value, in.Player, in.Seat, s.seats[i].done})
		}
	}
	// A player may have put a number there that is too large to round. That stops one thing, and not the room.
	if err := cmp.Or(f.joints.end(), f.bodies.end(), f.grips.end(), f.seats.end()); err != nil && !f.logged {
		s.log.Error("rollback: a body or a joint cannot be sent to clients that take poses", "tick", w.Tick, "error", err)
		f.logged = true
	}
	err := s.sendPages()
	for _, e := range w.effects {
		err = cmp.Or(err, s.game.net.effects.Send(f.resets, netsync.ToOthers, sentEffect{w.Tick, e.kind, e.about.split(), e.data}))
	}
	return err
}

func (s *serverCore[S, B, I]) sendBodies() {
	w, f := s.world, &s.state
	f.bodies.begin()
	joined := f.joined
	for _, b := range w.bodies {
		for len(joined) > 0 && joined[0] < b.ID {
			joined = joined[1:]
		}
		hasJoint := len(joined) > 0 && joined[0] == b.ID
		item := f.bodies.next(uint64(b.ID), b)
		if item == nil {
			s.spawnBody(b, hasJoint)
			continue
		}
		was, pose := &item.value, item.value.pose
		if !was.fixed {
			pose = b.Pose()
		}
		if was.pose == pose && was.joined == hasJoint && was.data == b.Data {
			continue
		}
		was.pose, was.joined, was.data = pose, hasJoint, b.Data
		state := item.object.State()
		state.X, state.Y, state.Angle, state.Wide, state.Data = pose.X, pose.Y, pose.Angle, hasJoint || was.large, b.Data
		f.bodies.note(item.object.Set(state))
	}
	if w.Tick%s.game.ticks(modelLife) == 0 {
		s.dropModels()
	}
}

func (s *serverCore[S, B, I]) spawnBody(b *Body[B], joined bool) {
	model, large := s.shareModel(b.model)
	pose := b.Pose()
	news := bodyNews[B]{pose: pose, joined: joined, large: large, fixed: b.model.def.Type == physics.Fixed, data: b.Data}
	s.state.bodies.spawn(s.net, uint64(b.ID), b, news, bodyState[B]{
		X: pose.X, Y: pose.Y, Angle: pose.Angle, ID: b.ID.split(), Model: model, Motion: b.Motion(), Wide: joined || large, Data: b.Data,
	})
}

// shareModel returns the object that has a body's definition.
func (s *serverCore[S, B, I]) shareModel(m *model) (id netsync.ID, large bool) {
	f, key := &s.state, m.key()
	if f.models[key] == nil {
		o, err := s.game.net.models.Spawn(s, modelState{m.shared()})
		if f.bodies.note(err); err != nil {
			return 0, false
		}
		f.models[key] = &sharedModel{object: o, large: m.reach() > viewMargin/2}
	}
	return f.models[key].object.ID(), f.models[key].large
}

// modelLife is how many seconds a model outlasts its last body, at least.
const modelLife = 5

func (s *serverCore[S, B, I]) dropModels() {
	f, used := &s.state, map[netsync.ID]bool{}
	for i := range f.bodies.items {
		used[f.bodies.items[i].object.State().Model] = true
	}
	for _, key := range slices.Sorted(maps.Keys(f.models)) {
		if m := f.models[key]; used[m.object.ID()] {
			m.idle = false
		} else if m.idle = !m.idle; !m.idle {
			f.bodies.note(m.object.Destroy())
			delete(f.models, key)
		}
	}
}

// sendPages writes the parts of the state that have changed.
func (s *serverCore[S, B, I]) sendPages() error {
	g, w, f := s.game, s.world, &s.state
	var err error
	if p := f.resets.State(); p.Words[0] != int64(w.level.resets) {
		p.Words[0] = int64(w.level.resets)
		err = f.resets.Set(p)
	}
	changed, size := false, 0
	for i := range f.parts {
		part := &f.parts[i]
		if w.Tick == 0 || !g.state.SamePart(i, &f.state, &w.State) {
			f.words, changed = g.state.AppendPart(f.words[:0], i, &w.State), true
			if part.words = len(f.words); 8*part.words <= MaxState {
				err = cmp.Or(err, s.writePages(i))
			}
		}
		size += 8 * part.words
	}
	if size > MaxState {
		return fmt.Errorf("the game's state has %d bytes, and the limit is %d", size, MaxState)
	}
	if changed {
		f.state = g.state.Clone(&w.State)
	}
	return err
}

func (s *serverCore[S, B, I]) writePages(i int) (err error) {
	part, count := &s.state.parts[i], 0
	for words := range slices.Chunk(s.state.words, pageWords) {
		p := page{Part: i, Index: count}
		copy(p.Words[:], words)
		if count == len(part.pages) {
			o, err := s.game.net.pages.Spawn(s, p)
			if err != nil {
				return err
			}
			part.pages = append(part.pages, o)
		} else if part.pages[count].State() != p {
			err = cmp.Or(err, part.pages[count].Set(p))
		}
		count++
	}
	for _, o := range part.pages[count:] {
		err = cmp.Or(err, o.Destroy())
	}
	part.pages = part.pages[:count]
	return err
}

const (
	// The size of a region, in pixels. Smaller ones fit a view more closely, but each
	// adds to every frame. They are tall, so that a falling body stays in one.
	regionWidth, regionHeight = 512, 1024
	// viewMargin is how far beyond a player's view bodies are sent, at least. It covers
	// what a pan reveals during a round trip.
	viewMargin = 400
)

// regionAt returns a region in a row from 0 up. Wide bodies are in the rows below 0.
func regionAt(p physics.Vec) netsync.Region {
	const middle = 1 << 29
	cell := func(v, size float64) int32 { return int32(min(max(math.Floor(v/size), -middle), middle)) + middle }
	return netsync.Region{X: cell(p.X, regionWidth), Y: cell(p.Y, regionHeight)}
}

func (s *serverCore[S, B, I]) subscribeToState(p netsync.PlayerID, w want) {
	net := &s.game.net
	w = want{State: w.State, Seats: w.State && w.Seats, View: w.View}
	if old, known := s.state.viewer[p]; known && old == w {
		return
	}
	s.state.viewer[p] = w
	if delete(s.state.guessers, p); w.Seats {
		s.state.guessers[p] = true
	}
	scope(net.pages, s.net, p, w.State)
	scope(net.models, s.net, p, w.State)
	scope(net.joints, s.net, p, w.State)
	scope(net.grips, s.net, p, w.State)
	scope(net.seats, s.net, p, w.Seats)
	if !w.State || w.View == (physics.Rect{}) {
		scope(net.bodies, s.net, p, w.State) // with no rule, the player shares one encoding with the others
		return
	}
	touches := func(area physics.Rect, r netsync.Region) bool {
		first, last := regionAt(area.Min), regionAt(area.Max)
		return first.X <= r.X && r.X <= last.X && first.Y <= r.Y && r.Y <= last.Y
	}
	net.bodies.ScopeRegions(s.net, p, func(r netsync.Region) netsync.Interest {
		wide := r.Y < 0
		if wide {
			r.Y = ^r.Y
		}
		switch {
		case touches(w.View, r):
			return netsync.Near
		case wide || touches(w.View.Grow(viewMargin), r):
			return netsync.Far
		}
		return netsync.Hidden
	})
}
