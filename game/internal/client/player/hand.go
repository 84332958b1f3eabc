package player

import (
	"errors"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// grabReach is how far a press may miss a body by, in pixels.
const grabReach = 8

// A hand is the player's pointer, and what it holds.
type hand struct {
	input    rules.HandInput // as last stamped
	pointer  rules.Vec
	shown    bool // it has pointed somewhere
	handOver bool
	pressed  bool // the button was down at the last update
	kept     bool // the body hangs where the button came up
	claims   []claim
	// refused is the last claim that ended while it was still in the input.
	refused claim
}

// lost reports whether the input for a tick holds a body that the server will
// not steer.
func (h *hand) lost(body rules.ID, at rules.Tick) bool {
	return body == h.refused.body && at <= h.refused.until
}

// A claim is a body that the player owns or has asked for. It outlasts the
// hold, because the server is still steering the body until the letting go is due.
type claim struct {
	body    rules.ID
	granted bool
	until   rules.Tick // the last tick on which it was in the hand
	// reaching is true while a player in Lockstep waits to be sent the body's object.
	reaching bool
}

// ownable is what a box and the ball have in common.
type ownable interface {
	Owner() rules.PlayerID
	Pending() bool
	Request() error
	Release() error
}

func (r *room) ownable(id rules.ID) (ownable, bool) {
	if o := rules.Boxes.Get(r.client, id); o != nil {
		return o, true
	}
	o := rules.Balls.Get(r.client, id)
	return o, o != nil
}

// ownHand returns the object that the server made for this player, or nil.
func (r *room) ownHand() *netsync.Object[rules.HandState] {
	for o := range rules.Hands.All(r.client) {
		if o.Owner() == r.client.Player() {
			return o
		}
	}
	return nil
}

// moveHand points, grabs and lets go, and stamps the result as the player's input.
// An empty hand's input does not change, and so costs next to nothing.
func (p *Player) moveHand(in Input) {
	h := &p.hand
	if in.Pointing && !math.IsNaN(in.Pointer.X) && !math.IsNaN(in.Pointer.Y) {
		h.pointer, h.shown = rules.Round(p.room.level.Arena.Clamp(in.Pointer)), true
	}
	h.handOver = in.HandOver

	p.reviewClaims()
	held, stamp := h.input.Holding != 0, rules.HandInputs.Set
	switch {
	case in.Grab && !h.pressed && h.shown:
		p.grab()
		stamp = rules.HandInputs.Teleport // the target starts at the pointer
	case !in.Grab && !in.Keep:
		h.input.Holding = 0
	}
	thrown := held && h.pressed && h.input.Holding == 0 // the hand moves on as it opens
	h.pressed, h.kept = in.Grab, !in.Grab && h.input.Holding != 0
	if h.pressed && h.input.Holding != 0 || thrown {
		h.input.Target = h.pointer
	}
	_ = stamp(p.room.client, h.input) // the player has joined, and every number is finite
}

// showHand writes what the other players draw of the hand.
func (p *Player) showHand(o *netsync.Object[rules.HandState]) {
	h := &p.hand
	state := rules.HandState{Pos: h.pointer, Shown: h.shown, Holding: h.input.Holding, HandOver: h.handOver}
	if state.Holding != 0 {
		state.Pos = h.input.Target
	}
	o.SetRate(rules.HandRate(len(p.frame.Hands)))
	_ = o.Set(state) // it is ours, and every number in it is finite
}

// grab takes what is under the pointer in the last frame: the one that the
// person was looking at.
func (p *Player) grab() {
	h := &p.hand
	h.input.Holding = 0
	body := p.frame.BodyAt(h.pointer, grabReach)
	if body == nil || !p.frame.Joined {
		return
	}
	o, ok := p.room.ownable(body.ID)
	mine, reaching := ok && o.Owner() == p.room.client.Player(), false
	var err error
	switch {
	case mine:
	case p.stream.sent.NoPoses:
		reaching, err = true, rules.Reaches.Send(p.room.ownHand(), netsync.ToServer, rules.Reach{Body: body.ID})
	case ok:
		err = o.Request()
	default:
		return
	}
	if err != nil {
		p.feedback.notify(err.Error())
		return
	}
	if h.claim(body.ID) == nil {
		h.claims = append(h.claims, claim{body: body.ID, until: p.room.client.InputTick()})
	}
	h.claim(body.ID).reaching = reaching
	h.input.Holding, h.input.Anchor = body.ID, rules.Round(body.Pose.ToLocal(h.pointer))
}

func (h *hand) claim(id rules.ID) *claim {
	if i := slices.IndexFunc(h.claims, func(c claim) bool { return c.body == id }); i >= 0 {
		return &h.claims[i]
	}
	return nil
}

// reviewClaims catches up with what the server has said about each claim, and
// gives back the bodies that the server has finished steering.
func (p *Player) reviewClaims() {
	h := &p.hand
	open := h.claims[:0]
	for _, c := range h.claims {
		if p.review(&c) {
			open = append(open, c)
		} else if c.body == h.input.Holding {
			h.input.Holding = 0
		}
	}
	h.claims = open
}

// review reports whether the claim still stands.
func (p *Player) review(c *claim) bool {
	held := c.body == p.hand.input.Holding
	o, exists := p.room.ownable(c.body)
	if c.reaching && (!exists || o.Pending()) {
		return p.frame.Body(c.body) != nil && p.room.clock < float64(c.until+rules.ReachTicks)
	}
	if c.reaching && held && o.Owner() != p.room.client.Player() {
		p.report(o.Request()) // it was not free
	}
	c.reaching = false
	switch {
	case !exists:
		return false
	case o.Owner() != p.room.client.Player():
		if held && c.granted {
			p.feedback.notifyOutcome(p.lossText(o.Owner()))
		}
		if held || !c.granted {
			p.hand.refused = claim{body: c.body, until: p.room.client.InputTick()}
		}
		return false
	case !c.granted && !o.Pending():
		c.granted = true
		p.frame.Stats.GrabsGranted++
		p.feedback.withdraw(p.feedback.outcome)
	}
	if held {
		c.until = p.room.client.InputTick() + 1
	}
	if !c.granted && p.config.Eyes == nil || p.room.clock < float64(c.until) || held {
		return true
	}
	// The ball stays with whoever grabbed it last.
	if rules.Balls.Get(p.room.client, c.body) == nil {
		_ = o.Release() // it is ours
	}
	return false
}

func (p *Player) lossText(to rules.PlayerID) string {
	if to == netsync.Nobody {
		return "You were silent for too long, and lost your hold"
	}
	return "Handed over to " + typeface.Name(&p.frame.Snapshot, to)
}

var errHolding = errors.New("it is being held")

// allow answers another player's request for a body of ours.
func (p *Player) allow(id rules.ID, to rules.PlayerID) error {
	if to == p.room.client.Player() || id != p.hand.input.Holding || p.hand.handOver {
		return nil
	}
	p.feedback.notifyOutcome("You kept it from " + typeface.Name(&p.frame.Snapshot, to))
	return errHolding
}

// refused shows why a grab or a spawn came to nothing.
func (p *Player) refused(id rules.ID, r *netsync.Refusal) {
	effect, text := Effect{Kind: EffectRefusal, Pos: p.hand.pointer}, "Refused: "+r.Reason
	if b := p.frame.Body(id); b != nil {
		effect.Pos, effect.Hue = b.Pose.Pos(), b.Hue
	}
	if r.By != netsync.Nobody {
		holder := p.room.player(r.By)
		effect.Hue, text = holder.Hue, "Refused: "+typeface.Name(&p.frame.Snapshot, r.By)+" is holding that"
	}
	if c := p.hand.claim(id); c != nil && !c.granted {
		p.frame.Stats.GrabsRefused++
	}
	p.feedback.show(effect)
	p.feedback.notifyOutcome(text)
}

// player returns another player's name and colour.
func (r *room) player(id rules.PlayerID) rules.HandState {
	for o := range rules.Hands.All(r.client) {
		if o.Owner() == id {
			return o.State()
		}
	}
	return rules.HandState{Name: "another player"}
}
