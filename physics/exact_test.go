package physics_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

// These hold on amd64 with and without FMA, and in wasm. They change whenever the
// simulation does, which makes old builds and new ones unable to share a game exactly.
const (
	knownFingerprint = 0xc0dc690e42d8835a
	knownRates       = 0x95d44629d7be69cc
)

// mulAdd is rounded once in a build that fuses, and twice in any other.
//
//go:noinline
func mulAdd(a, b, c float64) float64 { return a*b + c }

func TestEveryStepRateGivesTheSameBitsEverywhere(t *testing.T) {
	if mulAdd(1+0x1p-30, 1-0x1p-30, -1) != 0 {
		if physics.Fingerprint() == knownFingerprint {
			t.Fatal("this build fuses multiplications, and its fingerprint does not show it")
		}
		t.Skip("this build fuses multiplications")
	}
	var sum uint64
	for rate := 20; rate <= 144; rate++ {
		a := open(t, rate, 900, 2400)
		a.fix(physics.Box(800, 40), 0, 20)
		var pile []*physics.Body
		for i := range 6 {
			pose := physics.Pose{X: float64(i % 3 * 7), Y: -20 - float64(i*36), Angle: float64(i) / 10}
			pile = append(pile, a.add(physics.BodyDef{Shape: physics.Box(32, 32), Pose: pose, Mass: 1, Friction: 0.7, Drag: float64(i % 2)}))
		}
		a.join(pile[4], pile[5], physics.JointDef{Kind: physics.Spring, Length: 40, Stiffness: 90, Damping: 2})
		a.run(0.5)
		a.grip(pile[3], vec{X: 4}, vec{X: -200, Y: -200})
		a.run(0.3)
		sum = sum*31 + a.Checksum()
	}
	if got := physics.Fingerprint(); got != knownFingerprint || sum != knownRates {
		t.Errorf("the fingerprint is %#x and the rates' sum %#x", got, sum)
	}
}

func TestTrigIsAccurateAndTheSameInEveryBuild(t *testing.T) {
	var sum uint64
	for i := -20000; i <= 20000; i++ {
		x, y := float64(i)/[]float64{7, 1e3, 1e9, 0.03}[i&3], float64(i%201)/9
		sin, cos, angle := physics.Sin(x), physics.Cos(x), physics.Atan2(y, x)
		about(t, "a sine", sin, math.Sin(x), 1e-15)
		about(t, "a cosine", cos, math.Cos(x), 1e-15)
		if about(t, "an angle", angle, math.Atan2(y, x), 1e-15); t.Failed() {
			t.Fatalf("at x = %v, y = %v", x, y)
		}
		v := vec{X: x, Y: y}.Rotate(y)
		for _, f := range []float64{sin, cos, angle, v.Len(), v.Cross(vec{X: y, Y: x})} {
			sum = sum*31 + math.Float64bits(f)
		}
	}
	if sum != 0x137cbe0bc8e414bc {
		t.Errorf("the sum of the bits is %#x", sum)
	}
	if !math.IsNaN(physics.Sin(math.Inf(1))) || !(math.Abs(physics.Cos(1e300)) <= 1) || physics.Atan2(0, 0) != 0 {
		t.Error("an extreme has the wrong answer")
	}
}

func TestTwinsHaveOneChecksumAndOneEncodingOnEveryTick(t *testing.T) {
	one, other := newRain(20), newRain(20)
	last := one.Checksum()
	for tick := range 600 {
		for _, r := range []*rain{one, other} {
			r.spawn()
			r.Step()
		}
		sum := one.Checksum()
		if sum != other.Checksum() || sum == last || tick%10 == 0 && !bytes.Equal(one.Encode(), other.Encode()) {
			t.Fatalf("tick %d: the checksum went from %x to %x; %v", tick, last, sum, one.Diff(other.Space))
		}
		last = sum
	}
	if n := testing.AllocsPerRun(5, func() { one.Checksum() }); n > 0 {
		t.Errorf("a checksum makes %v allocations", n)
	}
}

