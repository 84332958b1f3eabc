package replay

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// maxSlip is how far the recorded ticks may stray from the recorded times, as
// across a reconnection or on an overloaded server, before they are realigned.
const maxSlip = 2 * rules.TickRate

// A script gives the server's room for each tick of a file.
// It goes by the states' own ticks and not by when they arrived, which takes
// the recording player's network out again.
type script struct {
	room rules.Snapshot // the state that is due

	cursor  *tape.Cursor
	offset  rules.Tick // from the script's ticks to the file's
	next    rules.Snapshot
	nextDue rules.Tick
	ended   bool
}

func newScript(f *File) *script {
	s := &script{cursor: f.tape.Cursor()}
	f.state(s.cursor, 0, &s.room)
	s.offset = s.room.Tick - rules.Ticks(s.cursor.Time())
	s.read()
	return s
}

// advance moves on to a tick, counted from the start. It never goes back.
func (s *script) advance(tick rules.Tick) {
	for !s.ended && s.nextDue <= tick {
		s.room, s.next = s.next, s.room
		s.read()
	}
}

func (s *script) read() {
	for {
		track, ok := s.cursor.Next(tape.MaxLength)
		if s.ended = !ok; s.ended {
			return
		}
		if track == stateTrack {
			break
		}
	}
	room(s.cursor.Record(stateTrack), &s.next, true)
	arrival := rules.Ticks(s.cursor.Time())
	if slip := s.next.Tick - s.offset - arrival; slip > maxSlip || slip < -maxSlip || s.next.Tick < s.room.Tick {
		s.offset = s.next.Tick - arrival
	}
	s.nextDue = s.next.Tick - s.offset
}

// followedPlayer returns whose moves a Show's player makes: the one who made the
// recording or, in a server's, the first to hold something in two minutes.
func followedPlayer(f *File) rules.PlayerID {
	c := f.tape.Cursor()
	if f.byPlayer {
		var frame player.Frame
		f.frame(c, 0, &frame)
		return frame.Me
	}
	var grips []rules.Grip
	c.Seek(0)
	for ok := true; ok; _, ok = c.Next(2 * time.Minute) {
		if list(&c.Record(stateTrack)[gripTable], &grips, true, grip); len(grips) > 0 {
			return grips[0].Player
		}
	}
	return 0
}
