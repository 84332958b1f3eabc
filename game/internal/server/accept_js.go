package server

import (
	"errors"
	"net/http"

	"github.com/boxfall/boxfall/netsync/ws"
)

// No browser runs a server, but with this the whole module still builds for one.
func accept(http.ResponseWriter, *http.Request, []string) (*ws.Conn, error) {
	return nil, errors.New("a browser cannot accept connections")
}
