package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// sightings are the poses that one client decoded, by tick.
type sightings struct {
	poses map[rules.Tick][]rules.Pose
	last  rules.Tick
}

func (s *sightings) watcher() player.Config {
	s.poses = map[rules.Tick][]rules.Pose{}
	return player.Config{Mode: player.Snap, OnSnapshot: func(snapshot *rules.Snapshot) {
		poses := make([]rules.Pose, len(snapshot.Bodies))
		for i := range poses {
			poses[i] = snapshot.Bodies[i].Pose
		}
		s.poses[snapshot.Tick], s.last = poses, snapshot.Tick
	}}
}

// rounding is how many quanta a pose that was sent may be from the server's.
const rounding = 0.5001

func samePose(a, b rules.Pose, quanta float64) bool {
	return max(math.Abs(a.X-b.X), math.Abs(a.Y-b.Y)) <= quanta*rules.Quantum &&
		math.Abs(math.Remainder(a.Angle-b.Angle, 2*math.Pi)) <= quanta*rules.AngleQuantum
}

// verify compares one tick with the truth, and returns how many poses it had.
func (s *sightings) verify(exact *rules.Snapshot) (int, error) {
	poses, ok := s.poses[exact.Tick]
	if ok && !slices.EqualFunc(poses, exact.Bodies, func(p rules.Pose, b rules.Body) bool { return samePose(p, b.Pose, rounding) }) {
		return 0, fmt.Errorf("on tick %d a client differs from the server", exact.Tick)
	}
	return len(poses), nil
}

// A reference is a second run of the served scene, on virtual time. Nobody touched
// a box, so it is the same to the bit, and the server need not write a trace.
type reference struct {
	verified int // poses that the clients got right
	settings rules.Settings
	packets  [][]byte // all that a client who joins the full room is sent
}

// A tap keeps what a link receives.
type tap struct {
	netsync.Link
	packets *[][]byte
}

func (t tap) Receive() ([]byte, error) {
	packet, err := t.Link.Receive()
	if packet != nil {
		*t.packets = append(*t.packets, bytes.Clone(packet))
	}
	return packet, err
}

func playReference(ctx context.Context, settings rules.Settings, span time.Duration, seen []sightings) (ref reference, err error) {
	var wrong error
	ref.settings = settings
	full := rules.Ticks(settings.Lifetime)
	w, err := world.New(world.Config{Settings: settings, OnTick: func(exact *rules.Snapshot) {
		for i := range seen {
			n, err := seen[i].verify(exact)
			ref.verified, wrong = ref.verified+n, cmp.Or(wrong, err)
		}
	}})
	if err != nil {
		return ref, err
	}
	end := full + rules.Ticks(span)
	for _, s := range seen {
		end = max(end, s.last)
	}

	network := simnet.New(1)
	var client *netsync.Client
	for tick := range end {
		if tick == full {
			path := network.Stream(simnet.Conditions{})
			w.Accept(path.Server())
			client = netsync.NewClient(rules.Schema, tap{path.Client(), &ref.packets}, netsync.ClientConfig{Drain: true})
		}
		next := w.Update(network.Now())
		if client != nil {
			err = client.Update(network.Now())
		}
		if err := cmp.Or(err, wrong, ctx.Err()); err != nil {
			return ref, err
		}
		network.Advance(next.Sub(network.Now()))
	}
	if ref.verified == 0 {
		return ref, errors.New("the decoding clients saw no boxes")
	}
	return ref, nil
}
