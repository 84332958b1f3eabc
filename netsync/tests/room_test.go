// Package tests plays netsync through its public API, on simulated networks.
package tests

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// This file is the set-up that every test shares: a server and its players on
// virtual time. The tests use only what a game could use.

const (
	ms       = time.Millisecond
	tickRate = 120
	tick     = time.Second/tickRate + 1 // rounded up, so that every step holds a tick
	roomSeed = 1

	pixelStep = 0.0625
)

// A body moves, and a note does not.
type (
	body struct {
		X, Y  float64 `net:"step=0.0625,lerp"`
		Angle float64 `net:"angle=4096,lerp"`
	}
	note struct {
		N    int
		Text string
	}
)

// A linkKind is a way to join a room, and the faults met there by default.
type linkKind struct {
	name   string
	open   func(*simnet.Network, simnet.Conditions) *simnet.Path
	faults simnet.Conditions
}

var (
	stream   = linkKind{"stream", (*simnet.Network).Stream, simnet.Conditions{RTT: 40 * ms, Jitter: 10 * ms, Loss: 0.02}}
	datagram = linkKind{"datagram", (*simnet.Network).Datagram, simnet.Conditions{RTT: 40 * ms, Jitter: 20 * ms, Loss: 0.1, Duplicate: 0.1}}

	linkKinds = []linkKind{stream, datagram}
)

type room struct {
	testing.TB
	kind       linkKind
	conditions simnet.Conditions // for those who join next
	network    *simnet.Network
	schema     *netsync.Schema
	server     *netsync.Server
	players    []*player

	simulate func() // runs in each of the server's ticks
	log      bytes.Buffer
	left     map[netsync.PlayerID]error
}

type player struct {
	*netsync.Client
	path   *simnet.Path
	link   *tap
	paused bool    // its Update is not being called
	fast   float64 // 0.01 makes its clock run 1% fast
	offset time.Duration
	frame  func()
	err    error
}

// A tap sits on a player's link to watch and meddle with what comes down it.
type tap struct {
	netsync.Link
	received func(packet []byte)
	sent     func(packet []byte, reliable bool)
	injected [][]byte // received ahead of the link's own packets
}

func (t *tap) Receive() ([]byte, error) {
	if len(t.injected) > 0 {
		packet := t.injected[0]
		t.injected = t.injected[1:]
		return packet, nil
	}
	packet, err := t.Link.Receive()
	if packet != nil && t.received != nil {
		t.received(packet)
	}
	return packet, err
}

func (t *tap) Send(packet []byte, reliable bool) error {
	if t.sent != nil {
		t.sent(packet, reliable)
	}
	return t.Link.Send(packet, reliable)
}

// onEachLink runs a test once over streams and once over datagrams.
func onEachLink(t *testing.T, test func(r *room)) {
	t.Helper()
	for _, kind := range linkKinds {
		t.Run(kind.name, func(t *testing.T) { test(newRoom(t, kind, roomSeed)) })
	}
}

func newRoom(tb testing.TB, kind linkKind, seed uint64) *room {
	r := &room{
		TB: tb, kind: kind, conditions: kind.faults,
		network: simnet.New(seed), schema: new(netsync.Schema), left: map[netsync.PlayerID]error{},
	}
	r.configure(netsync.ServerConfig{})
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("seed %d, tick %d; the server's log ends:\n%s", seed, r.server.Tick(), r.log.Bytes()[max(r.log.Len()-500, 0):])
		}
	})
	return r
}

// configure replaces the server, so it comes first in a test. Unless told
// otherwise, the server admits whoever says "peer" as one.
func (r *room) configure(c netsync.ServerConfig) {
	c.Logger = slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c.Left = func(p netsync.PlayerID, cause error) { r.left[p] = cause }
	c.Simulate = func() {
		if r.simulate != nil {
			r.simulate()
		}
	}
	if c.Admit == nil {
		c.Admit = func(_ netsync.Link, hello []byte) (netsync.Admission, error) {
			return netsync.Admission{Peer: string(hello) == "peer"}, nil
		}
	}
	r.server = netsync.NewServer(r.schema, c)
}

