package netsync

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/netsync/internal/input"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// A Schema lists a game's prefabs, events and inputs. The zero value is ready to use.
//
// Any number of servers and clients may share one, on any goroutines, while
// nothing is being registered. It may grow after a client has joined: objects
// of a prefab that a client lacks are withheld until it registers that prefab.
type Schema struct {
	declarations []*declaration
}

// A Rule widens what may be done with a prefab or narrows an event. With no
// rules only the server spawns, writes, gives away and destroys an object, its
// state is latest-wins, and it is destroyed when its owner leaves.
type Rule uint16

// The rules. OwnerOnly and Unreliable are for events, OnView for both, and the others for prefabs.
const (
	ClientsSpawn   Rule = 1 << iota // clients may spawn it
	OwnerWrites                     // its owner writes the state, and the server only while it has none
	OwnerDestroys                   // its owner may destroy it
	Transferable                    // clients may request its ownership
	Reliable                        // every state sent arrives, in order and exact
	ReleaseOnLeave                  // it is released when its owner leaves, or is silent for 3 seconds
	MasterOnLeave                   // it passes to the master when its owner leaves
	OwnerOnly                       // of the clients, only the object's owner may send the event

	// KeepOnLeave keeps an object, still owned, for [ServerConfig.Grace] after its owner
	// is lost. Only then do the other rules apply. It concerns the server alone.
	KeepOnLeave

	// OnView puts a prefab or an event on a client's view timeline. The event is
	// handled when the object's view reaches the tick that it was sent on. The
	// prefab's View shows teleports and fields without lerp at their moment too, and
	// [Prefab.InView] its spawns and despawns. It concerns each client alone.
	OnView
	// Rewindable has the server remember the last second, for [Object.StateAt].
	Rewindable
	// Unreliable drops an event wherever a cap or the link has no room for it beside
	// the state, which it never holds up. It may overtake state that a rate holds back.
	Unreliable

	eventOnly = OwnerOnly | Unreliable
)

var ruleNames = []string{
	"ClientsSpawn", "OwnerWrites", "OwnerDestroys", "Transferable", "Reliable", "ReleaseOnLeave", "MasterOnLeave", "OwnerOnly",
}

// A kind is what a declaration declares, as its signature spells it.
type kind string

const (
	prefabKind kind = "prefab"
	eventKind  kind = "event"
	inputKind  kind = "input"
)

// A declaration is a prefab, an event or an input, without its Go type.
type declaration struct {
	*layout.Layout
	schema *Schema
	index  int
	kind   kind
	name   string
	rules  Rule
	on     *declaration // the prefab of an event

	// A call is two events. Its reply needs no object. Its question has a refusal, which
	// drafts the reply to the question in draft, and returns the reply's table.
	isReply bool
	refusal func(n *node, why error) *table

	inputKinds []input.Kind // of an input's fields

	newObject func() *object
	copyState func(to, from *object)
}

func (d *declaration) has(rule Rule) bool { return d.rules&rule != 0 }

// String names the declaration in errors.
func (d *declaration) String() string { return fmt.Sprintf("%s %q", d.kind, d.name) }

// declare panics on a mistake, as regexp.MustCompile does: a declaration is
// part of the program, and no input can make it wrong.
func (s *Schema) declare(d *declaration, t reflect.Type, rules []Rule) *declaration {
	d.schema, d.index = s, len(s.declarations)
	name, on := d.name, d.on
	for _, rule := range rules {
		d.rules |= rule
	}
	var err error
	d.Layout, err = layout.New(t)
	switch {
	case err != nil:
	case name == "" || slices.ContainsFunc(s.declarations, func(other *declaration) bool { return other.name == name }):
		err = fmt.Errorf("the name is empty or taken")
	case d.kind == inputKind:
		d.inputKinds, err = input.KindsOf(d.Layout)
	case d.has(ReleaseOnLeave) && d.has(MasterOnLeave):
		err = fmt.Errorf("ReleaseOnLeave and MasterOnLeave exclude each other")
	case on == nil && d.has(eventOnly), on != nil && d.has(^(eventOnly | OnView)):
		err = fmt.Errorf("OwnerOnly and Unreliable are for events, OnView for both, and the other rules are for prefabs")
	case on != nil && d.Limited:
		err = fmt.Errorf("an event's fields cannot use to=; address the event instead")
	}
	if err != nil {
		panic(fmt.Sprintf("netsync: %v: %v", d, err))
	}
	if d.kind == eventKind {
		d.Ignored = append(d.Ignored, d.TagsOfState()...)
	}
	s.declarations = append(s.declarations, d)
	return d
}

