// Package delta codes a prefab's objects as their difference from a baseline.
// Spawning, moving, despawning, joining late and entering a scope are all that:
//
//	for each object added:  its id, the baseline's objects below that id, its row
//	then:                   the rest of the baseline's objects
//
// where an object of the baseline is either removed or updated. docs/reference/protocol.md
// has the bits.
package delta

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An Object is the row that clients are to be sent for an id.
type Object struct {
	ID  uint64
	Row layout.Row
	// Edition, unless it is 0, is new whenever more of the row than its moving words has
	// changed. The other words are then compared only once.
	Edition uint64
}

// A Visibility is how much one client is sent of one object.
type Visibility struct {
	Roles  layout.Roles // that decide its fields; none for an object out of scope
	Detail Detail
}

// A Codec codes one prefab's sections. Its bytes depend only on the two sections,
// so every client that has the first can be sent the same ones.
type Codec struct {
	layout      *layout.Layout
	spare       [bits.UintSize][]*Section // by size class
	empty       Section
	stillTrails []wire.Trail
	Zero        layout.Row
	masked      layout.Row

	kept    []int // for each of the baseline's objects, its index among the new ones, or removed
	added   []int // the indexes of those that the baseline lacks
	order   []place
	encoded uint64 // sections so far
	edits   uint64 // editions so far, of a decoder's

	coder      wire.Coder
	tick       int64
	odds       odds
	fieldOdds  []wire.Odds // that each word, then each blob, has changed
	lastDetail Detail
	lastNew    int // index of the last object added, or -1
}

// odds are those of the flags in a section.
type odds struct {
	added, unusual, removed, redetailed, newDetail, edited, woke wire.Odds
}

// The most of one prefab that a client will hold.
const (
	MaxObjects      = 1 << 17 // objects
	maxSectionBytes = 64 << 20
)

var errSection = errors.New("its objects are out of order, too many or too large")

func NewCodec(l *layout.Layout) *Codec {
	return &Codec{
		layout: l, Zero: l.NewRows(1), masked: l.NewRows(1),
		stillTrails: make([]wire.Trail, l.Moving), fieldOdds: make([]wire.Odds, l.Words+l.Blobs),
	}
}

// begin starts a section of about so many objects, and returns it with one reference.
func (c *Codec) begin(tick int64, objects int) *Section {
	c.tick, c.lastDetail, c.lastNew = tick, 0, -1
	c.odds = odds{
		added: wire.Even, unusual: wire.Rare, removed: wire.Even, redetailed: wire.Even,
		newDetail: wire.Even, edited: wire.Even, woke: wire.Even / 2,
	}
	for i := range c.fieldOdds {
		c.fieldOdds[i] = wire.Even / 4
	}
	return c.newSection(objects)
}

// newSection reuses only a section that was made for about as many objects. Otherwise
// each of a crowd's thousands would in time grow to the size of the largest region.
func (c *Codec) newSection(objects int) *Section {
	class := bits.Len(uint(objects))
	if last := len(c.spare[class]) - 1; last >= 0 {
		s := c.spare[class][last]
		c.spare[class] = c.spare[class][:last]
		return s.Retain()
	}
	return &Section{codec: c, class: class, refs: 1}
}

func (c *Codec) OrEmpty(s *Section) *Section {
	if s == nil {
		return &c.empty
	}
	return s
}

// Encode appends the delta from base to the objects, which are sorted by id,
// each as its visibility shows it. It returns the section that results.
func (c *Codec) Encode(b []byte, base *Section, objects []Object, visibility []Visibility, tick int64) ([]byte, *Section) {
	base = c.OrEmpty(base)
	c.match(base.IDs, objects, visibility)
	next := c.begin(tick, len(base.IDs)+len(c.added))
	c.encoded++
	next.serial, next.from = c.encoded, base.serial
	c.coder.Encode(b)
	old := 0
	for _, i := range c.added {
		c.coder.Flag(&c.odds.added, true)
		id := c.codeID(base, next, objects[i].ID)
		end, _ := slices.BinarySearch(base.IDs, id)
		c.encodeOld(base, old, end, next, objects, visibility)
		c.codeNew(next, id, c.visible(objects[i].Row, visibility[i]), visibility[i].Detail)
		next.editions[c.lastNew] = objects[i].Edition
		old = end
	}
	c.coder.Flag(&c.odds.added, false)
	c.encodeOld(base, old, len(base.IDs), next, objects, visibility)
	return c.coder.Finish(), next
}

