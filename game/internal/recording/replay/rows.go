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
	jointTable
)

// The units of a file. The network's coarser ones are whole multiples.
const (
	lengthUnit  = 1.0 / 256
	angleUnit   = 2 * math.Pi / 65536
	tickUnit    = 1.0 / 256
	settingUnit = 1.0 / 65536 // of a joint

	// farthest bounds what a file may claim, in pixels or pixels a second.
	farthest = 1 << 16
	lastTick = 1 << 40
)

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
	hasJoints := true // and the bodies' makers
	l.flag(&hasJoints)
	integer(l, &s.Room.Saving)
	list(&r[bodyTable], &s.Bodies, reading, func(l *line, b *rules.Body) { body(l, b, s) })
	list(&r[handTable], &s.Hands, reading, hand)
	list(&r[gripTable], &s.Grips, reading, grip)
	list(&r[blockTable], &s.Blocks, reading, block)
	list(&r[jointTable], &s.Joints, reading, joint)
	if reading {
		s.Bodies = slices.DeleteFunc(s.Bodies, unborn)
		s.Joints = slices.DeleteFunc(s.Joints, func(j rules.BodyJoint) bool { return j.Check() != nil })
	}
	if !hasJoints && s.Room.Map != nil {
		mapJoints(s)
	}
}

// hasMakers reports whether a room's record says who made each body.
func hasMakers(r *tape.Record) (has bool) {
	l := single(&r[roomTable], true)
	l.skip(7)
	l.flag(&has)
	return has
}

// mapJoints gives a room its map's joints. A file from before the table of joints
// has no others, and then none could break.
func mapJoints(s *rules.Snapshot) {
	ids := map[rules.PropNumber]rules.ID{}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Prop != 0 {
			ids[b.Prop] = b.ID
		}
	}
	for i, j := range s.Room.Level().Joints {
		if a, b := ids[j.A], ids[j.B]; a != 0 && (b != 0 || j.B == 0) {
			s.Joints = append(s.Joints, rules.BodyJoint{ID: rules.ID(i + 1), A: a, B: b, Joint: j.Joint})
		}
	}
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
	l.pose(&b.Pose)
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
	l.vec(&size) // it follows from the Def, and is there for other programs
	integer(l, &b.Hue)
	l.tick(&b.Born)
	l.tick(&b.Expires)
	integer(l, &b.Owner)
	l.skip(1)
	var pending bool // a box that had yet to be born
	l.flag(&pending)
	var motion rules.Motion
	if def.OwnerSimulated { // the others' motion follows from their poses
		motion = b.Motion
	}
	l.motion(&motion)
	if integer(l, &b.Prop); l.reading {
		b.Def, b.Motion = in.Room.Map.Def(kind, b.Prop), motion
	}
	l.flag(&b.Placed)
	l.flag(&b.Still)
	l.flag(&b.Unsaved)
	integer(l, &b.By)
	if pending {
		b.ID = 0
	}
}

// unborn reports whether a body that has been read is to be left out.
func unborn(b rules.Body) bool { return b.ID == 0 }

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
	l.flag(&b.Unsaved)
}

func joint(l *line, j *rules.BodyJoint) {
	l.id(&j.ID)
	integer(l, &j.Kind)
	integer(l, &j.A)
	integer(l, &j.B)
	l.vec(&j.AtA)
	l.vec(&j.AtB)
	l.angle(&j.Angle)
	l.angle(&j.Axis)
	for _, v := range [...]*float64{&j.Min, &j.Max, &j.Length, &j.Stiffness, &j.Damping, &j.Speed, &j.Torque, &j.Break} {
		l.real(v, settingUnit, lastTick)
	}
	integer(l, &j.Driver)
	l.flag(&j.Placed)
	l.flag(&j.Unsaved)
	integer(l, &j.Drive)
}
