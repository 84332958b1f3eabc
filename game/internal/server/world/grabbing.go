package world

import (
	"errors"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// Grabbing has two halves. Ownership is netsync's: the player requests a body,
// and the holder, if there is one, may refuse. Steering is here: while a player
// owns the body that their input names, a grip joins the two.

// maxOwned is how many boxes a player may own at once. A hand holds one, but may
// ask for the next before its release of the last has been sent.
const maxOwned = 4

// allowGrab stops a player from keeping boxes from the others by owning them all.
func (w *World) allowGrab(_ *box, to rules.PlayerID) error {
	if p := w.players[to]; p != nil && p.owned >= maxOwned {
		return errors.New("your hands are full")
	}
	return nil
}

func (w *World) countOwned(id rules.PlayerID, n int) {
	if p := w.players[id]; p != nil {
		p.owned += n
	}
}

// checkHand keeps a hand in the picture.
func (w *World) checkHand(_ *hand, state *rules.HandState) error {
	state.Pos = rules.Rect{Max: w.level.Size()}.Clamp(state.Pos)
	return nil
}

// steer makes, moves and removes each player's grip.
func (w *World) steer() {
	for _, id := range w.server.Players() { // not the map, whose order is random
		p := w.players[id]
		if p == nil {
			continue
		}
		grip, holding := w.gripOf(p)
		if p.grip != nil && (!holding || p.grip.State().Body != grip.Body) {
			w.logError(p.grip.Destroy())
			p.grip = nil
		}
		var err error
		switch {
		case holding && p.grip == nil:
			p.grip, err = rules.Grips.SpawnWith(w.server, grip, netsync.Origin{Owner: id})
		case holding:
			err = p.grip.Set(grip)
		}
		w.logError(err)
	}
}

// maxReach is how far outside a body it may be gripped. A longer lever would
// fling it about.
const maxReach = 24

// gripOf returns the grip that a player has on this tick, if any.
func (w *World) gripOf(p *player) (rules.Grip, bool) {
	input := rules.HandAt(w.server, p.id, w.server.Tick())
	if input.Holding == 0 {
		return rules.Grip{}, false
	}
	var def *rules.Def
	if o := rules.Boxes.Get(w.server, input.Holding); o != nil && o.Owner() == p.id {
		def = w.current.Map.Def(o.State().Kind, o.State().Prop)
	} else if o := rules.Balls.Get(w.server, input.Holding); o != nil && o.Owner() == p.id {
		def = w.current.Map.Def(rules.KindBall, o.State().Prop) // moves nothing here, but shows who holds it
	} else {
		return rules.Grip{}, false
	}
	half := def.Size.Scale(0.5)
	anchor := rules.Rect{Min: half.Scale(-1), Max: half}.Grow(maxReach).Clamp(input.Anchor)
	grip := rules.Grip{Player: p.id, Body: input.Holding, Anchor: anchor, Target: rules.Rect{Max: w.level.Size()}.Clamp(input.Target)}
	return grip, true
}
