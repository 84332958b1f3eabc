package physics

import "sync"

// Fingerprint identifies this build's physics. Builds with the same fingerprint
// give the same bits for the same calls. It differs where the compiler fuses
// multiplications with additions, as on arm64, and between releases that simulate
// differently. The first call plays a small scene, for a few milliseconds.
func Fingerprint() uint64 { return fingerprint() }

var fingerprint = sync.OnceValue(func() uint64 {
	s, err := NewSpace(Config{StepRate: 50, Gravity: Vec{Y: 900}, Bounds: Rect{}.Grow(500), MaxSpeed: 2000})
	if err != nil {
		return 0 // this build can make no space at all
	}
	// Nothing below can be refused.
	for x := -96.0; x <= 96; x += 48 {
		_, _ = s.Add(BodyDef{Type: Fixed, Shape: Box(48, 20), Pose: Pose{X: x, Y: 60}, Friction: 1, Bounce: 0.5})
	}
	_, _ = s.Add(BodyDef{Type: Fixed, Shape: Polyline(Vec{-150, -90}, Vec{-110, 50}, Vec{0, 30}), OneWay: Vec{Y: -1}})
	shapes := []Shape{Box(20, 14), Circle(7), Ellipse(22, 12)}
	var last *Body
	for i := range 14 {
		n := float64(i)
		b, _ := s.Add(BodyDef{
			Shape: shapes[i%3], Pose: Pose{13*n - 90, -17 * float64(i%4), n}, Motion: Motion{Vec{40 - 9*n, 70 * n}, n},
			Density: 0.01, Friction: 0.6, Bounce: 0.4, Drag: float64(i % 2), Brake: float64(i % 3), Bullet: i == 13,
		})
		if i%2 == 1 {
			def := JointDef{Kind: JointKind(i / 2), Axis: Vec{1, 2}, Length: 9, Limited: true, Max: 1, Stiffness: 70, Damping: 3, Speed: 2, Strength: 900}
			_, _ = s.Join(last, b, def.At(last, b, b.Pose().Pos()))
		}
		last = b
	}
	grip, _ := last.Grip(Vec{3, 1})
	var sum hash
	for i := range 60 {
		_ = grip.Aim(Vec{X: 80}.Rotate(float64(i)))
		_ = last.Force(Vec{50, 20}, Vec{})
		s.Step()
		sum.add(s.Checksum())
	}
	return uint64(sum)
})
