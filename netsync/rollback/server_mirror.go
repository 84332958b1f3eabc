package rollback

import "github.com/boxfall/boxfall/netsync"

// A mirror keeps a netsync object, a T, for each thing in a list that is sorted by some
// order. A thing with another key in the same place gets a new object.
//
// Each tick it is shown the whole list, between begin and end. It keeps what can change
// of each thing, a V, so that one which has not changed costs no visit to its object.
type mirror[K, V comparable, T any] struct {
	prefab *netsync.Prefab[T]
	items  []mirrored[K, V, T]
	rest   []mirrored[K, V, T] // those of the last tick that this one has yet to reach
	spare  []mirrored[K, V, T]
	apart  bool // rest is in spare, and no longer just beyond items
	err    error
}

type mirrored[K, V comparable, T any] struct {
	order  uint64
	key    K
	value  V
	object *netsync.Object[T]
}

func (m *mirror[K, V, T]) begin() { m.items, m.rest, m.apart = m.items[:0], m.items, false }

// next destroys the objects before a thing, and returns its own if it has one.
func (m *mirror[K, V, T]) next(order uint64, key K) *mirrored[K, V, T] {
	for len(m.rest) > 0 && m.rest[0].order <= order {
		old := &m.rest[0]
		if m.rest = m.rest[1:]; old.key != key {
			m.note(old.object.Destroy())
			continue
		}
		if n := len(m.items); n < cap(m.items) && &m.items[:n+1][n] == old {
			m.items = m.items[:n+1]
			return old
		}
		m.items = append(m.items, *old)
		return &m.items[len(m.items)-1]
	}
	return nil
}

// spawn adds the thing that next has just found missing.
func (m *mirror[K, V, T]) spawn(s *netsync.Server, order uint64, key K, value V, state T) {
	o, err := m.prefab.Spawn(s, state)
	if m.note(err); err != nil {
		return
	}
	if !m.apart {
		m.spare = append(m.spare[:0], m.rest...)
		m.rest, m.apart = m.spare, true
	}
	m.items = append(m.items, mirrored[K, V, T]{order, key, value, o})
}

// mirrorWhole is next and spawn, for a mirror that keeps the whole state.
func mirrorWhole[K, T comparable](m *mirror[K, T, T], s *netsync.Server, order uint64, key K, state T) {
	if item := m.next(order, key); item == nil {
		m.spawn(s, order, key, state, state)
	} else if state != item.value {
		item.value = state
		m.note(item.object.Set(state))
	}
}

// end destroys the objects after the last thing, and returns the first error that there has been.
func (m *mirror[K, V, T]) end() error {
	for i := range m.rest {
		m.note(m.rest[i].object.Destroy())
	}
	return m.err
}

func (m *mirror[K, V, T]) note(err error) {
	if m.err == nil {
		m.err = err
	}
}
