package replay

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A line visits the columns of a row in order, to fill the row from a value or
// the value from the row. So one function is the layout in both directions.
type line struct {
	row     *tape.Row
	next    int
	reading bool
}

type whole interface {
	~int | ~int8 | ~int16 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func integer[T whole](l *line, v *T) {
	if col := &l.row.Cols[l.next]; l.reading {
		*v = T(*col)
	} else {
		*col = int64(*v)
	}
	l.next++
}

// code stores a value as its position in a list. An unknown one is the first.
func code[T comparable](l *line, v *T, list []T) {
	i := max(slices.Index(list, *v), 0)
	if integer(l, &i); l.reading {
		if i < 0 || i >= len(list) {
			i = 0
		}
		*v = list[i]
	}
}

// skip passes over columns that are no longer used.
func (l *line) skip(columns int) { l.next += columns }

func (l *line) flag(v *bool) { code(l, v, []bool{false, true}) }

func (l *line) real(v *float64, unit, limit float64) {
	var n int64
	if !math.IsNaN(*v) {
		n = int64(math.Round(min(max(*v, -limit), limit) / unit))
	}
	if integer(l, &n); l.reading {
		*v = min(max(float64(n)*unit, -limit), limit)
	}
}

func (l *line) length(v *float64) { l.real(v, lengthUnit, farthest) }

func (l *line) vec(v *rules.Vec) {
	l.length(&v.X)
	l.length(&v.Y)
}

func (l *line) angle(v *float64) { l.real(v, angleUnit, lastTick) }

func (l *line) pose(p *rules.Pose) {
	l.length(&p.X)
	l.length(&p.Y)
	l.angle(&p.Angle)
}

func (l *line) motion(m *rules.Motion) {
	l.vec(&m.Velocity)
	l.length(&m.Spin)
}

func (l *line) tick(t *rules.Tick) {
	if integer(l, t); l.reading {
		*t = min(max(*t, 0), lastTick)
	}
}

func (l *line) id(id *rules.ID) {
	if l.reading {
		*id = rules.ID(l.row.ID)
	} else {
		l.row.ID = uint64(*id)
	}
}

func (l *line) text(s *string) {
	if l.reading {
		*s = l.row.Text
	} else {
		l.row.Text = (*s)[:min(len(*s), tape.MaxText)]
	}
}

// list converts between a table and a slice. Rows are numbered by position,
// unless the layout gives them an ID.
func list[T any](t *tape.Table, values *[]T, reading bool, layout func(*line, *T)) {
	if reading {
		*values = append((*values)[:0], make([]T, len(*t))...)
	} else {
		*t = append((*t)[:0], make(tape.Table, len(*values))...)
	}
	l := new(line)
	for i := range *t {
		if *l = (line{row: &(*t)[i], reading: reading}); !reading {
			l.row.ID = uint64(i + 1)
		}
		layout(l, &(*values)[i])
	}
	if !reading {
		slices.SortFunc(*t, func(a, b tape.Row) int { return cmp.Compare(a.ID, b.ID) })
	}
}

// single returns the line of a table that has one row.
func single(t *tape.Table, reading bool) *line {
	if !reading {
		*t = append((*t)[:0], tape.Row{ID: 1})
	} else if len(*t) == 0 {
		return &line{row: new(tape.Row), reading: true}
	}
	return &line{row: &(*t)[0], reading: reading}
}
