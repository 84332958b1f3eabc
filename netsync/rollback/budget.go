package rollback

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/physics"
)

// A budget rations a client's steps, in seconds of processor time. It has two limits.
// A frame may spend only so much, so a long rollback is spread over several. And
// rollbacks may take only a share of all the time, so on a slow machine, or in a large
// room, they come less often.
type budget struct {
	stopwatch func() time.Time
	unit      float64 // the time of a step, for each unit of load
	left      float64 // in this frame
	perFrame  float64
	load      int // of the world that was stepped last: see World.load

	credit, most float64 // for rollbacks
	// How fast the last rollback found the prediction to be going wrong, and how fast it
	// usually does, in pixels a second. And the time since then.
	drift, usual, age float64
}

const (
	// assumedUnit is about what a step takes for a box in a pile on a 2 GHz core.
	assumedUnit  = 2e-6
	leastLoad    = 8 // of an empty world
	defaultShare = 0.1
	usualFrame   = 1.0 / 60
	// burst is the share of a frame that steps may take.
	burst = 0.25
	// A step is charged at least leastUnit for each body, up to leastCost. More rollbacks than
	// that allows would mend little more, so a fast machine keeps what it saves.
	leastUnit, leastCost = 3e-6, 0.25e-3
	// What quiet frames leave unspent is kept for busy ones, up to this many seconds' worth.
	savings = 3
	// leastSteps is what rollbacks earn in a frame, at the least.
	leastSteps = 0.75
)

func newBudget(stopwatch func() time.Time) budget {
	return budget{stopwatch: stopwatch, unit: assumedUnit, load: leastLoad, credit: math.Inf(1)}
}

// load returns what a step of the world costs, in bodies that are awake.
func (w *World[S, B]) load() int {
	awake := len(w.joints) / 2
	for _, b := range w.bodies {
		if b.model.def.Type != physics.Fixed && !b.Asleep() {
			awake++
		}
	}
	return leastLoad + awake + len(w.bodies)/16
}

// stepTime returns how long a step takes.
func (b *budget) stepTime(load int) float64 { return b.unit * float64(load) }

// stepCost returns what the next step is charged.
func (b *budget) stepCost() float64 {
	return max(b.stepTime(b.load), min(leastUnit*float64(b.load), leastCost))
}

// earn begins a frame. A slow one earns no more than one at 60 Hz, so a machine that
// falls behind is given less to do.
func (b *budget) earn(elapsed, share float64) {
	if share = min(share, 1); !(share > 0) {
		share = defaultShare
	}
	b.perFrame = max(burst, share) * usualFrame
	// However dear a step is, corrections must come in the end.
	earned := max(share*usualFrame, leastSteps*b.stepCost()) * min(elapsed/usualFrame, 1)
	b.left, b.most = b.perFrame, savings*share
	b.credit, b.age = min(b.credit+earned, b.most), b.age+elapsed
}

// corrected notes how far a rollback has moved the bodies.
func (b *budget) corrected(pixels float64) {
	b.drift, b.age = pixels/min(max(b.age, 0.05), 0.4), 0
	b.usual += (b.drift - b.usual) / 32
}

// allowsRollback reports whether one is worth its cost. Most of the error comes in a few bad
// moments, as when another player ploughs through a pile, and the savings are kept for those:
// the lower they are, the more a rollback must be expected to mend.
func (b *budget) allowsRollback() bool {
	const (
		surprise = 0.3 // the share of the usual drift that is expected whatever the last was
		patience = 0.3 // the longest that a rollback waits while there is any credit
	)
	expected, price := (b.drift+surprise*b.usual)*b.age, b.usual*patience*(1-b.credit/b.most)
	return b.credit >= 0 && (expected >= price || b.age >= patience)
}

// steps returns how many more this frame may take.
func (b *budget) steps() int { return int(b.left / b.stepCost()) }

// stepsPerFrame returns how many a whole frame may take.
func (b *budget) stepsPerFrame() int { return int(b.perFrame / b.stepCost()) }

// spend takes a step.
func (b *budget) spend(load int, step func()) {
	b.load = load
	if b.stopwatch == nil {
		step()
	} else {
		began := b.stopwatch()
		step()
		// A browser's clock is coarse, and any step may be interrupted, so each counts for little.
		took := b.stopwatch().Sub(began).Seconds() / float64(b.load)
		b.unit = max(b.unit+(min(took, 8*b.unit)-b.unit)/64, assumedUnit/16)
	}
	b.left -= b.stepCost()
}
