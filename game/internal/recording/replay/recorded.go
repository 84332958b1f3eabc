package replay

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// recorded is a rig's host that only reads the file: its states stand for the
// server, and its frames are measured against them as a player's would be.
type recorded struct {
	file   *File
	script *script
	tick   rules.Tick // from the start of the file
	lead   rules.Tick // of the server over the states that had reached the player

	cursor *tape.Cursor
}

// newRecorded returns a host whose first tick is at a time of the file.
func newRecorded(f *File, from time.Duration) *recorded {
	r := &recorded{file: f, script: newScript(f, from), cursor: f.tape.Cursor(), tick: rules.Ticks(from) - 1}
	r.cursor.Seek(rules.Duration(r.tick))
	if f.byPlayer {
		r.lead = rules.Ticks(f.Network().RTT / 2)
	}
	return r
}

func (*recorded) Accept(netsync.Link) {}

func (r *recorded) Update(now time.Time) time.Time {
	r.tick++
	r.script.advance(r.tick + r.lead)
	return now
}

func (r *recorded) Snapshot(into *rules.Snapshot) {
	into.CopyFrom(&r.script.room)
	into.Tick = r.script.offset + r.tick + r.lead // a room at rest ticks on, and sends nothing
	for i := range into.Bodies {
		b := &into.Bodies[i]
		b.Motion = r.script.motion(b.ID)
		// A player counts a body as theirs from asking for it, before the server does.
		if !b.OwnerSimulated && into.Grip(b.ID) == nil {
			b.Owner = netsync.Nobody
		}
	}
}

// draw fills out with the frame that was on screen, and reports whether it is a new one.
func (r *recorded) draw(out *player.Frame) (fresh bool) {
	at := rules.Duration(r.tick)
	for track, ok := r.cursor.Next(at); ok; track, ok = r.cursor.Next(at) {
		fresh = fresh || track == drawnTrack
	}
	r.file.frame(r.cursor, at, out)
	return fresh || !r.file.byPlayer
}

func (r *recorded) input(time.Time, *player.Frame) (in player.Input) {
	input(r.cursor.Record(inputTrack), &in, true)
	return in
}
