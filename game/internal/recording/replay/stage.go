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

	followed rules.PlayerID // in the recording
	player   rules.PlayerID // who takes their part
	hands    map[rules.PlayerID]*netsync.Object[rules.HandState]
}

// maxHands bounds the cost of a crowded room. What further players hold still moves.
const maxHands = 32

// newStage returns a stage. A bare one sends only the hands, over a room that is empty
// and that a client in lockstep can therefore compute.
func newStage(script *script, followed rules.PlayerID, bare bool) (s *stage, err error) {
	s = &stage{script: script, followed: followed, hands: map[rules.PlayerID]*netsync.Object[rules.HandState]{}}
	if err := script.room.Room.Map.Err(); err != nil {
		return nil, err
	}
	s.server, err = rules.Game.NewServer(rules.State{Room: script.room.Room}, rollback.ServerConfig{
		ServerConfig: netsync.ServerConfig{Simulate: s.advance, Joined: s.join, Logger: slog.New(slog.DiscardHandler)},
	})
	if err == nil && !bare {
		s.server.Script = s.act
	}
	return s, err
}

// Accept takes the player's link.
func (s *stage) Accept(link netsync.Link) { s.server.Accept(link) }

// Update runs a tick.
func (s *stage) Update(now time.Time) time.Time { return s.server.Update(now) }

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

func (s *stage) join(id rules.PlayerID, _ netsync.Link) {
	s.player = id
	hand := rules.HandState{Player: id}
	if h := s.script.room.Hand(s.followed); h != nil {
		hand.Name, hand.Hue = h.Name, h.Hue
	}
	_, err := rules.Hands.SpawnWith(s.server, hand, netsync.Origin{Owner: id})
	s.check(err)
}

// part returns who a recorded player is on the stage.
func (s *stage) part(recorded rules.PlayerID) rules.PlayerID {
	switch recorded {
	case netsync.Nobody:
		return netsync.Nobody
	case s.followed:
		return s.player
	}
	return s.player + recorded
}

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
	s.showHands()
}

// showHands keeps an object for each of the other players' hands.
func (s *stage) showHands() {
	for o := range rules.Hands.All(s.server) {
		if id := o.State().Player - s.player; id != 0 && s.room.Hand(id) == nil {
			delete(s.hands, id)
			s.check(o.Destroy())
		}
	}
	for _, h := range s.room.Hands {
		state := rules.HandState{Pos: h.Pos, Shown: h.Shown, Holding: h.Holding, Player: s.part(h.Player), Name: h.Name, Hue: h.Hue}
		if o := s.hands[h.Player]; o != nil {
			o.SetRate(rules.HandRate(len(s.room.Hands)))
			s.check(o.Set(state))
		} else if h.Player != s.followed && h.Player != netsync.Nobody && len(s.hands) < maxHands {
			var err error
			s.hands[h.Player], err = rules.Hands.Spawn(s.server, state)
			s.check(err)
		}
	}
}
