package player

import (
	"errors"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// After a desync the stream starts again from the server's state, unless that makes
// maxDesyncs within desyncMemory: then the two builds will never agree.
const (
	maxDesyncs   = 3
	desyncMemory = time.Minute
)

// A stream is the player's end of the server's stream of causes, and the exact
// simulation that it feeds. A mode sets want on each update.
type stream struct {
	rules.Replica
	want, sent rules.Subscription
	hiding     int // subscriptions to NoPoses whose end the server has yet to confirm

	desyncs []time.Time
	// err is why the stream has stopped. Only choosing Lockstep again clears it.
	err error
}

func (s *stream) listen(client *netsync.Client) {
	rules.Pieces.Handle(client, func(_ *netsync.Object[rules.Room], _ rules.PlayerID, piece rules.StreamPiece) {
		if err := s.Receive(piece); !s.sent.Causes {
			s.Reset()
		} else if err != nil {
			s.fail(err)
		}
	})
	rules.PosesBacks.Handle(client, func(*netsync.Object[rules.Room], rules.PlayerID, struct{}) {
		s.hiding = max(s.hiding-1, 0)
	})
}

func (s *stream) fail(err error) {
	s.err = err
	s.Reset()
}

// subscribe tells the server what is wanted, if that has changed.
func (p *Player) subscribe() {
	s, hand := &p.stream, p.room.ownHand()
	if s.err != nil {
		s.want = rules.Subscription{}
	}
	if s.want == s.sent || hand == nil {
		return
	}
	if err := rules.Subscriptions.Send(hand, netsync.ToServer, s.want); err != nil {
		s.fail(err)
		return
	}
	if s.want.NoPoses && !s.sent.NoPoses {
		s.hiding++
	} else if s.sent.NoPoses && !s.want.NoPoses {
		p.look = rules.Look{} // the server has forgotten it
	}
	if !s.want.Causes {
		s.Reset()
	}
	s.want.Restart = false
	s.sent = s.want
}

// step plays the next tick or start, which must be Ready. It reports any desync
// that this reveals.
func (s *stream) step(now time.Time) (_ rules.Desync, found bool) {
	err := s.Step()
	desync, ok := errors.AsType[*rules.Desync](err)
	if !ok {
		if err != nil {
			s.fail(err)
		}
		return rules.Desync{}, false
	}
	s.desyncs = append(s.desyncs[max(len(s.desyncs)+1-maxDesyncs, 0):], now)
	if len(s.desyncs) == maxDesyncs && now.Sub(s.desyncs[0]) < desyncMemory {
		s.fail(desync)
	}
	s.want.Restart = true
	return *desync, true
}
