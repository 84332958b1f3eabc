package bench

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// rain returns the standard workload: a steady number of boxes, nearly all of
// which move on every tick, at 200 to each 1280 pixels of the arena's width.
func rain(boxes int, seed uint64) rules.Settings {
	s := rules.DefaultSettings(rules.Rain)
	s.Seed, s.SpawnRate = seed, float64(boxes)/s.Lifetime.Seconds()
	s.Width = boxes / 100 * rules.DefaultWidth / 2
	return s
}

// round keeps three decimals, which is more than any figure here deserves.
func round(v float64) float64 { return math.Round(v*1000) / 1000 }