// declareType gives a declaration the two things that need its Go type.
func declareType[T any](d *declaration) {
	d.copyState = func(to, from *object) { typed[T](to).state = typed[T](from).state }
	d.newObject = func() *object {
		o := new(Object[T])
		o.core.state, o.core.outer = layout.RefTo(&o.state), o
		return &o.core
	}
}

// draft returns the state of the table's draft.
func draft[T any](t *table) *T { return &typed[T](t.draft).state }

// signature returns the lines that a server and a client must agree on.
func (d *declaration) signature() []string {
	return append([]string{string(d.kind) + " with rules " + layout.JoinBits(uint(d.rules), ruleNames)}, d.Describe()...)
}

// match compares the declaration with the server's, and names what differs.
func (d *declaration) match(theirs []string) error {
	ours, i := d.signature(), 0
	for i < min(len(ours), len(theirs)) && ours[i] == theirs[i] {
		i++
	}
	our, their := append(ours[i:], "missing")[0], append(theirs[i:], "missing")[0]
	what := "its rules differ"
	switch {
	case our == their:
		return nil
	case i == len(ours):
		what = "field " + strings.Split(their, " ")[0] + " differs"
	case i > 0:
		what = "field " + d.Fields[i-1].Name + " differs"
	}
	return fmt.Errorf("netsync: %v: %s: %q on the client, %q on the server", d, what, our, their)
}

// A Prefab is a kind of object, whose state is a T.
type Prefab[T any] struct {
	declaration *declaration
}

// Register adds a prefab to a schema. Every exported field of T is synced: see
// the package comment for the tags. It panics if T, a tag or the rules are wrong.
func Register[T any](s *Schema, name string, rules ...Rule) *Prefab[T] {
	d := s.declare(&declaration{kind: prefabKind, name: name}, reflect.TypeFor[T](), rules)
	declareType[T](d)
	return &Prefab[T]{d}
}

// An Origin is the optional part of a spawn.
type Origin struct {
	Owner PlayerID // a client may name only itself
	Group Group
	Name  string // unique in the room, of at most 256 characters
	ID    ID     // from Reserve
}

// Spawn makes an object with no owner, whose initial data is state.
//
// On a client the object exists at once, and is [Object.Pending] until the
// server answers. If the server refuses, it is destroyed with [SpawnRefused].
func (p *Prefab[T]) Spawn(n Node, state T) (*Object[T], error) {
	return p.SpawnWith(n, state, Origin{})
}

// SpawnWith is Spawn with an owner, a group, a name or a reserved id.
func (p *Prefab[T]) SpawnWith(n Node, state T, origin Origin) (*Object[T], error) {
	t := n.core().table(p.declaration)
	*draft[T](t) = state
	o, err := n.core().create(t, origin)
	if err != nil {
		return nil, fmt.Errorf("netsync: spawn %s: %w", t.name, err)
	}
	return typed[T](o), nil
}

// All yields a node's objects in order of id. The loop may spawn and destroy.
func (p *Prefab[T]) All(n Node) iter.Seq[*Object[T]] {
	return func(yield func(*Object[T]) bool) {
		n.core().table(p.declaration).all(func(o *object) bool { return yield(typed[T](o)) })
	}
}

// Get returns the object with an id, or nil.
func (p *Prefab[T]) Get(n Node, id ID) *Object[T] {
	return typed[T](n.core().table(p.declaration).get(id))
}

// Named returns the object with a name, or nil.
func (p *Prefab[T]) Named(n Node, name string) *Object[T] {
	if o := n.core().names[name]; o != nil && o.table.declaration == p.declaration {
		return typed[T](o)
	}
	return nil
}
