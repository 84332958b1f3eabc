package netsync_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A lobby is a server and two players on a simulated network.
type lobby struct {
	network  *simnet.Network
	server   *netsync.Server
	ann, bob *netsync.Client
}

func newLobby(schema *netsync.Schema) *lobby {
	l := &lobby{network: simnet.New(1), server: netsync.NewServer(schema, netsync.ServerConfig{})}
	connect := func() *netsync.Client {
		path := l.network.Stream(simnet.Conditions{RTT: 60 * time.Millisecond})
		l.server.Accept(path.Server())
		return netsync.NewClient(schema, path.Client(), netsync.ClientConfig{})
	}
	l.ann, l.bob = connect(), connect()
	l.play()
	return l
}

// play runs everybody's game loop for a second.
func (l *lobby) play() {
	for range 120 {
		l.network.Advance(time.Second / 120)
		now := l.network.Now()
		l.server.Update(now)
		check(errors.Join(l.ann.Update(now), l.bob.Update(now)))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Whoever clicks takes ownership of the counter and writes to it. There is no
// need to wait for the grant: the write follows it, or is dropped on a refusal.
func Example_clickCounter() {
	type Counter struct{ Clicks int }
	schema := new(netsync.Schema)
	counters := netsync.Register[Counter](schema, "counter", netsync.Transferable, netsync.OwnerWrites, netsync.ReleaseOnLeave)

	game := newLobby(schema)
	_, err := counters.SpawnWith(game.server, Counter{}, netsync.Origin{Name: "score"})
	check(err)
	game.play()

	for _, player := range []*netsync.Client{game.ann, game.bob, game.ann} {
		counter := counters.Named(player, "score")
		check(counter.Request())
		check(counter.Set(Counter{Clicks: counter.State().Clicks + 1}))
		game.play()

		bobs := counters.Named(game.bob, "score")
		fmt.Printf("Bob sees click %d, by player %d\n", bobs.State().Clicks, bobs.Owner())
	}
	// Output:
	// Bob sees click 1, by player 1
	// Bob sees click 2, by player 2
	// Bob sees click 3, by player 1
}

// A player asks with an event, the server decides, and the result is state, so
// that somebody who joins later finds the door open too.
func Example_door() {
	type Door struct{ Open bool }
	type Knock struct{ Password string }
	schema := new(netsync.Schema)
	doors := netsync.Register[Door](schema, "door")
	knock := netsync.RegisterEvent[Knock](doors, "knock")

	game := newLobby(schema)
	knock.Handle(game.server, func(door *netsync.Object[Door], from netsync.PlayerID, k Knock) {
		fmt.Printf("player %d says %q\n", from, k.Password)
		check(door.Set(Door{Open: k.Password == "sesame"}))
	})
	doors.Handle(game.bob, netsync.Hooks[Door]{
		Updated: func(door *netsync.Object[Door]) { fmt.Println("Bob sees it open:", door.State().Open) },
	})
	door, err := doors.Spawn(game.server, Door{})
	check(err)
	game.play()

	for _, password := range []string{"barley", "sesame"} {
		check(knock.Send(doors.Get(game.ann, door.ID()), netsync.ToServer, Knock{password}))
		game.play()
	}
	// Output:
	// player 1 says "barley"
	// player 1 says "sesame"
	// Bob sees it open: true
}

// A field limited to a role is never sent to anybody else.
func Example_privateInventory() {
	type Hero struct {
		Name  string
		Items []string `net:"to=owner"`
	}
	schema := new(netsync.Schema)
	heroes := netsync.Register[Hero](schema, "hero")

	game := newLobby(schema)
	hero, err := heroes.SpawnWith(game.server, Hero{"Ann", []string{"rope", "key"}}, netsync.Origin{Owner: game.ann.Player()})
	check(err)
	game.play()

	fmt.Println("Ann sees", heroes.Get(game.ann, hero.ID()).State())
	fmt.Println("Bob sees", heroes.Get(game.bob, hero.ID()).State())
	// Output:
	// Ann sees {Ann [rope key]}
	// Bob sees {Ann []}
}

func ExampleOffline() {
	type Coin struct{ Value int }
	schema := new(netsync.Schema)
	coins := netsync.Register[Coin](schema, "coin", netsync.ClientsSpawn)

	client := netsync.Offline(netsync.NewServer(schema, netsync.ServerConfig{}), netsync.ClientConfig{})
	now := time.Now()
	check(client.Update(now))
	coin, err := coins.Spawn(client, Coin{Value: 5})
	check(err)
	fmt.Println("master:", client.Master() == client.Player(), "pending:", coin.Pending())

	check(client.Update(now.Add(time.Second / 60)))
	fmt.Println("pending:", coin.Pending())
	// Output:
	// master: true pending: true
	// pending: false
}
