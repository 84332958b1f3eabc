package replay

import (
	"cmp"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// playRecorded returns a game that only reads the file: its states stand for the server,
// and its frames are measured against them as a player's would be.
func (f *File) playRecorded(from time.Duration) *shot.Game {
	from = max(from, 0)
	g, cursor := &shot.Game{Tick: rules.Ticks(from) - 1}, f.tape.Cursor()
	cursor.Seek(rules.Duration(g.Tick))
	host := &recordedServer{states: newStateReader(f, from), tick: g.Tick}
	if f.byPlayer { // the server was ahead of the states that had reached the player
		host.tick += rules.Ticks(f.Network().RTT / 2)
	}
	g.Rig, _ = rig.New(rig.Config{Host: host}) // only a rig's own world can fail

	g.DrawWith(func(frame *player.Frame) bool {
		at, fresh := rules.Duration(g.Tick), !f.byPlayer
		for track, ok := cursor.Next(at); ok; track, ok = cursor.Next(at) {
			fresh = fresh || track == drawnTrack
		}
		f.frame(cursor, at, frame)
		g.Client.Input(g.Rig.Now(), frame) // for a meter that listens to it
		return fresh
	})
	g.Client.Input = func(time.Time, *player.Frame) (in player.Input) {
		input(cursor.Record(inputTrack), &in, true)
		return in
	}
	g.AfterTick(func() error { return f.blame(cmp.Or(host.states.cursor.Err(), cursor.Err(), g.Frame.Room.Map.Err())) })
	host.states.limit(g)
	return g
}

// A recordedServer is a rig's host that has no clients. Its ticks are the file's own.
type recordedServer struct {
	states *stateReader
	tick   rules.Tick // from the start of the file
}

func (*recordedServer) Accept(netsync.Link) {}

func (r *recordedServer) Update(now time.Time) time.Time {
	r.tick++
	r.states.advance(r.tick)
	return now
}

func (r *recordedServer) Snapshot(into *rules.Snapshot) {
	into.CopyFrom(&r.states.room)
	into.Tick = r.states.offset + r.tick // a room at rest ticks on, and sends nothing
	for i := range into.Bodies {
		b := &into.Bodies[i]
		b.Motion = r.states.motion(b.ID)
		// A player counts a body as theirs from asking for it, before the server does.
		if !b.OwnerSimulated && into.Grip(b.ID) == nil {
			b.Owner = netsync.Nobody
		}
	}
}
