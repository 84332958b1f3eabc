//go:build !js

package main

import (
	"log"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/wasm"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/rooms"
)

// serve answers a WebSocket with a room, and a browser with this program, joining that room.
func serve(address string) error {
	log.Print("compiling the game for browsers")
	pages, err := wasm.Handler(func(r *http.Request) wasm.Page {
		return wasm.Page{Title: "Buggies", Args: []string{"join", r.Host + r.URL.EscapedPath()}}
	})
	if err != nil {
		return err
	}
	sockets := rooms.NewHandler(rooms.Config{Open: func(string) (rooms.Room, error) {
		return game.NewServer(State{}, rollback.ServerConfig{Seed: rand.Uint64()})
	}})
	log.Printf("open http://%s/den", address)
	return (&http.Server{Addr: address, ReadHeaderTimeout: 5 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			sockets.ServeHTTP(w, r)
		} else {
			pages.ServeHTTP(w, r)
		}
	})}).ListenAndServe()
}
