package player_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const (
	ms   = time.Millisecond
	seed = 1
)

var (
	perfect = simnet.Conditions{}
	distant = feel.Distant
	mobile  = simnet.Mobile.Conditions()
	grab    = player.Input{Grab: true}
)

// A stage is a room, and the few verbs that the scenarios are written in.
type stage struct {
	*rig.Rig
	t *testing.T
}

// An actor is a player whose input stays as the test sets it.
type actor struct {
	*rig.Client
	in    player.Input
	stage *stage
}

// bare is an empty arena whose boxes last.
func bare() rules.Settings {
	s := rules.DefaultSettings(rules.Pour)
	s.SpawnRate, s.Lifetime = 0, 0
	return s
}

func newStage(t *testing.T, settings rules.Settings) *stage {
	t.Helper()
	return newStageWith(t, world.Config{Settings: settings})
}

func newStageWith(t *testing.T, c world.Config) *stage {
	t.Helper()
	t.Parallel()
	r, err := rig.New(rig.Config{World: c, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("seed %d, tick %d", seed, r.Server().Tick)
		}
	})
	return &stage{r, t}
}

// join adds a player who draws at 60 Hz.
func (s *stage) join(name string, mode player.Mode, net simnet.Conditions) *actor {
	return s.client(rig.ClientConfig{Player: player.Config{Hello: rules.Hello{Name: name}, Mode: mode}, Net: net, Every: 2})
}

func (s *stage) client(c rig.ClientConfig) *actor {
	a := &actor{Client: s.Join(c), stage: s}
	a.obey()
	return a
}

// begin starts the scene, and lets it and the clocks settle.
func (s *stage) begin() {
	s.Start()
	s.Run(3 * time.Second)
}

// until runs until something is so, and fails if that takes too long.
func (s *stage) until(what string, limit time.Duration, done func() bool) {
	s.t.Helper()
	for range rules.Ticks(limit) {
		if done() {
			return
		}
		s.Step()
	}
	if !done() {
		s.t.Fatalf("after %v, it is still not so that %s", limit, what)
	}
}

// body returns the server's body.
func (s *stage) body(id rules.ID) rules.Body {
	s.t.Helper()
	b := s.Server().Body(id)
	if b == nil {
		s.t.Fatalf("the server has no body %d", id)
	}
	return *b
}

// find returns the server's first body of a kind.
func (s *stage) find(kind rules.Kind) rules.ID {
	s.t.Helper()
	for _, b := range s.Server().Bodies {
		if b.Kind == kind {
			return b.ID
		}
	}
	s.t.Fatalf("the server has no %v", kind)
	return 0
}

func (a *actor) obey() {
	a.Input = func(time.Time, *player.Frame) player.Input {
		in := a.in
		a.in.Spawn, a.in.Place, a.in.Remove, a.in.Punch, a.in.Clear, a.in.NextScene = false, false, false, false, false, false
		return in
	}
}

// perform starts a script in place of the actor's input.
func (a *actor) perform(moves ...bot.Move) {
	feel.Perform(a.stage.Rig, a.Client, bot.NewScript(moves...))
}

// reconnect gives the actor a new link, as a session does when the last has ended.
func (a *actor) reconnect(net simnet.Conditions) {
	a.Path, a.Err = a.stage.Network.Stream(net), nil
	a.stage.World.Accept(a.Path.Server())
	a.Player.Reconnect(a.Path.Client())
}

func (a *actor) frame() *player.Frame { return a.Player.Frame() }

func (a *actor) id() rules.PlayerID { return a.frame().Me }

func (a *actor) point(p rules.Vec) { a.in.Pointer, a.in.Pointing = p, true }

// sees returns a body as the actor draws it.
func (a *actor) sees(id rules.ID) rules.Body {
	a.stage.t.Helper()
	b := a.frame().Body(id)
	if b == nil {
		a.stage.t.Fatalf("player %d does not draw body %d", a.id(), id)
	}
	return *b
}

func (a *actor) shown(id rules.ID) player.Shown {
	for i, b := range a.frame().Bodies {
		if b.ID == id {
			return a.frame().Shown[i]
		}
	}
	return player.Shown{}
}

// spawn makes a box, and returns when the server has it.
func (a *actor) spawn(x, y float64) rules.ID {
	a.stage.t.Helper()
	a.point(rules.Vec{X: x, Y: y})
	a.in.Spawn = true
	var id rules.ID
	a.stage.until("the box is spawned", time.Second, func() bool {
		for _, b := range a.stage.Server().Bodies {
			if b.Born == a.stage.Server().Tick {
				id = b.ID
			}
		}
		return id != 0
	})
	return id
}

// settledBox makes a box, and returns when it lies on the floor for all to see.
func (a *actor) settledBox(x float64) rules.ID {
	a.stage.t.Helper()
	id := a.spawn(x, rules.FloorY-24)
	a.stage.Run(2 * time.Second)
	return id
}

// press puts the button down on a body, for the next update.
func (a *actor) press(id rules.ID) {
	a.stage.t.Helper()
	a.point(a.sees(id).Pose.Pos())
	a.in.Grab = true
}

// lift grabs a body and holds it at a point, until everybody has seen that.
func (a *actor) lift(id rules.ID, to rules.Vec) {
	a.stage.t.Helper()
	a.press(id)
	a.stage.Run(50 * ms)
	a.point(to)
	a.stage.Run(time.Second)
	if b := a.stage.body(id); b.Owner != a.id() || apart(b.Pose, to) > 3 {
		a.stage.t.Fatalf("the server has the body at %v with owner %d, not at %v with %d", b.Pose, b.Owner, to, a.id())
	}
}

func (a *actor) told(words string) bool {
	for _, n := range a.frame().Notices {
		if strings.Contains(n.Text, words) {
			return true
		}
	}
	return false
}

func (a *actor) effects(kind player.EffectKind) (n int) {
	for _, e := range a.frame().Effects {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

// agrees fails unless the actor draws a room at rest just as the server has it.
func (a *actor) agrees() {
	t := a.stage.t
	t.Helper()
	if got, want := len(a.frame().Bodies), len(a.stage.Server().Bodies); got != want {
		t.Fatalf("player %d draws %d bodies, and the server has %d", a.id(), got, want)
	}
	tolerance := rules.Quantum
	if a.Player.Mode() == player.Predict {
		tolerance = 0.5 // what is nearer than that is not corrected
	}
	for _, b := range a.stage.Server().Bodies {
		if d := apart(a.sees(b.ID).Pose, b.Pose.Pos()); d > tolerance {
			t.Errorf("player %d draws %v %d %.2f px from the server's", a.id(), b.Kind, b.ID, d)
		}
	}
}

func apart(p rules.Pose, q rules.Vec) float64 { return p.Pos().Sub(q).Len() }
