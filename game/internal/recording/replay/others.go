package replay

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// maxOthers bounds the cost of a crowded room. The bodies that any further
// players move still move; only their hands go unseen.
const maxOthers = 32

// An otherPlayer is a client in place of a recorded player. Hands and the ball are written by
// their owners, not by the server, so each owner needs a client. It is joined
// by a perfect link: what it writes is on the server on the same tick.
type otherPlayer struct {
	recorded rules.PlayerID // in the recording
	id       rules.PlayerID // on the stage, once it has joined
	hand     rules.HandState
	link     netsync.Link // the server's end
	client   *netsync.Client
}

type others []*otherPlayer

func (all others) find(match func(*otherPlayer) bool) *otherPlayer {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return nil
}

func (all others) on(link netsync.Link) *otherPlayer {
	return all.find(func(e *otherPlayer) bool { return e.link == link })
}

func (all others) of(recorded rules.PlayerID) *otherPlayer {
	return all.find(func(e *otherPlayer) bool { return e.recorded == recorded })
}

// id returns who stands in for a recorded player, or Nobody.
func (all others) id(recorded rules.PlayerID) rules.PlayerID {
	if e := all.of(recorded); e != nil {
		return e.id
	}
	return netsync.Nobody
}

// updateOthers joins a client for each hand in the script, has each write
// its state for the coming tick, and closes those whose players have left.
func (s *stage) updateOthers(now time.Time) {
	scene := &s.script.room
	for _, h := range scene.Hands {
		if h.Shown && h.Player != netsync.Nobody && len(s.others) < maxOthers && s.others.of(h.Player) == nil {
			path := simnet.New(0).Stream(simnet.Conditions{})
			s.others = append(s.others, &otherPlayer{
				recorded: h.Player, hand: rules.HandState{Name: h.Name, Hue: h.Hue}, link: path.Server(),
				client: netsync.NewClient(rules.Schema, path.Client(), netsync.ClientConfig{Logger: quiet}),
			})
			s.server.Accept(path.Server())
		}
	}
	s.others = slices.DeleteFunc(s.others, func(e *otherPlayer) bool {
		hand := scene.Hand(e.recorded)
		if hand == nil {
			e.client.Close()
			return true
		}
		s.check(e.client.Update(now)) // to hear what it owns
		s.write(e, hand)
		s.check(e.client.Update(now)) // to send what it wrote
		return false
	})
}

func (s *stage) write(e *otherPlayer, hand *rules.Hand) {
	scene := &s.script.room
	state := rules.HandState{Pos: hand.Pos, Shown: hand.Shown && e.recorded != s.followed}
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
