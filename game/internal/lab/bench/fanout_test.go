package bench

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestTheReferenceAcceptsATrueClientAndCatchesAQuantum(t *testing.T) {
	settings := rain(fanoutBoxes, 1)
	settings.Lifetime = time.Second
	w, err := world.New(world.Config{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	network, seen := simnet.New(1), []sightings{{}}
	path := network.Stream(simnet.Conditions{})
	w.Accept(path.Server())
	p := player.New(path.Client(), player.Config{Mode: player.Snap, OnSnapshot: seen[0].add})
	for range 200 {
		network.Advance(w.Update(network.Now()).Sub(network.Now()))
		if err := p.Update(network.Now(), player.Input{}); err != nil {
			t.Fatal(err)
		}
	}

	ref, err := playReference(t.Context(), settings, time.Second, seen)
	if err != nil || ref.verified < 1000 || len(ref.packets) < rules.TickRate-5 {
		t.Fatalf("%d poses verified, %d packets, %v", ref.verified, len(ref.packets), err)
	}

	// The floor plays those packets to bots that send at a pace of their own.
	path = network.Stream(simnet.Conditions{})
	bot := netsync.NewClient(rules.Schema, path.Client(), netsync.ClientConfig{Drain: true})
	for i, packet := range ref.packets {
		_ = path.Server().Send(packet, true)
		if network.Advance(time.Millisecond); bot.Update(network.Now()) != nil {
			t.Fatalf("packet %d: %v", i, bot.Update(network.Now()))
		}
	}

	id := slices.Min(slices.Collect(maps.Keys(seen[0][150])))
	right := seen[0][150][id]
	seen[0][150][id] = rules.Pose{X: right.X + 1.1*rules.Quantum, Y: right.Y, Angle: right.Angle}
	if _, err := playReference(t.Context(), settings, time.Second, seen); err == nil {
		t.Error("a wrong pose passed")
	}
	delete(seen[0][150], id)
	if _, err := playReference(t.Context(), settings, time.Second, seen); err == nil {
		t.Error("a missing body passed")
	}
}

func TestRoundsThatFellBehindAreLeftOutOfTheMedian(t *testing.T) {
	rounds := []fanoutCosts{{CPURatio: 0.7}, {CPURatio: 0.8}, {CPURatio: 1.1, KeptUp: true}, {CPURatio: 1.2, KeptUp: true}, {CPURatio: 1.3, KeptUp: true}}
	if median, behind := medianRound(rounds); median.CPURatio != 1.2 || behind != 2 {
		t.Errorf("%+v, with %d behind", median, behind)
	}
	if median, behind := medianRound(rounds[:2]); median.KeptUp || behind != 2 {
		t.Errorf("%+v, with %d behind", median, behind)
	}
}
