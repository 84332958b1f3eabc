package tiled

import (
	"fmt"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const blockClass = "block"

// addToBuild adds an editable object: a block, or a piece. A piece stays among
// the props until the joints have been made.
func (l *loader) addToBuild(it *item) error {
	if fold(it.class()) == blockClass {
		l.blocks, l.numbers[it.ID] = append(l.blocks, it), 0
		return nil
	}
	i := slices.IndexFunc(rules.PieceKinds, func(k rules.Kind) bool { return k.String() == fold(it.class()) })
	if i < 0 {
		return fmt.Errorf("it is %s, so its class must be %s or one of %v", editable, blockClass, rules.PieceKinds)
	}
	if l.pieces++; l.pieces > rules.MaxPieces {
		return fmt.Errorf("it is over the limit of %d %s pieces", rules.MaxPieces, editable)
	}
	first, usual := len(l.props), rules.PieceKinds[i].Def()
	if err := l.addBodies(it, dynamic); err != nil {
		return err
	}
	added := l.level.Props[first:]
	if len(added) != 1 || added[0].Form != usual.Form || added[0].Size.Sub(usual.Size).Len() > 1 {
		form := [...]string{rules.FormRectangle: "a rectangle", rules.FormCircle: "an ellipse"}[usual.Form]
		return fmt.Errorf("an %s %v must be %s of %g × %g px, which may be rotated", editable, usual.Kind, form, usual.Size.X, usual.Size.Y)
	}
	read := it.reader()
	read.flag(still, &added[0].Still)
	added[0].Placed = true
	return read.err
}

// partBuild moves the pieces and their joints from the level to its build, and adds the blocks.
func (l *loader) partBuild() error {
	level, build := &l.level, &l.level.Build
	build.Pieces, build.Joints = rules.Extract(level.Props, level.Joints, func(b *rules.Body) bool { return b.Placed })
	level.Props, level.Joints = rules.Extract(level.Props, level.Joints, func(b *rules.Body) bool { return !b.Placed })
	taken := map[rules.Cell]int{}
	for _, it := range l.blocks {
		read, punches, cell := it.reader(), float64(rules.BlockHealth), rules.CellAt(it.centre())
		switch read.number(health, &punches); {
		case read.err != nil:
			return it.blame(read.err)
		case punches < 1 || punches > rules.BlockHealth || punches != math.Trunc(punches):
			return it.blame(fmt.Errorf("%s must be a whole number from 1 to %d, not %g", health, rules.BlockHealth, punches))
		case it.size != rules.Vec{X: rules.BlockSize, Y: rules.BlockSize}:
			return it.blame(fmt.Errorf("an %s block must be a square of %g px", editable, rules.BlockSize))
		}
		if other, is := taken[cell]; is {
			return it.blame(fmt.Errorf("object %d is a block in the same cell", other))
		}
		taken[cell], build.Blocks = it.ID, append(build.Blocks, rules.Block{Cell: cell, Health: uint8(punches)})
	}
	return nil
}
