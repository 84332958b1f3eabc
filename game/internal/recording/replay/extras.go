package replay

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// maxExtras bounds the cost of a crowded room. The bodies that any further
// players move still move; only their hands go unseen.
const maxExtras = 32

// An extra stands in for a recorded player. Hands and the ball are written by
// their owners, not by the server, so each owner needs a client. It is joined
// by a perfect link: what it writes is on the server on the same tick.
type extra struct {
	part   rules.PlayerID // in the recording
	id     rules.PlayerID // on the stage, once it has joined
	badge  rules.HandState
	link   netsync.Link // the server's end
	client *netsync.Client
}

type extras []*extra

func (all extras) find(match func(*extra) bool) *extra {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return nil
}

func (all extras) on(link netsync.Link) *extra {
	return all.find(func(e *extra) bool { return e.link == link })
}

func (all extras) playing(part rules.PlayerID) *extra {
	return all.find(func(e *extra) bool { return e.part == part })
}

// id returns who stands in for a recorded player, or Nobody.
func (all extras) id(part rules.PlayerID) rules.PlayerID {
	if e := all.playing(part); e != nil {
		return e.id
	}
	return netsync.Nobody
}

// directExtras brings on an extra for each hand in the script, has each write
// its state for the coming tick, and sends off those whose players have left.
func (s *stage) directExtras(now time.Time) {
	scene := &s.script.room
	for _, h := range scene.Hands {
		if h.Shown && h.Player != netsync.Nobody && len(s.extras) < maxExtras && s.extras.playing(h.Player) == nil {
			path := simnet.New(0).Stream(simnet.Conditions{})
			s.extras = append(s.extras, &extra{
				part: h.Player, badge: rules.HandState{Name: h.Name, Hue: h.Hue}, link: path.Server(),
				client: netsync.NewClient(rules.Schema, path.Client(), netsync.ClientConfig{Logger: quiet}),
			})
			s.server.Accept(path.Server())
		}
	}
	s.extras = slices.DeleteFunc(s.extras, func(e *extra) bool {
		hand := scene.Hand(e.part)
		if hand == nil {
			e.client.Close()
			return true
		}
		s.check(e.client.Update(now)) // to hear what it owns
		s.perform(e, hand)
		s.check(e.client.Update(now)) // to send what it wrote
		return false
	})
}

func (s *stage) perform(e *extra, hand *rules.Hand) {
	scene := &s.script.room
	state := rules.HandState{Pos: hand.Pos, Shown: hand.Shown && e.part != s.protagonist}
	for i := range scene.Bodies {
		b := &scene.Bodies[i]
		if !b.OwnerSimulated {
			continue
		}
		if ball := rules.Balls.Get(e.client, s.idOf(b)); ball != nil && ball.Owner() == e.client.Player() {
			s.check(ball.Set(ball.State().At(b.Pose, b.Motion)))
			state.Shown = state.Shown || scene.Grip(b.ID) != nil
		}
	}
	for o := range rules.Hands.All(e.client) {
		if o.Owner() == e.client.Player() {
			s.check(o.Set(state))
		}
	}
}
