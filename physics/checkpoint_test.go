package physics_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

// A game is a space with its handles, on which a seed plays any of the API's calls.
type game struct {
	*physics.Space
	bodies map[uint64]*physics.Body // by tag
	grips  []*physics.Grip          // oldest first
	tags   uint64
	slept  int // times that a body was seen asleep
}

func newGame(t testing.TB) *game {
	return &game{Space: newArena(t).Space, bodies: map[uint64]*physics.Body{}}
}

// fork returns a game with the same handles, whose lists are its own.
func (g *game) fork() *game {
	return &game{Space: g.Space, bodies: maps.Clone(g.bodies), grips: slices.Clone(g.grips), tags: g.tags}
}

// adopt returns the game that goes on in a decoded copy of the space.
func (g *game) adopt(space *physics.Space) *game {
	copied := &game{Space: space, bodies: map[uint64]*physics.Body{}, grips: slices.Collect(space.Grips()), tags: g.tags}
	for b := range space.Bodies() {
		if b.Tag() != 0 {
			copied.bodies[b.Tag()] = b
		}
	}
	return copied
}

var shapes = []physics.Shape{
	physics.Box(side, side), physics.Box(side, side), physics.Box(side, side), physics.Box(90, 14), physics.Circle(14), physics.Ellipse(50, 24),
	physics.Outline(ell...),
}

// play makes that many calls, with steps between, and returns all that it saw.
func (g *game) play(seed uint64, calls int) []string {
	random := rand.New(rand.NewPCG(seed, 1))
	seen := g.events(nil)
	for range calls {
		g.call(random)
		for range []int{0, 1, 1, 2, 3, 10, 30, 150}[random.IntN(8)] {
			_ = g.StepCoarse([]int{1, 1, 1, 1, 1, 1, 0, 2, 4}[random.IntN(9)])
			seen = g.events(seen)
		}
		seen = append(seen, fmt.Sprintf("checksum %x", g.Checksum()))
		for j := range g.Joints() {
			seen = append(seen, fmt.Sprintf("joint %d: %x %v", j.Tag(), j.Force(), j.Def()))
		}
		for _, tag := range slices.Sorted(maps.Keys(g.bodies)) {
			b := g.bodies[tag]
			line := fmt.Sprintf("body %d: %x %x asleep %v", tag, b.Pose(), b.Motion(), b.Asleep())
			for _, c := range b.Contacts() {
				line += fmt.Sprintf(", touches %d by %x", c.Other.Tag(), c.Impulse)
			}
			if seen = append(seen, line); b.Asleep() {
				g.slept++
			}
		}
	}
	return seen
}

// events appends what the last step has to report.
func (g *game) events(seen []string) []string {
	for _, t := range slices.Concat(g.Began(), g.Ended()) {
		seen = append(seen, fmt.Sprintf("touch of %d and %d: %x %x %x %x", t.A.Tag(), t.B.Tag(), t.Point, t.Normal, t.Depth, t.Impulse))
	}
	for _, j := range g.Broken() {
		seen = append(seen, fmt.Sprintf("joint %d broke at %x", j.Tag(), j.Force()))
	}
	return seen
}

