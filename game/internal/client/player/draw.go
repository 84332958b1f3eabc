package player

import (
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// remembered is how many ticks of a body's past netsync can be relied on for.
const remembered = rules.TickRate / 2

func (f *Frame) index(id rules.ID) (int, bool) {
	return slices.BinarySearchFunc(f.Bodies, id, func(b rules.Body, id rules.ID) int { return cmp.Compare(b.ID, id) })
}

// draw fills the frame: the room as the mode has it, then whatever this player
// simulates ahead, then the offsets that hide any jumps.
func (p *Player) draw(in Input) {
	f, r := &p.frame, p.room
	r.capture()
	if !f.Joined {
		f.Bodies = f.Bodies[:0] // they are from another connection
	}
	p.predict()

	p.before = append(p.before[:0], f.Bodies...)
	leapt := p.syncer.draw(f)
	p.predictor.read(f)
	p.dropUnseen()
	if p.switched || leapt {
		p.glideAll()
	}
	p.easer.apply(f, &r.level, r.step)
	p.drawHand(in)
	p.drawGhosts()

	if f.Joined {
		p.feedback.compare(p.before, f.Bodies)
	}
	p.scorer.score(f, r)
	f.Joined, f.Me, p.switched = true, r.client.Player(), false
	f.Stats.Lead = duration(r.due - r.clock)
}

// predict tells the predictor what the hand has, and runs it.
func (p *Player) predict() {
	h, pr := &p.hand, p.predictor
	if p.switched || p.room.jumped {
		pr.restart()
		h.fresh = true
	}
	pr.held = 0
	if b := p.frame.Body(h.state.Holding); b != nil && !h.contested && (pr.everything || b.OwnerSimulated) {
		if pr.held = b.ID; h.fresh {
			pr.take(b)
			h.fresh = false
		}
	}
	pr.update(&p.frame)
}

// dropUnseen removes the bodies that do not exist at the moment they are drawn.
func (p *Player) dropUnseen() {
	f := &p.frame
	f.Shown = f.Shown[:0]
	seen := f.Bodies[:0]
	for _, b := range f.Bodies {
		predicted := p.predictor.draws(b.ID)
		if predicted && b.Expires > 0 && b.At >= float64(b.Expires) || !predicted && b.Pending {
			continue
		}
		seen, f.Shown = append(seen, b), append(f.Shown, Shown{Predicted: predicted})
	}
	f.Bodies = seen
}

// glideAll starts each body from where it was last drawn.
func (p *Player) glideAll() {
	for _, was := range p.before {
		if b := p.frame.Body(was.ID); b != nil && (p.switched || !p.predictor.draws(b.ID)) {
			delete(p.easer.offsets, b.ID)
			p.easer.absorb(b.ID, was.Pose, b.Pose)
			p.easer.glide(b.ID)
		}
	}
}

// drawHand sets what the frame says of this player's own hand.
func (p *Player) drawHand(in Input) {
	f, h, me := &p.frame, &p.hand, p.room.client.Player()
	f.Held, f.Kept, f.Hover = h.state.Holding, h.kept, 0
	if b := f.BodyAt(h.pointer, grabReach); b != nil && in.Pointing && (f.Held == 0 || f.Kept) {
		f.Hover = b.ID
	}
	// Ownership is ours as soon as we ask, but the holder has yet to agree.
	if b, grip := f.Body(f.Held), f.Grip(f.Held); b != nil && grip != nil && h.contested {
		b.Owner = grip.Player
	}
	if held := p.predictor.held; held != 0 {
		f.Grips = slices.DeleteFunc(f.Grips, func(g rules.Grip) bool { return g.Body == held })
		f.Grips = append(f.Grips, rules.Grip{Player: me, Body: held, Anchor: h.state.Anchor, Target: h.state.Pos})
	}
}

// drawGhosts shows the server's bodies. With sync off each is at the age of the
// one that is drawn, as nearly as is known, so that only desync parts the two.
func (p *Player) drawGhosts() {
	f, r := &p.frame, p.room
	f.Ghosts = f.Ghosts[:0]
	for _, ghost := range r.viewed.Bodies {
		if p.mode == Off {
			if b := f.Body(ghost.ID); b != nil {
				ghost.At = min(b.At, r.known)
				ghost.Pose, _ = r.pose(b.ID, ghost.At)
			}
		}
		if !ghost.Pending && ghost.At >= float64(ghost.Born) {
			f.Ghosts = append(f.Ghosts, ghost)
		}
	}
}
