package player

import (
	"errors"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// grabReach is how far a press may miss a body by, in pixels.
const grabReach = 8

// aimAhead is how many ticks ahead of the pointer a hand aims: one that an input takes to
// reach its new value, and one before a grip shows in a pose. A body trails its target by
// twice that, and so still stays behind the pointer.
const aimAhead = 2

type hold = netsync.Object[rules.HoldState]

// A hand is the player's pointer, and what it holds.
type hand struct {
	object   *netsync.Object[rules.Hand] // nil until the server has sent it
	input    rules.Input
	pointer  rules.Vec
	heldAt   rules.Vec // where it last was with the button down on a body
	shown    bool      // it has pointed somewhere
	handOver bool
	pressed  bool // the button was down at the last update
	kept     bool // the body hangs where the button came up

	asked, granted *hold // the last of each
	takenAt        time.Time
}

// moveHand points, grabs and lets go.
func (p *Player) moveHand(in Input, elapsed time.Duration) {
	h, before, from := &p.hand, p.hand.input.Holding, p.hand.pointer
	if in.Pointing && !math.IsNaN(in.Pointer.X) && !math.IsNaN(in.Pointer.Y) {
		h.pointer, h.shown = rules.Round(p.frame.Room.Level().Arena.Clamp(in.Pointer)), true
	}
	switch {
	case in.Grab && !h.pressed && h.shown:
		p.grab()
		from = h.pointer
	case !in.Grab && !in.Keep, p.frame.Body(before) == nil:
		p.letGo()
	}
	h.handOver, h.pressed, h.kept = in.HandOver, in.Grab, !in.Grab && h.input.Holding != 0
	if in.Aimed {
		from = h.pointer
	}
	if h.pressed && h.input.Holding != 0 {
		velocity := h.pointer.Sub(from).Scale(1 / max(ticks(elapsed), aimAhead))
		h.input.Target = rules.Round(h.pointer.Add(velocity.Scale(aimAhead)))
		h.heldAt = h.pointer
	} else if h.kept {
		h.input.Target = h.heldAt
	}
	h.input.Drive = in.Drive
	p.requestHold()
	p.takeBall()

	shown := rules.Hand{Pos: h.pointer, Shown: h.shown, Holding: h.input.Holding, HandOver: h.handOver}
	if shown.Holding != 0 {
		shown.Pos = h.heldAt
	}
	h.object.SetRate(rules.HandRate(len(p.frame.Hands)))
	_ = h.object.Set(shown) // it is ours, and every number in it is finite
}

// grab takes what is under the pointer in the last frame: the one that the person was
// looking at. The step takes hold of it at once, unless it is known to be another's.
func (p *Player) grab() {
	p.letGo()
	if body := p.frame.BodyAt(p.hand.pointer, grabReach); body != nil && !body.Still {
		p.hand.input.Holding, p.hand.input.Anchor = body.ID, rules.Round(body.Pose.ToLocal(p.hand.pointer))
		p.client.Teleport() // the target starts at the pointer
	}
}

func (p *Player) letGo() {
	if p.hand.input.Holding != 0 {
		p.hand.input, p.hand.asked = rules.Input{}, nil
		p.client.Teleport()
	}
}

// requestHold requests the hold on the body in the hand, if another player has it. The server
// gives that of a free body unasked.
func (p *Player) requestHold() {
	h := &p.hand
	for o := range rules.Holds.All(p.net) {
		switch mine := o.Owner() == p.net.Player(); {
		case mine && !o.Pending() && o != h.granted:
			h.granted = o
			p.frame.Stats.GrabsGranted++
			p.feedback.withdraw(p.feedback.outcome)
		case !mine && o != h.asked && o.State().Body == h.input.Holding:
			h.asked = o
			p.report(o.Request())
		}
	}
}

// takeBall has a ball answer the hand at once in every mode, until the server has said whose it is.
func (p *Player) takeBall() {
	const patience = time.Second
	b := p.frame.Body(p.hand.input.Holding)
	if grip := p.frame.Grip(p.hand.input.Holding); b != nil && b.OwnerSimulated && (grip == nil || grip.Player == p.frame.Me) {
		p.client.Taking, p.hand.takenAt = b.ID, p.now
	} else if p.now.Sub(p.hand.takenAt) > patience {
		p.client.Taking = 0
	}
}

var errHolding = errors.New("it is being held")

// allow answers another player's request for a hold of ours.
func (p *Player) allow(o *hold, to rules.PlayerID) error {
	if to == p.net.Player() || o.State().Body != p.hand.input.Holding || p.hand.handOver {
		return nil
	}
	p.feedback.notifyOutcome("You kept it from " + typeface.Name(&p.frame.Snapshot, to))
	return errHolding
}

// grabRefused lets go of what its holder will not give up.
func (p *Player) grabRefused(o *hold, r *netsync.Refusal) {
	if r.By == netsync.Nobody {
		p.hand.asked = nil // the hold has moved on meanwhile
		return
	}
	effect := Effect{Kind: EffectRefusal, Pos: p.hand.pointer}
	if b := p.frame.Body(o.State().Body); b != nil {
		effect.Pos = b.Pose.Pos()
	}
	if holder := p.frame.Hand(r.By); holder != nil {
		effect.Hue = holder.Hue
	}
	if o == p.hand.asked {
		p.letGo()
	}
	p.frame.Stats.GrabsRefused++
	p.feedback.show(effect)
	p.feedback.notifyOutcome("Refused: " + typeface.Name(&p.frame.Snapshot, r.By) + " is holding that")
}

func (p *Player) lost(loss rules.Loss) {
	p.hand.granted = nil
	if loss.Body != p.hand.input.Holding {
		return
	}
	p.letGo()
	if loss.To == netsync.Nobody {
		p.feedback.notifyOutcome("You were silent for too long, and lost your hold")
	} else {
		p.feedback.notifyOutcome("Handed over to " + typeface.Name(&p.frame.Snapshot, loss.To))
	}
}
