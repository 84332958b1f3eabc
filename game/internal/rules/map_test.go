package rules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func sampleMap(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/map-v1" + rules.CompiledExtension)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Replays and exported labs keep such bytes. If this fails, mend the code.
func TestAMapOfVersion1StillOpens(t *testing.T) {
	m := rules.DecodeMap(string(sampleMap(t)))
	l := rules.Room{Map: m}.Level()
	if m.Err() != nil {
		t.Fatal(m.Err())
	}
	b := l.Props[2]
	var joints []string
	for _, j := range l.Joints {
		joints = append(joints, fmt.Sprint(j.Kind, j.A, j.B, j.AtA, j.AtB))
	}
	got := fmt.Sprintf("%s %v %v %d %v; %v %v %.4f %v %v", l.Name, l.Arena.Max, l.Spout, len(l.Solids), joints, b.Kind, b.Pose.Pos(), b.Pose.Angle, b.Mass, b.Outline)
	want := "yard {800 960} {300 120} 3 [hinge 6 0 {-50 0} {510 200} hinge 6 7 {60 0} {-50 0}]; shape {123.3125 426.6875} 1.5708 6 " +
		"[{-26.6875 -26.6875} {37.3125 -26.6875} {37.3125 5.3125} {5.3125 5.3125} {5.3125 37.3125} {-26.6875 37.3125}]"
	if got != want {
		t.Errorf("it holds\n%s\nand should hold\n%s", got, want)
	}
}

func TestAMapOfVersion2StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/map-v2" + rules.CompiledExtension)
	m := rules.DecodeMap(string(data))
	if err != nil || m.Err() != nil {
		t.Fatal(err, m.Err())
	}
	l := rules.Room{Map: m}.Level()
	wheel := l.Build.Pieces[1]
	got := fmt.Sprintf("%s %v %v %v %q; %v %v %v; %d %d %v %.3f %v; %v %v; %v %v %v %v; %v", l.Name, l.SpawnRate, l.Lifetime, l.Rain, l.Skipped,
		l.Solids[0].OneWay, l.Solids[1].Pose, l.Solids[1].Size, len(l.Props), len(l.Joints), l.Joints[5].Kind, l.Joints[5].Axis, l.Joints[5].Max,
		l.Build.Blocks[0].Cell, l.Build.Blocks[0].Health, wheel.Kind, wheel.Hue, wheel.Pose, wheel.Still, l.Build.Joints[0].Joint)
	want := `joints 2.5 8s false ["1 marker (\"player\")"]; true {1400 300 0} {200 0.5}; 8 7 slider 0.785 100; ` +
		`{10 16} 3; wheel 23 {1020 648 0} false; {motor {0 0} {-80 10} 0 0 0 0 0 0 0 10 600000 0}`
	if got != want {
		t.Errorf("it holds\n%s\nand should hold\n%s", got, want)
	}
}

func FuzzAnyMapCanBePlayed(f *testing.F) {
	f.Add(sampleMap(f))
	f.Add(sampleMap(f)[:99])
	f.Add([]byte(rules.DefaultSettings(rules.Machines).Room().Map.Data()))
	second, err := os.ReadFile("testdata/map-v2" + rules.CompiledExtension)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(second)
	f.Add([]byte{2, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		m := rules.DecodeMap(string(data))
		if playMap(t, m, 30); m.Err() != nil {
			return
		}
		if _, err := rules.NewMap(rules.Room{Map: m}.Level()); err != nil {
			t.Errorf("it cannot be written again: %v", err)
		}
	})
}

// playMap checks that every prop's pose stays a number.
func playMap(t *testing.T, m *rules.Map, ticks int) {
	t.Helper()
	w := opening(t, rules.Settings{Scene: rules.Custom, Map: m})
	play(t, w, ticks)
	for b := range w.Bodies() {
		if p := b.Pose(); !(math.Abs(p.X+p.Y+p.Angle) < 1e9) {
			t.Fatalf("prop %d is at %v", b.Data.Prop, p)
		}
	}
}

func TestHingesAtTheLimitsOfAMapStayFinite(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
		level := rules.NewLevel(rules.Pour, rules.DefaultWidth)
		for i := range 8 {
			def := rules.Def{Kind: rules.KindShape, Shape: rules.Rectangle(pick(0.5, 30, 60000), pick(0.5, 30, 3000)), Mass: pick(0.001, 1, 1e6), Friction: pick(0, 100), Bounce: pick(0, 1)}
			level.Props = append(level.Props, rules.Body{Def: &def, Pose: rules.Pose{X: pick(0, 600), Y: pick(0, 300, 680)}})
			level.Joints = append(level.Joints, rules.BodyJoint{
				A: rules.ID(i + 1), B: rules.ID(random.IntN(i + 1)),
				Joint: rules.Joint{AtA: rules.Vec{X: pick(0, 15, 30000)}, AtB: rules.Vec{Y: pick(0, 15, 30000)}},
			})
		}
		m, err := rules.NewMap(level)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { playMap(t, m, 240) })
	}
}
