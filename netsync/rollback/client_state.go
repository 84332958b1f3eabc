package rollback

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// A stateView is the client's end of the state feed.
type stateView[S any, B comparable] struct {
	on    bool
	since netsync.Tick // of the first frame that had it; 0 if that was the very first
	whole netsync.Tick // the frames from this tick on have had no view cut out of them, or -1

	dirty   map[int]bool // the parts whose pages have changed
	states  []timedState[S]
	models  map[netsync.ID]*model
	effects []sentEffect

	frame Frame[S, B] // the newest, if its Joined is set
	known float64     // the last moment that was not extrapolated, when the last frame was drawn
}

type timedState[S any] struct {
	tick  netsync.Tick
	state S // it never changes, and shares memory with its neighbours
	level *level
}

func (c *clientCore[S, B, I]) listenToState() {
	net, v := &c.game.net, &c.state
	v.dirty, v.models = map[int]bool{}, map[netsync.ID]*model{}
	touch := func(o *netsync.Object[page]) { v.dirty[o.State().Part] = true }
	net.pages.Handle(c.net, netsync.Hooks[page]{
		Loaded: touch, Updated: touch,
		Destroyed: func(o *netsync.Object[page], _ netsync.Cause) { touch(o) },
	})
	net.models.Handle(c.net, netsync.Hooks[modelState]{
		Loaded:    func(o *netsync.Object[modelState]) { v.models[o.ID()] = &model{def: o.State().Def} },
		Destroyed: func(o *netsync.Object[modelState], _ netsync.Cause) { delete(v.models, o.ID()) },
	})
	net.effects.Handle(c.net, func(_ *netsync.Object[page], _ netsync.PlayerID, e sentEffect) {
		if len(v.effects) < maxQueue {
			v.effects = append(v.effects, e)
		}
	})
}

// heardFrame runs after each frame from the server.
func (c *clientCore[S, B, I]) heardFrame() {
	if c.config.Frame != nil {
		defer c.config.Frame()
	}
	v := &c.state
	v.frame.Joined = false
	if len(v.dirty) > 0 {
		c.fail(c.readPages())
	}
	if !v.on || c.header == nil || c.err != nil {
		return
	}
	for len(v.states) > 2 && v.states[2].tick < c.net.Tick()-c.game.ticks(1) {
		v.states = v.states[1:]
	}
	if !c.inputs.live {
		c.hearSeats()
		if c.OnConfirmed != nil && c.net.Tick() > c.reported {
			c.report(c.newest())
		}
	}
	if c.off != nil {
		c.hearUnsynced()
	}
}

// readPages decodes the parts of the state that have changed.
func (c *clientCore[S, B, I]) readPages() (err error) {
	v := &c.state
	defer clear(v.dirty)
	var pages []page
	next, resets := timedState[S]{tick: c.net.Tick()}, int64(-1)
	for o := range c.game.net.pages.All(c.net) {
		if p := o.State(); p.Part == resetsPart {
			resets = int64(uint32(p.Words[0]))
		} else if v.dirty[p.Part] && p.Part >= 0 && p.Part < c.game.state.Parts() {
			pages = append(pages, p)
		}
	}
	if resets < 0 {
		v.on, v.states = false, nil
		c.drop(&c.followed)
		return nil
	}
	if v.on {
		next.state, next.level = v.states[len(v.states)-1].state, v.states[len(v.states)-1].level
	} else if c.net.Stats().Frames > 1 {
		v.since = next.tick
	}

	slices.SortFunc(pages, func(a, b page) int { return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Index, b.Index)) })
	var words []int64
	for i := 0; i < len(pages) && err == nil; i++ {
		words = append(words, pages[i].Words[:]...)
		if i+1 == len(pages) || pages[i+1].Part != pages[i].Part {
			err = c.game.state.ReadPart(words, pages[i].Part, &next.state)
			words = words[:0]
		}
	}
	if err == nil && (next.level == nil || next.level.resets != uint32(resets)) {
		next.level, err = c.game.describe(&next.state, uint32(resets))
	}
	if err == nil {
		v.on, v.states = true, append(v.states, next)
	}
	return err
}

// hearSeats passes the players' newest inputs on to the guesser.
func (c *clientCore[S, B, I]) hearSeats() {
	var inputs []Input[I]
	for o := range c.game.net.seats.All(c.net) {
		s := o.State()
		inputs = append(inputs, Input[I]{Player: s.Player, Seat: min(max(s.Seat, 0), MaxPlayers-1), Value: s.Value})
		if s.Player == c.net.Player() {
			c.done = max(c.done, s.Done)
		}
	}
	if inputs != nil {
		slices.SortFunc(inputs, func(a, b Input[I]) int { return cmp.Compare(a.Seat, b.Seat) })
		c.guess.hear(c.net.Tick(), inputs)
	}
}

// viewable reports whether the state feed has reached the view, and can take over from
// the input feed with no effect lost between them.
func (c *clientCore[S, B, I]) viewable() bool {
	v := &c.state
	return v.on && c.asked.State && c.moment(c.net.ViewClock()) >= float64(v.since) && (!c.inputs.live || c.exact.tick >= v.since)
}

// newest returns the room as the newest frame has it.
func (c *clientCore[S, B, I]) newest() *Frame[S, B] {
	v := &c.state
	if f := &v.frame; !f.Joined {
		last := &v.states[len(v.states)-1]
		f.Joined, f.Tick, f.Moment, f.State = true, c.net.Tick(), float64(c.net.Tick()), last.state
		f.setLevel(last.level)
		c.readObjects(f, false)
	}
	return &v.frame
}

