package record

import (
	"cmp"
	"maps"
	"slices"

	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A diagnosis finds the first divergence and its cause.
//
// A delay that every message shares does no harm: the player's whole world just
// runs that much later. What matters is a message that took longer, or less
// long, than the one that spawned a body which it affects. So a diagnosis
// notes how long each took, and when a body strays, looks near it for one
// that differs.
type diagnosis struct {
	rig     *rig.Rig
	last    rules.Snapshot
	spawns  map[rules.ID]message
	others  []message        // of the last moments, oldest first
	numbers map[rules.ID]int // of the bodies, in the order in which they appeared
	count   int

	// Of the first error, the first that is plain to see, and the largest.
	first, plain, worst moment
}

type message struct {
	name       string
	body       rules.Body // what it was about, where that then was
	number     int
	sent, took rules.Tick
}

// memory is how long a message other than a spawn may still be the cause.
const memory = rules.TickRate

func newDiagnosis(r *rig.Rig) *diagnosis {
	return &diagnosis{rig: r, spawns: map[rules.ID]message{}, numbers: map[rules.ID]int{}}
}

// number gives each new body the next number, which reads better than its ID.
func (d *diagnosis) number(s *rules.Snapshot) {
	for i := range s.Bodies {
		if id := s.Bodies[i].ID; d.numbers[id] == 0 {
			d.count++
			d.numbers[id] = d.count
		}
	}
	const remembered = 10_000 // of the bodies that have gone
	if len(d.numbers) > 2*(remembered+len(s.Bodies)) {
		maps.DeleteFunc(d.numbers, func(id rules.ID, n int) bool { return n < d.count-remembered && s.Body(id) == nil })
	}
}

// received notes the messages in a snapshot that has just arrived.
func (d *diagnosis) received(s *rules.Snapshot) {
	if d.number(s); d.closed() {
		return
	}
	about := func(name string, b *rules.Body) message {
		return message{name, *b, d.numbers[b.ID], s.Tick, d.rig.Server().Tick - s.Tick}
	}
	note := func(name string, b *rules.Body) {
		if b != nil {
			d.others = append(d.others, about(name, b))
		}
	}
	d.others = slices.DeleteFunc(d.others, func(m message) bool { return m.sent < s.Tick-memory })
	for i := range s.Bodies {
		b := &s.Bodies[i]
		if _, known := d.spawns[b.ID]; !known {
			d.spawns[b.ID] = about("spawn", b)
		} else if old := d.last.Body(b.ID); b.OwnerSimulated && b.Owner != 0 && old != nil && old.Pose != b.Pose {
			note("move", b)
		}
	}
	for i := range d.last.Bodies {
		if b := &d.last.Bodies[i]; s.Body(b.ID) == nil {
			delete(d.spawns, b.ID)
			note("removal", b)
		}
	}
	for _, g := range s.Grips {
		if old := d.last.Grip(g.Body); old == nil {
			note("grab", s.Body(g.Body))
		} else if old.Target != g.Target {
			note("move", s.Body(g.Body))
		}
	}
	for _, g := range d.last.Grips {
		if s.Grip(g.Body) == nil {
			note("release", s.Body(g.Body))
		}
	}
	d.last.CopyFrom(s)
}

// examine keeps the moments that tell the story. The largest error counts only in the part that is shown.
func (d *diagnosis) examine(s *shot.Shot, shown bool) {
	const plain = rules.BoxSize / 4 // a distance that anybody would notice
	if d.first.Error == 0 && s.Frame.ErrorPx > rules.Quantum {
		d.first = d.moment(s)
	}
	if d.plain.Error == 0 && s.Frame.ErrorPx > plain {
		d.plain = d.moment(s)
	}
	if shown && s.Frame.ErrorPx > d.worst.Error {
		d.worst = d.moment(s)
	}
}

// closed reports whether a body has strayed, and all that the server sent by
// then has arrived. The message at fault may be one that is still on its way.
func (d *diagnosis) closed() bool {
	return d.first.Error > 0 && float64(d.last.Tick) >= d.first.Body.At
}

// divergence returns the first in a game that began on a tick of the server's, or nil.
func (d *diagnosis) divergence(start rules.Tick) *Divergence {
	if d.first.Error == 0 {
		return nil
	}
	v := &Divergence{Stray: d.first.stray(), Cause: d.cause(&d.first.Body)}
	if v.Cause != nil {
		v.Cause.Sent -= start
	}
	for _, m := range d.moments()[1:] {
		v.Growth = append(v.Growth, m.stray())
	}
	return v
}

// moments returns those that there have been, each later and further out than the last.
func (d *diagnosis) moments() []*moment {
	all := []*moment{&d.first}
	for _, m := range []*moment{&d.plain, &d.worst} {
		if last := all[len(all)-1]; m.Error > last.Error && m.shot.Tick > last.shot.Tick {
			all = append(all, m)
		}
	}
	return all
}

func (d *diagnosis) cause(stray *rules.Body) *Cause {
	own, known := d.spawns[stray.ID]
	if !known {
		return nil
	}
	// The gap is generous, as a collision that one side has had may be a few
	// ticks of free fall away on the other.
	gap := func(m message) float64 { return m.body.Distance(stray.Pose.Pos()) - stray.Size.Len()/2 }
	const near = 48
	suspects := slices.Clone(d.others)
	for _, b := range d.last.Bodies {
		m := d.spawns[b.ID]
		m.body = b
		suspects = append(suspects, m)
	}
	suspects = slices.DeleteFunc(suspects, func(m message) bool {
		return m.took == own.took || m.body.ID != stray.ID && gap(m) > near
	})
	if len(suspects) == 0 {
		return nil
	}
	// A message about the body itself comes first, then the nearest.
	rank := func(m message) float64 {
		if m.body.ID == stray.ID {
			return -stray.Size.Len()
		}
		return gap(m)
	}
	culprit, beside := slices.MinFunc(suspects, func(a, b message) int { return cmp.Compare(rank(a), rank(b)) }), own
	if culprit.sent < beside.sent { // the earlier message is the one that sets the pace
		culprit, beside = beside, culprit
	}
	return &Cause{
		Message: culprit.name, Body: culprit.number, Kind: culprit.body.Kind.String(), Sent: culprit.sent,
		TicksOff: culprit.took - beside.took, Beside: beside.number, BesideKind: beside.body.Kind.String(),
	}
}
