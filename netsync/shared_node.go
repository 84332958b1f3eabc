package netsync

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/boxfall/boxfall/netsync/internal/interp"
)

// An ID names an object. It is unique in its room and is not used again.
type ID uint64

// A PlayerID names a client.
type PlayerID uint32

// Nobody is the owner of an object that has none. As a sender or a creator it
// is the server.
const Nobody PlayerID = 0

// A Tick counts the server's steps, from 1. It is wide enough never to wrap.
type Tick int64

// A Group is a set of objects that clients are subscribed to as a whole, with
// [Server.SetGroups]. Every client is in group 0.
type Group uint16

// A Node is a [*Server] or a [*Client]. Code written for a Node runs on both.
type Node interface {
	// Tick is the server's current tick, or the newest that a client has heard of.
	Tick() Tick
	// Clock is the server's clock: its ticks, as a time. A client estimates it.
	Clock() time.Duration
	// Player is who this node is: Nobody on a server, or before joining.
	Player() PlayerID
	// Players lists the players, longest present first, but for [Admission.Master].
	// One who is lost, and comes back within [ServerConfig.Grace], has their place again.
	Players() []PlayerID
	// Master is the first of the Players, or Nobody.
	Master() PlayerID
	// Reserve returns an id that this node may spawn one object with later.
	Reserve() ID

	core() *node
}

const (
	maxName        = 256 // characters
	defaultTimeout = 8 * time.Second
)

// A side is what a server and a client do differently with an object. It is the
// only way from the shared files into either half.
type side interface {
	openTable(t *table)    // sets up this side's part
	spawn(o *object) error // admits a new object, or says why not
	destroy(o *object) error
	request(o *object) error
	release(o *object) error
	give(o *object, to PlayerID) error
	send(event *table, on *object, to Target, payload []byte) error
	setInterval(o *object, ticks int64)
	wrote(o *object) // after a Set

	apparentOwner(o *object) PlayerID
	pending(o *object) bool
	predict(o *object) bool                // leaves the state in the table's drawn object, if it is predicted
	holdBack(o *object, appears bool) bool // keeps its coming or going for when the view gets there
	uptime() time.Duration                 // for timeouts
	viewClock() time.Duration
	shownAt(o *object) time.Duration
	moment(o *object, at time.Duration) (m interp.Moment, interpolated bool)
}

// A node is what a server and a client have in common.
type node struct {
	side    side
	schema  *Schema
	tables  []*table // one for each declaration
	prefabs []*table // those of prefabs
	names   map[string]*object

	tickRate int
	tick     Tick
	player   PlayerID
	isPeer   bool
	players  []PlayerID // replaced, never modified

	lastID   ID
	reserved map[ID]struct{}

	calls    []openCall
	lastCall uint64

	err     error // why a client's connection has ended
	monitor func(Record)
	log     *slog.Logger
	scratch []byte
}

func newNode(s side, schema *Schema, monitor func(Record), log *slog.Logger) node {
	return node{
		side: s, schema: schema, monitor: monitor, log: cmp.Or(log, slog.Default()),
		names: map[string]*object{}, reserved: map[ID]struct{}{},
	}
}

func (n *node) core() *node { return n }

// Tick is the server's current tick, or the newest that a client has heard of.
func (n *node) Tick() Tick { return n.tick }

// Player is who this node is: Nobody on a server, or before joining.
func (n *node) Player() PlayerID { return n.player }

// Players lists the players, longest present first, but for [Admission.Master]. Do not modify the list.
func (n *node) Players() []PlayerID { return slices.Clip(n.players) }

// Master is the first of the Players, or Nobody.
func (n *node) Master() PlayerID {
	if len(n.players) == 0 {
		return Nobody
	}
	return n.players[0]
}

// Reserve returns an id that this node may spawn one object with later, so that
// objects can refer to each other.
func (n *node) Reserve() ID {
	n.lastID++
	n.reserved[n.lastID] = struct{}{}
	return n.lastID
}

// growTables catches up with the schema.
func (n *node) growTables() {
	for _, d := range n.schema.declarations[len(n.tables):] {
		t := newTable(n, d)
		n.tables = append(n.tables, t)
		if d.kind == prefabKind {
			n.prefabs = append(n.prefabs, t)
		}
	}
}

func (n *node) table(d *declaration) *table {
	if d.schema != n.schema {
		panic(fmt.Sprintf("netsync: %v belongs to another schema", d))
	}
	n.growTables()
	return n.tables[d.index]
}

// objects yields every object. The caller may spawn and destroy meanwhile.
func (n *node) objects(yield func(*object) bool) {
	for _, t := range n.prefabs {
		for o := range t.all {
			if !yield(o) {
				return
			}
		}
	}
}

func (n *node) checkName(name string) error {
	if length := utf8.RuneCountInString(name); length > maxName {
		return fmt.Errorf("%w: the name has %d characters, and the limit is %d", ErrTooLarge, length, maxName)
	}
	if n.names[name] != nil {
		return fmt.Errorf("%w: the name %q is taken", ErrNotAllowed, name)
	}
	return nil
}

func (n *node) bindName(o *object) {
	if o.name != "" {
		n.names[o.name] = o
	}
}

// create makes an object that this node spawns, from the table's draft.
func (n *node) create(t *table, origin Origin) (*object, error) {
	if _, ok := n.reserved[origin.ID]; origin.ID != 0 && !ok {
		return nil, fmt.Errorf("%w: id %d is not reserved here, or has been used", ErrNotAllowed, origin.ID)
	}
	if err := n.checkName(origin.Name); err != nil {
		return nil, err
	}
	origin.ID = cmp.Or(origin.ID, n.lastID+1)
	if t.get(origin.ID) != nil { // only a faulty server sends a client one of its unused ids
		return nil, fmt.Errorf("%w: id %d is in use", ErrNotAllowed, origin.ID)
	}
	o, err := t.build(n.player, origin)
	if err != nil {
		return nil, err
	}
	n.lastID = max(n.lastID, o.id)
	delete(n.reserved, o.id)
	o.introduce()
	if o.creator == Nobody { // a client's own spawn starts when it is confirmed
		o.call(t.hooks.started)
	}
	return o, nil
}

func (n *node) duration(ticks float64) time.Duration {
	if n.tickRate == 0 {
		return 0
	}
	return time.Duration(math.Round(ticks * float64(time.Second) / float64(n.tickRate)))
}

func (n *node) ticks(d time.Duration) float64 { return d.Seconds() * float64(n.tickRate) }
