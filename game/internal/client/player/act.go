package player

import (
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A spawner is the state of a player's pouring.
type spawner struct {
	random  *rand.Rand
	pouring bool
	since   rules.Tick // of the stream's first box
}

// listen sets the callbacks for what the server says to this player.
func (p *Player) listen() {
	type hand = netsync.Object[rules.Hand]
	rules.Hands.Handle(p.net, netsync.Hooks[rules.Hand]{Started: func(o *hand) {
		if o.Owner() == p.net.Player() {
			p.hand.object = o
		}
	}})
	rules.Holds.Handle(p.net, netsync.Hooks[rules.HoldState]{Allow: p.allow, Refused: p.grabRefused})
	rules.Losses.Handle(p.net, func(_ *hand, _ rules.PlayerID, loss rules.Loss) { p.lost(loss) })
	rules.Notices.Handle(p.net, func(_ *hand, _ rules.PlayerID, n rules.Notice) { p.feedback.notify(n.Text) })
}

// refused shows why the server turned down a command.
func (p *Player) refused(id rules.ID, reason string) {
	p.history.forget(id)
	effect := Effect{Kind: EffectRefusal, Pos: p.hand.pointer}
	if b := p.frame.Body(id); b != nil {
		effect.Pos, effect.Hue = b.Pose.Pos(), b.Hue
	}
	p.feedback.show(effect)
	p.feedback.notifyOutcome("Refused: " + reason)
}

// act turns the input into the hand's, and into commands.
func (p *Player) act(in Input, elapsed time.Duration) {
	o := p.hand.object
	p.moveHand(in, elapsed)
	p.pour(in.Pour)
	if in.Kick != netsync.Nobody {
		p.report(rules.Kicks.Send(o, netsync.ToServer, rules.Kick{Player: in.Kick}))
	}
	if in.Clear {
		p.report(rules.Clears.Send(o, netsync.ToServer, rules.Clear{}))
	}
	if scene := p.frame.Room.Scene; in.NextScene || in.Reset {
		if in.NextScene {
			scene = scene.Next()
		}
		p.report(rules.SceneChanges.Send(o, netsync.ToServer, rules.SceneChange{Scene: scene}))
	}
	if in.Spawn && p.hand.shown {
		p.spawn(p.hand.pointer)
	}
	p.build(in)
}

func (p *Player) report(err error) {
	if err != nil {
		p.feedback.notify(err.Error())
	}
}

// pour makes a stream's first box by a command, which is never lost however brief the
// press. The input carries on from there.
func (p *Player) pour(pouring bool) {
	s, tick := &p.spawner, p.net.InputTick()
	if pouring && !s.pouring {
		s.since = tick - 1
		p.spawn(p.frame.Room.Level().Spout)
	}
	s.pouring, p.hand.input.Pour = pouring, 0
	if pouring && tick >= s.since+rules.PourInterval/2 {
		p.hand.input.Pour = rules.BeatOf(s.since)
	}
}

// spawn makes a box. The player predicts it, so its colour and angle are theirs to choose.
func (p *Player) spawn(at rules.Vec) {
	_, err := rules.Spawns.Send(p.client, rules.RandomSpawn(p.random(), at))
	p.report(err)
}
