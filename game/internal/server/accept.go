//go:build !js

package server

import (
	"net/http"

	"github.com/boxfall/boxfall/netsync/ws"
)

func accept(w http.ResponseWriter, r *http.Request, origins []string) (*ws.Conn, error) {
	return ws.Accept(w, r, ws.Options{Origins: origins})
}
