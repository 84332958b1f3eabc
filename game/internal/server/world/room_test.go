package world_test

import (
	"errors"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// These tests use bare rollback clients, not package player, so that they can
// also send what the game never would.

const seed = 1

// A room is a world and its clients on virtual time.
type room struct {
	*world.World
	t       *testing.T
	network *simnet.Network
	clients []*client
	snap    rules.Snapshot // the server's
	log     strings.Builder
}

// empty returns the settings of an arena with nothing in it.
func empty(lifetime time.Duration) rules.Settings {
	s := rules.DefaultSettings(rules.Pour)
	s.SpawnRate, s.Lifetime = 0, lifetime
	return s
}

func open(t *testing.T, c world.Config) *room {
	t.Helper()
	r := &room{t: t, network: simnet.New(seed)}
	c.Logger = slog.New(slog.NewTextHandler(&r.log, nil))
	var err error
	r.World, err = world.New(c)
	r.ok(err)
	t.Cleanup(func() {
		if strings.Contains(r.log.String(), "level=ERROR") {
			t.Error("the world logged an error")
		}
		if t.Failed() {
			t.Logf("seed %d, tick %d, log:\n%s", seed, r.snap.Tick, &r.log)
		}
	})
	return r
}

func (r *room) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *room) step() {
	next := r.Update(r.network.Now())
	r.Snapshot(&r.snap)
	for _, c := range r.clients {
		if c.err == nil && !c.frozen {
			c.update()
		}
	}
	r.network.Advance(next.Sub(r.network.Now()))
}

func (r *room) run(d time.Duration) {
	for range rules.Ticks(d) {
		r.step()
	}
}

// moment is long enough for any exchange over a perfect network.
const moment = 150 * time.Millisecond

func (r *room) until(what string, done func() bool) {
	r.t.Helper()
	for i := 0; !done(); i++ {
		if i == 20*rules.TickRate {
			r.t.Fatalf("waited in vain until %s", what)
		}
		r.step()
	}
}

func (r *room) body(id rules.ID) rules.Body {
	r.t.Helper()
	b := r.snap.Body(id)
	if b == nil {
		r.t.Fatalf("the server has no body %d", id)
	}
	return *b
}

func (r *room) first(kind rules.Kind) rules.ID {
	return r.snap.Bodies[slices.IndexFunc(r.snap.Bodies, func(b rules.Body) bool { return b.Kind == kind })].ID
}

// A client is a player who does only what the test says.
type client struct {
	*netsync.Client
	game     *rules.Client
	asked    *netsync.Object[rules.HoldState]
	room     *room
	path     *simnet.Path
	snap     rules.Snapshot
	input    rules.Input
	err      error
	frozen   bool
	generous bool     // hands over what it holds
	refusals []string // of every kind
	refuser  rules.PlayerID
	hits     []rules.Hit
}

func (r *room) connect(path *simnet.Path, hello []byte) *client {
	c := &client{room: r, path: path}
	r.Accept(path.Server())
	c.game = rules.Game.NewClient(rollback.ClientConfig{ClientConfig: netsync.ClientConfig{Hello: hello, Logger: slog.New(slog.DiscardHandler)}})
	c.game.Tuning.Mode = rollback.Snap
	c.game.Refused = func(_ rules.ID, why string) { c.refusals = append(c.refusals, why) }
	c.Client = c.game.Connect(path.Client(), "")
	rules.Holds.Handle(c.Client, netsync.Hooks[rules.HoldState]{
		Allow: func(_ *netsync.Object[rules.HoldState], to rules.PlayerID) error {
			if to != c.Player() && !c.generous {
				return errors.New("mine")
			}
			return nil
		},
		Refused: func(_ *netsync.Object[rules.HoldState], why *netsync.Refusal) {
			c.refusals, c.refuser = append(c.refusals, why.Reason), why.By
		},
	})
	rules.Notices.Handle(c.Client, func(_ *netsync.Object[rules.Hand], _ rules.PlayerID, n rules.Notice) {
		c.refusals = append(c.refusals, n.Text)
	})
	r.clients = append(r.clients, c)
	r.until("the client has joined or failed", func() bool { return c.err != nil || c.snap.Hand(c.Player()) != nil })
	return c
}

