package player

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// draw fills the frame: the room as the mode has it, then whatever this player
// simulates ahead, then the offsets that hide any jumps.
func (p *Player) draw(in Input) {
	f, r := &p.frame, p.room
	r.capture()
	if !f.Joined {
		f.Bodies, f.Shown = f.Bodies[:0], f.Shown[:0] // they are from another connection
	}
	p.runTimeline()

	p.before.Bodies, p.before.Shown = append(p.before.Bodies[:0], f.Bodies...), append(p.before.Shown[:0], f.Shown...)
	f.Status = ""
	leapt := p.syncer.draw(f)
	p.drawPredictions()
	p.startGlides(leapt || p.switched)
	p.easer.apply(f, &r.level, r.step)
	p.drawHands(in)
	p.drawGhosts()

	if f.Joined {
		p.feedback.compare(p.before.Bodies, f.Bodies)
	}
	if r.lockstep == nil {
		p.score()
	} else if f.ErrorPx, f.MeanErrorPx, f.ErrorAge, f.ErrorUnknown = 0, 0, 0, !p.stream.Exact(); f.ErrorUnknown {
		f.Ghosts = f.Ghosts[:0] // with no poses, the checksum is all that is known of the server's room
	}
	f.Joined, f.Me, p.switched = true, r.client.Player(), false
	f.Stats.Lead = duration(r.due + 1 - r.clock) // netsync spreads a move over the ticks up to then
}

// runTimeline predicts the room in the mode Predict, and in any other mode the
// surroundings of a ball that this player simulates.
func (p *Player) runTimeline() {
	focus := p.hand.pointer
	if !p.hand.shown {
		focus = p.room.level.Spout
	}
	if p.mode != Predict {
		ball := p.room.ownBall()
		if ball == nil {
			p.timeline = nil
			return
		}
		if focus = ball.Pose.Pos(); p.timeline == nil {
			p.timeline = newTimeline(p.room, &p.hand, nil, ballBudget)
		}
	}
	t := p.timeline
	t.update(&p.frame, focus)
	p.frame.Stats.Steps += t.steps
	t.steps = 0
}

// drawPredictions gives the frame's bodies the timeline's poses where it has
// them, and otherwise removes those that have yet to be born.
func (p *Player) drawPredictions() {
	f := &p.frame
	bodies := f.Bodies[:0]
	f.Shown = f.Shown[:0]
	for _, b := range f.Bodies {
		var ahead *rules.Body
		if p.timeline != nil && (p.mode == Predict || p.room.simulates(&b)) {
			ahead = p.timeline.shown.Body(b.ID)
		}
		if ahead != nil {
			b.Pose, b.Motion, b.At = ahead.Pose, ahead.Motion, ahead.At
		} else if b.Pending {
			continue
		}
		bodies, f.Shown = append(bodies, b), append(f.Shown, Shown{Predicted: ahead != nil})
	}
	f.Bodies = bodies
}

// startGlides glides the bodies that have moved to another moment: all of them,
// or those that have begun or ceased to be predicted.
func (p *Player) startGlides(all bool) {
	f := &p.frame
	for i := range f.Bodies {
		b := &f.Bodies[i]
		j, found := p.before.index(b.ID)
		if found && !p.room.simulates(b) && (all || p.before.Shown[j].Predicted != f.Shown[i].Predicted) {
			p.easer.glide(p.before.Bodies[j].Pose, b)
		}
	}
}

// handEase is the share of the way to its place that another player's hand goes in a tick.
const handEase = 0.2

// drawHands sets what the frame says of the players' hands.
func (p *Player) drawHands(in Input) {
	f, h, me := &p.frame, &p.hand, p.room.client.Player()
	f.Held, f.Kept, f.Hover = h.input.Holding, h.kept, 0
	if b := f.BodyAt(h.pointer, grabReach); b != nil && in.Pointing && (f.Held == 0 || f.Kept) {
		f.Hover = b.ID
	}
	// Ownership is ours as soon as we ask, but the holder has yet to agree.
	if b, grip := f.Body(f.Held), p.room.newest.Grip(f.Held); b != nil && grip != nil {
		b.Owner = grip.Player
	}
	if b := f.Body(f.Held); b != nil && p.room.simulates(b) && f.Grip(b.ID) == nil {
		f.Grips = append(f.Grips, rules.Grip{Player: me, Body: b.ID, Anchor: h.input.Anchor, Target: h.input.Target})
	}

	// A pointer is sent at a low rate, and from another moment than the bodies.
	// So while a hand holds something, it is drawn where the grip aims.
	aims := map[rules.PlayerID]rules.Vec{}
	for _, g := range f.Grips {
		aims[g.Player] = g.Target
	}
	shifts, share := p.handShifts, 1-math.Pow(1-handEase, p.room.step)
	p.handShifts = map[rules.PlayerID]rules.Vec{}
	for i := range f.Hands {
		hand := &f.Hands[i]
		shift, wanted := shifts[hand.Player], rules.Vec{}
		if aim, holds := aims[hand.Player]; holds && hand.Player != me {
			wanted = aim.Sub(hand.Pos)
		}
		if shift = shift.Add(wanted.Sub(shift).Scale(share)); shift.Len() >= negligible {
			hand.Pos, p.handShifts[hand.Player] = hand.Pos.Add(shift), shift
		}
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
