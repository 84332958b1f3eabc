package bench

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A reference is a second run of the served scene, on virtual time. Nobody touched
// a box, so it is the same to the bit, and the server need not write a trace.
type reference struct {
	verified int // poses that the clients got right
	settings rules.Settings
	packets  [][]byte // all that a client who joins the full room is sent
}

// A tap keeps what a link receives.
type tap struct {
	netsync.Link
	packets *[][]byte
}

func (t tap) Receive() ([]byte, error) {
	packet, err := t.Link.Receive()
	if packet != nil {
		*t.packets = append(*t.packets, bytes.Clone(packet))
	}
	return packet, err
}

func playReference(ctx context.Context, settings rules.Settings, span time.Duration, seen []sightings) (ref reference, err error) {
	truth := sightings{}
	w, err := world.New(world.Config{Settings: settings, OnTick: truth.add})
	if err != nil {
		return ref, err
	}
	ref.settings = settings
	full := rules.Ticks(settings.Lifetime)
	end := full + rules.Ticks(span)
	for _, s := range seen {
		for tick := range s {
			end = max(end, tick)
		}
	}

	network := simnet.New(1)
	var client *netsync.Client
	for tick := range end {
		if tick == full {
			path := network.Stream(simnet.Conditions{})
			w.Accept(path.Server())
			client = netsync.NewClient(rules.Schema, tap{path.Client(), &ref.packets}, netsync.ClientConfig{Drain: true})
		}
		next := w.Update(network.Now())
		if client != nil {
			err = client.Update(network.Now())
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return ref, err
		}
		network.Advance(next.Sub(network.Now()))
	}
	for _, s := range seen {
		same, different, lone := s.compare(truth, rounding)
		if same == 0 || different+lone > 0 {
			return ref, fmt.Errorf("a client has %d poses right and %d wrong, and differs from the server by %d bodies", same, different, lone)
		}
		ref.verified += same
	}
	return ref, nil
}
