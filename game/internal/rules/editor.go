package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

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
	err := editor{w, c.ID, c.Player, shop.Revision + 1}.apply(c.Value)
	if errors.Is(err, errUnchanged) {
		return nil
	} else if err == nil {
		shop.Revision++
	}
	return err
}

// An editor makes one edit. Whatever it adds has its ID.
type editor struct {
	*World
	id       ID
	player   PlayerID
	revision uint32
}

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

func (w editor) count(match func(Part) bool) (n int) {
	for b := range w.Bodies() {
		if match(b.Data.Part) {
			n++
		}
	}
	return n
}

// limit bounds the pieces, and likewise the joints.
func (w editor) limit() int {
	const most = min(MaxPieces, MaxBuildJoints)
	return min(cmp.Or(w.State.Workshop.FewerPieces, most), most)
}

func (w editor) placeBlock(c Cell) error {
	switch limit := w.State.Workshop.MaxBlocks; {
	case !w.State.Room.Level().Buildable(c):
		return errors.New("a block cannot go there")
	case w.blockAt(c) != nil:
		return errUnchanged
	case slices.ContainsFunc(w.overlapping(cellInside, c.Solid().Pose), func(b *Live) bool { return b != nil }):
		return errors.New("something is in the way")
	case w.count(func(p Part) bool { return p.Block }) >= limit:
		return fmt.Errorf("the room is full of blocks: the limit is %d", limit)
	}
	data := blockData(BlockHealth)
	data.By, data.Part.Revision = w.player, w.revision
	return addBlock(w.World, w.id, c, data)
}

func blockData(health uint8) Data { return Data{Part: Part{Block: true, Health: health}} }

func addBlock(w *World, id ID, c Cell, data Data) error {
	solid := c.Solid()
	def := solid.BodyDef()
	def.Type = physics.Fixed
	_, err := w.AddAs(id, def, data)
	return err
}

func (w editor) damageBlock(c Cell, punch bool) error {
	b := w.blockAt(c)
	if b == nil {
		return errUnchanged
	}
	if b.Data.Part.Health--; punch {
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
	if !slices.Contains(PieceKinds, kind) || !w.State.Room.Level().Arena.Contains(at.Pos()) || math.Abs(at.Angle) > 4*math.Pi {
		return errors.New("a piece cannot go there")
	}
	size := kind.Def().Size
	inside := physics.Box(size.X-graze, size.Y-graze)
	if kind.Def().Form == FormCircle {
		inside = physics.Circle((size.X - graze) / 2)
	}
	others := w.overlapping(inside, at)
	switch {
	case len(others) > mostOverlapped || slices.ContainsFunc(others, func(b *Live) bool { return b == nil || b.Data.Part.Block }):
		return fmt.Errorf("there is no room for a %v there", kind)
	case w.count(func(p Part) bool { return p.Placed }) >= w.limit():
		return fmt.Errorf("the room is full of pieces: the limit is %d", w.limit())
	case w.filled(kind) > maxFilled:
		return errors.New("the room is full of pieces: they may cover half of the arena")
	}
	// What it overlaps is held too, or it would be shoved away before it could be joined.
	for _, other := range others {
		if b := w.Body(other.ID); b.Data.Part.Placed && !b.Data.Part.Still {
			machineOf(w.World, b.ID).settle(w.World, true, w.player)
		}
	}
	data := Data{Kind: kind, Hue: pieceHue(at), By: w.player, Part: Part{Placed: true, Still: true, Holder: w.player, Revision: w.revision}}
	_, err := w.AddAs(w.id, pieceDef(data, at, w.id), data)
	return err
}

// filled returns the share of the arena that the pieces would cover with one more.
func (w editor) filled(kind Kind) float64 {
	area, arena := kind.Def().Area(), w.State.Room.Level().Arena.Max
	for b := range w.Bodies() {
		if b.Data.Part.Placed {
			area += b.Data.Kind.Def().Area()
		}
	}
	return area / (arena.X * arena.Y)
}

func (w editor) removePiece(b *Live) error {
	switch {
	case b == nil:
		return errUnchanged
	case !b.Data.Part.Placed && !b.Data.Part.Block:
		return errors.New("only what a player placed can be removed")
	}
	m := machineOf(w.World, b.ID)
	b.Remove()
	regroup(w.World, m)
	return nil
}

func removeJoint(w *World, j *liveJoint) {
	_, a := j.Ends()
	m := machineOf(w, a)
	j.Remove()
	regroup(w, m)
}

// regroup settles what is left of a machine that may have come apart.
func regroup(w *World, m machine) {
	m.bodies = slices.DeleteFunc(m.bodies, (*Live).Removed)
	m.joints = slices.DeleteFunc(m.joints, (*liveJoint).Removed)
	if len(m.bodies) > 0 {
		m.settle(w, m.still(), m.bodies[0].Data.Part.Holder)
	}
}

func (w editor) join(e Edit) error {
	a, b := w.Body(e.A), w.Body(e.B)
	switch {
	case a == nil || b == nil && e.B != 0:
		return errors.New("that piece has gone")
	case a == b || !a.Data.Part.Placed || b != nil && !b.Data.Part.Placed:
		return errors.New("a joint needs two pieces that players placed, or one and the background")
	}
	if err := cmp.Or(e.Joint.Check(), w.mayJoin(a, b, e.Joint)); err != nil {
		return err
	}
	// A second pin in one place would fight the first, so it takes its place.
	for _, old := range machineOf(w.World, a.ID).joints {
		if second, first := old.Ends(); first == e.A && second == e.B && e.Joint.SamePin(old.Data.Part.Joint.unpack()) {
			old.Remove()
		}
	}
	if err := join(w.World, w.id, a, b, Data{By: w.player, Part: Part{Placed: true, Revision: w.revision, Joint: e.Joint.pack()}}); err != nil {
		return err
	}
	m := machineOf(w.World, a.ID)
	if e.Joint.Torque > 0 {
		m.takeMotors(w.World, w.player)
	}
	m.settle(w.World, m.still(), w.player)
	return nil
}

// SamePin reports whether two joints of the same bodies pin them at one point.
func (j Joint) SamePin(other Joint) bool {
	return j.Kind.rigid() && other.Kind.rigid() && j.AtA.Sub(other.AtA).Len() < 12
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
		if second, first := other.Ends(); other.Data.Part.Placed {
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
	case all >= w.limit():
		return fmt.Errorf("the room is full of joints: the limit is %d", w.limit())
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
