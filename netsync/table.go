package netsync

import (
	"cmp"
	"slices"
	"unsafe"
)

// A table is one node's share of a declaration: a prefab's objects and hooks,
// or an event's handler.
type table struct {
	*declaration
	node    *node
	wire    int       // the server's index for it; -1 on a client until that is known
	objects []*object // sorted by id
	hooks   hooks
	handler func(on *object, from PlayerID, event unsafe.Pointer)

	draft    unsafe.Pointer // a state that has yet to be accepted
	zero     unsafe.Pointer
	draftRow row
	inbound  row // a row read from a message
	spare    []*buffers
	codec    codec

	encoder encoder // server only
	stale   bool    // client only: a message has changed an object since the last frame
}

// hooks is Hooks without its Go type.
type hooks struct {
	created, loaded, started, updated func(*object)
	destroyed                         func(*object, Cause)
	ownerChanged                      func(*object, PlayerID)
	allow                             func(*object, PlayerID) error
	refused                           func(*object, *Refusal)
	checkSpawn                        func(PlayerID, unsafe.Pointer, Origin) error
	checkWrite                        func(*object, unsafe.Pointer) error
}

// buffers is the part of an object that is reused after its death. The object
// itself is not, since the application may still point to it.
type buffers struct {
	own row // lent to the object as its live row
	// On a client, what the server last sent. On the server, what it is still
	// sending while a send rate holds the live row back.
	shared row
	track  track

	written []byte // a client's last write, in case it must be repeated
}

func newTable(n *node, d *declaration) *table {
	t := &table{
		declaration: d, node: n, wire: -1, codec: newCodec(d.layout),
		draft: d.newObject().state, zero: d.newObject().state, draftRow: d.newRows(1), inbound: d.newRows(1),
	}
	if _, ok := n.side.(*Server); ok {
		t.wire = d.index
	}
	return t
}

func (t *table) search(id ID) (int, bool) {
	return slices.BinarySearchFunc(t.objects, id, func(o *object, id ID) int { return cmp.Compare(o.id, id) })
}

func (t *table) get(id ID) *object {
	if i, ok := t.search(id); ok {
		return t.objects[i]
	}
	return nil
}

// all yields the objects in order, finding its place again if they shift.
func (t *table) all(yield func(*object) bool) {
	if len(t.objects) == 0 {
		return
	}
	last := t.objects[len(t.objects)-1].id
	for i := 0; i < len(t.objects) && t.objects[i].id <= last; i++ {
		o := t.objects[i]
		if !yield(o) {
			return
		}
		if i >= len(t.objects) || t.objects[i] != o {
			var found bool
			if i, found = t.search(o.id); !found {
				i--
			}
		}
	}
}

// blank returns an object with a zero state that is not in the table yet.
func (t *table) blank(id ID) *object {
	o := t.newObject()
	o.table, o.id, o.interval = t, id, 1
	if len(t.spare) == 0 {
		t.addBuffers()
	}
	last := len(t.spare) - 1
	o.buffers, t.spare = t.spare[last], t.spare[:last]
	o.live = o.own
	return o
}

// addBuffers makes a batch of buffers. Their rows lie side by side, which
// halves the cost of a tick: between ticks the game has emptied the caches.
func (t *table) addBuffers() {
	batch := make([]buffers, min(len(t.objects)+1, 64))
	own, shared := t.newRows(len(batch)), t.newRows(len(batch))
	for i := len(batch) - 1; i >= 0; i-- {
		batch[i] = buffers{own: t.nth(own, i), shared: t.nth(shared, i)}
		t.spare = append(t.spare, &batch[i])
	}
}

// build returns an object with the given state that is not in the table yet.
func (t *table) build(state unsafe.Pointer, creator PlayerID, origin Origin) (*object, error) {
	o := t.blank(origin.ID)
	o.creator, o.owner, o.group, o.name = creator, origin.Owner, origin.Group, origin.Name
	o.told = o.owner
	t.copyState(o.state, state)
	if err := t.capture(o.live, o.live, o.state, &t.node.scratch); err != nil {
		t.recycle(o)
		return nil, err
	}
	o.writeHeader(o.live)
	o.shared.copyFrom(o.live)
	return o, nil
}

func (t *table) recycle(o *object) {
	o.live.clear()
	o.shared.clear()
	o.track.reset()
	t.spare = append(t.spare, o.buffers)
	o.buffers, o.live = nil, row{}
}

func (t *table) insert(o *object) {
	i, _ := t.search(o.id)
	t.objects = slices.Insert(t.objects, i, o)
	o.alive = true
	t.node.bindName(o)
}

// remove ends an object's life on this node.
func (t *table) remove(o *object, by PlayerID, cause Cause) {
	if !o.alive {
		return
	}
	i, _ := t.search(o.id)
	t.objects = slices.Delete(t.objects, i, i+1)
	o.alive, o.unborn, o.claim = false, false, claim{}
	if t.node.names[o.name] == o {
		delete(t.node.names, o.name)
	}
	t.recycle(o)
	t.node.record(RecordDespawn, by, o, t.name, 0)
	if t.hooks.destroyed != nil && o.introduced {
		t.hooks.destroyed(o, cause)
	}
}
