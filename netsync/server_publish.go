package netsync

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// heldBack reports whether a send rate keeps an object's live row from going out
// as it is. An owner's writes were held back already, on the owner's side.
func (o *object) heldBack() bool {
	return o.interval != 1 && o.table.Header(o.live)[layout.HeadStamp] == 0
}

// published returns the row that clients are sent.
func (o *object) published() layout.Row {
	if o.heldBack() {
		return o.shared
	}
	return o.live
}

// touch lists an object for the end of the tick. The others are not looked at.
func (s *Server) touch(o *object) {
	t := o.table
	if t.lively {
		t.lively = false
		t.prefetch()
	}
	if !o.server.touched {
		o.server.touched, t.touched = true, append(t.touched, o)
	}
}

// prefetch reads what the tick's writes are about to. Between ticks the game empties the
// caches. A write then waits for its object and again for its row, whereas in a loop
// this short the processor fetches many at once.
func (t *table) prefetch() {
	var sum int64
	for _, o := range t.objects {
		sum += t.Prefetch(o.state) + o.live.Words[0] + o.interval + int64(o.server.place.Name.X)
	}
	t.prefetched = sum
}

// publishTouched publishes the listed objects, and keeps those that wait for their turn.
func (s *Server) publishTouched(t *table) {
	t.lively = 2*len(t.touched) > len(t.objects)
	t.touched = slices.DeleteFunc(t.touched, func(o *object) bool {
		if o.alive {
			s.publish(o)
		}
		o.server.touched = o.alive && o.dirty
		return !o.server.touched
	})
}

// publish lets an object's new state go out, if its turn has come.
func (s *Server) publish(o *object) {
	o.server.urgent = false
	if o.dirty && (!o.heldBack() || o.isTurn(s.tick)) {
		s.publishNow(o)
	}
}

// publishNow is publish whatever the send rate.
func (s *Server) publishNow(o *object) {
	if !o.alive || !o.dirty {
		return
	}
	if o.heldBack() {
		stamp := &o.table.Header(o.shared)[layout.HeadStamp]
		next := max(*stamp+1, int64(s.tick)*layout.StampsPerTick)
		o.shared.CopyFrom(o.live)
		if o.period != float64(o.interval) || !o.isTurn(s.tick) || o.server.exact {
			// A client can work out only even turns, so the rest are stamped, as an owner's writes are.
			*stamp = next
		}
	}
	if o.edited || o.heldBack() {
		o.republish()
	} else {
		o.table.atlas.Moved(&o.server.place)
	}
	o.dirty, o.edited, o.server.changedAt = false, false, s.tick
	s.place(o)
	if o.table.has(Reliable) {
		s.announce(o)
	}
}

// republish follows any change to what is published but one of motion.
func (o *object) republish() { o.table.atlas.Edited(&o.server.place, o.published()) }

// isTurn reports whether a tick begins one of the object's periods. For a whole
// period that is the turn that package delta gives it, which clients rely on.
func (o *object) isTurn(tick Tick) bool {
	at := float64(int64(tick) + int64(o.id%layout.MaxInterval))
	return o.period > 0 && math.Floor(at/o.period) != math.Floor((at-1)/o.period)
}

// editHeader changes an object's header, which no send rate holds back.
func (s *Server) editHeader(o *object, change func()) {
	wasHeld := o.heldBack()
	change()
	if !wasHeld && o.heldBack() {
		o.shared.CopyFrom(o.live)
	}
	o.writeHeader(o.live)
	o.writeHeader(o.shared)
	o.republish()
}

// remember adds what this tick has published to the history of rewindable objects.
func (s *Server) remember() {
	for _, t := range s.prefabs {
		if !t.has(Rewindable) {
			continue
		}
		for _, o := range t.objects {
			if o.server.remembered.Words == nil {
				o.server.remembered = t.NewRows(1)
			}
			o.history.Record(o.published(), o.server.remembered, t.Layout, interp.Delivery{
				ID: uint64(o.id), TickRate: s.tickRate, Tick: int64(s.tick), Interval: 1, Quiet: int64(s.tick - 1), Keep: serverHistory, Whole: true,
			})
			o.server.remembered.CopyFrom(o.published())
		}
	}
}
