package replay

import (
	"cmp"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// DefaultSeed decides the network's luck, unless a report is given another.
const DefaultSeed = 1

// A ShowConfig and a file together decide a game, to the last bit.
type ShowConfig struct {
	Source  Source
	Network Network
	Seed    uint64
	// Start is where a show of Recorded begins. A sync mode is always computed
	// from the beginning.
	Start time.Duration
	// OnSnapshot is the player's, if there is one.
	OnSnapshot func(*rules.Snapshot)
	// OnSample sees each drawn body that can be compared with the recorded one.
	OnSample func(rig.Sample)
}

// WarmUp is how long before a part a show must begin to measure it. A frame is
// compared with states from as long ago as its client was behind.
const WarmUp = 4 * time.Second

// A Show plays a recording from its start, a tick at a time. The window, the
// report and clips all get their pictures from one, and a part of a game is had by
// stepping up to it, so an instant looks the same wherever it is seen.
//
// In a sync mode a real player takes the part of whoever made the recording. Its
// hand moves just early enough for each move to act on the tick on which it really
// did, so a prediction meets the same server that it would have met then.
type Show struct {
	Rig    *rig.Rig
	Client *rig.Client // with no Player, for Recorded
	// MidGame is true if the recording begins after the scene did. Sync off then
	// starts from rounded poses, and may diverge with every message on time.
	MidGame bool

	file     *File
	steps    rules.Tick
	script   *script   // what the server has
	recorded *recorded // nil in a sync mode, and the rest nil for Recorded
	stage    *stage
	ahead    *script // the recording, as far ahead as the player's hand
	held     rules.ID
	// unsync, while not zero, is the tick at which to switch sync off.
	unsync rules.Tick
}

// NewShow returns a show whose first step is the recording's first tick.
func NewShow(f *File, c ShowConfig) (s *Show, err error) {
	s = &Show{file: f}
	if c.Source == Recorded {
		s.recorded = newRecorded(f, max(c.Start, 0))
		s.steps, s.script = s.recorded.tick+1, s.recorded.script
		if s.Rig, err = rig.New(rig.Config{Host: s.recorded}); err != nil {
			return nil, err
		}
		s.Client = s.Rig.Spectate()
		s.Client.Input, s.Client.OnSample = s.recorded.input, s.known(c.OnSample)
		return s, nil
	}
	s.script, s.ahead = newScript(f, 0), newScript(f, 0)
	s.stage = newStage(s.script, followedPlayer(f))
	if s.Rig, err = rig.New(rig.Config{Host: s.stage, Seed: c.Seed}); err != nil {
		return nil, err
	}
	client := rig.ClientConfig{
		Player: player.Config{Mode: c.Source.Mode(), Seed: c.Seed, OnSnapshot: c.OnSnapshot},
		Net:    c.Network.Conditions, Datagram: c.Network.Datagram, Input: s.input, OnSample: s.known(c.OnSample),
	}
	// Bodies already in flight have velocities that only a few snapshots can
	// tell, so in mid-game sync goes off a moment late, as if by the S key.
	s.MidGame = !justBegun(&s.ahead.room)
	underway := client.Player.Mode == player.Off && s.MidGame
	if underway {
		client.Player.Mode = player.Snap
	}
	if h := s.ahead.room.Hand(s.stage.followed); h != nil {
		s.stage.playerHand = rules.HandState{Name: h.Name, Hue: h.Hue}
	}
	s.Client = s.Rig.Join(client)
	if s.Rig.Start(); !s.Frame().Joined {
		return nil, fmt.Errorf("a player cannot join over this network: %s", c.Network.Describe())
	}
	s.stage.begin()
	if underway {
		s.unsync = s.stage.opening + rules.TickRate/10
	}
	return s, s.err()
}

// Step runs a tick, and returns what has stopped the show, if anything has.
func (s *Show) Step() error {
	s.Rig.Step()
	if s.steps++; s.recorded != nil {
		s.recorded.draw(s.Client)
	}
	return s.err()
}

// known passes on the samples of moments that the file has. A prediction near its
// end has nothing to be compared with.
func (s *Show) known(onSample func(rig.Sample)) func(rig.Sample) {
	return func(sample rig.Sample) {
		if onSample != nil && s.script.knows(float64(s.script.tick-s.Server().Tick)+sample.Body.At) {
			onSample(sample)
		}
	}
}

// Film returns a camera on a show. Its nth shot is of the recording's tick when(n).
func Film(f *File, c ShowConfig, when func(n int) rules.Tick) (*shot.Camera, error) {
	var camera *shot.Camera
	c.OnSample = func(sample rig.Sample) {
		if camera != nil {
			camera.Add(sample)
		}
	}
	show, err := NewShow(f, c)
	camera = shot.NewCamera(show, when)
	return camera, err
}

// Tick returns the recording's tick that was last run, counted from its start.
func (s *Show) Tick() rules.Tick { return s.steps - 1 }

// Server returns the server's room on that tick.
func (s *Show) Server() *rules.Snapshot { return s.Rig.Server() }

// BytesKnown reports whether the client has so far been sent what its mode would be.
func (s *Show) BytesKnown() bool {
	return s.recorded == nil && (!s.stage.rerun.drove || s.Client.Player.Mode() != player.Lockstep)
}

// Frame returns the picture of the last step.
func (s *Show) Frame() *player.Frame {
	if s.recorded != nil {
		return &s.recorded.frame
	}
	return s.Client.Player.Frame()
}

func justBegun(room *rules.Snapshot) bool {
	for i := range room.Bodies {
		if room.Bodies[i].Born != room.Tick {
			return false
		}
	}
	return true
}

func (s *Show) err() error {
	if s.recorded != nil {
		return s.file.blame(cmp.Or(s.recorded.script.cursor.Err(), s.recorded.cursor.Err(), s.recorded.frame.Room.Map.Err()))
	}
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
	hand := room.Hand(s.stage.followed)
	if hand == nil {
		return player.Input{}
	}
	in := player.Input{Pointer: hand.Pos, Pointing: hand.Shown}
	held := s.held
	s.held = 0
	for _, g := range room.Grips {
		// The ball stays with an otherPlayer: its owner would simulate it afresh,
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
