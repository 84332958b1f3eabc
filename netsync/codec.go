package netsync

import (
	"errors"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A codec codes the step from one section of a prefab to the next. Spawning,
// moving, despawning, joining late and entering a scope are all that one step.
//
// Nothing that it learns outlives a section: bytes depend only on the two
// sections, so every client that has the first can be sent the same ones.
type codec struct {
	layout      *layout
	spare       []*section
	empty       section
	stillTrails []wire.Trail
	zero        row

	coder      wire.Coder
	tick       Tick
	odds       odds
	fieldOdds  []wire.Odds // that each word, then each blob, has changed
	lastDetail detail
	lastNew    int // index of the last object added, or -1
}

// odds are those of the flags in a section.
type odds struct {
	added, unusual, removed, redetailed, newDetail, edited, woke wire.Odds
}

// The most of one prefab that a client will hold.
const (
	maxSection      = 1 << 16 // objects
	maxSectionBytes = 64 << 20
)

var errSection = errors.New("its objects are out of order, too many or too large")

func newCodec(l *layout) codec {
	return codec{
		layout: l, zero: l.newRows(1),
		stillTrails: make([]wire.Trail, l.moving), fieldOdds: make([]wire.Odds, l.words+l.blobs),
	}
}

// begin starts a section, and returns it with one reference.
func (c *codec) begin(tick Tick) *section {
	c.tick, c.lastDetail, c.lastNew = tick, 0, -1
	c.odds = odds{
		added: wire.Even, unusual: wire.Rare, removed: wire.Even, redetailed: wire.Even,
		newDetail: wire.Even, edited: wire.Even, woke: wire.Even / 2,
	}
	for i := range c.fieldOdds {
		c.fieldOdds[i] = wire.Even / 4
	}
	if last := len(c.spare) - 1; last >= 0 {
		s := c.spare[last]
		c.spare = c.spare[:last]
		return s.retain()
	}
	return &section{codec: c, refs: 1}
}

func (c *codec) orEmpty(s *section) *section {
	if s == nil {
		return &c.empty
	}
	return s
}

// encode appends the step from base to the objects as seen through sights.
//
// The format is a merge of two sorted lists. First come the places in base
// where new objects go, as they are reached; each object of base is then
// removed or updated.
func (c *codec) encode(b []byte, base *section, objects []*object, sights []sight, tick Tick) ([]byte, *section) {
	base = c.orEmpty(base)
	next := c.begin(tick)
	c.coder.Encode(b)
	old := 0
	// nextNew finds the next object that the client lacks.
	cursor, scan := 0, 0
	nextNew := func() int {
		for ; cursor < len(objects); cursor++ {
			id := objects[cursor].id
			for scan < len(base.ids) && base.ids[scan] < id {
				scan++
			}
			if sights[cursor].visible() && (scan == len(base.ids) || base.ids[scan] != id) {
				cursor++
				return cursor - 1
			}
		}
		return len(objects)
	}
	for at := 0; ; at++ {
		added := nextNew()
		more := c.coder.Flag(&c.odds.added, added < len(objects))
		var id ID
		if more {
			id = c.codeID(base, next, objects[added].id)
		}
		for ; old < len(base.ids) && (!more || base.ids[old] < id); old++ {
			for at < added && objects[at].id < base.ids[old] {
				at++
			}
			if at < added && objects[at].id == base.ids[old] && sights[at].visible() {
				c.encodeUpdate(base, old, next, objects[at].published(), sights[at])
			} else {
				c.coder.Flag(&c.odds.unusual, true)
				c.coder.Flag(&c.odds.removed, true)
			}
		}
		if !more {
			return c.coder.Finish(), next
		}
		at = added
		i := next.add(id, objects[at].published())
		if c.layout.limited {
			c.layout.hide(next.row(i), sights[at].role())
		}
		c.codeNew(next, i, sights[at].detail())
	}
}

// decode is the inverse of encode.
func (c *codec) decode(data []byte, base *section, tick Tick) (*section, error) {
	base = c.orEmpty(base)
	next := c.begin(tick)
	c.coder.Decode(data)
	for old := 0; c.coder.Err() == nil; {
		more := c.coder.Flag(&c.odds.added, false)
		var id ID
		if more {
			id = c.codeID(base, next, 0)
		}
		for ; old < len(base.ids) && (!more || base.ids[old] < id); old++ {
			unusual := c.coder.Flag(&c.odds.unusual, false)
			if !unusual || !c.coder.Flag(&c.odds.removed, false) {
				c.codeUpdate(base, old, next, next.add(base.ids[old], base.row(old)), change{unusual: unusual})
			}
		}
		if !more {
			break
		}
		if n := len(next.ids); n >= maxSection || n > 0 && next.ids[n-1] >= id || base.contains(id) {
			c.coder.Fail(errSection)
		}
		c.codeNew(next, next.add(id, c.zero), 0)
	}
	// A blob that is like its neighbour costs one flag, so few bytes can stand for many.
	if (row{next.words, next.blobs}).weigh() > maxSectionBytes {
		c.coder.Fail(errSection)
	}
	if err := c.coder.Err(); err != nil {
		next.release()
		return nil, err
	}
	return next, nil
}

// codeID codes a new object's id, which mostly follows the last one known.
func (c *codec) codeID(base, next *section, id ID) ID {
	var last ID
	if c.lastNew >= 0 {
		last = next.ids[c.lastNew]
	} else if len(base.ids) > 0 {
		last = base.ids[len(base.ids)-1]
	}
	return last + 1 + ID(c.coder.Int(int64(id-last-1)))
}

// codeNew codes a new object, exactly, as its difference from its neighbour.
func (c *codec) codeNew(next *section, i int, d detail) {
	r, like := next.row(i), c.zero
	if i > 0 {
		like = next.row(i - 1)
	}
	next.marks[i].detail = c.codeDetail(d)
	c.codeFields(r, like, 0)
	c.lastNew = i
}

func (c *codec) codeDetail(d detail) detail {
	if c.coder.Flag(&c.odds.newDetail, d != c.lastDetail) {
		c.lastDetail = min(detail(c.coder.Bits(4, uint64(d))), coarsest)
	}
	return c.lastDetail
}

// codeFields codes the words from first on, and the blobs, against another row.
func (c *codec) codeFields(r, old row, first int) {
	for i := first; i < len(r.words); i++ {
		var difference int64
		if c.coder.Flag(&c.fieldOdds[i], r.words[i] != old.words[i]) {
			difference = c.coder.Int(r.words[i] - old.words[i])
		}
		r.words[i] = old.words[i] + difference
	}
	for i := range r.blobs {
		if c.coder.Flag(&c.fieldOdds[len(r.words)+i], r.blobs[i] != old.blobs[i]) {
			r.blobs[i] = c.coder.String(r.blobs[i], maxPayload)
		} else {
			r.blobs[i] = old.blobs[i]
		}
	}
}

// A change is what the encoder knows of an update, and the decoder is told.
type change struct {
	unusual bool // more than its motion has changed
	edited  bool // a field that is not a moving one has changed
	detail  detail
}

func (c *codec) encodeUpdate(base *section, old int, next *section, now row, s sight) {
	i := next.add(base.ids[old], now)
	r, was, moving := next.row(i), base.row(old), c.layout.moving
	if c.layout.limited {
		c.layout.hide(r, s.role())
	}
	ch := change{detail: s.detail()}
	ch.edited = !slices.Equal(r.words[moving:], was.words[moving:]) || !slices.Equal(r.blobs, was.blobs)
	ch.unusual = ch.edited || ch.detail != base.marks[old].detail
	if c.coder.Flag(&c.odds.unusual, ch.unusual) {
		c.coder.Flag(&c.odds.removed, false)
	}
	c.codeUpdate(base, old, next, i, ch)
}

// codeUpdate codes an object that is in both sections, in either direction.
func (c *codec) codeUpdate(base *section, old int, next *section, i int, ch change) {
	l := c.layout
	r, was, m := next.row(i), base.row(old), base.marks[old]
	if ch.unusual {
		if c.coder.Flag(&c.odds.redetailed, ch.detail != m.detail) {
			m.detail = c.codeDetail(ch.detail)
		}
		if c.coder.Flag(&c.odds.edited, ch.edited) {
			c.codeFields(r, was, l.moving)
		}
	}
	if l.moving > 0 {
		trails := next.trailsOf(i)
		copy(trails, base.trailsOf(old))
		values, last := r.words[:l.moving], was.words[:l.moving]
		interval := max(m.detail.interval(), l.header(r)[headInterval])
		if ch.unusual || m.tick == 0 || isTurn(next.ids[i], interval, m.tick, c.tick) {
			m = c.codeMotion(values, last, trails, m)
		} else {
			copy(values, last)
		}
	}
	next.marks[i] = m
}

// isTurn reports whether an object sent every interval ticks, and last at since,
// is due at now. Its id sets the phase, which spreads objects over the ticks.
func isTurn(id ID, interval int64, since, now Tick) bool {
	if interval <= 1 {
		return true
	}
	phase := int64(id % maxInterval)
	return (int64(now)+phase)/interval != (int64(since)+phase)/interval
}

func (c *codec) codeMotion(values, last []int64, trails []wire.Trail, m mark) mark {
	pace := wire.Pace{Shift: m.detail.shift(), Gap: 1, LastGap: m.gap}
	if pace.Shift > 0 {
		for i, v := range values {
			values[i] = wire.Round(v, pace.Shift)
		}
	}
	if m.tick != 0 {
		pace.Gap = int32(max(min(c.tick-m.tick, maxInterval), 1))
	} else if !c.coder.Flag(&c.odds.woke, !slices.Equal(values, last)) {
		return m
	}
	c.coder.Motion(values, last, trails, pace)
	if slices.Equal(trails, c.stillTrails) {
		return mark{gap: 1, detail: m.detail}
	}
	return mark{tick: c.tick, gap: pace.Gap, detail: m.detail}
}
