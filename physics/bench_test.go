package physics_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/boxfall/boxfall/physics"
)

// A rain is Boxfall's scene of that name: boxes fall for five seconds each, into
// an arena that is 1280 wide for each 200 of them.
type rain struct {
	*physics.Space
	random *rand.Rand
	boxes  []*physics.Body
	count  int
	tick   int
}

func newRain(count int) *rain {
	width := float64(count) * 1280 / 200
	space, _ := physics.NewSpace(physics.Config{
		StepRate: 120, Gravity: physics.Vec{Y: 900}, MaxSpeed: 2400, Bounds: physics.Rect{Max: physics.Vec{X: width, Y: 720}},
	})
	for _, side := range []float64{-1, 1} {
		wall := physics.BodyDef{Type: physics.Fixed, Friction: 1, Bounce: 0.8}
		wall.Shape, wall.Pose = physics.Box(width+400, 200), physics.Pose{X: width / 2, Y: 360 + side*460}
		_, _ = space.Add(wall)
		wall.Shape, wall.Pose = physics.Box(200, 1120), physics.Pose{X: width/2 + side*(width/2+100), Y: 360}
		_, _ = space.Add(wall)
	}
	r := &rain{Space: space, random: rand.New(rand.NewPCG(1, 1)), count: count}
	for range 1200 {
		r.spawn()
		r.Step()
	}
	return r
}

// spawn adds and removes the boxes of one tick.
func (r *rain) spawn() {
	for range (r.tick+1)*r.count/600 - r.tick*r.count/600 {
		pose := physics.Pose{X: 24 + r.random.Float64()*(float64(r.count)*1280/200-48), Y: 24, Angle: r.random.Float64()}
		b, _ := r.Add(physics.BodyDef{Shape: physics.Box(32, 32), Pose: pose, Mass: 1, Friction: 0.7})
		if r.boxes = append(r.boxes, b); len(r.boxes) > r.count {
			r.boxes[0].Remove()
			r.boxes = r.boxes[1:]
		}
	}
	r.tick++
}

// BenchmarkScenery reports what fixed bodies add to a save, step, checksum and restore.
func BenchmarkScenery(b *testing.B) {
	for _, tiles := range []int{0, 20000} {
		b.Run(fmt.Sprint(tiles), func(b *testing.B) {
			r := newRain(200)
			for i := range tiles {
				_, _ = r.Add(physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(16, 16), Pose: physics.Pose{X: float64(i % 200 * 16), Y: float64(1000 + i/200*16)}})
			}
			r.Step()
			var c physics.Checkpoint
			for b.Loop() {
				r.Save(&c)
				r.Step()
				r.Checksum()
				_ = r.Restore(&c)
			}
		})
	}
}

// BenchmarkRain reports what a step costs, and other calls as shares of that.
func BenchmarkRain(b *testing.B) {
	for _, boxes := range []int{200, 1000} {
		b.Run(fmt.Sprint(boxes), func(b *testing.B) {
			r := newRain(boxes)
			var c physics.Checkpoint
			var stepping, saving, summing, coarse time.Duration
			timed := func(total *time.Duration, call func()) {
				start := time.Now()
				call()
				*total += time.Since(start)
			}
			for b.Loop() {
				r.spawn()
				timed(&saving, func() { r.Save(&c) })
				timed(&coarse, func() { _ = r.StepCoarse(physics.MaxCoarse) })
				timed(&saving, func() { _ = r.Restore(&c) })
				timed(&stepping, r.Step)
				timed(&summing, func() { r.Checksum() })
			}
			b.ReportMetric(float64(stepping.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(saving)/float64(stepping), "steps/save+restore")
			b.ReportMetric(float64(summing)/float64(stepping), "steps/checksum")
			b.ReportMetric(float64(coarse)/float64(stepping), "steps/coarse")
			b.ReportMetric(float64(len(r.Encode()))/float64(boxes), "encoded-B/body")
		})
	}
}
