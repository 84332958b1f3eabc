package netsync_test

import (
	"errors"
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
