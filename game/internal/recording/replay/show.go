package replay

import (
	"cmp"
	"fmt"
	"math"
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
	Rig *rig.Rig
	// Client is the one that is measured. Player is the one that is on the network: the
	// same, unless the frames come from the file. For Recorded it is nil.
	Client, Player *rig.Client
	// MidGame is true if the recording begins after the scene did. Sync off then
	// starts from rounded poses, and may diverge with every message on time.
	MidGame bool

	file   *File
	steps  rules.Tick
	script *script      // what the server has
	frame  player.Frame // if Client is not the Player

	recorded *recorded // nil in a sync mode, and the rest nil for Recorded
	stage    *stage
	ahead    *script // the recording, as far ahead as the player's hand
	behind   *script // and as far behind as lockstep's picture
	moves    player.Input
	held     rules.ID
	built    uint64     // see buildSum
	unsent   rules.Tick // the last step on which lockstep was not sent all that it would have been
}

// NewShow returns a show that has yet to run its first tick.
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

	lockstep := c.Source.Mode() == player.Lockstep
	s.script, s.ahead = newScript(f, 0), newScript(f, 0)
	s.MidGame = !justBegun(&s.script.room)
	if s.stage, err = newStage(s.script, followedPlayer(f), lockstep); err != nil {
		return nil, f.blame(err)
	}
	if s.Rig, err = rig.New(rig.Config{Host: s.stage, Seed: c.Seed}); err != nil {
		return nil, err
	}
	s.Player = s.Rig.Join(rig.ClientConfig{
		Player: player.Config{Mode: c.Source.Mode(), Seed: c.Seed, OnSnapshot: c.OnSnapshot},
		Net:    c.Network.Conditions, Datagram: c.Network.Datagram,
	})
	s.Rig.Run(c.Network.Settling())
	if s.Rig.Start(); !s.Player.Player.Frame().Joined {
		return nil, fmt.Errorf("a player cannot join over this network: %s", c.Network.Describe())
	}
	if s.Client = s.Player; lockstep {
		s.Client, s.behind = s.Rig.Spectate(), newScript(f, 0)
		s.Player.Input = func(time.Time, *player.Frame) player.Input { return s.moves }
	}
	s.Client.Input, s.Client.OnSample = s.input, s.known(c.OnSample)
	s.stage.begin()
	return s, s.err()
}

// Step runs a tick, and returns what has stopped the show, if anything has.
func (s *Show) Step() error {
	s.Rig.Step()
	s.steps++
	if err := s.err(); err != nil || s.Client == s.Player {
		return err
	}
	fresh := true
	if s.recorded != nil {
		fresh = s.recorded.draw(&s.frame)
	} else {
		s.drawLockstep()
		if !s.sendSpawns() {
			s.unsent = s.steps
		}
	}
	s.Client.Drew(&s.frame)
	if fresh {
		s.moves = s.Client.Input(s.Rig.Now(), &s.frame)
		if s.Client.OnFrame != nil {
			s.Client.OnFrame(&s.frame)
		}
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

// BytesKnown reports whether, from a tick on, the player has been sent what its mode would be.
func (s *Show) BytesKnown(from rules.Tick) bool { return s.Player != nil && s.unsent <= from }

// Frame returns the picture of the last step.
func (s *Show) Frame() *player.Frame {
	if s.Client == s.Player {
		return s.Player.Player.Frame()
	}
	return &s.frame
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
		return s.file.blame(cmp.Or(s.recorded.script.cursor.Err(), s.recorded.cursor.Err(), s.frame.Room.Map.Err()))
	}
	return s.file.blame(cmp.Or(s.stage.script.cursor.Err(), s.stage.err, s.Player.Err))
}

// input makes the followed player's moves.
func (s *Show) input(_ time.Time, f *player.Frame) player.Input {
	// The input is stamped in the next update, a tick on, and acts on the tick after its stamp.
	due, part := math.Modf(s.Player.Player.Client().Net().InputClock().Seconds()*rules.TickRate + 2)
	s.ahead.advance(rules.Tick(due) - s.stage.opening)
	hand := s.ahead.room.Hand(s.stage.followed)
	if hand == nil {
		return player.Input{}
	}
	was := inputOf(&s.ahead.room, hand.Player)
	in := player.Input{Pointer: hand.Pos, Pointing: hand.Shown, Aimed: true, Drive: was.Drive}
	switch drawn := f.Body(was.Holding); {
	case was.Holding != 0 && was.Holding == s.held:
		in.Pointer, in.Pointing, in.Grab = was.Target, true, true
		if next := inputOf(&s.ahead.next, hand.Player); next.Holding == s.held && s.ahead.until == s.ahead.tick+1 {
			in.Pointer = was.Target.Add(next.Target.Sub(was.Target).Scale(part))
		}
	case s.held == 0 && drawn != nil:
		// Press on the recorded point of the body, wherever this player draws it.
		in.Pointer, in.Pointing, in.Grab, s.held = drawn.Pose.ToWorld(was.Anchor), true, true, drawn.ID
	default:
		s.held = 0
	}
	return in
}
