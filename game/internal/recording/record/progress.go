package record

import (
	"sync"
	"time"
)

// filmCost is roughly how many trials of a sweep cost as much as the pictures.
const filmCost = 25

// A progress adds up the work done, in seconds of trial, from any goroutine.
type progress struct {
	mu          sync.Mutex
	done, total time.Duration
	report      func(fraction float64)
}

func newProgress(o *Options) *progress {
	cost := filmCost
	if o.Sweep {
		cost += len(sweptLinks(o.Networks[0].Conditions)) * len(o.computed())
	}
	return &progress{total: time.Duration(cost) * o.Duration, report: o.Progress}
}

func (p *progress) add(work time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done += work; p.report != nil {
		p.report(min(p.done.Seconds()/p.total.Seconds(), 1))
	}
}