// visible returns the fields of a row that a client may see, until the next call.
func (c *Codec) visible(r layout.Row, v Visibility) layout.Row {
	if !c.layout.Limited {
		return r
	}
	c.masked.CopyFrom(r)
	c.layout.Hide(c.masked, v.Roles)
	return c.masked
}

const removed = -1

// match merges the baseline's ids with the visible objects, into kept and added.
func (c *Codec) match(ids []uint64, objects []Object, visibility []Visibility) {
	c.kept, c.added = c.kept[:0], c.added[:0]
	for old, i := 0, 0; old < len(ids) || i < len(objects); {
		switch {
		case i < len(objects) && visibility[i].Roles == 0:
			i++
		case i == len(objects) || old < len(ids) && ids[old] < objects[i].ID:
			c.kept, old = append(c.kept, removed), old+1
		case old == len(ids) || objects[i].ID < ids[old]:
			c.added, i = append(c.added, i), i+1
		default:
			c.kept, old, i = append(c.kept, i), old+1, i+1
		}
	}
}

// decodeRows is the inverse of Encode.
func (c *Codec) decodeRows(data []byte, base *Section, tick int64) (*Section, error) {
	base = c.OrEmpty(base)
	next := c.begin(tick, len(base.IDs))
	c.coder.Decode(data)
	for old := 0; c.coder.Err() == nil; {
		more := c.coder.Flag(&c.odds.added, false)
		var id uint64
		if more {
			id = c.codeID(base, next, 0)
		}
		for ; old < len(base.IDs) && (!more || base.IDs[old] < id); old++ {
			unusual := c.coder.Flag(&c.odds.unusual, false)
			if !unusual || !c.coder.Flag(&c.odds.removed, false) {
				c.codeUpdate(next, next.extend(base, old, old+1), &c.Zero, change{unusual: unusual})
			}
		}
		if !more {
			break
		}
		if n := len(next.IDs); n >= MaxObjects || n > 0 && next.IDs[n-1] >= id || base.Contains(id) {
			c.coder.Fail(errSection)
		}
		c.codeNew(next, id, c.Zero, 0)
	}
	// A blob that is like its neighbour costs one flag, so few bytes can stand for many.
	if (layout.Row{Words: next.words, Blobs: next.blobs}).Weigh() > maxSectionBytes {
		c.coder.Fail(errSection)
	}
	if err := c.coder.Err(); err != nil {
		next.Release()
		return nil, err
	}
	return next, nil
}

// codeID codes a new object's id, which mostly follows the last one known.
func (c *Codec) codeID(base, next *Section, id uint64) uint64 {
	var last uint64
	if c.lastNew >= 0 {
		last = next.IDs[c.lastNew]
	} else if len(base.IDs) > 0 {
		last = base.IDs[len(base.IDs)-1]
	}
	return last + 1 + uint64(c.coder.Int(int64(id-last-1)))
}

// The methods below serve both directions. Each turns what next holds into a target,
// which a decoder does not know and which is then ignored.

// codeNew codes a new object, exactly, as its difference from its neighbour.
func (c *Codec) codeNew(next *Section, id uint64, target layout.Row, d Detail) {
	like := c.Zero
	if n := len(next.IDs); n > 0 {
		like = next.Row(n - 1)
	}
	c.lastNew = next.add(id, like)
	next.sends[c.lastNew].detail = c.codeDetail(d)
	c.codeFields(next, c.lastNew, target, 0)
}

func (c *Codec) codeDetail(d Detail) Detail {
	if c.coder.Flag(&c.odds.newDetail, d != c.lastDetail) {
		c.lastDetail = min(Detail(c.coder.Bits(4, uint64(d))), Coarsest)
	}
	return c.lastDetail
}

// codeFields codes a row's words from first on, and its blobs.
func (c *Codec) codeFields(next *Section, object int, target layout.Row, first int) {
	r := next.Row(object)
	c.edits++
	next.editions[object] = c.edits
	for i := first; i < len(r.Words); i++ {
		if c.coder.Flag(&c.fieldOdds[i], r.Words[i] != target.Words[i]) {
			r.Words[i] += c.coder.Int(target.Words[i] - r.Words[i])
		}
	}
	for i := range r.Blobs {
		if c.coder.Flag(&c.fieldOdds[len(r.Words)+i], r.Blobs[i] != target.Blobs[i]) {
			r.Blobs[i] = c.coder.String(target.Blobs[i], layout.MaxSize)
		}
	}
}

