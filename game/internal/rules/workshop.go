package rules

import (
	"cmp"
	"fmt"

	"github.com/boxfall/boxfall/netsync/rollback"
)

// This file is the step's part in building. An edit takes effect on its tick, so a
// player predicts it exactly. What it adds is shown as unsaved until the server reports
// that it is on the disk, and is taken back if the server reports that it cannot be.

// A Workshop is the part of the State that concerns the build as a whole.
type Workshop struct {
	Revision  uint32 // counts the edits that must be saved
	Refused   uint32 // counts those that were refused or taken back
	Report    SaveReport
	MaxBlocks int
	// FewerPieces, unless it is 0, lowers the limits of pieces and of joints to that.
	FewerPieces int
}

// A Part is what a body or a joint has for being part of the build.
type Part struct {
	// Placed marks a player's piece or joint, and Block a block.
	Placed, Block bool
	Still         bool  // of a piece
	Health        uint8 // of a block
	// Holder is the player who holds a piece still or drives a motor, or nobody.
	Holder PlayerID
	// Revision is that of the edit that made it, or 0 if the scene began with it.
	Revision uint32
	Joint    packedJoint
}

// unsaved reports whether a part is waiting for the server's disk.
func (w Workshop) unsaved(p Part) bool {
	return w.Report.Saving != NotSaved && p.Revision > w.Report.Revision
}

// The build's commands and effects. SaveReports are the server's alone.
var (
	Edits       = rollback.NewCommand[Edit]("edit")
	SaveReports = rollback.NewCommand[SaveReport]("save report")
	Hits        = rollback.NewEffect[Hit]("hit")
	Refusals    = rollback.NewEffect[Refusal]("refusal")
)

// A Hit is a punch that landed.
type Hit struct {
	By     PlayerID
	Cell   Cell
	Health uint8 // what the block has left; 0 if this punch destroyed it
}

// A Refusal tells a player why their edit did nothing. It is about the edit's ID.
type Refusal struct {
	Player PlayerID
	Text   string
}

func refuse(w *World, edit ID, player PlayerID, why error) {
	w.State.Workshop.Refused++
	Refusals.Emit(w, edit, Refusal{player, why.Error()})
}

// addJoints replaces the snapshot's joints with a frame's.
func (s *Snapshot) addJoints(f *Frame) {
	s.Joints = s.Joints[:0]
	for i := range f.Joints {
		j, part := &f.Joints[i], f.Joints[i].Data.Part
		s.Joints = append(s.Joints, BodyJoint{
			ID: j.ID, A: j.B, B: j.A, Joint: part.Joint.unpack(),
			Driver: part.Holder, Placed: part.Placed, Unsaved: f.State.Workshop.unsaved(part),
		})
		last := &s.Joints[len(s.Joints)-1]
		last.Drive = int8(cmp.Compare(j.Def.Speed*last.Speed, 0))
	}
}

// openBuild adds a scene's build, and the joints of its map. The props are the map's.
func openBuild(w *World, build Build, props []*Live) {
	level := w.State.Room.Level()
	joinAll(w, level.Joints, props, false)
	for _, block := range build.Blocks {
		_ = addBlock(w, w.NewID(0), block.Cell, blockData(block.Health)) // any cell is valid
	}
	pieces := make([]*Live, len(build.Pieces))
	for i, p := range build.Pieces {
		// One that a narrower arena has left outside waits there for a wider one.
		data := Data{Kind: p.Kind, Hue: p.Hue, Part: Part{Placed: true, Still: p.Still || !level.Arena.Contains(p.Pose.Pos())}}
		id := w.NewID(0)
		pieces[i], _ = w.AddAs(id, pieceDef(data, p.Pose, id), data) // the build has been checked
	}
	joinAll(w, build.Joints, pieces, true)
	SettleMachines(w)
}

// SettleMachines makes machines of pieces and joints that have been added one by one.
func SettleMachines(w *World) {
	eachMachine(w, func(b *Live) bool { return b.Data.Part.Placed }, func(m machine) { m.settle(w, m.still(), 0) })
}

func joinAll(w *World, joints []MapJoint, bodies []*Live, placed bool) {
	bodies = append([]*Live{nil}, bodies...)
	for _, j := range joints {
		if int(max(j.A, j.B)) < len(bodies) && bodies[j.A] != nil && (j.B == 0 || bodies[j.B] != nil) {
			_ = join(w, w.NewID(0), bodies[j.A], bodies[j.B], Data{Part: Part{Placed: placed, Joint: j.pack()}}) // it has been checked
		}
	}
}

// eachMachine visits once each machine that has a matching body.
func eachMachine(w *World, match func(*Live) bool, visit func(machine)) {
	seen := map[ID]bool{}
	for b := range w.Bodies() {
		if !seen[b.ID] && match(b) {
			m := machineOf(w, b.ID)
			for _, part := range m.bodies {
				seen[part.ID] = true
			}
			visit(m)
		}
	}
}

// stepBuild applies a tick's reports and edits, and drives the motors.
func stepBuild(w *World, inputs []rollback.Input[Input]) {
	for c := range SaveReports.In(w) {
		if w.State.Workshop.Report = c.Value; c.Value.Saving.Failed() {
			takeBackUnsaved(w)
		}
	}
	for c := range Edits.In(w) {
		if err := applyEdit(w, c); err != nil {
			refuse(w, c.ID, c.Player, err)
		}
	}
	for _, in := range inputs {
		if in.Left {
			forgetHolder(w, in.Player)
		}
	}
	drive(w, inputs)
}

func takeBackUnsaved(w *World) {
	shop := &w.State.Workshop
	why := fmt.Errorf("the edit was not saved: %v", shop.Report.Saving)
	for j := range w.Joints() {
		if shop.unsaved(j.Data.Part) {
			refuse(w, j.ID, j.Data.By, why)
			removeJoint(w, j)
			shop.Revision++
		}
	}
	for b := range w.Bodies() {
		if shop.unsaved(b.Data.Part) {
			refuse(w, b.ID, b.Data.By, why)
			b.Remove()
			shop.Revision++
		}
	}
}

func forgetHolder(w *World, player PlayerID) {
	for b := range w.Bodies() {
		if b.Data.Part.Holder == player {
			b.Data.Part.Holder = 0
		}
	}
	for j := range w.Joints() {
		if j.Data.Part.Holder == player {
			j.Data.Part.Holder = 0
		}
	}
}

// Data returns what a World keeps with the joint.
func (j *BodyJoint) Data() Data {
	return Data{Part: Part{Placed: j.Placed, Holder: j.Driver, Joint: j.pack()}}
}

// Data returns what a World keeps with the block.
func (b Block) Data() Data { return blockData(b.Health) }
