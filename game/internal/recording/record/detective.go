package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Divergence is the first time that the unsynced player drew a body more than
// a quantum from the server's.
type Divergence struct {
	Tick    rules.Tick `json:"tick"` // the server's, as in the table
	TimeS   float64    `json:"time_s"`
	Body    rules.ID   `json:"box"`
	Kind    string     `json:"kind"`
	ErrorPx float64    `json:"error_px"`
	// MidGame means that sync went off after the scene began, as in most replays.
	MidGame bool `json:"mid_game"`
	// Cause is nil if no message near the body was off its tick.
	Cause *Cause `json:"cause"`
}

// A Cause is a message that the unsynced player acted on at the wrong moment.
type Cause struct {
	Message string     `json:"message"` // spawn, removal, grab, move or release
	Body    rules.ID   `json:"box"`     // what the message was about
	Kind    string     `json:"kind"`
	Sent    rules.Tick `json:"sent_tick"`
	// TicksOff is how much longer it was on its way than the message Beside,
	// which spawned the other party. It is negative if it was early.
	TicksOff   rules.Tick `json:"ticks_off"`
	Beside     rules.ID   `json:"beside_box"`
	BesideKind string     `json:"beside_kind"`
}

// String tells the story in a few sentences.
func (d *Divergence) String() string {
	what := fmt.Sprintf("Sync off first diverged on tick %d, %.2f s into the game, when %s %d was drawn %.2f px from the server's.",
		d.Tick, d.TimeS, d.Kind, d.Body, d.ErrorPx)
	c := d.Cause
	if c == nil && d.MidGame {
		return what + " No message near it was off its tick: sync went off in mid-game, so the client started from rounded poses and with no cached contacts."
	} else if c == nil {
		return what + " No message about anything near it was off its tick, so the cause is not known."
	}
	off, when, ticks := c.TicksOff, "late", "ticks"
	if off < 0 {
		off, when = -off, "early"
	}
	if off == 1 {
		ticks = "tick"
	}
	return fmt.Sprintf("%s The %s message for %s %d, sent on tick %d, came %d %s (%.0f ms) %s, measured against the one that spawned %s %d.",
		what, c.Message, c.Kind, c.Body, c.Sent, off, ticks, milliseconds(rules.Duration(off)), when, c.BesideKind, c.Beside)
}

// A detective finds the first divergence and its cause.
//
// A delay that every message shares does no harm: the player's whole world just
// runs that much later. What matters is a message that took longer, or less
// long, than the one that spawned a body which it affects. So the detective
// notes how long each took, and when a body strays, looks near it for one
// that differs.
type detective struct {
	last   rules.Snapshot
	spawns map[rules.ID]message
	others []message  // of the last moments, oldest first
	stray  rig.Sample // its Error is 0 until there is one
}

type message struct {
	name       string
	body       rules.Body // what it was about, where that then was
	sent, took rules.Tick
}

// memory is how long a message other than a spawn remains a suspect.
const memory = rules.TickRate

// hear notes what a snapshot, arriving on the server's tick now, tells of.
func (d *detective) hear(now rules.Tick, s *rules.Snapshot) {
	if d.closed() {
		return
	}
	if d.spawns == nil {
		d.spawns = make(map[rules.ID]message)
	}
	about := func(name string, b *rules.Body) message { return message{name, *b, s.Tick, now - s.Tick} }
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
		} else if old := d.last.Body(b.ID); b.Driven && old != nil && old.Pose != b.Pose {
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

// examine keeps the body that is furthest out on the first tick that any is.
func (d *detective) examine(s rig.Sample) {
	if s.Error > max(rules.Quantum, d.stray.Error) && (d.stray.Error == 0 || d.stray.Tick == s.Tick) {
		d.stray = s
	}
}

// closed reports whether a body has strayed, and all that the server sent by
// then has been heard. The message at fault may be one that is still on its way.
func (d *detective) closed() bool {
	return d.stray.Error > 0 && float64(d.last.Tick) >= d.stray.Body.At
}

// verdict returns the divergence in a game that began on a tick, or nil.
func (d *detective) verdict(opening rules.Tick) *Divergence {
	s := d.stray
	if s.Error == 0 {
		return nil
	}
	return &Divergence{
		Tick: s.Tick, TimeS: seconds(s.Tick - opening),
		Body: s.Body.ID, Kind: s.Body.Kind.String(), ErrorPx: round(s.Error, 3),
		Cause: d.cause(&s.Body),
	}
}

func (d *detective) cause(stray *rules.Body) *Cause {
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
		Message: culprit.name, Body: culprit.body.ID, Kind: culprit.body.Kind.String(), Sent: culprit.sent,
		TicksOff: culprit.took - beside.took, Beside: beside.body.ID, BesideKind: beside.body.Kind.String(),
	}
}
