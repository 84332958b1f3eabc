package rig

import (
	"maps"
	"math"
	"slices"
)

// A Spread gives the quantiles of any number of distances in a few kilobytes,
// by counting them in buckets that are under 1% wide. The zero value is empty.
type Spread struct {
	buckets map[uint64]int
	count   int
	largest float64
}

// bucketShift leaves a float64 its exponent and seven bits of its fraction. Those
// bits sort as the numbers do, if none is negative.
const bucketShift = 52 - 7

// Add counts a distance.
func (s *Spread) Add(distance float64) {
	if s.buckets == nil {
		s.buckets = map[uint64]int{}
	}
	// Rounding up keeps zero exact, and never makes a result look better.
	s.buckets[(math.Float64bits(distance)+1<<bucketShift-1)>>bucketShift]++
	s.count++
	s.largest = max(s.largest, distance)
}

// Count returns how many distances have been added.
func (s *Spread) Count() int { return s.count }

// Quantile returns the distance that this fraction of them do not exceed, or 0
// if there are none. It is up to 1% too high, but exact for the largest.
func (s *Spread) Quantile(fraction float64) float64 {
	seen := 0
	for _, bucket := range slices.Sorted(maps.Keys(s.buckets)) {
		if seen += s.buckets[bucket]; float64(seen) >= fraction*float64(s.count) {
			return min(math.Float64frombits(bucket<<bucketShift), s.largest)
		}
	}
	return s.largest
}
