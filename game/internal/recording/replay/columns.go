package replay

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// columns visits those of a row in order, to fill the row from a value or the value
// from the row. So one function is the layout in both directions.
type columns struct {
	row     *tape.Row
	next    int
	reading bool
}

type whole interface {
	~int | ~int8 | ~int16 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func integer[T whole](c *columns, v *T) {
	if col := &c.row.Cols[c.next]; c.reading {
		*v = T(*col)
	} else {
		*col = int64(*v)
	}
	c.next++
}

// code stores a value as its position in a list. An unknown one is the first.
func code[T comparable](c *columns, v *T, list []T) {
	i := max(slices.Index(list, *v), 0)
	if integer(c, &i); c.reading {
		if i < 0 || i >= len(list) {
			i = 0
		}
		*v = list[i]
	}
}

// skip passes over columns that are no longer used.
func (c *columns) skip(columns int) { c.next += columns }

func (c *columns) flag(v *bool) { code(c, v, []bool{false, true}) }

func (c *columns) real(v *float64, unit, limit float64) {
	if col := &c.row.Cols[c.next]; c.reading {
		*v = min(max(float64(*col)*unit, -limit), limit)
	} else if !math.IsNaN(*v) {
		*col = int64(math.Round(min(max(*v, -limit), limit) / unit))
	}
	c.next++
}

func (c *columns) length(v *float64) { c.real(v, lengthUnit, farthest) }

func (c *columns) vec(v *rules.Vec) {
	c.length(&v.X)
	c.length(&v.Y)
}

func (c *columns) angle(v *float64) { c.real(v, angleUnit, lastTick) }

func (c *columns) pose(p *rules.Pose) {
	c.length(&p.X)
	c.length(&p.Y)
	c.angle(&p.Angle)
}

func (c *columns) motion(m *rules.Motion) {
	c.vec(&m.Velocity)
	c.length(&m.Spin)
}

func (c *columns) tick(t *rules.Tick) {
	if integer(c, t); c.reading {
		*t = min(max(*t, 0), lastTick)
	}
}

func (c *columns) progress(v *float64) { c.real(v, 1.0/256, 1) }

func (c *columns) duration(d *time.Duration) {
	const unit = 100 * time.Microsecond
	n := *d / unit
	if integer(c, &n); c.reading {
		*d = min(max(n, 0), time.Minute/unit) * unit
	}
}

func (c *columns) id(id *rules.ID) {
	if c.reading {
		*id = rules.ID(c.row.ID)
	} else {
		c.row.ID = uint64(*id)
	}
}

func (c *columns) text(s *string) {
	if c.reading {
		*s = c.row.Text
	} else {
		c.row.Text = (*s)[:min(len(*s), tape.MaxText)]
	}
}

// list converts between a table and a slice. Rows are numbered by position,
// unless the layout gives them an ID.
func list[T any](t *tape.Table, values *[]T, reading bool, layout func(*columns, *T)) {
	if reading {
		*values = append((*values)[:0], make([]T, len(*t))...)
	} else {
		*t = append((*t)[:0], make(tape.Table, len(*values))...)
	}
	c := new(columns)
	for i := range *t {
		if *c = (columns{row: &(*t)[i], reading: reading}); !reading {
			c.row.ID = uint64(i + 1)
		}
		layout(c, &(*values)[i])
	}
	if !reading {
		slices.SortFunc(*t, func(a, b tape.Row) int { return cmp.Compare(a.ID, b.ID) })
	}
}

// single returns the columns of a table that has one row.
func single(t *tape.Table, reading bool) *columns {
	if !reading {
		*t = append((*t)[:0], tape.Row{ID: 1})
	} else if len(*t) == 0 {
		return &columns{row: new(tape.Row), reading: true}
	}
	return &columns{row: &(*t)[0], reading: reading}
}
