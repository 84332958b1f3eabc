// Package cpu reads a clock that other programs do not disturb, where there is one.
package cpu

import (
	"runtime"
	"slices"
	"time"
)

// A Timer times one thing over and over, on one goroutine. The zero value is ready.
type Timer struct {
	Laps  []time.Duration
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

// Milliseconds returns the mean lap and the 99th percentile, or zeros if there are none.
func (t *Timer) Milliseconds() (mean, p99 float64) {
	if len(t.Laps) == 0 {
		return 0, 0
	}
	for _, lap := range t.Laps {
		mean += lap.Seconds() * 1000 / float64(len(t.Laps))
	}
	return mean, slices.Sorted(slices.Values(t.Laps))[len(t.Laps)*99/100].Seconds() * 1000
}
