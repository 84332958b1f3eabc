package netsync

import (
	"fmt"
	"iter"
	"reflect"
)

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