// call makes one call. Some are refused, such as a grip on a fixed body.
func (g *game) call(random *rand.Rand) {
	near := func(reach float64) physics.Vec {
		return physics.Vec{X: (2*random.Float64() - 1) * reach, Y: (2*random.Float64() - 1) * reach}
	}
	at, tags := near(100).Add(physics.Vec{X: 640, Y: floor - 110}), slices.Sorted(maps.Keys(g.bodies))
	pose := physics.Pose{X: at.X, Y: at.Y, Angle: random.Float64()}
	rarely := func() bool { return random.IntN(12) == 0 }
	choice := random.IntN(21)
	if len(tags) < 3 || choice < 6 {
		g.tags++
		def := physics.BodyDef{
			Shape: shapes[random.IntN(len(shapes))], Pose: pose, Density: 1e-3, Friction: 0.8, Bounce: 0.3, Brake: 4, Tag: g.tags,
			Pinned: rarely(), Upright: rarely(), Sensor: rarely(), Drag: float64(random.IntN(2)), Bullet: rarely(),
		}
		if rarely() {
			def.OneWay, def.Group = physics.Vec{Y: -1}, 1
		}
		if rarely() {
			def.Layer, def.Ignores = 2, 2
		}
		if random.IntN(6) == 0 {
			def.Type = physics.Type(1 + random.IntN(2))
		}
		g.bodies[g.tags], _ = g.Add(def)
		return
	}
	b, other := g.bodies[tags[random.IntN(len(tags))]], g.bodies[tags[random.IntN(len(tags))]]
	switch {
	case choice < 9:
		b.Remove()
		delete(g.bodies, b.Tag())
	case choice == 9:
		_ = b.Place(pose, physics.Motion{Velocity: near(20)})
	case choice == 10:
		_ = b.Push(near(300), b.Pose().Pos().Add(near(10)))
	case choice == 11 && b.Pose().Pos().Sub(other.Pose().Pos()).Len() < 80:
		_ = b.Hinge(physics.Vec{}, other, other.Pose().ToLocal(b.Pose().Pos()))
	case choice == 12:
		_, _ = b.Grip(near(10))
	case choice == 13 && len(g.grips) > 0:
		_ = g.grips[len(g.grips)-1].Aim(at)
	case choice == 16 || choice == 17:
		g.tags++
		def := physics.JointDef{
			Kind: physics.JointKind(random.IntN(7)), Axis: near(1), Length: 40, Limited: random.IntN(2) == 0, Min: -1, Max: 30,
			Stiffness: 50, Damping: 5, Strength: 1e4, Break: 3000 * float64(random.IntN(2)), Collide: rarely(), Tag: g.tags,
		}
		if b == other {
			other = nil
		}
		_, _ = g.Join(other, b, def.At(other, b, b.Pose().Pos()))
	case choice == 18:
		for j := range g.Joints() {
			def := j.Def()
			def.Speed, def.Collide = float64(random.IntN(2)), rarely()
			if _ = j.Tune(def); rarely() {
				j.Remove()
			}
		}
	case choice == 19:
		_ = b.Force(near(9000), at)
		_ = other.Torque(1e4)
	case choice == 20:
		b.DropThrough()
		_ = other.Correct(other.Pose(), physics.Motion{})
	case len(g.grips) > 0:
		g.grips[0].Release()
	}
	g.grips = slices.Collect(g.Grips())
}

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s differs at line %d:\n got %s\nwant %s", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s has %d lines, want %d", what, len(got), len(want))
	}
}

var seeds = flag.Uint64("seeds", 4, "how many games each property test plays")

// The twin is never saved or restored, so it shows what should have happened.
func TestAnyCallsAfterARestoreGiveTheSameBits(t *testing.T) {
	slept := 0
	for seed := range *seeds {
		const rounds = 8
		g, twin := newGame(t), newGame(t)
		var checkpoints [rounds]physics.Checkpoint
		var saved [rounds]*game
		var want [rounds][]string
		for i := range uint64(rounds) {
			g.Save(&checkpoints[i])
			saved[i], want[i] = g.fork(), twin.play(seed*100+i, 12)
			g.fork().play(seed+i, 6) // another future
			ok(t, g.Restore(&checkpoints[i]))
			same(t, fmt.Sprintf("seed %d, round %d", seed, i), g.play(seed*100+i, 12), want[i])
		}
		for _, i := range rand.New(rand.NewPCG(seed, 2)).Perm(rounds) {
			ok(t, g.Restore(&checkpoints[i]))
			same(t, fmt.Sprintf("seed %d, back to round %d", seed, i), saved[i].play(seed*100+uint64(i), 12), want[i])
		}
		slept += twin.slept
	}
	if slept < 100 {
		t.Errorf("only %d sleepers were seen: the games are too rough to test sleep", slept)
	}
}

