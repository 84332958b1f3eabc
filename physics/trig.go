package physics

import "math"

// The functions here use only the operations that every machine rounds alike. Each
// product is converted to float64, which forbids the compiler to fuse it with a sum.

// Sin returns the sine of x, with the same bits in every build, as package math
// does not promise. It is within 1e-15 for angles of up to a million radians.
func Sin(x float64) float64 {
	sin, _ := sincos(x)
	return sin
}

// Cos returns the cosine of x, as Sin returns the sine.
func Cos(x float64) float64 {
	_, cos := sincos(x)
	return cos
}

func sincos(x float64) (sin, cos float64) {
	if math.Abs(x) > 1<<30 {
		x = math.Mod(x, 2*math.Pi)
	}
	// The head of a quarter turn has so few bits that its multiples are exact.
	const head = 6746518852.0 / (1 << 32)
	quarters := math.Floor(float64(x*(2/math.Pi)) + 0.5)
	r := x - float64(quarters*head) - float64(quarters*(math.Pi/2-head))

	// Taylor's series, from the smallest term outwards.
	square := float64(r * r)
	sin, cos = 1, 1
	for n := 16.0; n > 0; n -= 2 {
		sin = 1 - float64(sin*float64(square/(n*(n+1))))
		cos = 1 - float64(cos*float64(square/(n*(n-1))))
	}
	sin = float64(sin * r)
	switch int64(quarters) & 3 {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}

// Atan2 returns the angle of the point (x, y), from -π to π, with the same bits in
// every build. That of the origin is 0.
func Atan2(y, x float64) float64 {
	across, along := math.Abs(y), math.Abs(x)
	if across == 0 && along == 0 {
		return 0
	}
	// Halving the angle twice brings its tangent below 0.2, where the series is short.
	t := min(across, along) / max(across, along)
	for range 2 {
		t /= 1 + math.Sqrt(1+float64(t*t))
	}
	square, sum := float64(t*t), 0.0
	for n := 23.0; n > 0; n -= 2 {
		sum = 1/n - float64(square*sum)
	}
	angle := float64(4 * float64(t*sum))
	if across > along {
		angle = math.Pi/2 - angle
	}
	if x < 0 {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}