// readView fills a frame with the room at netsync's view, between two frames.
func (c *clientCore[S, B, I]) readView(f *Frame[S, B]) {
	v := &c.state
	f.Moment, v.known = c.moment(c.net.ViewClock()), float64(c.net.Tick())
	if c.net.Stats().Resting {
		v.known = max(v.known, f.Moment)
	}
	i := len(v.states) - 1
	for i > 0 && float64(v.states[i].tick) > f.Moment {
		i--
	}
	now, before := &v.states[i], &v.states[max(i-1, 0)]
	span := min(now.tick-before.tick, c.game.ticks(0.05)) // over 1 if frames were skipped
	f.State = c.game.between(&before.state, &now.state, (f.Moment-float64(now.tick))/float64(max(span, 1)))
	f.setLevel(now.level)
	c.readObjects(f, true)
}

// readObjects fills a frame's bodies, joints and grips, from the view or the newest frame.
func (c *clientCore[S, B, I]) readObjects(f *Frame[S, B], viewed bool) {
	net := &c.game.net
	f.Bodies, f.Joints, f.Grips = f.Bodies[:0], f.Joints[:0], f.Grips[:0]
	each(net.bodies, c.net, viewed, func(o *netsync.Object[bodyState[B]], s *bodyState[B]) {
		if m := c.state.models[s.Model]; m != nil {
			f.Bodies = append(f.Bodies, Shown[B]{ID: s.ID.join(), Def: &m.def, Data: s.Data, Pose: s.pose(), At: f.Moment, model: m, object: o})
		}
	})
	for i := 1; i < len(f.Bodies); i++ { // they are nearly always in order already
		if f.Bodies[i].ID <= f.Bodies[i-1].ID {
			slices.SortStableFunc(f.Bodies, func(a, b Shown[B]) int { return cmp.Compare(a.ID, b.ID) })
			f.Bodies = slices.CompactFunc(f.Bodies, func(a, b Shown[B]) bool { return a.ID == b.ID })
			break
		}
	}
	has := func(id ID) bool { return id == 0 || f.Body(id) != nil }
	each(net.joints, c.net, viewed, func(_ *netsync.Object[jointState[B]], s *jointState[B]) {
		if has(s.A.join()) && has(s.B.join()) {
			f.Joints = append(f.Joints, ShownJoint[B]{s.ID.join(), s.A.join(), s.B.join(), s.Def, s.Data})
		}
	})
	slices.SortFunc(f.Joints, func(a, b ShownJoint[B]) int { return cmp.Compare(a.ID, b.ID) })
	each(net.grips, c.net, viewed, func(_ *netsync.Object[gripState], s *gripState) {
		f.Grips = append(f.Grips, Grip{s.Player, s.Body.join(), s.Anchor, s.Target})
	})
	f.sortGrips()
	f.Whole = c.state.whole >= 0 && f.Moment >= float64(c.state.whole)
}

func each[T any](p *netsync.Prefab[T], n netsync.Node, viewed bool, visit func(*netsync.Object[T], *T)) {
	var state T
	if viewed {
		for o := range p.InView(n) {
			state = o.View()
			visit(o, &state)
		}
		return
	}
	for o := range p.All(n) {
		state = o.State()
		visit(o, &state)
	}
}

// easeExtrapolation eases each body of the last frame from where it was extrapolated
// to where the frames since say that it was.
func (c *clientCore[S, B, I]) easeExtrapolation(last *Frame[S, B]) {
	if last.Moment <= c.state.known || c.elapsed > leap {
		return
	}
	for i := range last.Bodies {
		if b := &last.Bodies[i]; b.object != nil && !b.Predicted {
			truth := b.object.ViewAt(c.duration(b.At))
			c.easer.absorb(b.ID, c.easer.unease(b), truth.pose())
		}
	}
}

// serverMotion returns the motion that a body had after the newest tick, from its poses.
// The sim's own, if given, is kept where coarse poses cannot tell better.
func (c *clientCore[S, B, I]) serverMotion(b *Shown[B], gravity physics.Vec, own *physics.Motion) physics.Motion {
	rate := float64(c.game.rules.TickRate)
	// mean returns the motion now of a body that has been in free flight for some ticks.
	mean := func(ticks float64, gravity physics.Vec) (physics.Motion, bool) {
		then, known := b.object.StateAt(c.duration(b.At - ticks))
		way := times(minus(b.Pose, then.pose()), rate/ticks)
		return physics.Motion{Velocity: way.Pos().Add(gravity.Scale((ticks + 1) / 2 / rate)), Spin: way.Angle}, known
	}
	steps, interval := b.object.Coarseness()
	span := max(float64(interval), float64(steps/4), 1)
	m, known := mean(span, physics.Vec{})
	doubt := 1.2 * float64(steps) * rate / span // in quanta a second
	switch {
	case !known:
		return b.object.State().Motion // it is new
	case own != nil && m.Velocity.Sub(own.Velocity).Len() < doubt*quantum+gravity.Len()*span/rate && math.Abs(m.Spin-own.Spin) < doubt*angleQuantum:
		return *own
	}
	// The difference of two rounded poses can be out by 7 px/s. So the motion is also
	// worked out over a longer time, as if in free flight, and used if the two agree.
	if fine, known := mean(8*span, gravity); known {
		if fine.Velocity.Sub(gravity.Scale(1/rate)).Sub(m.Velocity).Len() < 1.5*doubt*quantum {
			m.Velocity = fine.Velocity
		}
		if math.Abs(fine.Spin-m.Spin) < doubt*angleQuantum {
			m.Spin = fine.Spin
		}
	}
	return m
}
