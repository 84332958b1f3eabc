package experiment

import (
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A plainRoom is a game with nothing around package rollback.
type plainRoom[S any, B, I comparable] struct {
	Game[S, B, I]
	server  *rollback.Server[S, B, I]
	seed    uint64
	players [3]plainPlayer[S, B, I]
}

type plainPlayer[S any, B, I comparable] struct {
	client *rollback.Client[S, B, I]
	frame  *rollback.Frame[S, B] // the last, or nil
	random *rand.Rand
}

func (g Game[S, B, I]) openPlain(seed uint64, monitor func(netsync.Record)) (Room[S, B, I], error) {
	server, err := g.Rules.NewServer(g.State, rollback.ServerConfig{ServerConfig: netsync.ServerConfig{Monitor: monitor}, Seed: seed})
	return &plainRoom[S, B, I]{Game: g, server: server, seed: seed}, err
}

func (r *plainRoom[S, B, I]) Join(seat Seat, path *simnet.Path) *rollback.Client[S, B, I] {
	r.server.Accept(path.Server())
	client := r.Rules.NewClient(rollback.ClientConfig{})
	client.Connect(path.Client(), "")
	r.players[seat] = plainPlayer[S, B, I]{client: client, random: rand.New(rand.NewPCG(r.seed, uint64(seat)))}
	return client
}

func (*plainRoom[S, B, I]) Start() {}

func (r *plainRoom[S, B, I]) Serve(now time.Time) *rollback.Frame[S, B] {
	r.server.Update(now)
	return r.server.Frame()
}

func (r *plainRoom[S, B, I]) Play(seat Seat, now time.Time, auto bool) (_ *rollback.Frame[S, B], err error) {
	p := &r.players[seat]
	var input I
	switch {
	case auto && r.Bot != nil && p.frame != nil && p.frame.Joined:
		input = r.Bot(p.frame, p.random)
	case seat != Rival && r.Input != nil:
		input = r.Input()
	}
	p.frame, err = p.client.Update(now, input)
	return p.frame, err
}
