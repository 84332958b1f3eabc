package replay

import (
	"cmp"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Show plays a recording to a real player, in any mode and over any network.
// Step its Rig, and draw or measure its Client, as with a live game.
//
// The player takes the part of whoever made the recording. Its hand moves just
// early enough for each move to act on the tick on which it really did, so a
// prediction meets the same server that it would have met then.
type Show struct {
	Rig    *rig.Rig
	Client *rig.Client
	// MidGame is true if the show begins after the scene did. Sync off then
	// starts from rounded poses, and may diverge with every message on time.
	MidGame bool

	file  *File
	stage *stage
	ahead *script // the recording, as far ahead as the player's hand
	held  rules.ID
	// unsync, while not zero, is the tick at which to switch sync off.
	unsync rules.Tick
}

// NewShow joins a player, and has the recording begin at start on the rig's
// next step. The seed decides the network's luck, and client.Input is ignored.
func NewShow(f *File, start time.Duration, seed uint64, client rig.ClientConfig) (*Show, error) {
	s := &Show{file: f, stage: newStage(newScript(f, start), protagonist(f, start)), ahead: newScript(f, start)}
	var err error
	if s.Rig, err = rig.New(rig.Config{Host: s.stage, Seed: seed}); err != nil {
		return nil, err
	}
	// Bodies already in flight have velocities that only a few snapshots can
	// tell, so in mid-game sync goes off a moment late, as if by the S key.
	s.MidGame = !justBegun(&s.ahead.room)
	underway := client.Player.Mode == player.Off && s.MidGame
	if underway {
		client.Player.Mode = player.Snap
	}
	if h := s.ahead.room.Hand(s.stage.protagonist); h != nil {
		s.stage.playerHand = rules.HandState{Name: h.Name, Hue: h.Hue}
	}
	client.Input = s.input
	s.Client = s.Rig.Join(client)
	s.Rig.Start()
	s.stage.begin()
	if underway {
		s.unsync = s.stage.opening + rules.TickRate/10
	}
	return s, s.Err()
}

func justBegun(room *rules.Snapshot) bool {
	for i := range room.Bodies {
		if room.Bodies[i].Born != room.Tick {
			return false
		}
	}
	return true
}

// Err returns what has stopped the show, if anything has.
func (s *Show) Err() error {
	return s.file.blame(cmp.Or(s.stage.script.cursor.Err(), s.stage.err, s.Client.Err))
}

func (s *Show) input(_ time.Time, f *player.Frame) player.Input {
	if s.unsync != 0 && f.Tick >= s.unsync {
		s.unsync = 0
		s.Client.Player.SetMode(player.Off)
	}
	if s.stage.opening == 0 {
		return player.Input{}
	}
	s.ahead.advance(s.stage.elapsed() + rules.Ticks(max(f.Stats.Lead, f.Stats.RTT/2)))
	room := &s.ahead.room
	hand := room.Hand(s.stage.protagonist)
	if hand == nil {
		return player.Input{}
	}
	in := player.Input{Pointer: hand.Pos, Pointing: hand.Shown}
	held := s.held
	s.held = 0
	for _, g := range room.Grips {
		// The ball stays with an extra: its owner would simulate it afresh,
		// and it would leave its recorded path.
		b := room.Body(g.Body)
		if g.Player != hand.Player || b == nil || b.OwnerSimulated {
			continue
		}
		in.Pointer = g.Target
		if held == b.ID {
			in.Grab, s.held = true, held
		} else if drawn := f.Body(s.stage.idOf(b)); held == 0 && drawn != nil {
			// Press on the recorded point of the body, wherever this player draws it.
			in.Pointer, in.Grab, s.held = drawn.Pose.ToWorld(g.Anchor), true, b.ID
		}
	}
	return in
}
