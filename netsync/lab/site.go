//go:build !js

package lab

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/wasm"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/rooms"
)

func address() (exported, query string) { return "", "" }
func setAddress(string)                 {}

// exportSite compiles the running program for a browser, and writes a page that starts
// it with those arguments. It needs the go command, and to be run in the program's module.
func exportSite(dir, title string, args []string, experiment string) error {
	index := filepath.Join(dir, "index.html")
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		if page, _ := os.ReadFile(index); !bytes.Contains(page, []byte(wasm.Mark)) {
			return fmt.Errorf("export: %s holds files that are no lab's; choose a new or an empty folder", dir)
		}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("export: %w", err)
	}
	files, err := wasm.Self()
	if err != nil {
		return fmt.Errorf("export: %w", err)
	}
	files["index.html"] = wasm.Page{Title: title, Args: args, Env: map[string]string{"EXPERIMENT": experiment}}.HTML()
	err = os.MkdirAll(dir, 0o777)
	for name, content := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	return err
}

// serve answers a WebSocket with a room, and a browser with this program, joining that room.
func (config Config[S, B, I]) serve(game *rollback.Game[S, B, I], address string) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	log.Print("compiling the game for browsers")
	pages, err := wasm.Handler(func(r *http.Request) wasm.Page {
		return wasm.Page{Title: config.Title, Args: append(config.ownArgs(), "join", r.Host+r.URL.EscapedPath())}
	})
	if err != nil {
		return err
	}
	log.Printf("open http://%s/den", strings.Replace(listener.Addr().String(), "[::]", "localhost", 1))
	server := http.Server{Handler: config.handler(game, pages), ReadHeaderTimeout: 5 * time.Second}
	return server.Serve(listener)
}

func (config Config[S, B, I]) handler(game *rollback.Game[S, B, I], pages http.Handler) http.HandlerFunc {
	sockets := rooms.NewHandler(rooms.Config{Open: func(string) (rooms.Room, error) {
		return game.NewServer(config.State, rollback.ServerConfig{Seed: rand.Uint64()})
	}})
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			sockets.ServeHTTP(w, r)
		} else {
			pages.ServeHTTP(w, r)
		}
	}
}
