package world

import (
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// Grabbing has two halves. Steering is the step's. Ownership is netsync's: whoever first
// names a free body is given its hold, anybody else must request that, and the holder may
// refuse. An input reaches the step only while its player owns the hold.

type hold = netsync.Object[rules.HoldState]

// handOver is how long a hold waits for the input of a player who has been given it.
const handOver = rules.TickRate / 4

func (w *World) handleHolds() {
	w.server.Vet = w.vet
	rules.Holds.Handle(w.server, netsync.Hooks[rules.HoldState]{
		OwnerChanged: func(h *hold, previous rules.PlayerID) {
			body := h.State().Body
			if p := w.players[previous]; p != nil && p.hand.Alive() {
				p.hold, p.lost = nil, body
				w.logError(rules.Losses.Send(p.hand, netsync.ToPlayer(p.id), rules.Loss{Body: body, To: h.Owner()}))
			}
			if p := w.players[h.Owner()]; p != nil {
				w.drop(p) // a hand holds one
				p.hold, p.holdUntil = h, w.server.Tick()+handOver
			} else {
				w.logError(h.Destroy())
			}
		},
		Destroyed: func(h *hold, _ netsync.Cause) { delete(w.holds, h.State().Body) },
	})
}

// vet empties a hand that has no right to the body that it names, and stops a stream
// that is held back.
func (w *World) vet(id rules.PlayerID, in *rules.Input) {
	p := w.players[id]
	if p == nil || !w.mayHold(p, in.Holding) {
		*in = rules.Input{Drive: in.Drive, Pour: in.Pour}
	}
	if p == nil || !w.mayPour(p, in.Pour) {
		in.Pour = 0
	}
}

func (w *World) mayHold(p *player, body rules.ID) bool {
	if body != p.lost {
		p.lost = 0
	}
	if b := w.server.World().Body(body); b == nil || !b.Data.Grabbable() || body == p.lost {
		body = 0
	}
	if p.hold != nil && p.hold.State().Body == body {
		p.holdUntil = 0
		return true
	}
	if w.server.Tick() >= p.holdUntil {
		w.drop(p)
	}
	if body == 0 || p.hold != nil || w.holds[body] {
		return false
	}
	var err error
	p.hold, err = rules.Holds.SpawnWith(w.server, rules.HoldState{Body: body}, netsync.Origin{Owner: p.id})
	w.logError(err)
	w.holds[body] = err == nil
	return err == nil
}

func (w *World) drop(p *player) {
	if p.hold != nil {
		w.logError(p.hold.Destroy())
		p.hold = nil
	}
}

// checkHand keeps a hand in the picture.
func (w *World) checkHand(_ *hand, state *rules.Hand) error {
	state.Pos = rules.Rect{Max: w.state().Room.Level().Size()}.Clamp(state.Pos)
	return nil
}
