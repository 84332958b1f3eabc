package rules

import (
	"fmt"

	"github.com/boxfall/boxfall/netsync/rollback"
)

// This file is the step's part in building. An edit takes effect on its tick, so a
// player predicts it exactly. What it adds is shown as unsaved until the server reports
// that it is on the disk, and is taken back if the server reports that it cannot be.

// A Workshop is the part of the State that concerns the build as a whole.
type Workshop struct {
	Revision uint32 // counts the edits that must be saved
	Refused  uint32 // counts those that were refused or taken back
	Report   SaveReport
	// MaxPieces bounds the joints too.
	MaxBlocks, MaxPieces int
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
	// The physics has all of a joint but its kind and its top speed.
	Joint JointKind
	Speed float64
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

// Census counts a world's blocks and pieces, and the area of the pieces.
func Census(w *World) (blocks, pieces int, area float64) {
	for b := range w.Bodies() {
		if b.Data.Part.Block {
			blocks++
		} else if b.Data.Part.Placed {
			pieces++
			area += b.Data.Kind.Def().Area()
		}
	}
	return blocks, pieces, area
}

// stepBuild applies a tick's reports and edits, and drives the motors.
func stepBuild(w *World, inputs []rollback.Input[Input]) {
	settleBroken(w)
	for c := range SaveReports.In(w) {
		w.State.Workshop.Report = c.Value
		if c.Value.Saving.Failed() {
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
	dropMotors(w, player)
}
