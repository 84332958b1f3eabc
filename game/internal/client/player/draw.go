package player

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// draw fills the frame from package rollback's.
func (p *Player) draw(from *rules.Frame, in Input, elapsed time.Duration) {
	f := &p.frame
	p.before = append(p.before[:0], f.Bodies...)
	f.Fill(from)
	f.FillHands(p.net)
	f.Shown = f.Shown[:0]
	for i := range from.Bodies {
		if b := &from.Bodies[i]; !b.Data.Part.Block {
			f.Shown = append(f.Shown, Shown{Predicted: b.Predicted})
		}
	}
	if f.Joined {
		p.feedback.compare(p.before, f.Bodies)
	}
	f.Joined, f.Me, f.Whole, f.Status = true, from.Me, from.Whole, from.Status
	p.drawHands(in, elapsed)
	p.buildFeedback(from)
	p.score()
}

// handEase is the share of the way to its place that another player's hand goes in a tick.
const handEase = 0.2

// drawHands sets what the frame says of the players' hands.
func (p *Player) drawHands(in Input, elapsed time.Duration) {
	const negligible = 0.05 // pixels
	f, h := &p.frame, &p.hand
	f.Held, f.Kept, f.Hover = h.input.Holding, h.kept, 0
	if b := f.BodyAt(h.pointer, grabReach); b != nil && in.Pointing && (f.Held == 0 || f.Kept) {
		f.Hover = b.ID
	}

	// A pointer is sent at a low rate, and from another moment than the bodies.
	// So while a hand holds something, it is drawn where the grip aims.
	aims := map[rules.PlayerID]rules.Vec{}
	for _, g := range f.Grips {
		aims[g.Player] = g.Target
	}
	shifts, share := p.handShifts, 1-math.Pow(1-handEase, ticks(elapsed))
	p.handShifts = map[rules.PlayerID]rules.Vec{}
	for i := range f.Hands {
		hand := &f.Hands[i]
		shift, wanted := shifts[hand.Player], rules.Vec{}
		if aim, holds := aims[hand.Player]; holds && hand.Player != f.Me {
			wanted = aim.Sub(hand.Pos)
		}
		if shift = shift.Add(wanted.Sub(shift).Scale(share)); shift.Len() >= negligible {
			hand.Pos, p.handShifts[hand.Player] = hand.Pos.Add(shift), shift
		}
	}
}