func TestADecodedSpaceCarriesOnBitForBit(t *testing.T) {
	for seed := range *seeds {
		original, copied := newGame(t), newGame(t)
		for i := range uint64(20) {
			data := copied.Encode()
			space, err := physics.DecodeSpace(data)
			if err != nil {
				t.Fatalf("seed %d, copy %d: %v", seed, i, err)
			}
			if d := original.Diff(space); d != nil {
				t.Fatalf("seed %d, copy %d: %v", seed, i, d)
			}
			copied = copied.adopt(space)
			same(t, fmt.Sprintf("seed %d, copy %d", seed, i), copied.play(seed*100+i, 5), original.play(seed*100+i, 5))
		}
	}
}

func TestHandlesFollowARestore(t *testing.T) {
	a := newArena(t)
	old := a.add(boxAt(100, 100))
	grip := a.grip(old, physics.Vec{}, physics.Vec{X: 100, Y: 100})
	var c physics.Checkpoint
	if a.Restore(&c) == nil {
		t.Error("an empty checkpoint was restored")
	}
	a.Save(&c)
	if newArena(t).Restore(&c) == nil {
		t.Error("another space's checkpoint was restored")
	}
	old.Remove()
	young := a.add(boxAt(300, 100))
	youngGrip := a.grip(young, physics.Vec{}, physics.Vec{})
	ok(t, a.Restore(&c))

	if young.Place(physics.Pose{}, physics.Motion{}) == nil || youngGrip.Aim(physics.Vec{}) == nil {
		t.Error("a body or grip from after the checkpoint can still be used")
	}
	young.Remove()
	youngGrip.Release()
	ok(t, grip.Aim(physics.Vec{X: 200, Y: 100}))
	if a.run(1); old.Pose().Pos().Sub(physics.Vec{X: 200, Y: 100}).Len() > 1 {
		t.Errorf("the restored grip took its box to %v", old.Pose())
	}
}

// heap returns that many boxes just after they have landed on each other.
func heap(t testing.TB, boxes int) arena {
	a, random := newArena(t), rand.New(rand.NewPCG(1, 1))
	for i := range boxes {
		def := boxAt(200+float64(i%20)*44+random.Float64()*10, floor-30-float64(i/20)*46)
		def.Pose.Angle = random.Float64()
		a.add(def)
	}
	a.run(0.7)
	return a
}

func TestSavingAndRestoringAllocateNothing(t *testing.T) {
	a := heap(t, 50)
	var c physics.Checkpoint
	for _, when := range []string{"awake", "asleep"} {
		if n := testing.AllocsPerRun(20, func() { a.Save(&c); ok(t, a.Restore(&c)) }); n > 0 {
			t.Errorf("%s: %v allocations", when, n)
		}
		a.run(10)
	}
}

func TestDamagedDataIsRefusedOrHarmless(t *testing.T) {
	g := newGame(t)
	g.play(3, 40)
	data := g.Encode()
	for _, c := range []struct {
		data []byte
		want string
	}{{nil, "cut short"}, {data[:len(data)/2], "cut short"}, {append(slices.Clone(data), 0), "left over"}, {[]byte{1}, "version 1"}} {
		if _, err := physics.DecodeSpace(c.data); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want an error that says %q", err, c.want)
		}
	}
	random := rand.New(rand.NewPCG(1, 3))
	for range 300 {
		damaged := slices.Clone(data)
		damaged[random.IntN(len(data))] ^= 1 << random.IntN(7)
		exercise(damaged)
	}
}

// exercise decodes a space and, if that works, wakes and removes all that it holds.
func exercise(data []byte) {
	space, err := physics.DecodeSpace(data)
	if err != nil {
		return
	}
	for range 70 { // long enough to fall asleep
		space.Step()
	}
	for _, b := range slices.SortedFunc(space.Bodies(), func(a, b *physics.Body) int { return cmp.Compare(b.Tag(), a.Tag()) }) {
		b.Contacts()
		b.Remove()
		space.Step()
	}
}

func FuzzDecodeSpace(f *testing.F) {
	for seed := range uint64(4) {
		g := newGame(f)
		g.play(seed, 12)
		f.Add(g.Encode())
	}
	f.Fuzz(func(_ *testing.T, data []byte) { exercise(data) })
}
