// Package cpu reads a clock that other programs do not disturb, where there is one.
package cpu

import (
	"runtime"
	"slices"
	"time"
)

// Laps are how long something took, each time.
type Laps []time.Duration

// Mean returns the mean lap in milliseconds, or 0 if there are none.
func (l Laps) Mean() (ms float64) {
	for _, lap := range l {
		ms += lap.Seconds() * 1000 / float64(len(l))
	}
	return ms
}

// Quantile returns, in milliseconds, the lap that this fraction of them are quicker than, or 0.
func (l Laps) Quantile(fraction float64) float64 {
	if len(l) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(l))[int(fraction*float64(len(l)))].Seconds() * 1000
}

// A Timer times one thing over and over, on one goroutine. The zero value is ready.
type Timer struct {
	Laps  Laps
	began time.Duration
}

// Start begins a lap.
func (t *Timer) Start() {
	runtime.LockOSThread()
	t.began = now()
}

// Stop ends it.
func (t *Timer) Stop() {
	t.Laps = append(t.Laps, now()-t.began)
	runtime.UnlockOSThread()
}