// update plays a frame, and requests the hold on whatever the input names.
func (c *client) update() {
	var f *rules.Frame
	if f, c.err = c.game.Update(c.room.network.Now(), c.input); c.err != nil || !f.Joined {
		return
	}
	c.snap.Fill(f)
	c.snap.FillHands(c.Client)
	for hit := range rules.Hits.In(f) {
		c.hits = append(c.hits, hit.Value)
	}
	for r := range rules.Refusals.In(f) {
		if r.Value.Player == c.Player() {
			c.refusals = append(c.refusals, r.Value.Text)
		}
	}
	for o := range rules.Holds.All(c.Client) {
		if o.State().Body == c.input.Holding && o.Owner() != c.Player() && o != c.asked {
			c.asked, _ = o, o.Request() // a refusal is noted when it comes
		}
	}
}

func (r *room) join(name string) *client {
	return r.connect(r.network.Stream(simnet.Conditions{}), rules.Hello{Name: name}.Encode())
}

func (c *client) hand() *netsync.Object[rules.Hand] {
	return rules.Hands.Get(c.Client, netsync.ID(c.snap.Hand(c.Player()).ID))
}

func (c *client) spawn(x, y float64) rules.ID {
	c.room.t.Helper()
	id, err := rules.Spawns.Send(c.game, rules.Spawn{At: rules.Vec{X: x, Y: y}})
	c.room.ok(err)
	return id
}

// grab names what the hand holds, and where it pulls.
func (c *client) grab(id rules.ID, x, y float64) {
	c.input.Holding, c.input.Target = id, rules.Vec{X: x, Y: y}
	c.game.Teleport()
}

func send[E any](c *client, event *netsync.Event[rules.Hand, E], e E) {
	c.room.t.Helper()
	c.room.ok(event.Send(c.hand(), netsync.ToServer, e))
}

func (c *client) edit(action rules.Action, cell rules.Cell) {
	_, err := rules.Edits.Send(c.game, rules.Edit{Action: action, Cell: cell})
	c.room.ok(err)
}

// wantRefusal checks that the client has been refused, always with these words.
func (c *client) wantRefusal(words string) {
	c.room.t.Helper()
	c.room.run(moment)
	if len(c.refusals) == 0 || slices.ContainsFunc(c.refusals, func(s string) bool { return !strings.Contains(s, words) }) {
		c.room.t.Errorf("refusals %q, want %q", c.refusals, words)
	}
	c.refusals = nil
}

// wantInSync checks that the client has the server's bodies to half a quantum.
func (c *client) wantInSync() {
	t, server := c.room.t, &c.room.snap
	t.Helper()
	if c.err != nil || len(c.snap.Bodies) != len(server.Bodies) {
		t.Fatalf("the client has %d bodies and the server %d; error %v", len(c.snap.Bodies), len(server.Bodies), c.err)
	}
	const slack = 1e-9
	for i, want := range server.Bodies {
		got := c.snap.Bodies[i]
		if got.ID != want.ID || got.Hue != want.Hue || got.Born != want.Born ||
			max(math.Abs(got.Pose.X-want.Pose.X), math.Abs(got.Pose.Y-want.Pose.Y)) > rules.Quantum/2+slack ||
			math.Abs(math.Remainder(got.Pose.Angle-want.Pose.Angle, 2*math.Pi)) > rules.AngleQuantum/2+slack {
			t.Fatalf("the client has %+v and the server %+v", got, want)
		}
	}
}

const onFloor = rules.FloorY - rules.BoxSize/2

func (r *room) wantAt(id rules.ID, x, y float64) {
	r.t.Helper()
	if p := r.body(id).Pose.Pos(); !(p.Sub(rules.Vec{X: x, Y: y}).Len() < 2) {
		r.t.Errorf("body %d is at %.1f, want {%v %v}", id, p, x, y)
	}
}
