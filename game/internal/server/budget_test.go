//go:build !js

package server

import (
	"math"
	"runtime"
	"testing"
	"time"
)

// A model is a room whose tick costs a fixed part and a part for each box, in
// cores, and whose players want so many boxes.
type model struct {
	governor
	fixed, perBox float64
	wanted, held  int
}

func (m *model) load() float64 { return m.fixed + m.perBox*float64(m.held) }

// pace is the share of its ticks that the room runs.
func (m *model) pace() float64 { return 1 / max(m.slowdown, 1) }

// govern runs a minute, in which boxes last five seconds.
func govern(rooms ...*model) {
	var b budget
	for _, m := range rooms {
		m.boxes = firstBoxes
	}
	for now := (time.Time{}); now.Before(time.Time{}.Add(time.Minute)); now = now.Add(budgetPeriod) {
		for _, m := range rooms {
			m.held -= m.held / 20
			m.held = max(m.held, min(m.held+m.wanted/20+1, m.wanted, int(m.boxes)))
			m.awake += 30 * m.held
			m.observe(30, time.Duration(30*m.load()*float64(tickBudget)), 0)
			m.review(now, &b, m.held, 1)
		}
	}
}

func TestARoomAloneGetsWhatOneCoreCarries(t *testing.T) {
	light, heavy := &model{perBox: 0.0002, wanted: 2500}, &model{fixed: 0.3, perBox: 0.0005, wanted: 4000}
	govern(light)
	govern(heavy)
	if light.held != light.wanted || math.Abs(heavy.load()-headroom) > 0.05 || heavy.pace() != 1 {
		t.Errorf("a light room has %d boxes, and a heavy one %d at a load of %.2f", light.held, heavy.held, heavy.load())
	}
}

func TestSixtyBusyRoomsLeaveAQuietOneItsPace(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	// Holding boxes back is enough for the first sixty, and not for the second.
	for _, fixed := range []float64{0.005, 0.1} {
		quiet := &model{fixed: 0.005, perBox: 0.0004, wanted: 10}
		rooms := []*model{quiet}
		for range 60 {
			rooms = append(rooms, &model{fixed: fixed, perBox: 0.0004, wanted: 500})
		}
		govern(rooms...)
		var total float64
		for _, m := range rooms {
			total += m.load() * m.pace()
		}
		if busy := rooms[1]; total > 2*headroom+0.01 || quiet.pace() != 1 || quiet.held != quiet.wanted || (busy.pace() == 1) != (fixed < 0.01) {
			t.Errorf("%.2f cores in all; the quiet room has %d boxes at pace %.2f, and a busy one %d at %.2f", total, quiet.held, quiet.pace(), busy.held, busy.pace())
		}
	}
}

// Boxes that last for ever rain on a pile, which sleeps a second after the last has landed.
func TestASleepingPileEarnsNoMoreBoxes(t *testing.T) {
	const perBox = 0.0004
	var b budget
	g, pile, quiet := governor{boxes: firstBoxes}, 0, 0
	for now := (time.Time{}); now.Before(time.Time{}.Add(2 * time.Minute)); now = now.Add(budgetPeriod) {
		if quiet++; pile < int(g.boxes) {
			pile, quiet = min(pile+50, int(g.boxes)), 0
		}
		for range 30 {
			load := 0.02
			if quiet < 4 {
				load += perBox * float64(pile)
				g.awake += pile
			}
			g.observe(1, time.Duration(load*float64(tickBudget)), 0)
		}
		g.review(now, &b, pile, 1)
	}
	if load := perBox * float64(pile); math.Abs(load-headroom) > 0.1 {
		t.Errorf("the pile has %d boxes, which take %.2f of a core when they wake", pile, load)
	}
}
