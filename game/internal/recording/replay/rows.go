package replay

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Files outlive releases, so their layout is spelled out here, and never
// follows from the game's structs. Add tracks, tables, columns and codes at
// the ends of their lists; never move or reuse one.

const (
	stateTrack   tape.Track = iota // the server's room
	inputTrack                     // what the player did
	drawnTrack                     // the room as the player saw it
	displayTrack                   // the rest of what the player saw
)

// The tables of a room, on the state and drawn tracks.
const (
	roomTable = iota
	bodyTable
	handTable
	gripTable
	blockTable
	mapTable
)

// The units of a file. The network's coarser ones are whole multiples.
const (
	lengthUnit = 1.0 / 256
	angleUnit  = 2 * math.Pi / 65536
	tickUnit   = 1.0 / 256

	// farthest bounds what a file may claim, in pixels or pixels a second.
	farthest = 1 << 16
	lastTick = 1 << 40
)

// A line visits the columns of a row in order, to fill the row from a value or
// the value from the row. So one function is the layout in both directions.
type line struct {
	row     *tape.Row
	next    int
	reading bool
}

type whole interface {
	~int | ~int16 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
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

// room converts between a record and a snapshot. What it reads is safe to draw
// and to simulate, whatever the file holds.
func room(r *tape.Record, s *rules.Snapshot, reading bool) {
	l := single(&r[roomTable], reading)
	scene := s.Room.Scene.String()
	l.text(&scene)
	l.tick(&s.Tick)
	integer(l, &s.Master)
	integer(l, &s.Room.Width)
	l.tick(&s.Room.Lifetime)
	integer(l, &s.Room.Round)
	integer(l, &s.Room.Pace)
	if reading {
		var err error
		if s.Room.Scene, err = rules.ParseScene(scene); err != nil {
			s.Room.Scene = rules.Pour // an empty arena, unless there is a map
		}
		s.Room.Width = min(max(s.Room.Width, rules.MinWidth), rules.MaxWidth)
	}
	roomMap(l, &r[mapTable], &s.Room)
	list(&r[bodyTable], &s.Bodies, reading, func(l *line, b *rules.Body) { body(l, b, s) })
	list(&r[handTable], &s.Hands, reading, hand)
	list(&r[gripTable], &s.Grips, reading, grip)
	list(&r[blockTable], &s.Blocks, reading, block)
}

// roomMap goes on along the room's line. The map's bytes are the texts of a
// table, and are decoded only if the room does not have that map already.
func roomMap(l *line, t *tape.Table, room *rules.Room) {
	sum, parts := room.Map.Sum(), []string(nil)
	if integer(l, &sum); l.reading && sum == 0 {
		room.Map = nil
	}
	switch {
	case sum == 0:
		return
	case !l.reading:
		for rest := room.Map.Data(); rest != ""; rest = rest[min(len(rest), tape.MaxText):] {
			parts = append(parts, rest) // of which a row takes what fits
		}
		list(t, &parts, false, (*line).text)
		return
	case sum != room.Map.Sum():
		list(t, &parts, true, (*line).text)
		room.Map = rules.AssembleMap(sum, parts)
	}
	if room.Width = int(room.Level().Width); !room.Scene.HasMap() {
		room.Scene = rules.Custom
	}
}

func body(l *line, b *rules.Body, in *rules.Snapshot) {
	now := in.Tick
	l.id(&b.ID)
	l.length(&b.Pose.X)
	l.length(&b.Pose.Y)
	l.real(&b.Pose.Angle, angleUnit, lastTick)
	// At is stored as a lead, which does not change while the body rests.
	lead := b.At - float64(now)
	if l.real(&lead, tickUnit, lastTick); l.reading {
		b.At = float64(now) + lead
	}
	def := cmp.Or(b.Def, rules.KindBox.Def())
	kind, size := def.Kind, def.Size
	if integer(l, &kind); !kind.Valid() {
		kind = rules.KindBox
	}
	l.vec(&size) // it follows from the Def, but the first release reads it
	integer(l, &b.Hue)
	l.tick(&b.Born)
	l.tick(&b.Expires)
	integer(l, &b.Owner)
	l.flag(&b.Driven)
	l.flag(&b.Pending)
	var motion rules.Motion
	if def.OwnerSimulated { // the others' motion follows from their poses
		motion = b.Motion
	}
	l.motion(&motion)
	if integer(l, &b.Prop); l.reading {
		b.Def, b.Motion = in.Room.Map.Def(kind, b.Prop), motion
	}
}

func hand(l *line, h *rules.Hand) {
	l.id(&h.ID)
	if l.text(&h.Name); l.reading {
		h.Name, _ = rules.CleanName(h.Name) // one that is too long becomes no name
	}
	l.vec(&h.Pos)
	integer(l, &h.Player)
	integer(l, &h.Hue)
	l.flag(&h.Shown)
	integer(l, &h.Holding)
	l.flag(&h.HandOver)
}

func grip(l *line, g *rules.Grip) {
	integer(l, &g.Player)
	integer(l, &g.Body)
	l.vec(&g.Anchor)
	l.vec(&g.Target)
}

func block(l *line, b *rules.Block) {
	l.id(&b.ID)
	integer(l, &b.Cell.X)
	integer(l, &b.Cell.Y)
	integer(l, &b.Health)
}
