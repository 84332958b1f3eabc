// Package lab is the state behind the split screen: a server and two clients in
// one process, on virtual time that can be slowed, paused and stepped. It draws
// nothing and reads no clock.
//
// One person's input goes to both clients. But a box has one owner, and one
// press should make one box, so only the client in the better mode passes
// requests on. The other loses nothing by it: without prediction a client draws
// a held box the same way whoever holds it. [Lab.Race] has both ask.
package lab

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Side is one of the two clients.
type Side int

// The sides.
const (
	Left Side = iota
	Right
)

func (s Side) String() string { return [...]string{"Left", "Right"}[s] }

// Settings are all that it takes to set up an experiment again.
type Settings struct {
	Room  rules.Settings // the scene, the seed and the rest
	Modes [2]player.Mode // by Side
	Links [2]Link        // likewise
}

// A Link is one client's simulated network, and how its state crosses that.
type Link struct {
	Net      simnet.Conditions
	Datagram bool // a lost packet is dropped, where a stream would wait for it
}

// Transport returns the real transport that the link stands for.
func (l Link) Transport() session.Transport {
	if l.Datagram {
		return session.UDP
	}
	return session.WS
}

// Streams returns a stream on that network for each client.
func Streams(net simnet.Conditions) [2]Link { return [2]Link{{Net: net}, {Net: net}} }

// DefaultSettings returns those of the first lesson, in the sandbox.
func DefaultSettings() Settings {
	return Settings{Room: rules.DefaultSettings(rules.Sandbox), Modes: lessons[0].Modes, Links: lessons[0].Links}
}

// Validate returns an error that names what is wrong with the settings.
func (s Settings) Validate() error {
	for _, m := range s.Modes {
		if !m.Valid() {
			return fmt.Errorf("there is no %v", m)
		}
	}
	return errors.Join(s.Room.Validate(), cmp.Or(s.Links[Left].Net.Validate(), s.Links[Right].Net.Validate()))
}

// A Tap sees what each client receives, does and draws, on virtual time.
type Tap interface {
	Received(side Side, now time.Time, s *rules.Snapshot)
	Played(side Side, now time.Time, in player.Input, f *player.Frame)
}

// A Lab is one running experiment. Its fields may be changed at any time.
type Lab struct {
	Paused bool
	Speed  float64 // virtual seconds to a real one
	Race   bool    // both clients pass on every request, and compete
	Tap    Tap     // may be nil

	settings Settings
	monitor  func(netsync.Record)
	rig      *rig.Rig
	clients  [2]*rig.Client
	input    player.Input
	owed     time.Duration // virtual time that has passed and not been run
}

// New starts an experiment. The monitor, if any, is the server's.
func New(s Settings, monitor func(netsync.Record)) (*Lab, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	l := &Lab{Speed: 1, monitor: monitor}
	return l, l.start(s)
}

// Restart begins again with a new server and the present settings.
// While paused, it runs on until the scene has reached both clients.
func (l *Lab) Restart() error {
	if err := l.start(l.Settings()); err != nil || !l.Paused {
		return err
	}
	scene := len(l.Server().Bodies)
	left, right := l.settings.Links[Left].Net, l.settings.Links[Right].Net
	for range rules.Ticks(max(left.RTT+left.Jitter, right.RTT+right.Jitter) + time.Second) {
		if min(len(l.Player(Left).Frame().Bodies), len(l.Player(Right).Frame().Bodies)) >= scene {
			break
		}
		l.rig.Step()
	}
	return nil
}

func (l *Lab) start(s Settings) error {
	r, err := rig.New(rig.Config{World: world.Config{Settings: s.Room, Monitor: l.monitor}, Seed: s.Room.Seed})
	if err != nil {
		return err
	}
	l.settings, l.rig, l.input = s, r, player.Input{}
	for _, side := range []Side{Left, Right} {
		l.clients[side] = r.Join(l.clientConfig(side))
	}
	r.Start()
	r.Step()
	return nil
}

