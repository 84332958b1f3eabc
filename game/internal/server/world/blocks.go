package world

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

type block = netsync.Object[rules.BlockState]

// An edit is a change to a cell that has been agreed and not yet shown. It waits
// for its save, so whatever a player has seen survives a crash.
type edit struct {
	by       rules.PlayerID
	action   rules.Action
	result   rules.BlockState
	revision uint32
}

// maxEdits bounds the edits that wait for a slow disk.
const maxEdits = 1024

func (w *World) onEdit(p *player, e rules.Edit) error {
	if !w.allow(p.edits) {
		return fmt.Errorf("too fast: the limit is %d edits a second", w.limits.EditsPerSecond)
	}
	before := w.plannedHealth(e.Cell)
	after := rules.BlockState{Cell: e.Cell}
	switch {
	case e.Action == rules.NoEdit || e.Action > rules.Punch:
		return errors.New("there is no such edit")
	case (e.Action == rules.Place) == (before > 0):
		return nil // the cell is already as asked
	case e.Action == rules.Place:
		if err := w.mayPlace(e.Cell); err != nil {
			return err
		}
		after.Health = rules.BlockHealth
	case e.Action == rules.Punch:
		after.Health = before - 1
	}
	if len(w.edits) >= maxEdits {
		return errors.New("the server is behind with saving: try again")
	}
	w.edits = append(w.edits, edit{by: p.id, action: e.Action, result: after, revision: w.builds.revision + 1})
	w.notePlanned()
	return nil
}

// plannedHealth is what a cell will hold once the waiting edits are shown.
// Judging by it is what destroys a block once, however many punch it together.
func (w *World) plannedHealth(c rules.Cell) uint8 {
	for _, e := range slices.Backward(w.edits) {
		if e.result.Cell == c {
			return e.result.Health
		}
	}
	if o := w.blocks[c]; o != nil {
		return o.State().Health
	}
	return 0
}

func (w *World) mayPlace(c rules.Cell) error {
	planned := len(w.blocks)
	for _, e := range w.edits {
		if e.action == rules.Place {
			planned++
		}
	}
	switch {
	case !w.level.Buildable(c):
		return errors.New("a block cannot go there")
	case w.sim.Occupied(c):
		return errors.New("something is in the way")
	case planned >= w.limits.Blocks:
		return fmt.Errorf("the room is full of blocks: the limit is %d", w.limits.Blocks)
	}
	return nil
}

// applyEdits shows the edits that have been saved, in order, and refuses those
// that could not be.
func (w *World) applyEdits() {
	done, failed := 0, false
	for _, e := range w.edits {
		finished, err := w.outcome(e)
		if !finished {
			break
		}
		done++
		if err != nil {
			failed = true
			w.refuse(e.by, fmt.Errorf("the edit was not saved: %w", err))
			continue
		}
		w.setBlock(e.result)
		if e.action == rules.Punch {
			w.logError(rules.Hits.Send(w.room, netsync.ToOthers, rules.Hit{By: e.by, Cell: e.result.Cell, Health: e.result.Health}))
		}
	}
	w.edits = slices.Delete(w.edits, 0, done)
	if failed {
		w.notePlanned()
	}
}

func (w *World) outcome(e edit) (finished bool, err error) {
	if w.config.Saver == nil {
		return true, nil
	}
	report := w.config.Saver.Report()
	if report.Revision < e.revision && report.Saving.Failed() {
		return true, errors.New(report.Saving.String())
	}
	return report.Revision >= e.revision, nil
}

func (w *World) notePlanned() {
	planned := rules.Snapshot{Room: w.current}
	cells := slices.Collect(maps.Keys(w.blocks))
	for _, e := range w.edits {
		if !slices.Contains(cells, e.result.Cell) {
			cells = append(cells, e.result.Cell)
		}
	}
	for _, c := range cells {
		if health := w.plannedHealth(c); health > 0 {
			planned.Blocks = append(planned.Blocks, rules.Block{Cell: c, Health: health})
		}
	}
	w.builds.note(&planned, w.builds.revision+1)
}

// setBlock makes a cell hold that state, whatever it held before.
func (w *World) setBlock(state rules.BlockState) {
	w.changes.blocks = true
	var err error
	switch o := w.blocks[state.Cell]; {
	case o == nil && state.Health > 0:
		if o, err = rules.Blocks.Spawn(w.server, state); err == nil {
			w.blocks[state.Cell] = o
		}
	case o != nil && state.Health > 0:
		err = o.Set(state)
	case o != nil:
		delete(w.blocks, state.Cell)
		err = o.Destroy()
	}
	w.logError(err)
}
