// Package bot holds players that need no person: the behaviours of "boxfall
// bot", and the scripted hands of recordings and of the feel benchmark.
//
// A bot sees only a [player.Frame], and acts only through a [player.Input].
package bot

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Behaviour decides what one player does. It has state, so each player needs
// their own.
type Behaviour interface {
	// Next returns the input for an update, from the time since the start and
	// the last frame.
	Next(elapsed time.Duration, f *player.Frame) player.Input
}

// behaviours are the ones with names.
var behaviours = []struct {
	name string
	new  func(seed uint64) Behaviour
}{
	{"watch", planned(func(*rand.Rand, *player.Frame) []Move { return []Move{{For: time.Hour}} })},
	{"play", Unscripted},
	{"pour", planned(planPour)},
	{"spawn", planned(planSpawn)},
	{"grab", planned(planGrab)},
	{"build", planned(planBuild)},
	{"tinker", planned(planTinker)},
}

// Names lists the behaviours that New knows.
func Names() []string {
	names := make([]string, len(behaviours))
	for i, b := range behaviours {
		names[i] = b.name
	}
	return names
}

// New returns the behaviour of that name. The seed decides all its choices.
func New(name string, seed uint64) (Behaviour, error) {
	for _, b := range behaviours {
		if strings.EqualFold(strings.TrimSpace(name), b.name) {
			return b.new(seed), nil
		}
	}
	return nil, fmt.Errorf("unknown behaviour %q: choose from %s", name, strings.Join(Names(), ", "))
}

// A planner plans the next few moves whenever its script runs out.
type planner struct {
	plan   plan
	random *rand.Rand
	script Script
}

// A plan chooses the next few moves.
type plan func(*rand.Rand, *player.Frame) []Move

func newPlanner(p plan, seed uint64) *planner {
	return &planner{plan: p, random: rand.New(rand.NewPCG(seed, 0))}
}

func planned(p plan) func(seed uint64) Behaviour {
	return func(seed uint64) Behaviour { return newPlanner(p, seed) }
}

func (b *planner) Next(elapsed time.Duration, f *player.Frame) player.Input {
	if !f.Joined {
		return player.Input{}
	}
	if len(b.script.moves) == 0 {
		b.script.moves, b.script.since = b.plan(b.random, f), elapsed
	}
	return b.script.Next(elapsed, f)
}

// inTheAir returns a random point in the upper part of the arena.
func inTheAir(random *rand.Rand, f *player.Frame) rules.Vec {
	return rules.Vec{X: 60 + random.Float64()*float64(f.Room.Width-120), Y: 80 + random.Float64()*280}
}

// planSpawn drops four boxes a second.
func planSpawn(random *rand.Rand, f *player.Frame) []Move {
	return []Move{{For: 200 * ms, To: Point(inTheAir(random, f))}, {For: 50 * ms, Do: player.Input{Spawn: true}}}
}

// planGrab lifts a body and throws it, or makes one if there is none.
func planGrab(random *rand.Rand, f *player.Frame) []Move {
	if len(f.Bodies) == 0 {
		return planSpawn(random, f)
	}
	body := f.Bodies[random.IntN(len(f.Bodies))]
	up := rules.Vec{X: body.Pose.X + random.Float64()*400 - 200, Y: 150 + random.Float64()*250}
	away := up.Add(rules.Vec{X: random.Float64()*240 - 120, Y: -60})
	return []Move{
		{For: 300 * ms, To: Body(body.ID)},
		{For: 700 * ms, To: Point(up), Do: grab},
		{For: 200 * ms, To: Point(away), Pace: Fling, Do: grab},
		{For: time.Duration(50+random.IntN(200)) * ms},
	}
}

// planBuild places a block in a random cell. It never removes one.
func planBuild(random *rand.Rand, f *player.Frame) []Move {
	at := rules.Vec{X: random.Float64() * float64(f.Room.Width), Y: 200 + random.Float64()*(rules.FloorY-200)}
	return []Move{{For: 200 * ms, To: Point(at)}, {For: 50 * ms, Do: player.Input{Place: true}}}
}
