package player

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// maxUndo is how many of their edits a player can take back.
const maxUndo = 100

// A history is what undoes each of a player's edits in this round, oldest first. An
// undo is sent as more edits, so it is predicted and checked like any other.
type history struct {
	round uint32
	steps []undoStep
}

type undoStep struct {
	of    rules.ID // the edit that it undoes
	edits []undoEdit
}

// An undoEdit may bring something back, which then has a new ID in place of was. A
// piece comes back beside the one that it was joined to, which may have moved: if
// the edit has a B, its Pose is relative to that.
type undoEdit struct {
	rules.Edit
	was rules.ID
}

// build sends the input's edits.
func (p *Player) build(in Input) {
	if round := p.frame.Room.Round; round != p.history.round {
		p.history = history{round: round}
	}
	for action, wanted := range [...]bool{rules.Place: in.Place, rules.Remove: in.Remove, rules.Punch: in.Punch} {
		if wanted && p.hand.shown {
			p.edit(rules.Edit{Action: rules.Action(action), Cell: rules.CellAt(p.hand.pointer)})
		}
	}
	if in.Edit.Action != rules.NoEdit {
		p.edit(in.Edit)
	}
	if in.Undo {
		p.undo()
	}
}

func (p *Player) sendEdit(e rules.Edit) rules.ID {
	id, err := rules.Edits.Send(p.client, e)
	p.report(err)
	return id
}

func (p *Player) edit(e rules.Edit) {
	id, h := p.sendEdit(e), &p.history
	if edits := inverse(&p.frame.Snapshot, e, id); id != 0 && len(edits) > 0 {
		h.steps = append(h.steps[max(len(h.steps)+1-maxUndo, 0):], undoStep{id, edits})
	}
}

// inverse returns what undoes an edit that has that ID, and has yet to change the room.
func inverse(room *rules.Snapshot, e rules.Edit, id rules.ID) (edits []undoEdit) {
	add := func(e rules.Edit, was rules.ID) { edits = append(edits, undoEdit{e, was}) }
	rejoin := func(match func(rules.BodyJoint) bool) {
		for _, j := range room.Joints {
			if match(j) {
				add(rules.Edit{Action: rules.Join, A: j.A, B: j.B, Joint: j.Joint}, j.ID)
			}
		}
	}
	switch piece, block := room.Body(e.A), room.Block(e.Cell); {
	case e.Action == rules.Place && block == nil, e.Action == rules.PlacePiece:
		add(rules.Edit{Action: rules.RemovePiece, A: id}, 0)
	case e.Action == rules.Remove && block != nil:
		add(rules.Edit{Action: rules.Place, Cell: e.Cell}, block.ID)
	case e.Action == rules.Join:
		add(rules.Edit{Action: rules.RemoveJoint, A: id}, 0)
		rejoin(func(j rules.BodyJoint) bool { return j.A == e.A && j.B == e.B && j.SamePin(e.Joint) })
	case e.Action == rules.RemoveJoint:
		rejoin(func(j rules.BodyJoint) bool { return j.ID == e.A })
	case e.Action == rules.Hold:
		add(rules.Edit{Action: rules.Free, A: e.A}, 0)
	case e.Action == rules.Free:
		add(rules.Edit{Action: rules.Hold, A: e.A}, 0)
	case e.Action == rules.RemovePiece && piece != nil:
		add(rules.Edit{Action: rules.PlacePiece, Kind: piece.Kind, Pose: piece.Pose}, e.A)
		rejoin(func(j rules.BodyJoint) bool { return j.A == e.A || j.B == e.A })
		for _, j := range edits[1:] {
			if other := room.Body(j.A + j.B - e.A); other != nil {
				at := other.Pose.ToLocal(piece.Pose.Pos())
				edits[0].B, edits[0].Pose = other.ID, rules.Pose{X: at.X, Y: at.Y, Angle: piece.Pose.Angle - other.Pose.Angle}
				break
			}
		}
		edits[0].Pose.Angle = math.Remainder(edits[0].Pose.Angle, 2*math.Pi)
	}
	return edits
}

func (p *Player) undo() {
	h := &p.history
	if len(h.steps) == 0 {
		p.feedback.notify("there is nothing of yours to undo")
		return
	}
	last := h.steps[len(h.steps)-1].edits
	if first := &last[0]; first.Action == rules.PlacePiece && first.B != 0 {
		beside := p.frame.Body(first.B)
		if beside == nil {
			p.feedback.notify("the piece that it was joined to is not here")
			h.steps = h.steps[:len(h.steps)-1]
			return
		}
		at := beside.Pose.ToWorld(first.Pose.Pos())
		first.Pose = rules.Pose{X: at.X, Y: at.Y, Angle: math.Remainder(first.Pose.Angle+beside.Pose.Angle, 2*math.Pi)}
	}
	for i := range last {
		if id := p.sendEdit(last[i].Edit); last[i].was != 0 {
			h.rename(last[i].was, id)
		}
	}
	h.steps = h.steps[:len(h.steps)-1]
}

func (h *history) rename(was, now rules.ID) {
	for _, step := range h.steps {
		for i := range step.edits {
			for _, id := range [...]*rules.ID{&step.edits[i].A, &step.edits[i].B} {
				if *id == was {
					*id = now
				}
			}
		}
	}
}

// forget drops the undoing of an edit that was refused.
func (h *history) forget(edit rules.ID) {
	h.steps = slices.DeleteFunc(h.steps, func(step undoStep) bool { return step.of == edit })
}

// buildFeedback shows a frame's punches, and says why edits were refused.
func (p *Player) buildFeedback(f *rules.Frame) {
	for hit := range rules.Hits.In(f) {
		effect := Effect{Kind: EffectPunch, Pos: hit.Value.Cell.Centre()}
		if hand := p.frame.Hand(hit.Value.By); hand != nil {
			effect.Hue = hand.Hue
		}
		if hit.Value.Health == 0 {
			effect.Kind = EffectBreak
		}
		if hit.New {
			p.feedback.show(effect)
		}
	}
	for r := range rules.Refusals.In(f) {
		if r.Outcome == rollback.Confirmed && r.Value.Player == f.Me {
			p.feedback.notify(r.Value.Text)
			p.history.forget(r.About)
		}
	}
}
