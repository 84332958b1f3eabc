package rollback

import (
	"math"

	"github.com/boxfall/boxfall/physics"
)

// slack is how deep, in pixels, an offset may draw one body in another.
const slack = 2

// An obstacle is a body of a frame, or a piece of its scenery.
type obstacle struct {
	pose, place physics.Pose // as drawn, and without its offset
	model       *model
	offset      *offset // or nil
	box         physics.Rect
	pushed      bool
}

// around returns a box that holds the body at any angle.
func (b *obstacle) around() physics.Rect {
	return physics.Rect{Min: b.pose.Pos(), Max: b.pose.Pos()}.Grow(b.model.reach())
}

// Obstacles are filed in columns of this width, which repeat.
const columnWidth, columns = 64, 256

type obstacles struct {
	all     []obstacle
	columns [columns][]int32
}

func span(box physics.Rect) (first, last int) {
	column := func(x float64) int { return int(math.Floor(x / columnWidth)) }
	first = column(box.Min.X)
	return first, min(column(box.Max.X), first+columns-1)
}

func (o *obstacles) column(i int) *[]int32 { return &o.columns[i&(columns-1)] }

func (o *obstacles) empty() {
	o.all = o.all[:0]
	for i := range o.columns {
		o.columns[i] = o.columns[i][:0]
	}
}

func (o *obstacles) add(b obstacle, box physics.Rect) {
	b.box = box
	for i, last := span(box); i <= last; i++ {
		*o.column(i) = append(*o.column(i), int32(len(o.all)))
	}
	o.all = append(o.all, b)
}

func (o *obstacles) setScenery(defs []physics.BodyDef) {
	o.empty()
	for _, def := range defs {
		m := &model{def: def}
		o.add(obstacle{pose: def.Pose, place: def.Pose, model: m}, m.bounds(def.Pose))
	}
}

// keepOut stops an offset from drawing a body deeper in another, or in the scenery, than
// their true places are. Other bodies never make the offset longer, so one that is on the
// wrong side of another still gets home.
func (b *obstacle) keepOut(bodies, scenery *obstacles) {
	length := b.pose.Pos().Sub(b.place.Pos()).Len()
	if b.model.extent(minus(b.pose, b.place)) < slack/2 || b.model.def.Pinned {
		return
	}
	if b.offset.glide == 0 {
		b.leaveAll(bodies, slack)
		if now := b.pose.Pos().Sub(b.place.Pos()); now.Len() > length {
			b.pose = plus(b.pose, physics.Pose{X: now.X, Y: now.Y}, length/now.Len()-1)
		}
	}
	b.leaveAll(scenery, slack/2)
}

func (b *obstacle) leaveAll(others *obstacles, allowed float64) {
	box := b.around()
	first, last := span(box)
	for i := first; i <= last; i++ {
		for _, index := range *others.column(i) {
			other := &others.all[index]
			near := other.box.Min.X <= box.Max.X && box.Min.X <= other.box.Max.X && other.box.Min.Y <= box.Max.Y && box.Min.Y <= other.box.Max.Y
			// Two may share several columns, and meet in the first.
			if near && other != b && (i == first || other.box.Min.X >= float64(i*columnWidth)) && b.model.collides(other.model) {
				b.leave(other, allowed)
			}
		}
	}
}

// leave pushes a body out of another, and notes that they touch.
func (b *obstacle) leave(other *obstacle, allowed float64) {
	o := b.offset
	if o.touching && b.model.extent(minus(b.pose, b.place))+other.model.extent(minus(other.pose, other.place)) <= allowed {
		return
	}
	out := overlap(b.model, b.pose, other.model, other.pose)
	depth := out.Len()
	if o.touching = o.touching || depth > 0; depth <= allowed {
		return
	}
	if excess := depth - max(overlap(b.model, b.place, other.model, other.place).Len(), allowed); excess > 0 {
		normal := physics.Pose{X: out.X / depth, Y: out.Y / depth}
		b.pose, b.pushed, other.pushed = plus(b.pose, normal, excess), true, true
		o.rate = plus(o.rate, normal, max(-o.rate.X*normal.X-o.rate.Y*normal.Y, 0))
	}
}
