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

// A stage is a server that runs no physics, for one player. On each tick it makes its
// world what the script says, and package rollback sends that as it would any other.
type stage struct {
	server *rules.Server
	script *script
	room   rules.Snapshot // the script's, as cast
	err    error
	// opening is the server's tick on which the script starts, or 0 before that.
	opening rules.Tick

	followed rules.PlayerID                    // the recorded player whose part the real one takes
	parts    map[rules.PlayerID]rules.PlayerID // who each recorded player is here
	others   []*other
}

var quiet = slog.New(slog.DiscardHandler)

// newStage returns a stage. A bare one has the recorded players and their inputs in an
// empty room, which a client in lockstep can compute.
func newStage(script *script, followed rules.PlayerID, bare bool) (s *stage, err error) {
	s = &stage{script: script, followed: followed, parts: map[rules.PlayerID]rules.PlayerID{}}
	state := rules.State{Room: script.room.Room}
	if err := state.Room.Map.Err(); err != nil {
		return nil, err
	}
	if bare {
		state.Room.Lifetime = 1
	}
	s.server, err = rules.Game.NewServer(state, rollback.ServerConfig{
		ServerConfig: netsync.ServerConfig{Simulate: s.advance, Joined: s.join, Logger: quiet},
	})
	if err != nil {
		return nil, err
	}
	if s.server.Vet = s.vet; !bare {
		s.server.Script = s.act
	}
	return s, nil
}

// Accept takes the player's link.
func (s *stage) Accept(link netsync.Link) { s.server.Accept(link) }

// Update runs a tick.
func (s *stage) Update(now time.Time) time.Time {
	s.updateOthers(now)
	return s.server.Update(now)
}

// Snapshot copies the recorded room.
func (s *stage) Snapshot(into *rules.Snapshot) {
	into.CopyFrom(&s.room)
	into.Tick = s.server.Tick()
	into.FillHands(s.server)
}

// begin has the script start on the next tick.
func (s *stage) begin() { s.opening = s.server.Tick() + 1 }

// elapsed returns the script's tick that the server has reached.
func (s *stage) elapsed() rules.Tick { return s.server.Tick() - s.opening }

func (s *stage) check(err error) { s.err = cmp.Or(s.err, err) }

// cast copies a script's room, with the stage's players and ticks in place of the file's.
func (s *stage) cast(from *script, into *rules.Snapshot) {
	into.CopyFrom(&from.room)
	into.Tick = s.opening + from.tick
	shift := s.opening + from.due - from.room.Tick
	for i := range into.Grips {
		into.Grips[i].Player = s.part(into.Grips[i].Player)
	}
	for i := range into.Joints {
		into.Joints[i].Driver = s.part(into.Joints[i].Driver)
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

// advance moves the script on, before each tick.
func (s *stage) advance() {
	if s.opening == 0 || s.err != nil {
		return
	}
	s.script.advance(s.elapsed())
	s.cast(s.script, &s.room)
	if n := len(s.room.Bodies) + len(s.room.Blocks); n > rollback.MaxBodies {
		s.check(fmt.Errorf("%d bodies and blocks are too many to compute the modes", n))
	}
	s.check(s.room.Room.Map.Err())
}
