package netsync

import (
	"strconv"
)

// A Cause is why an object has gone from a node.
type Cause uint8

// The causes.
const (
	Deleted      Cause = iota // it was destroyed
	OutOfScope                // it lives on, out of this client's sight
	SpawnRefused              // this client spawned it, and the server said no
	Disconnected              // the client was closed
)

// String returns the cause in words.
func (c Cause) String() string {
	return [...]string{"deleted", "out of scope", "spawn refused", "disconnected", "unknown"}[min(c, Disconnected+1)]
}

// Hooks are one node's callbacks for a prefab. Any may be nil. They run inside
// Update, or inside the call that causes them, such as Spawn.
//
// An object's life is Created, Loaded, Started, any number of Updated and
// OwnerChanged, then Destroyed. Every Created has its Destroyed, so the pair
// can take from and return to a pool.
type Hooks[T any] struct {
	// Created is the place to build what the object's Role calls for.
	Created func(o *Object[T])
	// Loaded is the place to apply its initial data.
	Loaded func(o *Object[T])
	// Started runs once all that arrived with the object is loaded, so that ids
	// in its state can be looked up. A client's own spawn starts when confirmed.
	Started func(o *Object[T])
	// Updated runs when the network has changed the state.
	Updated func(o *Object[T])
	// UpdatedFrom runs after Updated, with the state from before the change.
	UpdatedFrom func(o *Object[T], previous T)
	// OwnerChanged runs when Owner changes, by a request or its refusal too.
	OwnerChanged func(o *Object[T], previous PlayerID)
	// Destroyed runs last. The object keeps its id and state.
	Destroyed func(o *Object[T], cause Cause)

	// Appeared and Disappeared run as the object enters and leaves [Prefab.InView]:
	// after Loaded and before Destroyed, or with [OnView] when the view gets there.
	Appeared, Disappeared func(o *Object[T])

	// Allow may refuse to let a player have the object. It is asked on the
	// requester, then on the server, then on the current owner.
	Allow func(o *Object[T], to PlayerID) error
	// Refused tells a client that its request, spawn or write was refused.
	Refused func(o *Object[T], refusal *Refusal)

	// CheckSpawn lets the server amend or refuse a client's spawn.
	CheckSpawn func(from PlayerID, state *T, origin Origin) error
	// CheckWrite lets the server amend or refuse an owner's write before it is
	// relayed. The object still has its old state.
	CheckWrite func(o *Object[T], state *T) error
}

// Handle sets a node's hooks for the prefab, replacing any earlier ones.
func (p *Prefab[T]) Handle(n Node, h Hooks[T]) {
	erased := hooks{
		created: erase(h.Created), loaded: erase(h.Loaded), started: erase(h.Started), updated: erase(h.Updated),
		ownerChanged: eraseWith(h.OwnerChanged), destroyed: eraseWith(h.Destroyed), refused: eraseWith(h.Refused),
		appeared: erase(h.Appeared), disappeared: erase(h.Disappeared),
	}
	if h.UpdatedFrom != nil {
		erased.updating, erased.updated = keepPrevious(erased.updated, h.UpdatedFrom)
	}
	if h.Allow != nil {
		erased.allow = func(o *object, to PlayerID) error { return h.Allow(typed[T](o), to) }
	}
	// The checks get a copy of the draft, because a Set or Spawn inside them uses it too.
	t, state := n.core().table(p.declaration), new(T)
	if h.CheckSpawn != nil {
		erased.checkSpawn = func(from PlayerID, origin Origin) error {
			*state = *draft[T](t)
			defer func() { *draft[T](t) = *state }()
			return h.CheckSpawn(from, state, origin)
		}
	}
	if h.CheckWrite != nil {
		erased.checkWrite = func(o *object) error {
			*state = detached(t, draft[T](t))
			defer func() { *draft[T](t) = *state }()
			return h.CheckWrite(typed[T](o), state)
		}
	}
	t.hooks = erased
}

// hooks is Hooks without its Go type.
type hooks struct {
	created, loaded, started, updated func(*object)
	updating, appeared, disappeared   func(*object)
	destroyed                         func(*object, Cause)
	ownerChanged                      func(*object, PlayerID)
	allow                             func(*object, PlayerID) error
	refused                           func(*object, *Refusal)
	checkSpawn                        func(PlayerID, Origin) error // of the draft
	checkWrite                        func(*object) error          // likewise
}

// keepPrevious returns the hooks for before and after the network changes a state.
func keepPrevious[T any](updated func(*object), updatedFrom func(*Object[T], T)) (before, after func(*object)) {
	before = func(core *object) {
		o := typed[T](core)
		if o.previous == nil {
			o.previous = new(T)
		}
		*o.previous = o.State()
	}
	after = func(core *object) {
		o := typed[T](core)
		if core.call(updated); core.alive && o.previous != nil {
			updatedFrom(o, *o.previous)
		}
	}
	return before, after
}

func erase[T any](f func(*Object[T])) func(*object) {
	if f == nil {
		return nil
	}
	return func(o *object) { f(typed[T](o)) }
}

func eraseWith[T, A any](f func(*Object[T], A)) func(*object, A) {
	if f == nil {
		return nil
	}
	return func(o *object, argument A) { f(typed[T](o), argument) }
}

// A Record is one step that a monitor sees. A server's monitor sees every
// client's, which makes a call that they all repeat plain to see.
type Record struct {
	Kind   RecordKind
	Tick   Tick
	From   PlayerID // who did it, or for RecordOwner the new owner
	Object ID
	Name   string // of the prefab, or "prefab.event"
	// Size is the bytes of state or event before compression, or of an ownership
	// message. It is 0 for a despawn or a new owner, which are a few bits of a frame.
	Size int
}

// A RecordKind is the kind of step in a Record.
type RecordKind uint8

// The kinds of Record.
const (
	RecordSpawn RecordKind = iota
	RecordDespawn
	RecordEvent
	RecordRequest // a player requests ownership
	RecordAsk     // the server asks the owner, for From
	RecordRefuse  // From refuses a request
	RecordRelease // the owner lets go
	RecordOwner   // the owner has changed
)

// String returns the kind as one word, such as "spawn".
func (k RecordKind) String() string {
	names := [...]string{"spawn", "despawn", "event", "request", "ask", "refuse", "release", "owner"}
	if int(k) < len(names) {
		return names[k]
	}
	return strconv.Itoa(int(k))
}

func (n *node) record(kind RecordKind, from PlayerID, o *object, name string, size int) {
	if n.monitor != nil {
		n.monitor(Record{Kind: kind, Tick: n.tick, From: from, Object: o.id, Name: name, Size: size})
	}
}

// recordStep records an ownership step.
func (n *node) recordStep(kind RecordKind, from PlayerID, o *object, size int) {
	n.record(kind, from, o, o.table.name, size)
}
