package replay

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// maxStandIns bounds the cost of a crowded room. What further players hold still moves.
const maxStandIns = 32

// A standIn is another recorded player. Its client only keeps a seat, and the server
// fills in its input, which lockstep is sent and a prediction guesses from.
type standIn struct {
	recorded rules.PlayerID
	client   *rules.Client
	link     netsync.Link                // the server's end
	hand     *netsync.Object[rules.Hand] // nil until it has joined
}

// updateStandIns keeps one for each of the other hands in the file.
func (s *server) updateStandIns(now time.Time) {
	hands := s.states.room.Hands
	for _, h := range hands {
		present := slices.ContainsFunc(s.standIns, func(o *standIn) bool { return o.recorded == h.Player })
		if !present && h.Player != s.followed && len(s.standIns) < maxStandIns {
			path := simnet.New(0).Stream(simnet.Conditions{})
			client := rules.Game.NewClient(rollback.ClientConfig{ClientConfig: netsync.ClientConfig{Drain: true, Logger: quiet}})
			client.Connect(path.Client(), "")
			s.standIns = append(s.standIns, &standIn{recorded: h.Player, client: client, link: path.Server()})
			s.rollback.Accept(path.Server())
		}
	}
	s.standIns = slices.DeleteFunc(s.standIns, func(o *standIn) bool {
		h := s.states.room.Hand(o.recorded)
		if o.hand == nil || h != nil {
			s.check(o.client.Receive(now))
		}
		if o.hand != nil && h != nil {
			o.hand.SetRate(rules.HandRate(len(hands)))
			state := o.hand.State()
			state.Pos, state.Shown, state.Holding = h.Pos, h.Shown, h.Holding
			s.check(o.hand.Set(state))
		} else if o.hand != nil {
			o.client.Close()
			s.check(o.hand.Destroy())
			return true
		}
		return false
	})
}

// join gives the player, or a stand-in, the recorded one's hand.
func (s *server) join(id rules.PlayerID, link netsync.Link) {
	hand := func(recorded, owner rules.PlayerID) *netsync.Object[rules.Hand] {
		state := rules.Hand{Player: id}
		if h := s.states.room.Hand(recorded); h != nil {
			state.Name, state.Hue = h.Name, h.Hue
		}
		object, err := rules.Hands.SpawnWith(s.rollback, state, netsync.Origin{Owner: owner})
		s.check(err)
		return object
	}
	recorded := s.followed
	if i := slices.IndexFunc(s.standIns, func(o *standIn) bool { return o.link == link }); i >= 0 {
		recorded = s.standIns[i].recorded
		s.standIns[i].hand = hand(recorded, netsync.Nobody)
	} else {
		hand(recorded, id)
	}
	if recorded != netsync.Nobody {
		s.players[recorded] = id
	}
}

// player returns who a recorded player is on this server.
func (s *server) player(recorded rules.PlayerID) rules.PlayerID {
	const unseated = 1 << 24 // above any that has joined
	if id, joined := s.players[recorded]; joined || recorded == netsync.Nobody {
		return id
	}
	return unseated + recorded
}

// inputOf returns the input that explains a player's grip and motors.
func inputOf(room *rules.Snapshot, player rules.PlayerID) (in rules.Input) {
	for _, g := range room.Grips {
		if g.Player == player {
			in.Holding, in.Anchor, in.Target = g.Body, g.Anchor, g.Target
		}
	}
	for i := range room.Joints {
		if j := &room.Joints[i]; j.Driver == player && j.Drive != 0 {
			in.Drive = j.Drive
		}
	}
	return in
}