// dial starts a client without waiting for it, so that hooks can be set first.
func (r *room) dial(schema *netsync.Schema, c netsync.ClientConfig) *player {
	p := &player{path: r.kind.open(r.network, r.conditions)}
	p.link = &tap{Link: p.path.Client()}
	c.Logger = slog.New(slog.DiscardHandler)
	c.Frame = func() {
		if p.frame != nil {
			p.frame()
		}
	}
	r.server.Accept(p.path.Server())
	p.Client = netsync.NewClient(schema, p.link, c)
	r.players = append(r.players, p)
	return p
}

func (r *room) join() *player { return r.joinWith(netsync.ClientConfig{}) }

func (r *room) joinWith(c netsync.ClientConfig) *player {
	r.Helper()
	p := r.dial(r.schema, c)
	r.until("the player has joined", func() bool { return p.Joined() && p.Stats().Frames > 0 })
	return p
}

// step plays one tick.
func (r *room) step() {
	r.network.Advance(tick)
	r.server.Update(r.network.Now())
	for _, p := range r.players {
		p.offset += time.Duration(p.fast * float64(tick))
		if !p.paused && p.err == nil {
			p.err = p.Update(r.network.Now().Add(p.offset))
		}
	}
}

func (r *room) run(d time.Duration) { r.during(d, func() {}) }

// during plays for a while, calling f after every tick.
func (r *room) during(d time.Duration, f func()) {
	for ; d > 0; d -= tick {
		r.step()
		f()
	}
}

// settle plays long enough for anything under way to end.
func (r *room) settle() { r.run(time.Second) }

// until plays until something is true and returns how long that took.
func (r *room) until(what string, done func() bool) time.Duration {
	r.Helper()
	var took time.Duration
	for ; !done(); took += tick {
		if took > 20*time.Second {
			for _, p := range r.players {
				r.Logf("player %d: %v", p.Player(), p.err)
			}
			r.Fatalf("waited in vain until %s", what)
		}
		r.step()
	}
	return took
}

// nodes returns the server and every player still connected.
func (r *room) nodes() []netsync.Node {
	nodes := []netsync.Node{r.server}
	for _, p := range r.players {
		if p.err == nil {
			nodes = append(nodes, p.Client)
		}
	}
	return nodes
}

func (r *room) ok(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

// fails checks that there is an error and that it says all the given things.
func (r *room) fails(err error, says ...string) {
	r.Helper()
	if err == nil {
		r.Fatalf("no error, want one that says %q", says)
	}
	r.says(err.Error(), says...)
}

func (r *room) says(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q does not say %q", text, part)
		}
	}
}

func equal[T comparable](r *room, what string, got, want T) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func spawn[T any](r *room, p *netsync.Prefab[T], n netsync.Node, state T) *netsync.Object[T] {
	r.Helper()
	return spawnWith(r, p, n, state, netsync.Origin{})
}

func spawnWith[T any](r *room, p *netsync.Prefab[T], n netsync.Node, state T, from netsync.Origin) *netsync.Object[T] {
	r.Helper()
	o, err := p.SpawnWith(n, state, from)
	r.ok(err)
	return o
}

// seen waits until an object has reached a node and returns the node's copy.
func seen[T any](r *room, p *netsync.Prefab[T], n netsync.Node, id netsync.ID) *netsync.Object[T] {
	r.Helper()
	r.until(fmt.Sprintf("player %d has object %d", n.Player(), id), func() bool { return p.Get(n, id) != nil })
	return p.Get(n, id)
}

func count[T any](p *netsync.Prefab[T], n netsync.Node) int { return len(slices.Collect(p.All(n))) }

// bulky is a text that no coder can shrink, so that a count of bytes tells
// whether a player has been sent it.
var bulky = func() string {
	text := make([]byte, 8000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	return string(text)
}()

func (p *player) wasSentBulk() bool { return p.path.Down().Bytes >= int64(len(bulky)) }

// A transcript is a list of things that happened, to compare with what should have.
type transcript []string

func (t *transcript) add(format string, args ...any) { *t = append(*t, fmt.Sprintf(format, args...)) }

// want checks the lines so far and forgets them.
func (t *transcript) want(r *room, lines ...string) {
	r.Helper()
	if !slices.Equal(*t, lines) {
		r.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(*t, "\n\t"), strings.Join(lines, "\n\t"))
	}
	*t = nil
}
