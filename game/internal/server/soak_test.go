//go:build !js

package server

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/store"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

var soakFor = flag.Duration("soak", 0, "run the soak test for this long, such as 10m")

const (
	soakBots  = 50
	soakRooms = 4
	soakSeed  = 1
)

// A ledger keeps the last few seconds of every room, to check the bots against.
type ledger struct {
	mu    sync.Mutex
	rooms map[string]*[4 * rules.TickRate]rules.Snapshot
}

func (l *ledger) note(room string, s *rules.Snapshot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ring := l.rooms[room]
	ring[int(s.Tick)%len(ring)].CopyFrom(s)
}

// heapWithout measures live memory, in MB, with the ledger's own thrown away.
func (l *ledger) heapWithout() float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, ring := range l.rooms {
		clear(ring[:])
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc) / 1e6
}

const tooOld, inexact = "it is too old to compare", "its poses differ"

// differs returns how a bot's frame is not the server's, or "".
func (l *ledger) differs(room string, got *rules.Snapshot) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	ring := l.rooms[room]
	switch want := &ring[int(got.Tick)%len(ring)]; {
	case got.Tick != want.Tick:
		return tooOld
	case got.Master != want.Master || len(got.Hands) != len(want.Hands):
		return "its players differ"
	case !slices.Equal(got.Blocks, want.Blocks):
		return "its blocks differ"
	case !slices.Equal(got.Joints, want.Joints):
		return "its joints differ"
	case len(got.Bodies) != len(want.Bodies):
		return "it has other bodies"
	case !slices.EqualFunc(got.Bodies, want.Bodies, sameBody):
		return inexact
	}
	return ""
}

func sameBody(got, want rules.Body) bool {
	const slack = 0.5001 // of a quantum
	// A ball's owner is ahead of the server, by design.
	return got.ID == want.ID && (got.Kind == rules.KindBall ||
		max(math.Abs(got.Pose.X-want.Pose.X), math.Abs(got.Pose.Y-want.Pose.Y)) <= slack*rules.Quantum &&
			math.Abs(math.Remainder(got.Pose.Angle-want.Pose.Angle, 2*math.Pi)) <= slack*rules.AngleQuantum)
}

type soakBot struct {
	*session.Session
	cable     *cable
	room      string
	habit     string // the behaviour's name, which its replacements keep so that the load is steady
	behaviour bot.Behaviour
	stalled   time.Time // until
	differs   string    // how its latest frame is not the server's
}

type soak struct {
	*stage
	random   *rand.Rand
	ledger   ledger
	bots     []*soakBot
	began    time.Time
	mishaps  map[string]int
	outcomes map[string]int
}

func (s *soak) enter(b *soakBot) {
	address, err := session.ParseAddress(b.cable.Addr().String() + "/" + b.room)
	must(s.t, err)
	b.behaviour, err = bot.New(b.habit, s.random.Uint64())
	must(s.t, err)
	b.Session = session.New(session.Config{Address: address, Player: player.Config{
		Mode:   player.Smooth,
		Logger: silence,
		OnSnapshot: func(got *rules.Snapshot) {
			// After a stall, frames are old for a while, by design.
			b.differs = s.ledger.differs(b.room, got)
			s.outcomes[b.differs]++
		},
	}})
}

// disturb does something to one bot. Stalls fall on both sides of the time-out.
func (s *soak) disturb(now time.Time) {
	b := s.bots[s.random.IntN(len(s.bots))]
	switch s.random.IntN(4) {
	case 0:
		s.mishaps["stalled"]++
		b.stalled = now.Add(time.Duration(s.random.Int64N(int64(12 * time.Second))))
	case 1:
		s.mishaps["cut"]++
		b.cable.cut()
	case 2:
		s.mishaps["vanished"]++
		b.cable.cut()
		fallthrough
	default:
		s.mishaps["replaced"]++
		b.Close()
		s.enter(b)
	}
}

func (s *soak) play(d time.Duration, disturbed bool) {
	for start, next := time.Now(), time.Now(); time.Since(start) < d; time.Sleep(30 * time.Millisecond) {
		now := time.Now()
		for _, b := range s.bots {
			if b.Status().State == session.Failed { // its cable was cut as it first joined
				b.Close()
				s.enter(b)
			}
			if now.After(b.stalled) {
				b.Update(now, b.behaviour.Next(now.Sub(s.began), b.Player().Frame()))
			}
		}
		if disturbed && now.After(next) {
			next = now.Add(300 * time.Millisecond)
			s.disturb(now)
		}
	}
}

// faults lists what keeps the bots from matching the server just now.
func (s *soak) faults() (faults []string) {
	if players := s.metric("boxfall_players"); players != soakBots {
		faults = append(faults, fmt.Sprintf("the server has %v players", players))
	}
	for i, b := range s.bots {
		if b.differs != "" || b.Status().State != session.Playing {
			faults = append(faults, fmt.Sprintf("bot %d is %v: %s", i, b.Status(), b.differs))
		}
	}
	return faults
}

