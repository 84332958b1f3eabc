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

	decoded rules.Snapshot // the memory for decode
	newest  rules.Snapshot
	viewed  rules.Snapshot // interpolated at view

	// See the package comment for these moments.
	view, clock, due  float64
	lastView, lastDue float64 // at the update before
	// known is the last tick whose poses are certain. It is that of the newest
	// snapshot, or later in a room at rest.
	known float64
	// extrapolated is true if lastView was beyond what was known then.
	extrapolated bool

	step     float64 // the time since the last update
	interval float64 // and what it usually is
	// jumped is true if due has not simply moved on from lastDue, as when the
	// game has been paused.
	jumped bool
}

const (
	// maxMargin is the most that the hand is delayed for jitter. A longer
	// stall is better mispredicted now and then than waited for all the time.
	maxMargin = 0.1 * rules.TickRate
	// slack is how many ticks early the hand may be before its clock is slowed.
	slack = 2
	// maxStep is the longest gap between updates that is simulated through.
	maxStep = 0.25 * rules.TickRate
)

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

// advance moves the clocks on. Steering is whether anything depends on due.
func (r *room) advance(elapsed time.Duration, steering bool) {
	stats, first := r.client.Stats(), r.due == 0
	r.step = min(ticks(elapsed), maxStep)
	r.interval += (min(r.step, maxMargin/2) - r.interval) * 0.1
	r.extrapolated, r.lastView, r.lastDue = r.view > r.known, r.view, r.due
	r.view, r.clock, r.known = ticks(r.client.ViewClock()), ticks(r.client.Clock()), float64(r.client.Tick())
	if stats.Resting {
		r.known = max(r.known, math.Floor(r.view))
	}

	// The way up is taken to be as uneven as the way down, for which the view
	// has already found a margin. The server steers between two samples, so
	// the later one, a frame on, must have arrived too.
	margin := min(max(ticks(stats.Delay), 1), maxMargin)
	goal := r.clock + ticks(stats.RTT)/2 + margin + r.interval

	// Due is the local physics' clock, so it changes pace only gently. It is
	// slower to come down than to go up: too early only delays the server's copy
	// of the hand, and too late mispredicts.
	r.due += r.step * float64(r.newest.Room.Pace) / 100 // an overloaded server slows down
	miss := goal - r.due
	r.jumped = first || ticks(elapsed) > maxStep || miss > maxStep || miss < -4*maxStep
	if miss < 0 && steering {
		miss = min(miss+slack, 0)
	}
	r.due += min(max(miss*r.step/30, -0.15*r.step), 0.2*r.step)
	if r.jumped || !steering && miss > 0 {
		r.due, r.lastDue = goal, goal-r.step
	}
	if r.jumped {
		r.lastView = r.view - r.step
	}
}

// decode returns the snapshot that has just arrived, without the player's
// unconfirmed spawns. The next call overwrites it.
func (r *room) decode() *rules.Snapshot {
	snap := &r.decoded
	snap.Capture(r.client, rules.Newest)
	snap.Bodies = slices.DeleteFunc(snap.Bodies, func(b rules.Body) bool { return b.Pending })
	return snap
}

// capture takes the snapshots that a frame is made from.
func (r *room) capture() {
	r.newest.Capture(r.client, rules.Newest)
	r.viewed.Capture(r.client, rules.Viewed)
	for i := range r.viewed.Bodies {
		r.viewed.Bodies[i].At = r.view
	}
}

// pose returns where the server had a body, up to about half a second ago.
func (r *room) pose(id rules.ID, tick float64) (rules.Pose, bool) {
	if o := rules.Boxes.Get(r.client, id); o != nil {
		return o.ViewAt(duration(tick)).Pose(), true
	}
	if o := rules.Balls.Get(r.client, id); o != nil {
		return o.ViewAt(duration(tick)).Pose(), true
	}
	return rules.Pose{}, false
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
