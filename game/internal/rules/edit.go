package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// An Action is what an Edit does.
type Action uint8

// The actions, and the fields of an Edit that each reads.
const (
	NoEdit Action = iota

	Place  // a block in Cell
	Remove // the block in Cell
	Punch  // the block in Cell

	PlacePiece  // of Kind at Pose, held still
	RemovePiece // A, with its joints; A may be a block
	Join        // A to B, or to the arena if B is 0, by Joint
	RemoveJoint // A
	Hold        // the machine that A is part of: it is held still
	Free        // the machine that A is part of: it moves again
	FreeAll     // every machine that this player, or nobody, holds still
	TakeMotors  // of the machine that A is part of: this player drives them, and no others
)

// An Edit is one thing that a player does to the build. It names pieces by ID
// and points relative to them, so it means the same however late it arrives.
type Edit struct {
	Action Action
	Cell   Cell
	Kind   Kind
	Pose   Pose
	A, B   ID
	Joint  Joint
}

// errUnchanged is an edit that finds things already as it asks, or gone.
var errUnchanged = errors.New("nothing has changed")

func applyEdit(w *World, c rollback.Issued[Edit]) error {
	shop := &w.State.Workshop
	switch action := c.Value.Action; {
	case action == TakeMotors:
		machineOf(w, c.Value.A).takeMotors(w, c.Player)
		return nil
	case shop.Report.Saving.Failed() && action != Free && action != FreeAll: // letting go is play
		return fmt.Errorf("nothing can be built just now: %v", shop.Report.Saving)
	}
	switch err := (editor{w, c.ID, c.Player}).apply(c.Value); {
	case err == nil:
		shop.Revision++
	case !errors.Is(err, errUnchanged):
		return err
	}
	return nil
}

// An editor makes one edit. Whatever it adds has its ID.
type editor struct {
	*World
	id     ID
	player PlayerID
}

// sign marks what the edit has added as the player's, and as yet to be saved.
func (w editor) sign(d *Data) { d.By, d.Part.Revision = w.player, w.State.Workshop.Revision+1 }

func (w editor) apply(e Edit) error {
	switch e.Action {
	case Place:
		return w.placeBlock(e.Cell)
	case Remove, Punch:
		return w.damageBlock(e.Cell, e.Action == Punch)
	case PlacePiece:
		return w.placePiece(e.Kind, e.Pose)
	case RemovePiece:
		return w.removePiece(w.Body(e.A))
	case Join:
		return w.join(e)
	case RemoveJoint:
		j := w.Joint(e.A)
		if j == nil || !j.Data.Part.Placed {
			return errUnchanged
		}
		removeJoint(w.World, j)
		return nil
	case Hold, Free:
		if b := w.Body(e.A); b == nil || !b.Data.Part.Placed {
			return errUnchanged
		}
		machineOf(w.World, e.A).settle(w.World, e.Action == Hold, w.player)
		return nil
	case FreeAll:
		return w.freeAll()
	default:
		return errors.New("there is no such edit")
	}
}

var (
	cellCentre = physics.Circle(2)
	cellInside = physics.Box(BlockSize-4, BlockSize-4) // touching is not being in the way
)

// overlapping returns the bodies in a shape. Scenery is nil.
func (w editor) overlapping(shape physics.Shape, at Pose) (found []*Live) {
	for _, b := range w.Space.Overlapping(shape, at, physics.AllLayers) {
		found = append(found, w.BodyOf(b))
	}
	return found
}

func (w editor) blockAt(c Cell) *Live {
	for _, b := range w.overlapping(cellCentre, c.Solid().Pose) {
		if b != nil && b.Data.Part.Block {
			return b
		}
	}
	return nil
}

func (w editor) placeBlock(c Cell) error {
	blocks, _, _ := Census(w.World)
	switch limit := w.State.Workshop.MaxBlocks; {
	case !w.State.Room.Level().Buildable(c):
		return errors.New("a block cannot go there")
	case w.blockAt(c) != nil:
		return errUnchanged
	case slices.ContainsFunc(w.overlapping(cellInside, c.Solid().Pose), func(b *Live) bool { return b != nil }):
		return errors.New("something is in the way")
	case blocks >= limit:
		return fmt.Errorf("the room is full of blocks: the limit is %d", limit)
	}
	b, err := Block{ID: w.id, Cell: c, Health: BlockHealth}.AddTo(w.World)
	if err == nil {
		w.sign(&b.Data)
	}
	return err
}

func (w editor) damageBlock(c Cell, punch bool) error {
	b := w.blockAt(c)
	if b == nil {
		return errUnchanged
	}
	b.Data.Part.Health--
	if punch {
		Hits.Emit(w.World, w.id, Hit{By: w.player, Cell: c, Health: b.Data.Part.Health})
	}
	if b.Data.Part.Health == 0 || !punch {
		b.Remove()
	}
	return nil
}

