package main

import (
	"bytes"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestAMatchWithNoDisplayIsRecordedAndPlayedAgain(t *testing.T) {
	var file bytes.Buffer
	server, err := game.NewServer(State{}, rollback.ServerConfig{Record: &file})
	if err != nil {
		t.Fatal(err)
	}
	network := simnet.New(1)
	var clients [2]*rollback.Client[State, Part, Input]
	for i := range clients {
		path := network.Stream(simnet.Conditions{RTT: 200 * time.Millisecond})
		server.Accept(path.Server())
		clients[i] = game.NewClient(rollback.ClientConfig{})
		clients[i].Connect(path.Client(), "")
	}
	for range 300 {
		network.Advance(time.Second / 60)
		server.Update(network.Now())
		for _, client := range clients {
			if _, err := client.Update(network.Now(), Input{Fire: true}); err != nil {
				t.Fatal(err)
			}
		}
	}

	server.Close("the match is over")
	replay, err := game.OpenReplay(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	frame, err := replay.Seek(replay.End())
	if err != nil {
		t.Fatal(err)
	}
	if want := server.World().State; frame.State != want || want.Seats[1].Buggy == 0 {
		t.Errorf("the replay ends with %+v, and the match with %+v", frame.State, want)
	}
}
