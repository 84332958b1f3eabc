package player

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

const (
	// maxCatchUp is the most ticks that one update simulates.
	maxCatchUp = 32
	// A client cannot keep up if it stays more than maxBehind ticks behind, and
	// gains nothing in all of paceWindow.
	maxBehind  = rules.TickRate
	paceWindow = 2 * time.Second
)

const fetching = "Fetching the server's simulation"

// lockstep is the mode Lockstep: the server's physics, given the server's causes
// on the very ticks that the server applied them. It is sent no poses.
//
// It differs from Off only in waiting. A tick is not simulated until its causes
// have arrived, so timing can delay the room but never change it. Rounding still
// can, between two builds that differ in it, and the checksum catches that.
type lockstep struct {
	smooth // draws the room after a switch, until the start has arrived
	playout
	elapsed float64 // since the last update, in ticks

	before, after rules.Snapshot // the last two ticks, with head between them
	stalled       bool
	leapt         bool

	lastBehind float64 // when it was last looked at
	lookedAt   time.Time
}

func startLockstep(p *Player) syncer {
	p.stream.err, p.stream.desyncs = nil, nil
	return &lockstep{smooth: smooth{p}}
}

func (l *lockstep) running() bool { return l.room.lockstep != nil }

func (l *lockstep) advance(elapsed time.Duration) {
	l.elapsed = ticks(elapsed) * float64(cmp.Or(l.after.Room.Pace, 100)) / 100 // an overloaded server slows down
	l.local += l.elapsed
	l.stream.want.Causes = true
	l.stream.want.NoPoses = l.chosen == l.mode && (l.running() || !l.frame.Joined)
}

// prepare simulates up to the playhead.
func (l *lockstep) prepare() bool {
	s := &l.stream
	if !l.running() && s.Ready() {
		l.play()
	}
	if l.running() && s.Started() {
		l.arrived(s.Newest())
		l.stalled = l.playout.advance(l.elapsed, maxCatchUp)
		for s.Ready() && float64(s.Told.Tick) < l.head {
			l.play()
		}
		l.checkPace()
	}
	if desync, _ := errors.AsType[*rules.Desync](s.err); desync != nil {
		l.fallBack(Predict, fmt.Sprintf("Desync again on tick %d, so this is predict. Lockstep needs the server (%s) and this build (%s) to round alike",
			desync.Tick, desync.Server, desync.Client))
	} else if s.err != nil {
		l.fallBack(Predict, "No lockstep, so this is predict: "+s.err.Error())
	}
	l.frame.Status = fetching // until there is something to draw
	return l.running() || l.frame.Joined
}

// play takes one step, or the start.
func (l *lockstep) play() {
	s := &l.stream
	if desync, found := s.step(l.now); found {
		l.frame.Stats.Desyncs++
		l.feedback.remark(fmt.Sprintf("Desync on tick %d, between the server (%s) and this build (%s). Starting again from the server's state",
			desync.Tick, desync.Server, desync.Client))
	}
	if !s.Started() {
		return
	}
	last := l.after.Tick
	if s.Told.Tick != last {
		l.before, l.after = l.after, l.before
	}
	l.after.CopyFrom(&s.Told)
	s.Sim.Read(&l.after)
	if !l.running() || s.Told.Tick > last+1 {
		l.start(s.Told.Tick)
		l.room.lockstep, l.leapt = l, true
	}
	if s.Told.Tick != last {
		l.frame.Stats.Steps++
		l.hearTick()
	}
}

// checkPace leaves the mode if this machine is too slow for the room.
func (l *lockstep) checkPace() {
	now, behind := l.now, l.behind()
	if now.Sub(l.lookedAt) < paceWindow && behind > maxBehind {
		return
	}
	if l.lastBehind > maxBehind && behind >= l.lastBehind {
		l.fallBack(Smooth, fmt.Sprintf("This machine cannot keep up with the physics of %d bodies, so this is smooth", len(l.after.Bodies)))
	}
	l.lookedAt, l.lastBehind = now, behind
}

func (l *lockstep) fallBack(to Mode, why string) {
	if l.chosen == l.mode {
		l.SetMode(to)
		l.feedback.remark(why)
	}
}

// replace puts the simulation's room in a snapshot of what netsync has, which is
// only the hands and what the player owns.
func (l *lockstep) replace(snap *rules.Snapshot, reading rules.Reading) {
	from, part := &l.after, 0.0
	if reading == rules.Viewed && l.head < float64(l.after.Tick) {
		from, part = &l.before, l.head-math.Floor(l.head)
	}
	snap.Tick, snap.Room = from.Tick, from.Room
	snap.Blocks, snap.Grips = append(snap.Blocks[:0], from.Blocks...), append(snap.Grips[:0], from.Grips...)
	snap.Bodies = append(snap.Bodies[:0], from.Bodies...)
	me := l.room.client.Player()
	for i := range snap.Bodies {
		b := &snap.Bodies[i]
		if to := l.after.Body(b.ID); to != nil && part > 0 {
			b.Pose = plus(b.Pose, minus(to.Pose, b.Pose), part)
		}
		b.At = float64(from.Tick)
		if !b.OwnerSimulated {
			continue
		}
		// A ball is the player's from the moment of asking, which the stream is behind.
		o, claim := rules.Balls.Get(l.room.client, b.ID), l.hand.claim(b.ID)
		if o != nil && o.Owner() == me || claim != nil && claim.reaching {
			b.Owner, b.Driven = me, false
		} else if b.Owner == me {
			b.Owner = netsync.Nobody
		}
	}
}

func (l *lockstep) draw(f *Frame) bool {
	if !l.running() {
		f.Status = fetching
		return l.smooth.draw(f)
	}
	f.CopyFrom(&l.room.viewed)
	f.Stats.Delay, f.Stats.Buffered = duration(l.room.clock-l.head), duration(float64(l.newest)-l.head)
	f.Stats.Stalled, f.Stats.Resting = l.stalled, false
	leapt := l.leapt
	l.leapt = false
	return leapt
}
