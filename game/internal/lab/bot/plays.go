package bot

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Play is the moves of two hands in the sandbox scene, from its start.
type Play struct {
	Name        string
	Lead, Rival []Move
}

// Length returns how long the longer part takes.
func (p Play) Length() time.Duration {
	sum := func(moves []Move) (total time.Duration) {
		for _, m := range moves {
			total += m.For
		}
		return total
	}
	return max(sum(p.Lead), sum(p.Rival))
}

// at is a place in the sandbox, whose furniture is in the middle of a wide arena.
func at(x, y float64) Target {
	return func(f *player.Frame) (rules.Vec, bool) {
		return rules.Vec{X: x + float64(max(f.Room.Width-rules.DefaultWidth, 0))/2, Y: y}, true
	}
}

var (
	topCrate    = Nearest(rules.KindCrate, at(1090, 400))
	seesawCrate = Nearest(rules.KindCrate, at(800, 600))
	highCrate   = Nearest(rules.KindCrate, at(600, 0))
)

// The plays, each about one thing that is hard to get right under lag.
var (
	// Drag swings a crate about in the open.
	Drag = Play{Name: "drag", Lead: []Move{
		{For: 1000 * ms, To: topCrate},
		{For: 300 * ms, To: at(1060, 300), Pace: Steady, Do: grab},
		{For: 700 * ms, To: at(500, 220), Do: grab},
		{For: 400 * ms, To: at(760, 400), Do: grab},
		{For: 300 * ms, To: at(820, 160), Do: grab},
		{For: 900 * ms, To: at(250, 260), Do: grab},
		{For: 500 * ms, To: at(520, 420), Do: grab},
		{For: 500 * ms, Do: grab},
	}}

	// Throw lobs one crate across the room, and hurls another at the wall.
	Throw = Play{Name: "throw", Lead: []Move{
		{For: 1000 * ms, To: topCrate},
		{For: 300 * ms, To: at(1100, 340), Pace: Steady, Do: grab},
		{For: 250 * ms, To: at(1020, 280), Pace: Fling, Do: grab},
		{For: 1700 * ms, To: Nearest(rules.KindCrate, at(1140, 450))},
		{For: 500 * ms, To: at(800, 300), Pace: Steady, Do: grab},
		{For: 200 * ms, To: at(650, 270), Pace: Fling, Do: grab},
		{For: 2000 * ms},
	}}

	// Catch takes the rival's throw out of the air.
	Catch = Play{
		Name: "catch",
		Rival: []Move{
			{For: 1000 * ms, To: topCrate},
			{For: 400 * ms, To: at(1080, 380), Pace: Steady, Do: grab},
			{For: 250 * ms, To: at(1020, 280), Pace: Fling, Do: grab},
		},
		Lead: []Move{
			{For: 1700 * ms, To: at(700, 200)},
			{For: 850 * ms, To: highCrate},
			{For: 700 * ms, To: at(400, 300), Do: grab},
			{For: 800 * ms, Do: grab},
		},
	}

	// Shove ploughs a crate through the pyramid, then leans on the floor.
	Shove = Play{Name: "shove", Lead: []Move{
		{For: 1000 * ms, To: seesawCrate},
		{For: 250 * ms, To: at(900, 500), Pace: Steady, Do: grab},
		{For: 350 * ms, To: at(935, 590), Do: grab},
		{For: 1000 * ms, To: at(1150, 590), Pace: Steady, Do: grab},
		{For: 600 * ms, To: at(940, 420), Do: grab},
		{For: 400 * ms, To: at(520, 420), Do: grab},
		{For: 250 * ms, To: at(520, 720), Pace: Fling, Do: grab},
		{For: 600 * ms, Do: grab},
		{For: 1500 * ms},
	}}

	// Contest has both grab one crate at once. The rival is a frame sooner, and
	// then refuses a second try too.
	Contest = Play{
		Name: "contest",
		Rival: []Move{
			{For: 950 * ms, To: topCrate},
			{For: 600 * ms, To: at(1150, 300), Do: grab},
			{For: 2400 * ms, Do: grab},
		},
		Lead: []Move{
			{For: 1000 * ms, To: topCrate},
			{For: 600 * ms, To: at(850, 300), Pace: Steady, Do: grab},
			{For: 1000 * ms, To: Nearest(rules.KindCrate, at(1150, 300))},
			{For: 600 * ms, To: at(850, 300), Do: grab},
			{For: 700 * ms},
		},
	}

	// Tour is some of each in ten seconds, for a recording.
	Tour = Play{
		Name: "tour",
		Lead: []Move{
			{For: 700 * ms, To: topCrate},
			{For: 300 * ms, To: at(1060, 320), Pace: Steady, Do: grab},
			{For: 600 * ms, To: at(780, 220), Do: grab},
			{For: 500 * ms, To: at(1040, 400), Do: grab},
			{For: 250 * ms, To: at(980, 300), Pace: Fling, Do: grab},
			{For: 1650 * ms, To: highCrate}, // the rival has caught it
			{For: 500 * ms, To: at(760, 260), Do: grab},
			{For: 800 * ms, To: seesawCrate, Do: player.Input{Pour: true}},
			{For: 300 * ms, To: at(900, 480), Pace: Steady, Do: grab},
			{For: 300 * ms, To: at(935, 590), Do: grab},
			{For: 800 * ms, To: at(1150, 590), Pace: Steady, Do: grab},
			{For: 600 * ms, To: at(1000, 330), Do: grab},
			{For: 250 * ms, To: at(890, 280), Pace: Fling, Do: grab},
			{For: 2450 * ms, To: at(760, 200), Do: player.Input{Pour: true}},
		},
		Rival: []Move{
			{For: 2400 * ms, To: at(600, 200)},
			{For: 700 * ms, To: highCrate},
			{For: 600 * ms, To: at(520, 240), Do: grab},
			{For: 1300 * ms, Do: grab},
			{For: 600 * ms, To: at(520, 600), Do: grab},
			{For: 700 * ms, To: at(330, 600), Do: grab},
			{For: 300 * ms, To: at(360, 380), Do: grab},
			{For: 250 * ms, To: at(430, 310), Pace: Fling, Do: grab},
			{For: 800 * ms, To: at(400, 260)},
		},
	}
)

// Lead returns the first hand of the Tour.
func Lead() Behaviour { return NewScript(Tour.Lead...) }

// Rival returns the second hand of the Tour.
func Rival() Behaviour { return NewScript(Tour.Rival...) }
