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

	// farthest bounds what a file may hold, in pixels or pixels a second.
	farthest = 1 << 16
	lastTick = 1 << 40
)

// room converts between a record and a snapshot. What it reads is safe to draw
// and to simulate, whatever the file holds.
func room(r *tape.Record, s *rules.Snapshot, reading bool) {
	c := single(&r[roomTable], reading)
	scene := s.Room.Scene.String()
	c.text(&scene)
	c.tick(&s.Tick)
	integer(c, &s.Master)
	integer(c, &s.Room.Width)
	c.tick(&s.Room.Lifetime)
	integer(c, &s.Room.Round)
	integer(c, &s.Pace)
	if reading {
		var err error
		if s.Room.Scene, err = rules.ParseScene(scene); err != nil {
			s.Room.Scene = rules.Pour // an empty arena, unless there is a map
		}
		s.Room.Width = min(max(s.Room.Width, rules.MinWidth), rules.MaxWidth)
	}
	roomMap(c, &r[mapTable], &s.Room)
	hasJoints := true // and the bodies' makers
	c.flag(&hasJoints)
	integer(c, &s.Saving)
	list(&r[bodyTable], &s.Bodies, reading, func(c *columns, b *rules.Body) { body(c, b, s) })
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
	c := single(&r[roomTable], true)
	c.skip(7)
	c.flag(&has)
	return has
}

// mapJoints gives a room its map's joints. A file from before the table of joints
// has no others, and then none could break.
func mapJoints(s *rules.Snapshot) {
	ids := map[rules.ID]rules.ID{}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Prop != 0 {
			ids[rules.ID(b.Prop)] = b.ID
		}
	}
	for i, j := range s.Room.Level().Joints {
		if a, b := ids[j.A], ids[j.B]; a != 0 && (b != 0 || j.B == 0) {
			s.Joints = append(s.Joints, rules.BodyJoint{ID: rules.ID(i + 1), A: a, B: b, Joint: j.Joint})
		}
	}
}

// roomMap goes on along the room's row. The map's bytes are the texts of a
// table, and are decoded only if the room does not have that map already.
func roomMap(c *columns, t *tape.Table, room *rules.Room) {
	sum, parts := room.Map.Sum(), []string(nil)
	if integer(c, &sum); c.reading && sum == 0 {
		room.Map = nil
	}
	switch {
	case sum == 0:
		return
	case !c.reading:
		for rest := room.Map.Data(); rest != ""; rest = rest[min(len(rest), tape.MaxText):] {
			parts = append(parts, rest) // of which a row takes what fits
		}
		list(t, &parts, false, (*columns).text)
		return
	case sum != room.Map.Sum():
		list(t, &parts, true, (*columns).text)
		room.Map = rules.AssembleMap(sum, parts)
	}
	if room.Width = int(room.Level().Width); !room.Scene.HasMap() {
		room.Scene = rules.Custom
	}
}

func body(c *columns, b *rules.Body, in *rules.Snapshot) {
	now := in.Tick
	c.id(&b.ID)
	c.pose(&b.Pose)
	// At is stored as a lead, which does not change while the body rests.
	lead := b.At - float64(now)
	if c.real(&lead, tickUnit, lastTick); c.reading {
		b.At = float64(now) + lead
	}
	def := cmp.Or(b.Def, rules.KindBox.Def())
	kind, size := def.Kind, def.Size
	if integer(c, &kind); !kind.Valid() {
		kind = rules.KindBox
	}
	c.vec(&size) // it follows from the Def, and is there for other programs
	integer(c, &b.Hue)
	c.tick(&b.Born)
	c.tick(&b.Expires)
	integer(c, &b.Owner)
	c.skip(1)
	var pending bool // a box that had yet to be born
	c.flag(&pending)
	var motion rules.Motion
	if def.OwnerSimulated { // the others' motion follows from their poses
		motion = b.Motion
	}
	c.motion(&motion)
	if integer(c, &b.Prop); c.reading {
		b.Def, b.Motion = in.Room.Map.Def(kind, b.Prop), motion
	}
	c.flag(&b.Placed)
	c.flag(&b.Still)
	c.flag(&b.Unsaved)
	integer(c, &b.By)
	if pending {
		b.ID = 0
	}
}

// unborn reports whether a body that has been read is to be left out.
func unborn(b rules.Body) bool { return b.ID == 0 }

func hand(c *columns, h *rules.Hand) {
	c.id(&h.ID)
	if c.text(&h.Name); c.reading {
		h.Name, _ = rules.CleanName(h.Name) // one that is too long becomes no name
	}
	c.vec(&h.Pos)
	integer(c, &h.Player)
	integer(c, &h.Hue)
	c.flag(&h.Shown)
	integer(c, &h.Holding)
	c.flag(&h.HandOver)
}

func grip(c *columns, g *rules.Grip) {
	integer(c, &g.Player)
	integer(c, &g.Body)
	c.vec(&g.Anchor)
	c.vec(&g.Target)
}

func block(c *columns, b *rules.Block) {
	c.id(&b.ID)
	integer(c, &b.Cell.X)
	integer(c, &b.Cell.Y)
	integer(c, &b.Health)
	c.flag(&b.Unsaved)
}

func joint(c *columns, j *rules.BodyJoint) {
	c.id(&j.ID)
	integer(c, &j.Kind)
	integer(c, &j.A)
	integer(c, &j.B)
	c.vec(&j.AtA)
	c.vec(&j.AtB)
	c.angle(&j.Angle)
	c.angle(&j.Axis)
	for _, v := range [...]*float64{&j.Min, &j.Max, &j.Length, &j.Stiffness, &j.Damping, &j.Speed, &j.Torque, &j.Break} {
		c.real(v, settingUnit, lastTick)
	}
	integer(c, &j.Driver)
	c.flag(&j.Placed)
	c.flag(&j.Unsaved)
	integer(c, &j.Drive)
}
