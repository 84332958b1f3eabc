package tests

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

func TestOfflineRunsTheSameGameAlone(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	notes := netsync.Register[note](r.schema, "note", netsync.Transferable, netsync.OwnerWrites, netsync.ClientsSpawn)
	say := netsync.RegisterEvent[note](notes, "say")
	placed := spawn(r, notes, r.server, note{})
	client := netsync.Offline(r.server, netsync.ClientConfig{})
	update := func() {
		r.network.Advance(time.Second / 60)
		r.ok(client.Update(r.network.Now()))
	}
	update()
	equal(r, "joined", client.Joined(), true)
	equal(r, "master", client.Master(), client.Player())

	var got transcript
	say.Handle(client, func(_ *netsync.Object[note], _ netsync.PlayerID, e note) { got.add("%s", e.Text) })
	o := notes.Get(client, placed.ID())
	r.ok(o.Request())
	r.ok(o.Set(note{N: 1}))
	spawned := spawn(r, notes, client, note{})
	update()
	equal(r, "pending after one update", o.Pending() || spawned.Pending(), false)
	equal(r, "owner", placed.Owner(), client.Player())

	r.ok(say.Send(placed, netsync.ToMaster, note{Text: "hello"}))
	update()
	got.want(r, "hello")
	equal(r, "state", placed.State().N, 1)

	// A breakpoint or a closed lid must not disconnect a game from itself.
	r.network.Advance(time.Hour)
	update()
	update()
	equal(r, "owner after a pause", o.Owner(), client.Player())
}

func TestOfflineGameSurvivesAPause(t *testing.T) {
	client := netsync.Offline(netsync.NewServer(new(netsync.Schema), netsync.ServerConfig{}), netsync.ClientConfig{})
	now := time.Unix(0, 0)
	for step := range 200 {
		if now = now.Add(tick); step%50 == 49 {
			now = now.Add(time.Minute)
		}
		if err := client.Update(now); err != nil {
			t.Fatal(err)
		}
	}
}
