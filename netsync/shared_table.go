package netsync

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// A table is one node's share of a declaration: a prefab's objects and hooks,
// an event's handler, or an input's samples.
type table struct {
	*declaration
	node    *node
	wire    int       // the server's index for it; -1 on a client until that is known
	objects []*object // sorted by id
	inView  []*object // likewise; on a client, of a prefab with OnView
	hooks   hooks
	handler func(on *object, from PlayerID) // of the event in draft
	inputs  map[PlayerID]*inputStream

	draft    *object // a state that has yet to be accepted
	zero     *object
	drawn    *object // where a View is made, since a local variable would escape
	draftRow layout.Row
	inbound  layout.Row      // a row read from a message
	changes  []*layout.Field // of a draft
	spare    []*buffers
	codec    *delta.Codec

	onView bool // it has OnView, and this is a client

	serverTable
	clientTable
}

// buffers is the part of an object that is reused after its death. The object
// itself is not, since the application may still point to it.
type buffers struct {
	own layout.Row // backs the object's live row
	// On a client, what the server last sent. On the server, what it is still
	// sending while a send rate holds the live row back.
	shared  layout.Row
	history interp.Buffer
}

func newTable(n *node, d *declaration) *table {
	t := &table{
		declaration: d, node: n, codec: delta.NewCodec(d.Layout),
		draft: d.newObject(), zero: d.newObject(), drawn: d.newObject(), draftRow: d.NewRows(1), inbound: d.NewRows(1),
	}
	n.side.openTable(t)
	for _, line := range d.Ignored {
		n.log.Warn("netsync: a tag has no effect", "in", d.String(), "field", line)
	}
	return t
}

func search(objects []*object, id ID) (int, bool) {
	return slices.BinarySearchFunc(objects, id, func(o *object, id ID) int { return cmp.Compare(o.id, id) })
}

func (t *table) get(id ID) *object {
	if i, ok := search(t.objects, id); ok {
		return t.objects[i]
	}
	return nil
}

func (t *table) all(yield func(*object) bool) { walk(&t.objects, yield) }

// walk yields a list's objects in order, finding its place again if they shift.
func walk(list *[]*object, yield func(*object) bool) {
	if len(*list) == 0 {
		return
	}
	last := (*list)[len(*list)-1].id
	for i := 0; i < len(*list) && (*list)[i].id <= last; i++ {
		o := (*list)[i]
		if !yield(o) {
			return
		}
		if i >= len(*list) || (*list)[i] != o {
			var found bool
			if i, found = search(*list, o.id); !found {
				i--
			}
		}
	}
}

// blank returns an object with a zero state that is not in the table yet.
func (t *table) blank(id ID) *object {
	o := t.newObject()
	o.table, o.id, o.interval, o.period = t, id, 1, 1
	if len(t.spare) == 0 {
		t.addBuffers()
	}
	last := len(t.spare) - 1
	o.buffers, t.spare = t.spare[last], t.spare[:last]
	o.live = o.own
	return o
}

// absent returns a stand-in for an object that this node does not have.
func (t *table) absent(id ID) *object {
	o := t.newObject()
	o.table, o.id = t, id
	return o
}

// addBuffers makes a batch of buffers. Their rows lie side by side, which
// halves the cost of a tick: between ticks the game has emptied the caches.
func (t *table) addBuffers() {
	batch := make([]buffers, min(len(t.objects)+1, 64))
	own, shared := t.NewRows(len(batch)), t.NewRows(len(batch))
	for i := len(batch) - 1; i >= 0; i-- {
		batch[i] = buffers{own: t.Nth(own, i), shared: t.Nth(shared, i)}
		t.spare = append(t.spare, &batch[i])
	}
}

// build adds an object with the draft's state to the table, if the side admits it.
func (t *table) build(creator PlayerID, origin Origin) (*object, error) {
	o := t.blank(origin.ID)
	o.creator, o.owner, o.notified, o.group, o.name = creator, origin.Owner, origin.Owner, origin.Group, origin.Name
	t.copyState(o, t.draft)
	t.Detach(o.state)
	err := t.captureDraft(o.live, o.live)
	if err == nil {
		o.writeHeader(o.live)
		o.shared.CopyFrom(o.live)
		err = t.node.side.spawn(o)
	}
	if err != nil {
		t.recycle(o)
		return nil, err
	}
	t.insert(o)
	return o, nil
}

// captureDraft fills a row from the draft. Angles are counted on from those in near.
func (t *table) captureDraft(r, near layout.Row) error {
	if err := t.Capture(r, near, t.draft.state, &t.node.scratch); err != nil || !t.MayOverflow() {
		return err
	}
	return checkSize(t.Size(r))
}

func checkSize(size int) error {
	if size > layout.MaxSize {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, layout.MaxSize)
	}
	return nil
}

func (t *table) recycle(o *object) {
	o.live.Clear()
	o.shared.Clear()
	o.history.Reset()
	t.spare = append(t.spare, o.buffers)
	o.buffers, o.live = nil, layout.Row{}
}

func (t *table) insert(o *object) {
	i, _ := search(t.objects, o.id)
	t.objects = slices.Insert(t.objects, i, o)
	o.alive = true
	t.node.bindName(o)
}

// remove ends an object's life on this node.
func (t *table) remove(o *object, by PlayerID, cause Cause) {
	if !o.alive {
		return
	}
	i, _ := search(t.objects, o.id)
	t.objects = slices.Delete(t.objects, i, i+1)
	o.alive = false
	if t.node.names[o.name] == o {
		delete(t.node.names, o.name)
	}
	lingers := t.onView && cause != Disconnected && t.node.side.holdBack(o, false)
	if !lingers {
		t.recycle(o)
	}
	t.node.record(RecordDespawn, by, o, t.name, 0)
	if !lingers {
		o.disappear()
	}
	if t.hooks.destroyed != nil && o.introduced {
		t.hooks.destroyed(o, cause)
	}
}
