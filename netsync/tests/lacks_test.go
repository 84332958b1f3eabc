package tests

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestAServerKnowsWhichPrefabsAClientLacks(t *testing.T) {
	newer, older := new(netsync.Schema), new(netsync.Schema)
	shared, added := netsync.Register[dot](newer, "shared"), netsync.Register[dot](newer, "added")
	netsync.Register[dot](older, "shared")
	network := simnet.New(1)
	server := netsync.NewServer(newer, netsync.ServerConfig{})
	path := network.Stream(calm)
	server.Accept(path.Server())
	client := netsync.NewClient(older, path.Client(), netsync.ClientConfig{})
	for range 60 {
		network.Advance(time.Second / 60)
		server.Update(network.Now())
		if err := client.Update(network.Now()); err != nil {
			t.Fatal(err)
		}
	}
	if p := client.Player(); shared.Lacks(server, p) || !added.Lacks(server, p) {
		t.Errorf("it lacks the shared prefab: %v, and the added one: %v", shared.Lacks(server, p), added.Lacks(server, p))
	}
}
