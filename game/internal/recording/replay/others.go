package replay

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// maxOthers bounds the cost of a crowded room. What further players hold still moves.
const maxOthers = 32

// An other stands in for a recorded player. Its client only keeps a seat, and the stage
// fills in its input, which lockstep is sent and a prediction guesses from.
type other struct {
	recorded rules.PlayerID
	client   *rules.Client
	link     netsync.Link                     // the server's end
	hand     *netsync.Object[rules.HandState] // nil until it has joined
}

// updateOthers keeps a stand-in for each of the other hands in the script.
func (s *stage) updateOthers(now time.Time) {
	hands := s.script.room.Hands
	for _, h := range hands {
		present := slices.ContainsFunc(s.others, func(o *other) bool { return o.recorded == h.Player })
		if !present && h.Player != s.followed && len(s.others) < maxOthers {
			path := simnet.New(0).Stream(simnet.Conditions{})
			client := rules.Game.NewClient(rollback.ClientConfig{ClientConfig: netsync.ClientConfig{Drain: true, Logger: quiet}})
			client.Connect(path.Client(), "")
			s.others = append(s.others, &other{recorded: h.Player, client: client, link: path.Server()})
			s.server.Accept(path.Server())
		}
	}
	s.others = slices.DeleteFunc(s.others, func(o *other) bool {
		h := s.script.room.Hand(o.recorded)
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
func (s *stage) join(id rules.PlayerID, link netsync.Link) {
	hand := func(recorded, owner rules.PlayerID) *netsync.Object[rules.HandState] {
		state := rules.HandState{Player: id}
		if h := s.script.room.Hand(recorded); h != nil {
			state.Name, state.Hue = h.Name, h.Hue
		}
		object, err := rules.Hands.SpawnWith(s.server, state, netsync.Origin{Owner: owner})
		s.check(err)
		return object
	}
	recorded := s.followed
	if i := slices.IndexFunc(s.others, func(o *other) bool { return o.link == link }); i >= 0 {
		recorded = s.others[i].recorded
		s.others[i].hand = hand(recorded, netsync.Nobody)
	} else {
		hand(recorded, id)
	}
	if recorded != netsync.Nobody {
		s.parts[recorded] = id
	}
}

// part returns who a recorded player is on the stage.
func (s *stage) part(recorded rules.PlayerID) rules.PlayerID {
	const unseated = 1 << 24 // above any that has joined
	if id, joined := s.parts[recorded]; joined || recorded == netsync.Nobody {
		return id
	}
	return unseated + recorded
}

// vet gives every player the input that they had in the recording.
func (s *stage) vet(id rules.PlayerID, in *rules.Input) { *in = inputOf(&s.room, id) }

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
