package player

import (
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A room is what the player knows of the server's room, and when. Its times
// are in the server's ticks.
type room struct {
	client *netsync.Client
	state  rules.Room // when the level last changed
	level  rules.Level

	unconfirmed map[rules.ID]bool // the player's spawns that the server has yet to answer

	// lockstep, while it is set, supplies the bodies, blocks and grips.
	lockstep *lockstep

	decoded rules.Snapshot // the memory for decode
	newest  rules.Snapshot
	viewed  rules.Snapshot // interpolated at view

	// See the package comment for these moments.
	view, clock, due float64
	lastView         float64 // at the update before
	// known is the last tick whose poses are certain. It is that of the newest
	// snapshot, or later in a room at rest.
	known float64
	// extrapolated is true if lastView was beyond what was known then.
	extrapolated bool

	step float64 // the time since the last update, up to maxStep
	// jumped is true if it was longer, as when the game has been paused.
	jumped bool
}

// maxStep is the longest gap between updates that is played through.
const maxStep = 0.25 * rules.TickRate

func ticks(d time.Duration) float64 { return d.Seconds() * rules.TickRate }

func duration(ticks float64) time.Duration {
	return time.Duration(math.Round(ticks / rules.TickRate * float64(time.Second)))
}

// arrived reports whether there is a room to play in, and keeps its level.
func (r *room) arrived() bool {
	state, whole := rules.ReadRoom(r.client, r.state.Map)
	if whole && !state.SameLevel(r.state) {
		r.state, r.level = state, state.Level()
	}
	return whole
}

// err says why the room's map cannot be played, if it cannot.
func (r *room) err() error {
	if err := r.state.Map.Err(); err != nil {
		return &netsync.Refusal{Reason: "the server's map cannot be played: " + err.Error()}
	}
	return nil
}

// advance moves the clocks on.
func (r *room) advance(elapsed time.Duration) {
	r.step, r.jumped = min(ticks(elapsed), maxStep), r.due == 0 || ticks(elapsed) > maxStep
	r.extrapolated, r.lastView = r.view > r.known, r.view
	r.view, r.clock, r.due = ticks(r.client.ViewClock()), ticks(r.client.Clock()), ticks(r.client.InputClock())
	if r.known = float64(r.client.Tick()); r.client.Stats().Resting {
		r.known = max(r.known, math.Floor(r.view))
	}
	if r.lockstep != nil {
		r.view = r.lockstep.head
	}
	if r.jumped {
		r.lastView = r.view - r.step
	}
}

// read fills a snapshot with what the client has.
func (r *room) read(snap *rules.Snapshot, reading rules.Reading) {
	snap.Capture(r.client, reading)
	if r.lockstep != nil {
		r.lockstep.replace(snap, reading)
		return
	}
	for id := range r.unconfirmed {
		if b := snap.Body(id); b != nil {
			b.Pending = true
		}
	}
}

// decode returns the snapshot that has just arrived, without the boxes that
// have yet to be born. The next call overwrites it.
func (r *room) decode() *rules.Snapshot {
	snap := &r.decoded
	r.read(snap, rules.Newest)
	snap.Bodies = slices.DeleteFunc(snap.Bodies, func(b rules.Body) bool { return b.Pending })
	return snap
}

// capture takes the snapshots that a frame is made from.
func (r *room) capture() {
	r.read(&r.newest, rules.Newest)
	r.read(&r.viewed, rules.Viewed)
	for i := range r.viewed.Bodies {
		r.viewed.Bodies[i].At = r.view
	}
}

// pose returns where the server had a body, up to about half a second ago.
func (r *room) pose(id rules.ID, tick float64) (rules.Pose, bool) {
	if o := find(rules.Boxes, r.client, id); o != nil {
		return o.ViewAt(duration(tick)).Pose(), true
	}
	if o := find(rules.Balls, r.client, id); o != nil {
		return o.ViewAt(duration(tick)).Pose(), true
	}
	return rules.Pose{}, false
}

// find returns an object that the client has, or whose end its view has yet to reach.
func find[T any](p *netsync.Prefab[T], client *netsync.Client, id rules.ID) *netsync.Object[T] {
	if o := p.Get(client, id); o != nil {
		return o
	}
	for o := range p.InView(client) {
		if o.ID() == id {
			return o
		}
	}
	return nil
}

// motionAfter returns the motion of a body in the server's step after a tick: from
// the next pose if that has come, and otherwise from the one before.
func (r *room) motionAfter(id rules.ID, tick rules.Tick) rules.Motion {
	if r.lockstep != nil {
		if b := r.newest.Body(id); b != nil {
			return b.Motion // exact, if a tick or two later
		}
	}
	if tick < r.client.Tick() {
		m, _ := r.motion(id, float64(tick+1))
		return m
	}
	m, falling := r.motion(id, float64(tick))
	if falling {
		m.Velocity.Y += rules.Gravity / rules.TickRate
	}
	return m
}

// motion returns how a body moved on the server in the step that ended on a
// tick. Velocities are not sent, and the difference of two rounded poses can be
// out by 7 px/s. So each part is also worked out over a longer time, as if in
// free flight, and that finer figure is used if the two agree.
func (r *room) motion(id rules.ID, tick float64) (m rules.Motion, falling bool) {
	const long = 8
	now, _ := r.pose(id, tick)
	last, _ := r.pose(id, tick-1)
	old, _ := r.pose(id, tick-long)
	rough, fine := motionBetween(last, now, 1), motionBetween(old, now, long)
	fine.Velocity.Y += rules.Gravity * (long - 1) / 2 / rules.TickRate
	choose := func(rough, fine, quantum float64) float64 {
		if math.Abs(rough-fine) <= 1.2*quantum*rules.TickRate {
			return fine
		}
		return rough
	}
	m = rules.Motion{
		Velocity: rules.Vec{
			X: choose(rough.Velocity.X, fine.Velocity.X, rules.Quantum),
			Y: choose(rough.Velocity.Y, fine.Velocity.Y, rules.Quantum),
		},
		Spin: choose(rough.Spin, fine.Spin, rules.AngleQuantum),
	}
	return m, m.Velocity.Y == fine.Velocity.Y
}