func (l *Lab) clientConfig(side Side) rig.ClientConfig {
	s := &l.settings
	var in player.Input
	return rig.ClientConfig{
		Net: s.Links[side].Net, Datagram: s.Links[side].Datagram,
		Player: player.Config{
			Hello: rules.Hello{Name: side.String()}, Mode: s.Modes[side], Seed: s.Room.Seed + uint64(side),
			OnSnapshot: func(snapshot *rules.Snapshot) {
				if l.Tap != nil {
					l.Tap.Received(side, l.rig.Now(), snapshot)
				}
			},
		},
		Input: func(_ time.Time, f *player.Frame) player.Input {
			in = l.inputFor(side, f)
			return in
		},
		OnFrame: func(f *player.Frame) {
			if l.Tap != nil {
				l.Tap.Played(side, l.rig.Now(), in, f)
			}
		},
	}
}

// Settings returns the settings as they are now.
func (l *Lab) Settings() Settings {
	s := l.settings
	for side, client := range l.clients {
		s.Modes[side] = client.Player.Mode()
	}
	if scene := l.Server().Room.Scene; scene != s.Room.Scene {
		s.Room.Scene, s.Room.SpawnRate = scene, rules.DefaultSettings(scene).SpawnRate
	}
	return s
}

// SetLinks changes the clients' links, in mid-game.
func (l *Lab) SetLinks(links [2]Link) {
	l.settings.Links = links
	for side, client := range l.clients {
		client.Path.Set(links[side].Net)
		client.Path.SetDatagrams(links[side].Datagram)
	}
}

// Server returns the server's own view of the room.
func (l *Lab) Server() *rules.Snapshot { return l.rig.Server() }

// Player returns a client, to draw it or to change its mode.
func (l *Lab) Player(side Side) *player.Player { return l.clients[side].Player }

// Err returns why a client's connection ended, if one has.
func (l *Lab) Err() error { return errors.Join(l.clients[Left].Err, l.clients[Right].Err) }

// Update lets real time pass with that input. A click that falls between two
// ticks, as most do in slow motion, waits for the next.
func (l *Lab) Update(elapsed time.Duration, in player.Input) {
	const longest = time.Second / 15 // a slow machine runs slowly, rather than falling behind

	if old := l.input; old.Spawn || old.Place || old.Remove || old.Punch || old.Dismantle != 0 {
		in.Pointer, in.Pointing = old.Pointer, true
		in.Spawn, in.Place, in.Remove, in.Punch = old.Spawn, old.Place, old.Remove, old.Punch
		in.Prop, in.Dismantle = old.Prop, old.Dismantle
	}
	in.Clear, in.NextScene = in.Clear || l.input.Clear, in.NextScene || l.input.NextScene
	pouring := in.Pour
	in.Pour = pouring || l.input.Pour
	l.input = in
	if l.Paused {
		return
	}
	l.owed += time.Duration(float64(min(elapsed, longest)) * l.Speed)
	for tick := rules.Duration(1); l.owed >= tick; l.owed -= tick {
		l.input.Pour = l.input.Pour || pouring
		l.tick()
	}
}

// Step pauses, and runs one tick.
func (l *Lab) Step() {
	l.Paused = true
	l.tick()
}

func (l *Lab) tick() {
	l.rig.Step()
	in := l.input
	l.input = player.Input{Pointer: in.Pointer, Pointing: in.Pointing, Grab: in.Grab, Keep: in.Keep, HandOver: in.HandOver}
}

// Leader returns the client that passes requests on: the one that is holding
// something, or else the one in the better mode.
func (l *Lab) Leader() Side {
	left, right := l.Player(Left), l.Player(Right)
	if right.Frame().Held == 0 && (left.Frame().Held != 0 || left.Mode().Compare(right.Mode()) > 0) {
		return Left
	}
	return Right
}

func (l *Lab) inputFor(side Side, f *player.Frame) player.Input {
	in := l.input
	if !l.Race && side != l.Leader() {
		in = player.Input{Pointer: in.Pointer, Pointing: in.Pointing}
	}
	master := f.Me == f.Master
	in.Clear, in.NextScene = master && l.input.Clear, master && l.input.NextScene
	return in
}
