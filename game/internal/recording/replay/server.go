package replay

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// A server runs no physics. On each tick it makes its world what the file says, and
// package rollback sends that to one real player as it would any other world.
type server struct {
	rollback *rules.Server
	states   *stateReader
	room     rules.Snapshot // the file's, translated
	err      error
	// firstTick is the server's tick on which the recording starts, or 0 before that.
	firstTick rules.Tick

	followed rules.PlayerID                    // the recorded player whose part the real one takes
	players  map[rules.PlayerID]rules.PlayerID // who each recorded player is here
	standIns []*standIn
}

var quiet = slog.New(slog.DiscardHandler)

// newServer returns a server of a file. With inputsOnly it has the recorded players and
// their inputs in an empty room, which a client in lockstep can compute.
func newServer(f *File, inputsOnly bool) (s *server, err error) {
	s = &server{states: newStateReader(f, 0), followed: followedPlayer(f), players: map[rules.PlayerID]rules.PlayerID{}}
	state := rules.State{Room: s.states.room.Room}
	if err := state.Room.Map.Err(); err != nil {
		return nil, err
	}
	if inputsOnly {
		state.Room.Lifetime = 1
	}
	s.rollback, err = rules.Game.NewServer(state, rollback.ServerConfig{
		ServerConfig: netsync.ServerConfig{Simulate: s.advance, Joined: s.join, Logger: quiet},
	})
	if err != nil {
		return nil, err
	}
	s.rollback.Vet = func(id rules.PlayerID, in *rules.Input) { *in = inputOf(&s.room, id) }
	if !inputsOnly {
		s.rollback.Script = s.place
	}
	return s, nil
}

// Accept takes the player's link.
func (s *server) Accept(link netsync.Link) { s.rollback.Accept(link) }

// Update runs a tick.
func (s *server) Update(now time.Time) time.Time {
	s.updateStandIns(now)
	return s.rollback.Update(now)
}

// Snapshot copies the recorded room.
func (s *server) Snapshot(into *rules.Snapshot) {
	into.CopyFrom(&s.room)
	into.Tick = s.rollback.Tick()
	into.FillHands(s.rollback)
	into.Master = s.room.Master
}

func (s *server) check(err error) { s.err = cmp.Or(s.err, err) }

// translate copies a reader's room, with this server's players and ticks in place of the file's.
func (s *server) translate(from *stateReader, into *rules.Snapshot) {
	into.CopyFrom(&from.room)
	into.Tick, into.Master = s.firstTick+from.tick, s.player(from.room.Master)
	shift := s.firstTick + from.due - from.room.Tick
	for i := range into.Grips {
		into.Grips[i].Player = s.player(into.Grips[i].Player)
	}
	for i := range into.Joints {
		into.Joints[i].Driver = s.player(into.Joints[i].Driver)
	}
	for i := range into.Bodies {
		b := &into.Bodies[i]
		b.At, b.Born, b.Owner = float64(into.Tick), b.Born+shift, netsync.Nobody
		b.Motion = from.motion(b.ID)
		if b.Expires != 0 {
			b.Expires += shift
		}
		if g := into.Grip(b.ID); g != nil {
			b.Owner = g.Player
		}
	}
}

// advance reads on, before each tick.
func (s *server) advance() {
	if s.firstTick == 0 || s.err != nil {
		return
	}
	s.states.advance(s.rollback.Tick() - s.firstTick)
	s.translate(s.states, &s.room)
	if n := len(s.room.Bodies) + len(s.room.Blocks); n > rollback.MaxBodies {
		s.check(fmt.Errorf("%d bodies and blocks are too many to compute the modes", n))
	}
	s.check(s.room.Room.Map.Err())
}
