//go:build !js

// Chat is a complete netsync program. Run it with "serve 127.0.0.1:7000" in one
// terminal and "join 127.0.0.1:7000" in others. Each line typed is an object, so
// latecomers see the conversation, and a player's lines leave with the player.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/ws"
)

type line struct{ Text string }

var (
	schema = new(netsync.Schema)
	lines  = netsync.Register[line](schema, "line", netsync.ClientsSpawn)
)

func main() {
	commands := map[string]func(address string) error{"serve": serve, "join": join}
	if len(os.Args) != 3 || commands[os.Args[1]] == nil {
		log.Fatal("usage: chat serve|join HOST:PORT")
	}
	if err := commands[os.Args[1]](os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func serve(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Println("listening on", listener.Addr())
	arrivals := make(chan netsync.Link) // only the loop below touches the server
	web := http.Server{ReadHeaderTimeout: 5 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if link, err := ws.Accept(w, r, ws.Options{}); err == nil {
			arrivals <- link
		}
	})}
	go func() { log.Fatal(web.Serve(listener)) }()

	server := netsync.NewServer(schema, netsync.ServerConfig{TickRate: 30})
	for {
		select {
		case link := <-arrivals:
			server.Accept(link)
		case <-time.After(time.Until(server.Update(time.Now()))):
		}
	}
}

func join(address string) error {
	link, err := ws.Dial(context.Background(), "ws://"+address)
	if err != nil {
		return err
	}
	client := netsync.NewClient(schema, link, netsync.ClientConfig{})
	defer func() { client.Close(); <-link.Done() }()
	lines.Handle(client, netsync.Hooks[line]{Started: func(l *netsync.Object[line]) {
		fmt.Printf("player %d: %q\n", l.Creator(), l.State().Text)
	}})

	typed := make(chan string, 1)
	go func() {
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			typed <- in.Text()
		}
	}()
	for ; ; time.Sleep(time.Second / 30) {
		if err := client.Update(time.Now()); err != nil {
			return err
		}
		if client.Joined() && len(typed) > 0 {
			if _, err := lines.SpawnWith(client, line{<-typed}, netsync.Origin{Owner: client.Player()}); err != nil {
				log.Print(err)
			}
		}
	}
}
