package player

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// minus returns what must be added to b to give a, turning the short way.
func minus(a, b rules.Pose) rules.Pose {
	return rules.Pose{X: a.X - b.X, Y: a.Y - b.Y, Angle: math.Remainder(a.Angle-b.Angle, 2*math.Pi)}
}

// plus returns a pose with k times a difference added.
func plus(p, d rules.Pose, k float64) rules.Pose {
	return rules.Pose{X: p.X + d.X*k, Y: p.Y + d.Y*k, Angle: p.Angle + d.Angle*k}
}

func times(d rules.Pose, k float64) rules.Pose { return plus(rules.Pose{}, d, k) }

// coast returns a pose after some ticks of a steady motion.
func coast(p rules.Pose, m rules.Motion, ticks float64) rules.Pose {
	return plus(p, rules.Pose{X: m.Velocity.X, Y: m.Velocity.Y, Angle: m.Spin}, ticks/rules.TickRate)
}

// motionBetween is the inverse of coast.
func motionBetween(from, to rules.Pose, ticks float64) rules.Motion {
	if ticks <= 0 {
		return rules.Motion{}
	}
	d, rate := minus(to, from), rules.TickRate/ticks
	return rules.Motion{Velocity: d.Pos().Scale(rate), Spin: d.Angle * rate}
}

// extent returns how big a difference of pose looks on a body, in pixels.
func extent(d rules.Pose, b *rules.Body) float64 {
	return max(d.Pos().Len(), math.Abs(d.Angle)*b.Radius)
}