// A change is what the encoder knows of an update, and the decoder is told.
type change struct {
	unusual bool // more than its motion has changed
	edited  bool // a field that is not a moving one has changed
	detail  Detail
}

// encodeOld codes the removal or the update of the baseline's objects from old up to end.
func (c *Codec) encodeOld(base *Section, old, end int, next *Section, objects []Object, visibility []Visibility) {
	moving := c.layout.Moving
	for old < end {
		if c.kept[old] == removed {
			c.coder.Flag(&c.odds.unusual, true)
			c.coder.Flag(&c.odds.removed, true)
			next.lost = append(next.lost, base.IDs[old])
			old++
			continue
		}
		// Those that stay are copied a run at a time, which is far cheaper than one by one.
		run := c.kept[old:end]
		if n := slices.Index(run, removed); n >= 0 {
			run = run[:n]
		}
		i := next.extend(base, old, old+len(run))
		for _, at := range run {
			target, edition := c.visible(objects[at].Row, visibility[at]), objects[at].Edition
			ch := change{detail: visibility[at].Detail}
			if edition == 0 || edition != next.editions[i] {
				was := next.Row(i)
				ch.edited = !slices.Equal(target.Words[moving:], was.Words[moving:]) || !slices.Equal(target.Blobs, was.Blobs)
			}
			ch.unusual = ch.edited || ch.detail != next.sends[i].detail
			if c.coder.Flag(&c.odds.unusual, ch.unusual) {
				c.coder.Flag(&c.odds.removed, false)
			}
			c.codeUpdate(next, i, &target, ch)
			next.editions[i] = edition
			i++
		}
		old += len(run)
	}
}

// codeUpdate codes an object that is in both sections.
func (c *Codec) codeUpdate(next *Section, i int, target *layout.Row, ch change) {
	l, m := c.layout, &next.sends[i]
	if ch.unusual {
		if c.coder.Flag(&c.odds.redetailed, ch.detail != m.detail) {
			m.detail = c.codeDetail(ch.detail)
		}
		if c.coder.Flag(&c.odds.edited, ch.edited) {
			c.codeFields(next, i, *target, l.Moving)
		}
	}
	if l.Moving == 0 {
		return
	}
	words := next.words[i*l.Words:]
	interval := max(m.detail.Interval(), words[l.Moving+layout.HeadInterval])
	switch {
	case ch.unusual || m.tick == 0:
	case words[l.Moving+layout.HeadStamp] != 0:
		// It moves only with its stamp. A turn between two writes would be taken for a
		// halt, and cost two large misses.
		if c.tick-m.tick < 2*interval+stampedPause {
			return
		}
		clear(next.trailsOf(i))
		m.tick, m.gap = 0, 1
	case !isTurn(next.IDs[i], interval, m.tick, c.tick):
		return
	}
	c.codeMotion(words[:l.Moving], target.Words[:l.Moving], next.trailsOf(i), m)
}

// stampedPause is how many ticks, beyond two intervals, a row keeps one stamp before it is taken to be still.
const stampedPause = 4

// isTurn reports whether an object sent every interval ticks, and last at since,
// is due at now. Its id sets the phase, which spreads objects over the ticks.
func isTurn(id uint64, interval int64, since, now int64) bool {
	if interval <= 1 {
		return true
	}
	phase := int64(id % layout.MaxInterval)
	return (now+phase)/interval != (since+phase)/interval
}

func (c *Codec) codeMotion(values, targets []int64, trails []wire.Trail, m *lastSend) {
	pace := wire.Pace{Shift: m.detail.shift(), Gap: 1, LastGap: m.gap}
	if m.tick != 0 {
		pace.Gap = int32(max(min(c.tick-m.tick, layout.MaxInterval), 1))
	} else if still := slices.EqualFunc(values, targets, func(v, target int64) bool {
		return v == wire.Round(target, pace.Shift)
	}); !c.coder.Flag(&c.odds.woke, !still) {
		return
	}
	c.coder.Motion(values, targets, trails, pace)
	if m.tick, m.gap = c.tick, pace.Gap; slices.Equal(trails, c.stillTrails) {
		m.tick, m.gap = 0, 1
	}
}
