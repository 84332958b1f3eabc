//go:build !js

package server

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

// The server's processors are shared between the rooms by max-min fairness: a room
// that needs less than an equal share gets all that it needs, and the others split
// the rest. A room keeps within its share by holding back new boxes, then by sending a
// crowd fewer frames, and last by running slower. Loads and shares are in cores.

const (
	budgetPeriod = 250 * time.Millisecond
	// headroom is the part of a core or a share that ticks may fill. The rest is for
	// the sockets, the collector, and boxes that cost more once they have landed.
	headroom = 0.7

	// A room with a core to itself starts with firstBoxes. It may always have minBoxes,
	// which admits each standard scene however busy the machine is, but a crowd that
	// is sent fewer frames has fewer boxes in proportion.
	firstBoxes = 1200
	minBoxes   = 256

	// What a body costs is measured while at least this many move, and a quarter of all.
	minAwake = 100
)

// A budget knows the load of each room that is awake.
type budget struct {
	mu    sync.Mutex
	loads map[*governor]float64
}

// share notes a room's load, and returns the most that any one room may have.
func (b *budget) share(g *governor, load float64) float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.loads == nil {
		b.loads = map[*governor]float64{}
	}
	b.loads[g] = load
	return fairShare(slices.Sorted(maps.Values(b.loads)), max(headroom*float64(runtime.GOMAXPROCS(0)), 1))
}

func (b *budget) release(g *governor) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.loads, g)
}

// fairShare returns the level to which the cores fill loads in ascending order. A
// room is one goroutine, so it is 1 at most.
func fairShare(loads []float64, cores float64) (level float64) {
	for i, load := range loads {
		if level = cores / float64(len(loads)-i); load > level {
			break
		}
		cores -= load
	}
	return min(level, 1)
}

// A governor keeps one room within its share.
type governor struct {
	boxes    float64 // that the room may hold
	perBody  float64 // the load of a body that is awake; 0 until it is known
	slowdown float64 // how many times too long its ticks are for its share; 0 if they fit
	thinning thinning
	ticks    []float64     // the load of each tick since the last review
	awake    int           // bodies, summed over those ticks
	behind   time.Duration // the worst backlog since then
	reviewAt time.Time
}

// observe notes an update. One pause of the whole process must not pass for a heavy
// room, so a tick counts as four times its budget at most.
func (g *governor) observe(ticks int, took, behind time.Duration) {
	g.behind = max(g.behind, behind)
	for range ticks {
		g.ticks = append(g.ticks, min(float64(took)/float64(ticks)/float64(tickBudget), 4))
	}
}

// review sets the room's limits anew, when that is due. The number of boxes falls
// in proportion to the overload, and rises only while the room is using it. A pile
// that sleeps costs nothing until the next box lands on it, so it counts as awake.
func (g *governor) review(now time.Time, b *budget, boxes, players int) {
	if now.Before(g.reviewAt) || len(g.ticks) == 0 {
		return
	}
	var load float64
	for _, tick := range g.ticks {
		load += tick / float64(len(g.ticks))
	}
	slices.Sort(g.ticks)
	median, share := g.ticks[len(g.ticks)/2], b.share(g, load)
	if awake := g.awake / len(g.ticks); awake >= max(minAwake, boxes/4) {
		measured := load / float64(awake)
		g.perBody = max(measured, 0.9*g.perBody+0.1*measured) // falling costs less than lying in a pile
	}
	g.ticks, g.awake, g.reviewAt = g.ticks[:0], 0, now.Add(budgetPeriod)

	allowed := headroom * share
	switch fill := max(load, g.perBody*float64(boxes)) / allowed; {
	case load > allowed:
		g.boxes = min(g.boxes, float64(boxes)/min(load/allowed, 1.25))
	case fill > 1: // it fits only because some of it sleeps
		g.boxes = min(g.boxes, float64(boxes))
	case float64(boxes) > 0.8*g.boxes:
		g.boxes *= 1 + (1-fill)/3
	case g.boxes < firstBoxes: // the overload is over, and must not hold back the next scene
		g.boxes *= 1 + (1-fill)/10
	}
	g.boxes = max(g.boxes, minBoxes*share/float64(g.thinning.frameInterval()), 4)

	g.thinning.review(now, load/share, g.behind, players)
	g.behind = 0
	if g.slowdown = 0; share < 1 && median > share {
		g.slowdown = median / share
	}
}

// pause returns how long after an update's start the next may begin.
func (g *governor) pause(ticks int) time.Duration {
	return min(time.Duration(g.slowdown*float64(ticks)*float64(tickBudget)), budgetPeriod)
}
