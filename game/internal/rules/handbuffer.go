package rules

import (
	"math"
	"slices"
)

// handBufferLength bounds a HandBuffer: two seconds of a sample a tick.
const handBufferLength = 2 * TickRate

// A HandBuffer is a jitter buffer: a hand's recent samples, by the tick on which it is
// due. The server steers by the buffer and not by the newest sample, so jitter
// never reaches the physics: a throw has the speed that the hand had, however
// its packets bunched up. The player keeps the same buffer, and so knows the
// server's input before the server does. The zero value is an empty buffer.
type HandBuffer struct {
	samples []HandState // in order of Due
}

// Add files a sample. It replaces those that were due at the same time or later.
func (t *HandBuffer) Add(h HandState) {
	if n := len(t.samples); n > 0 && t.samples[n-1].Due == h.Due && t.samples[n-1].Holding == 0 && h.Holding == 0 {
		return // an empty hand moves on, and repeats the time at which it let go
	}
	for len(t.samples) > 0 && !(t.samples[len(t.samples)-1].Due < h.Due) {
		t.samples = t.samples[:len(t.samples)-1]
	}
	if len(t.samples) == handBufferLength {
		t.samples = slices.Delete(t.samples, 0, handBufferLength/4)
	}
	t.samples = append(t.samples, h)
}

// At returns the hand on a tick: the last sample that is due by then, moved
// towards the next if it holds something. It is false if no sample is due yet.
func (t *HandBuffer) At(tick Tick) (HandState, bool) {
	next := len(t.samples)
	for next > 0 && t.samples[next-1].Due > float64(tick) {
		next--
	}
	if next == 0 {
		return HandState{}, false
	}
	h := t.samples[next-1]
	if next < len(t.samples) && h.Holding != 0 {
		to := t.samples[next]
		part := (float64(tick) - h.Due) / (to.Due - h.Due)
		h.Pos = Round(h.Pos.Add(to.Pos.Sub(h.Pos).Scale(part)))
	}
	return h, true
}

// Round returns the nearest point that the network can carry.
func Round(p Vec) Vec {
	return Vec{X: math.Round(p.X/Quantum) * Quantum, Y: math.Round(p.Y/Quantum) * Quantum}
}
