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
	"github.com/boxfall/boxfall/netsync/simnet"
)

// These tests use bare netsync clients, not package player, so that they can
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
			c.err = c.Update(r.network.Now())
			_ = rules.HandInputs.Set(c.Client, c.input) // it fails before joining, and for NaN
			c.snap.Capture(c.Client, rules.Newest)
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
const moment = 100 * time.Millisecond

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
	room     *room
	path     *simnet.Path
	snap     rules.Snapshot
	input    rules.HandInput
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
	c.Client = netsync.NewClient(rules.Schema, path.Client(), netsync.ClientConfig{
		Hello:  hello,
		Logger: slog.New(slog.DiscardHandler),
	})
	rules.Boxes.Handle(c.Client, netsync.Hooks[rules.BoxState]{
		Allow: func(_ *netsync.Object[rules.BoxState], to rules.PlayerID) error {
			if to != c.Player() && !c.generous {
				return errors.New("mine")
			}
			return nil
		},
		Refused: func(_ *netsync.Object[rules.BoxState], why *netsync.Refusal) {
			c.refusals, c.refuser = append(c.refusals, why.Reason), why.By
		},
	})
	rules.Notices.Handle(c.Client, func(_ *netsync.Object[rules.Room], _ rules.PlayerID, n rules.Notice) {
		c.refusals = append(c.refusals, n.Text)
	})
	rules.Hits.Handle(c.Client, func(_ *netsync.Object[rules.Room], _ rules.PlayerID, h rules.Hit) { c.hits = append(c.hits, h) })
	r.clients = append(r.clients, c)
	r.until("the client has joined or failed", func() bool { return c.err != nil || c.snap.Hand(c.Player()) != nil })
	return c
}

func (r *room) join(name string) *client {
	return r.connect(r.network.Stream(simnet.Conditions{}), rules.Hello{Name: name}.Encode())
}

func (c *client) hand() *netsync.Object[rules.HandState] {
	return rules.Hands.Get(c.Client, c.snap.Hand(c.Player()).ID)
}

func (c *client) box(id rules.ID) *netsync.Object[rules.BoxState] {
	return rules.Boxes.Get(c.Client, id)
}

func (c *client) spawn(x, y float64) rules.ID {
	c.room.t.Helper()
	o, err := rules.Boxes.Spawn(c.Client, rules.BoxState{X: x, Y: y})
	c.room.ok(err)
	return o.ID()
}

// point moves the hand, and names what it holds.
func (c *client) point(holding rules.ID, x, y float64) {
	c.room.t.Helper()
	state := c.hand().State()
	state.Pos, state.Shown, state.Holding = rules.Vec{X: x, Y: y}, true, holding
	c.input.Target, c.input.Holding = state.Pos, holding
	c.room.ok(c.hand().Set(state))
}

func (c *client) grab(id rules.ID, x, y float64) {
	c.room.t.Helper()
	c.room.ok(c.box(id).Request())
	c.point(id, x, y)
}

func send[E any](c *client, event *netsync.Event[rules.HandState, E], e E) {
	c.room.t.Helper()
	c.room.ok(event.Send(c.hand(), netsync.ToServer, e))
}

func (c *client) edit(action rules.Action, cell rules.Cell) {
	send(c, rules.Edits, rules.Edit{Action: action, Cell: cell})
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
