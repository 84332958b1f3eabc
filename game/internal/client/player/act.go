package player

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A spawner is the state of a player's pouring.
type spawner struct {
	random *rand.Rand
	next   time.Time // when the next box is poured; zero while not pouring
}

// listen sets the callbacks for what the server says to this player.
func (p *Player) listen() {
	client := p.room.client
	p.stream.listen(client)
	rules.Boxes.Handle(client, bodyHooks[rules.BoxState](p))
	rules.Balls.Handle(client, bodyHooks[rules.BallState](p))
	rules.Notices.Handle(client, func(_ *netsync.Object[rules.Room], _ rules.PlayerID, n rules.Notice) {
		p.feedback.notify(n.Text)
	})
	rules.Hits.Handle(client, func(_ *netsync.Object[rules.Room], _ rules.PlayerID, hit rules.Hit) {
		effect := Effect{Kind: EffectPunch, Pos: hit.Cell.Centre(), Hue: p.room.player(hit.By).Hue}
		if hit.Health == 0 {
			effect.Kind = EffectBreak
		}
		p.feedback.show(effect)
	})
}

func bodyHooks[T any](p *Player) netsync.Hooks[T] {
	return netsync.Hooks[T]{
		Allow:     func(o *netsync.Object[T], to rules.PlayerID) error { return p.allow(o.ID(), to) },
		Started:   func(o *netsync.Object[T]) { delete(p.room.unconfirmed, o.ID()) },
		Destroyed: func(o *netsync.Object[T], _ netsync.Cause) { delete(p.room.unconfirmed, o.ID()) },
		Refused:   func(o *netsync.Object[T], r *netsync.Refusal) { p.refused(o.ID(), r) },
	}
}

// act turns the input into messages for the server.
func (p *Player) act(in Input) {
	o := p.room.ownHand()
	if o == nil {
		return
	}
	p.moveHand(in)
	p.showHand(o)
	p.pour(in.Pour)
	p.report(p.lookAt(o, in.View))
	if in.Kick != netsync.Nobody {
		p.report(rules.Kicks.Send(o, netsync.ToServer, rules.Kick{Player: in.Kick}))
	}
	if in.Clear {
		p.report(rules.Clears.Send(o, netsync.ToServer, rules.Clear{}))
	}
	if scene := p.room.state.Scene; in.NextScene || in.Reset {
		if in.NextScene {
			scene = scene.Next()
		}
		p.report(rules.SceneChanges.Send(o, netsync.ToServer, rules.SceneChange{Scene: scene}))
	}
	if !p.hand.shown {
		return // the rest happens at the pointer
	}
	if in.Spawn {
		p.spawn(p.hand.pointer)
	}
	p.build(o, in)
}

// build acts on the block or the prop at the pointer.
func (p *Player) build(o *netsync.Object[rules.HandState], in Input) {
	cell := rules.CellAt(p.hand.pointer)
	if in.Place && in.Prop != rules.KindBox {
		in.Place = false
		p.report(rules.Builds.Send(o, netsync.ToServer, rules.Stand{Kind: in.Prop, Cell: cell}))
	}
	if in.Dismantle != 0 {
		p.report(rules.Dismantles.Send(o, netsync.ToServer, rules.Dismantle{Body: in.Dismantle}))
	}
	for action, wanted := range [...]bool{rules.Place: in.Place, rules.Remove: in.Remove, rules.Punch: in.Punch} {
		if wanted {
			edit := rules.Edit{Action: rules.Action(action), Cell: cell}
			p.report(rules.Edits.Send(o, netsync.ToServer, edit))
		}
	}
}

func (p *Player) report(err error) {
	if err != nil {
		p.feedback.notify(err.Error())
	}
}

func (p *Player) pour(pouring bool) {
	s := &p.spawner
	if !pouring {
		s.next = time.Time{}
		return
	}
	if p.now.Before(s.next) {
		return
	}
	// Keep the beat between frames, but never make up for a pause: boxes that
	// appeared together would burst apart.
	interval := rules.Duration(rules.PourInterval)
	if s.next = s.next.Add(interval); s.next.Before(p.now.Add(interval / 2)) {
		s.next = p.now.Add(interval)
	}
	p.spawn(p.room.level.Spout)
}

// spawn makes a box. Its pose is rounded as the server will have it, and a player
// who predicts it names the tick of its birth.
func (p *Player) spawn(at rules.Vec) {
	const turn = 4096 // of rules.AngleQuantum
	at, random := rules.Round(p.room.level.SpawnArea().Clamp(at)), p.random()
	box := rules.BoxState{
		X: at.X, Y: at.Y, Angle: math.Round((random.Float64()-0.5)*(turn-2)) * rules.AngleQuantum, Hue: rules.Hue(random.UintN(256)),
	}
	if p.mode == Predict {
		box.Born = p.room.client.InputTick() + 1
	}
	o, err := rules.Boxes.Spawn(p.room.client, box)
	if p.report(err); err == nil {
		p.room.unconfirmed[o.ID()] = true
	}
}

// lookGrid is what the view is rounded out to, so that panning sends a message
// now and then and not with every frame.
const lookGrid = 64

// lookAt tells the server what to send, if that has changed.
func (p *Player) lookAt(o *netsync.Object[rules.HandState], view rules.Rect) error {
	look := rules.Look{Unsynced: p.mode == Off}
	if view.Min.X < view.Max.X && view.Min.Y < view.Max.Y {
		snap := func(v rules.Vec, round func(float64) float64) rules.Vec {
			v = p.room.level.Arena.Clamp(v)
			return rules.Vec{X: round(v.X/lookGrid) * lookGrid, Y: round(v.Y/lookGrid) * lookGrid}
		}
		look.View = rules.Rect{Min: snap(view.Min, math.Floor), Max: snap(view.Max, math.Ceil)}
	}
	if look == p.look {
		return nil
	}
	p.look = look
	return rules.Looks.Send(o, netsync.ToServer, look)
}
