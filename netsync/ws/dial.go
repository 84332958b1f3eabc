//go:build !js

package ws

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/netsync"
)

// Dial connects to a ws:// or wss:// URL. It blocks until the handshake is over,
// the context ends or half a minute has passed. Once Dial has returned, the
// context no longer matters.
func Dial(ctx context.Context, url string) (*Conn, error) {
	var (
		spool *spool
		keep  = func() bool { return true }
	)
	dialer := websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		HandshakeTimeout: 30 * time.Second,
		NetDialContext: func(dialCtx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialCtx, network, address)
			if err != nil {
				return nil, err
			}
			// Gorilla heeds a context's deadline, but not its cancellation.
			keep = context.AfterFunc(ctx, func() { _ = conn.Close() })
			spool = newSpool(conn)
			return spool, nil
		},
	}
	socket, response, err := dialer.DialContext(ctx, url, nil)
	if response != nil {
		_ = response.Body.Close()
	}
	switch {
	case !keep():
		return nil, ctx.Err()
	case errors.Is(err, websocket.ErrBadHandshake) && response != nil:
		return nil, fmt.Errorf("the server answered HTTP %d %s, not with a WebSocket", response.StatusCode, http.StatusText(response.StatusCode))
	case err != nil:
		return nil, err
	}
	return newConn(socket, spool, netsync.MaxServerPacket), nil
}