func TestDiffNamesTheFirstThingThatDiffers(t *testing.T) {
	a := newArena(t)
	b, other := a.add(with(boxAt(100, 100), func(d *physics.BodyDef) { d.Tag = 7 })), a.add(with(boxAt(200, 100), func(d *physics.BodyDef) { d.Tag = 8 }))
	rope := a.join(b, other, physics.JointDef{Kind: physics.Rope, Length: 150, Tag: 9})
	grip := a.grip(b, vec{}, vec{X: 100, Y: 100})
	grip.SetTag(10)
	var start physics.Checkpoint
	a.Save(&start)
	copied, err := physics.DecodeSpace(a.Encode())
	ok(t, err)
	for want, change := range map[string]func(){
		"<nil>": func() {},
		"body 8: Pose.X is 200.00000000000003 here and 200 there": func() { _ = other.Place(physics.Pose{X: math.Nextafter(200, 300), Y: 100}, physics.Motion{}) },
		"body 7: Torque is 5 here and 0 there":                    func() { _, _ = other.Torque(4), b.Torque(5) },
		"body 7: exists is 0 here and 1 there":                    b.Remove,
		"body 0: exists is 1 here and 0 there":                    func() { a.add(boxAt(0, 0)) },
		"joint 9: Length is 3 here and 150 there":                 func() { _ = rope.Tune(physics.JointDef{Kind: physics.Rope, Length: 3, Tag: 9}) },
		"joint 9: exists is 0 here and 1 there":                   rope.Remove,
		"grip 10: AnchorA.Y is 50 here and 100 there":             func() { _ = grip.Aim(vec{X: 100, Y: 50}) },
		"space: lastID is 6 here and 5 there":                     func() { a.add(boxAt(0, 0)).Remove() },
	} {
		change()
		if d := a.Diff(copied); fmt.Sprint(d) != want || (d == nil) != (a.Checksum() == copied.Checksum()) {
			t.Errorf("got %v, want %s", d, want)
		}
		ok(t, a.Restore(&start))
	}
}

// fill sets every number and flag in a struct to something of its own.
func fill(v reflect.Value, next *float64) {
	switch *next += 0.01; {
	case !v.CanSet():
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, next)
		}
	case v.CanFloat():
		v.SetFloat(*next)
	case v.CanUint():
		v.SetUint(1)
	default:
		v.SetBool(true)
	}
}

func TestDefinitionsTravelWhole(t *testing.T) {
	var joint, gotJoint physics.JointDef
	fill(reflect.ValueOf(&joint).Elem(), new(float64))
	data, err := joint.MarshalBinary()
	if ok(t, err); gotJoint.UnmarshalBinary(data) != nil || gotJoint != joint {
		t.Errorf("got %+v, want %+v", gotJoint, joint)
	}
	for _, shape := range append(slices.Clone(shapes), physics.Polyline(ell...)) {
		body, got := physics.BodyDef{Shape: shape}, physics.BodyDef{}
		fill(reflect.ValueOf(&body).Elem(), new(float64))
		body.Upright = false // only a dynamic body is
		data, err := newArena(t).add(body).Def().MarshalBinary()
		if ok(t, err); got.UnmarshalBinary(data) != nil || !reflect.DeepEqual(got, body) {
			t.Errorf("got %+v, want %+v", got, body)
		}
		if got.UnmarshalBinary(data[:len(data)-1]) == nil || !reflect.DeepEqual(got, body) {
			t.Error("data that was cut short was accepted, or changed the definition")
		}
	}
}

func FuzzDefinitions(f *testing.F) {
	for i, shape := range shapes {
		data, _ := physics.BodyDef{Shape: shape, Mass: 1, Pose: physics.Pose{X: 50, Y: 670}}.MarshalBinary()
		joint, _ := physics.JointDef{Kind: physics.JointKind(i), Axis: vec{X: 1}, Stiffness: 9}.MarshalBinary()
		f.Add(data, joint)
	}
	f.Fuzz(func(t *testing.T, bodyData, jointData []byte) {
		var body physics.BodyDef
		var joint physics.JointDef
		if body.UnmarshalBinary(bodyData) != nil {
			return
		}
		a := newArena(t)
		b := a.add(body)
		if joint.UnmarshalBinary(jointData) == nil {
			a.join(a.add(boxAt(60, 660)), b, joint)
		}
		a.run(0.1)
		if _, err := physics.DecodeSpace(a.Encode()); err != nil && body.Type == physics.Dynamic {
			t.Errorf("%v, with %+v and %+v", err, body, joint)
		}
	})
}
