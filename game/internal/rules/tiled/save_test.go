package tiled

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func save(t *testing.T, room *rules.Snapshot) []byte {
	t.Helper()
	data, err := Save(room)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// start returns a room as its scene starts.
func start(settings rules.Settings) *rules.Snapshot {
	room := &rules.Snapshot{Room: settings.Room()}
	level := room.Room.Level()
	add := func(bodies []rules.Body, joints []rules.BodyJoint) {
		id := func(p rules.ID) rules.ID {
			if p == 0 {
				return 0
			}
			return rules.ID(len(room.Bodies) + int(p))
		}
		for _, j := range joints {
			room.Joints = append(room.Joints, rules.BodyJoint{A: id(j.A), B: id(j.B), Joint: j.Joint, Placed: bodies[0].Placed})
		}
		for _, b := range bodies {
			b.ID = id(1)
			room.Bodies = append(room.Bodies, b)
		}
	}
	add(level.Props, level.Joints)
	add(level.Build.Pieces, level.Build.Joints)
	room.Blocks = slices.Clone(level.Build.Blocks)
	return room
}

// anyRoom returns a scene in which players have moved everything, and built at random.
func anyRoom(random *rand.Rand, maps []*rules.Map) *rules.Snapshot {
	settings := rules.DefaultSettings(rules.Scene(random.IntN(int(rules.Machines) + 1)))
	if random.IntN(2) == 0 {
		settings.Scene, settings.Map = rules.Custom, maps[random.IntN(len(maps))]
	}
	settings.Width, settings.SpawnRate = rules.MinWidth+random.IntN(3000), float64(random.IntN(3))*random.Float64()*50
	settings.Lifetime = rules.Duration(rules.Tick(random.IntN(3) * random.IntN(900)))
	room := start(settings)
	level := room.Room.Level()
	within := func(reach float64) float64 { return (2*random.Float64() - 1) * reach }
	point := func() rules.Vec {
		return rules.Vec{X: 1 + random.Float64()*(level.Width-2), Y: 1 + random.Float64()*(level.Arena.Max.Y-2)}
	}
	first := len(room.Bodies)
	for range random.IntN(20) {
		piece := rules.Body{Def: rules.PieceKinds[random.IntN(len(rules.PieceKinds))].Def(), Placed: true, Hue: rules.Hue(random.UintN(256)), Still: random.IntN(2) == 0}
		room.Bodies = append(room.Bodies, piece)
	}
	for i := range room.Bodies {
		at := point()
		room.Bodies[i].ID, room.Bodies[i].Pose = rules.ID(i+1), rules.Pose{X: at.X, Y: at.Y, Angle: within(30)}
	}
	for _, a := range room.Bodies[first:] {
		j := rules.BodyJoint{A: a.ID, Placed: true, Joint: rules.JointKind(random.IntN(int(rules.Suspension) + 1)).Usual()}
		j.AtA, j.AtB, j.Angle = rules.Vec{X: within(50), Y: within(8)}, point(), within(3)
		if b := room.Bodies[first+random.IntN(len(room.Bodies)-first)]; b.ID != a.ID {
			j.B, j.AtB = b.ID, b.Pose.ToLocal(a.Pose.ToWorld(j.AtA))
		}
		if random.IntN(2) == 0 {
			j.Min, j.Max, j.Length, j.Speed, j.Torque, j.Break = -random.Float64(), random.Float64(), 300*random.Float64(), within(9), 0, 5000
		}
		room.Joints = append(room.Joints, j)
	}
	for _, at := range []rules.Vec{level.Spout, point(), point(), {X: level.Width + 500}} {
		if cell := rules.CellAt(at); room.Block(cell) == nil {
			room.Blocks = append(room.Blocks, rules.Block{Cell: cell, Health: uint8(1 + random.IntN(rules.BlockHealth))})
		}
	}
	return room
}

// A fact is something about a room: words that must be equal, and numbers that must be near.
type fact struct {
	words           string
	places, numbers []float64
}

func facts(room *rules.Snapshot) []fact {
	l := room.Room.Level()
	all := []fact{{fmt.Sprint(l.Arena, l.Rain, room.Room.Lifetime, room.Blocks), []float64{l.Spout.X, l.Spout.Y}, []float64{room.Room.SpawnRate}}}
	for _, b := range slices.Concat(l.Solids, room.Bodies) {
		f := fact{
			words:   fmt.Sprint(b.Kind, b.Form, b.Hue, b.Placed, b.Still, b.Pinned, b.OneWay, b.OwnerSimulated),
			numbers: []float64{b.Mass, b.Friction, b.Bounce, b.Brake, b.Drag},
		}
		for _, c := range b.Outline {
			f.places = append(f.places, b.Pose.ToWorld(c).X, b.Pose.ToWorld(c).Y, b.Area()/1e3)
		}
		all = append(all, f)
	}
	for _, j := range room.Joints {
		all = append(all, fact{
			fmt.Sprint(j.Kind, j.A, j.B, j.Placed), []float64{j.AtA.X, j.AtA.Y, j.AtB.X, j.AtB.Y, j.Length},
			[]float64{j.Angle, j.Axis, j.Min, j.Max, j.Stiffness, j.Damping, j.Speed, j.Torque, j.Break},
		})
	}
	return all
}

func (f fact) same(other fact) bool {
	near := func(by float64) func(a, b float64) bool {
		return func(a, b float64) bool { return math.Abs(a-b) <= by }
	}
	return f.words == other.words && slices.EqualFunc(f.places, other.places, near(2*rules.Quantum)) && slices.EqualFunc(f.numbers, other.numbers, near(2e-4))
}

func TestAnyRoomSavedAndLoadedIsTheSameRoom(t *testing.T) {
	maps := []*rules.Map{
		load(t, "testdata/yard.tmx"), load(t, "testdata/joints.tmx"), load(t, "testdata/cases/polyline.tmx"),
		load(t, write(t, "a.tmx", []byte(mapOf(5, 5, painted("", "", "00000 00000 77000 00233 44444"))))),
	}
	for seed := range uint64(60) {
		room := anyRoom(rand.New(rand.NewPCG(seed, 0)), maps)
		want := facts(room)
		if room.Room.Lifetime != 0 {
			room.Bodies = append(room.Bodies, rules.Body{Def: rules.KindBox.Def()})
		}
		m := load(t, write(t, "saved.tmx", save(t, room)))
		l := levelOf(m)
		got := facts(start(rules.Settings{Scene: rules.Custom, Map: m, SpawnRate: l.SpawnRate, Lifetime: *l.Lifetime}))
		if len(got) != len(want) || len(l.Skipped) > 0 {
			t.Fatalf("seed %d: %d things became %d, and it skipped %q", seed, len(want), len(got), l.Skipped)
		}
		for i := range want {
			if !got[i].same(want[i]) {
				t.Fatalf("seed %d:\n%v became\n%v", seed, want[i], got[i])
			}
		}
	}
}

func TestTiledKeepsAllOfASavedRoom(t *testing.T) {
	path := write(t, "saved.tmx", save(t, start(rules.Settings{Scene: rules.Custom, Map: load(t, "testdata/joints.tmx")})))
	room := func(path string) []fact { return facts(start(rules.Settings{Scene: rules.Custom, Map: load(t, path)})) }
	if got, want := room(export(t, path, "json")), room(path); !slices.EqualFunc(got, want, fact.same) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

// The first release wrote the one file, and loaded it as the other.
func TestAMapThatAnEarlierReleaseSavedLoadsAsItDid(t *testing.T) {
	want, err := rules.NewMap(levelOf(rules.DecodeMap(string(sample(t, "saved-v1"+rules.CompiledExtension)))))
	if got := load(t, "testdata/saved-v1.tmx"); err != nil || got.Data() != want.Data() || len(levelOf(got).Props) != 10 {
		t.Errorf("got %v\nwant %v (%v)", levelOf(got), levelOf(want), err)
	}
}

func TestARoomTooFullToLoadIsNotSaved(t *testing.T) {
	room := &rules.Snapshot{Bodies: slices.Repeat([]rules.Body{{Def: rules.KindBox.Def()}}, rules.MaxProps+1)}
	if _, err := Save(room); err == nil || !strings.Contains(err.Error(), "1001 dynamic") {
		t.Errorf("got %v", err)
	}
}