// soakLimits bound what the bots build, and the rooms start just short of them. Each bot keeps
// kilobytes for each object, so rooms that were still filling would pass for a leak.
var soakLimits = world.Limits{Blocks: 80, Pieces: 40}

// nearlyFull returns a world file in which those rooms have such a build.
func nearlyFull(t *testing.T, rooms ...string) string {
	t.Helper()
	var build rules.Build
	for i := range int16(soakLimits.Blocks - 8) {
		column := i%12 + i/36*20 // in the top corners
		build.Blocks = append(build.Blocks, rules.Block{Cell: rules.Cell{X: column, Y: i % 36 / 12}, Health: rules.BlockHealth})
	}
	for i := range soakLimits.Pieces - 4 {
		at := rules.Vec{X: float64(45 + 70*(i%18)), Y: float64(200 + 110*(i/18))}
		build.Pieces = append(build.Pieces, rules.Body{Def: rules.KindDomino.Def(), Pose: rules.Pose{X: at.X, Y: at.Y}})
		build.Joints = append(build.Joints, rules.BodyJoint{A: rules.ID(i + 1), Joint: rules.Joint{Kind: rules.Hinge, AtB: at}})
	}
	path := filepath.Join(t.TempDir(), "world.db")
	file, err := store.Open(path)
	must(t, err)
	for _, room := range rooms {
		must(t, file.Save(room, rules.SavedRoom{Builds: map[string]rules.Build{rules.Sandbox.String(): build}}))
	}
	must(t, file.Close())
	return path
}

// The figures are the whole process's: the server's and the bots'.
func TestSoak(t *testing.T) {
	if *soakFor == 0 {
		t.Skip("run with -soak 10m -timeout 20m")
	}
	s := &soak{random: rand.New(rand.NewPCG(soakSeed, 0)), began: time.Now(), mishaps: map[string]int{}, outcomes: map[string]int{}}
	s.ledger.rooms = map[string]*[4 * rules.TickRate]rules.Snapshot{}
	rooms := [soakRooms]string{"main", "den", "attic", "箱"}
	for _, room := range rooms {
		s.ledger.rooms[room] = new([4 * rules.TickRate]rules.Snapshot)
	}
	s.stage = start(t, Config{
		Settings: rules.DefaultSettings(rules.Sandbox),
		World:    nearlyFull(t, rooms[:]...),
		Limits:   Limits{Room: soakLimits},
		Pprof:    true,
		Logger:   silence,
		onTick:   s.ledger.note,
	})
	t.Logf("profiles are at %s/debug/pprof/", s.URLs()[0])
	habits := append(bot.Names(), "tinker") // twice as many as of the others
	for i := range soakBots {
		b := &soakBot{cable: s.newCable(), room: rooms[i%soakRooms], habit: habits[(i/soakRooms+i%soakRooms)%len(habits)]}
		s.enter(b)
		defer func() { b.Close() }()
		s.bots = append(s.bots, b)
	}

	const samples = 10
	var heap, goroutines [samples]float64
	for i := range samples {
		s.play(*soakFor/samples, true)
		heap[i], goroutines[i] = s.ledger.heapWithout(), float64(runtime.NumGoroutine())
		t.Logf("%4.0f s: %.1f MB, %.0f goroutines, %.0f players, %.0f objects",
			time.Since(s.began).Seconds(), heap[i], goroutines[i], s.metric("boxfall_players"), s.metric("boxfall_objects"))
	}
	for name, series := range map[string][samples]float64{"memory": heap, "goroutines": goroutines} {
		if early, late := slices.Max(series[1:4]), slices.Max(series[samples-3:]); late > 1.15*early {
			t.Errorf("seed %d: %s grew from %.1f to %.1f", soakSeed, name, early, late)
		}
	}

	// While they all still play, every bot's latest frame must be the server's.
	for _, b := range s.bots {
		b.differs = "it has had no frame"
	}
	for deadline := time.Now().Add(patience); ; {
		s.play(time.Second, false)
		faults := s.faults()
		if len(faults) == 0 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("seed %d: %s", soakSeed, strings.Join(faults, "; "))
		}
	}
	t.Logf("%v; frames, by how they differed: %#v", s.mishaps, s.outcomes)
	// Only a bandwidth cap may round a pose, and nothing may get the rest wrong.
	for how, frames := range s.outcomes {
		if how != "" && how != tooOld && how != inexact {
			t.Errorf("seed %d: in %d frames %s", soakSeed, frames, how)
		}
	}
	if failures := s.metric("boxfall_room_failures_total"); failures > 0 {
		t.Errorf("seed %d: %v rooms failed", soakSeed, failures)
	}
}