func (w editor) placePiece(kind Kind, at Pose) error {
	// A piece may overlap others, to be joined to them. A heap or a jam would cost too much to part.
	const mostOverlapped, maxFilled, graze = 5, 0.5, 8
	arena := w.State.Room.Level().Arena
	if !slices.Contains(PieceKinds, kind) || !arena.Contains(at.Pos()) || !near(at) {
		return errors.New("a piece cannot go there")
	}
	size := kind.Def().Size
	inside := physics.Box(size.X-graze, size.Y-graze)
	if kind.Def().Form == FormCircle {
		inside = physics.Circle((size.X - graze) / 2)
	}
	others := w.overlapping(inside, at)
	_, pieces, area := Census(w.World)
	switch {
	case len(others) > mostOverlapped || slices.ContainsFunc(others, func(b *Live) bool { return b == nil || b.Data.Part.Block }):
		return fmt.Errorf("there is no room for a %v there", kind)
	case pieces >= w.State.Workshop.MaxPieces:
		return fmt.Errorf("the room is full of pieces: the limit is %d", w.State.Workshop.MaxPieces)
	case area+kind.Def().Area() > maxFilled*arena.Max.X*arena.Max.Y:
		return errors.New("the room is full of pieces: they may cover half of the arena")
	}
	// What it overlaps is held too, or it would be shoved away before it could be joined.
	for _, other := range others {
		if b := w.Body(other.ID); b.Data.Part.Placed && !b.Data.Part.Still {
			machineOf(w.World, b.ID).settle(w.World, true, w.player)
		}
	}
	piece := Body{ID: w.id, Def: kind.Def(), Hue: pieceHue(at), Pose: at, Placed: true, Still: true}
	b, err := piece.AddTo(w.World)
	if err == nil {
		w.sign(&b.Data)
		b.Data.Part.Holder = w.player
	}
	return err
}

func (w editor) removePiece(b *Live) error {
	switch {
	case b == nil:
		return errUnchanged
	case !b.Data.Part.Placed && !b.Data.Part.Block:
		return errors.New("only what a player placed can be removed")
	}
	machineOf(w.World, b.ID).takeApart(w.World, b)
	return nil
}

func (w editor) join(e Edit) error {
	a, b := w.Body(e.A), w.Body(e.B)
	switch {
	case a == nil || b == nil && e.B != 0:
		return errGone
	case a == b || !a.Data.Part.Placed || b != nil && !b.Data.Part.Placed:
		return errors.New("a joint needs two pieces that players placed, or one and the background")
	}
	if err := cmp.Or(e.Joint.Check(), w.mayJoin(a, b, e.Joint)); err != nil {
		return err
	}
	// A second pin in one place would fight the first, so it takes its place.
	for _, old := range machineOf(w.World, a.ID).joints {
		if first, second := ends(old); first == e.A && second == e.B && e.Joint.SamePin(jointOf(old.Def(), old.Data.Part)) {
			old.Remove()
		}
	}
	j, err := (&BodyJoint{ID: w.id, A: e.A, B: e.B, Joint: e.Joint, Placed: true}).AddTo(w.World)
	if err != nil {
		return err
	}
	w.sign(&j.Data)
	m := machineOf(w.World, a.ID)
	if e.Joint.Torque > 0 {
		m.takeMotors(w.World, w.player)
	}
	m.settle(w.World, m.still(), w.player)
	return nil
}

func (w editor) mayJoin(a, b *Live, j Joint) error {
	const stray = 100 // pixels by which a piece may have moved since the player saw it
	onB, pieces := j.AtB, len(machineOf(w.World, a.ID).bodies)
	if b != nil {
		onB = b.Pose().ToWorld(j.AtB)
		if other := machineOf(w.World, b.ID).bodies; !slices.Contains(other, a) {
			pieces += len(other)
		}
	}
	all, on := 0, map[ID]int{}
	for other := range w.Joints() {
		if first, second := ends(other); other.Data.Part.Placed {
			all++
			on[first]++
			on[second]++
		}
	}
	off := func(piece *Live, at Vec) bool { return piece != nil && at.Len() > piece.Data.Kind.Def().Radius+stray }
	switch {
	case j.Length > MaxJointLength:
		return fmt.Errorf("it is too long: the limit is %d px", MaxJointLength)
	case off(a, j.AtA) || off(b, j.AtB) || a.Pose().ToWorld(j.AtA).Sub(onB).Len() > j.Length+stray:
		return errors.New("the pieces have moved apart: hold them still first")
	case all >= w.State.Workshop.MaxPieces:
		return fmt.Errorf("the room is full of joints: the limit is %d", w.State.Workshop.MaxPieces)
	case on[a.ID] >= MaxJointsPerPiece || b != nil && on[b.ID] >= MaxJointsPerPiece:
		return fmt.Errorf("a piece may have at most %d joints", MaxJointsPerPiece)
	case pieces > MaxMachine:
		return fmt.Errorf("a machine may have at most %d pieces", MaxMachine)
	}
	return nil
}

func (w editor) freeAll() error {
	err, arena := errUnchanged, w.State.Room.Level().Arena
	eachMachine(w.World, func(b *Live) bool {
		part := b.Data.Part
		return part.Still && (part.Holder == w.player || part.Holder == 0) && arena.Contains(b.Pose().Pos())
	}, func(m machine) {
		m.settle(w.World, false, 0)
		err = nil
	})
	return err
}
