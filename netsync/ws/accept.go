//go:build !js

package ws

import (
	"bufio"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/netsync"
)

// Options adjust [Accept]. The zero value is safe for a public server.
type Options struct {
	// Origins lists the other sites whose pages may connect, such as
	// "https://example.com"; "*" allows all. Pages from the server's own host,
	// and programs that are not browsers, always may.
	Origins []string
}

// Accept turns an HTTP request into a connection, which outlives the handler.
// If it fails, it has already answered the request.
func Accept(w http.ResponseWriter, r *http.Request, o Options) (*Conn, error) {
	upgrader := websocket.Upgrader{
		CheckOrigin: o.allows,
		Error: func(w http.ResponseWriter, _ *http.Request, status int, reason error) {
			if status == http.StatusForbidden {
				http.Error(w, "pages from this origin may not connect", status)
				return
			}
			http.Error(w, reason.Error(), status)
		},
	}
	hijacker := &spoolHijacker{ResponseWriter: w}
	socket, err := upgrader.Upgrade(hijacker, r, nil)
	if err != nil {
		return nil, err
	}
	return newConn(socket, hijacker.spool, netsync.MaxClientPacket), nil
}

func (o Options) allows(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	for _, allowed := range o.Origins {
		if allowed == "*" || strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin) {
			return true
		}
	}
	u, err := url.Parse(origin)
	return err == nil && strings.EqualFold(u.Host, r.Host)
}

// A spoolHijacker slips a spool between gorilla and the socket.
type spoolHijacker struct {
	http.ResponseWriter
	spool *spool
}

func (h *spoolHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	conn, h.spool = spooled(conn)
	return conn, buffers, nil
}
