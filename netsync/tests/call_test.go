package tests

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

func TestACallEndsExactlyOnce(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{Relay: true})
		notes := netsync.Register[note](r.schema, "note")
		buy := netsync.RegisterCall[string, note](notes, "buy")
		a, b := r.join(), r.join()
		answer := func(on *netsync.Object[note], from netsync.PlayerID, what string) (note, error) {
			switch what {
			case "moon":
				return note{}, errors.New("not for sale")
			case "bulk":
				return note{Text: bulky + bulky + bulky}, nil
			case "shop":
				r.ok(on.Destroy())
			}
			return note{int(from), what}, nil
		}
		buy.Handle(r.server, answer)
		buy.Handle(b.Client, answer)
		shop := spawn(r, notes, r.server, note{})
		r.settle()

		var log transcript
		ask := func(n netsync.Node, to netsync.Target, what string, timeout time.Duration) {
			r.ok(buy.Send(notes.Get(n, shop.ID()), to, what, timeout, func(got note, err error) {
				var refusal *netsync.Refusal
				switch {
				case err == nil:
					log.add("%v", got)
				case errors.As(err, &refusal):
					log.add("%d refused: %.12s", refusal.By, refusal.Reason)
				default:
					log.add("%v", errors.Unwrap(err))
				}
			}))
		}
		for _, what := range []string{"hat", "moon", "bulk"} {
			ask(a.Client, netsync.ToServer, what, time.Second)
		}
		ask(a.Client, netsync.ToServer, "too soon", 10*ms)
		r.settle()
		log.want(r, "timed out", "{1 hat}", "0 refused: not for sale", "0 refused: netsync: sen")

		for _, n := range []netsync.Node{a.Client, r.server} {
			ask(n, netsync.ToPlayer(b.Player()), "cap", time.Second)
			r.settle()
		}
		ask(r.server, netsync.ToServer, "own", time.Second)
		ask(r.server, netsync.ToMaster, "unhandled", time.Second/2)
		r.settle()
		log.want(r, "{1 cap}", "{0 cap}", "{0 own}", "timed out")
		r.fails(buy.Send(shop, netsync.ToAll, "", time.Second, nil), "one node")
		r.fails(buy.Send(shop, netsync.ToOwner, "", time.Second, nil), "not here")

		ask(b.Client, netsync.ToServer, "last", time.Second)
		b.Close()
		ask(a.Client, netsync.ToServer, "shop", time.Second)
		ask(a.Client, netsync.ToServer, "after", time.Second)
		r.run(2 * time.Second)
		log.want(r, "netsync: the client is closed", "{1 shop}", "the object is gone")

		shop = spawn(r, notes, r.server, note{})
		ask(r.server, netsync.ToMaster, "closing", time.Second)
		r.server.Close("")
		log.want(r, "the room is closed")
	})
}

// A shop is a room with one object in group 1, which two players see, and a call that echoes.
type shop struct {
	*room
	notes          *netsync.Prefab[note]
	echo           *netsync.Call[note, int, int]
	counter        *netsync.Object[note]
	caller, callee *player
	heard          transcript
}

func openShop(r *room) *shop {
	r.configure(netsync.ServerConfig{Relay: true, Joined: func(p netsync.PlayerID, _ netsync.Link) { r.server.SetGroups(p, 1) }})
	s := &shop{room: r, notes: netsync.Register[note](r.schema, "note")}
	s.echo = netsync.RegisterCall[int, int](s.notes, "echo")
	s.counter = spawnWith(r, s.notes, r.server, note{}, netsync.Origin{Group: 1})
	s.caller, s.callee = r.joinWith(netsync.ClientConfig{Token: "caller"}), r.join()
	return s
}

func (s *shop) answer(n netsync.Node, act func()) {
	s.echo.Handle(n, func(_ *netsync.Object[note], _ netsync.PlayerID, q int) (int, error) { act(); return q, nil })
}

func (s *shop) ask(callee netsync.PlayerID, q int) {
	s.ok(s.echo.Send(s.notes.Get(s.caller.Client, s.counter.ID()), netsync.ToPlayer(callee), q, time.Minute, func(a int, err error) {
		s.heard.add("%d: %d, %v", q, a, errors.Unwrap(err))
	}))
}

func TestACallIsAnsweredWhateverBecomesOfItsObject(t *testing.T) {
	for name, remove := range map[string]func(*shop){
		"destroyed":    func(s *shop) { s.ok(s.counter.Destroy()) },
		"out of scope": func(s *shop) { s.server.SetGroups(s.caller.Player()); s.ok(s.counter.Set(note{Text: bulky})) },
	} {
		for _, byServer := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", by the server: ", byServer), func(t *testing.T) {
				onEachLink(t, func(r *room) {
					s := openShop(r)
					var callee netsync.Node = s.callee.Client
					if byServer {
						callee = r.server
					}
					r.server.SetFrameInterval(4) // so that a reply may go in a partial frame
					s.answer(callee, func() { remove(s) })
					s.ask(callee.Player(), 7)
					r.until("the server has removed it", func() bool { return !s.counter.Alive() || s.counter.State().Text != "" })
					s.ask(callee.Player(), 8)
					r.settle()
					slices.Sort(s.heard)
					s.heard.want(r, "7: 7, <nil>", "8: 0, the object is gone")
					equal(r, "the reply gave away the hidden state", s.caller.wasSentBulk(), false)
				})
			})
		}
	}
}

func TestAReplyToAnEarlierConnectionAnswersNothing(t *testing.T) {
	onEachLink(t, func(r *room) {
		s := openShop(r)
		s.answer(s.callee.Client, func() {})
		s.callee.paused = true
		s.ask(s.callee.Player(), 111)
		r.run(300 * ms)
		s.caller.paused = true
		s.caller = r.joinWith(netsync.ClientConfig{Token: "caller"})
		s.ask(s.callee.Player(), 222)
		s.callee.paused = false
		r.settle()
		s.heard.want(r, "222: 222, <nil>")
	})
}
