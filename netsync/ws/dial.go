//go:build !js

package ws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/netsync"
)

// Dial connects to a ws:// or wss:// URL, through the proxy that the environment
// names, if any. It blocks until the handshake is over, the context ends or half
// a minute has passed. Once Dial has returned, the context no longer matters.
func Dial(ctx context.Context, url string) (*Conn, error) {
	return dial(ctx, url, http.ProxyFromEnvironment)
}

func dial(ctx context.Context, address string, findProxy func(*http.Request) (*url.URL, error)) (*Conn, error) {
	var (
		spool *spool
		proxy *url.URL
		keep  = func() bool { return true }
	)
	dialer := websocket.Dialer{
		HandshakeTimeout: 30 * time.Second,
		// Gorilla is left only SOCKS: its HTTP tunnel panics on a status with no reason.
		Proxy: func(r *http.Request) (_ *url.URL, err error) {
			if proxy, err = findProxy(r); tunnels(proxy) {
				return nil, err
			}
			return proxy, err
		},
		NetDialContext: func(dialCtx context.Context, network, to string) (net.Conn, error) {
			var conn net.Conn
			var err error
			if tunnels(proxy) {
				conn, err = tunnel(dialCtx, proxy, to)
			} else {
				conn, err = new(net.Dialer).DialContext(dialCtx, network, to)
			}
			if err != nil {
				return nil, err
			}
			// Gorilla heeds a context's deadline, but not its cancellation.
			keep = context.AfterFunc(ctx, func() { _ = conn.Close() })
			spool = newSpool(conn).engage()
			return spool, nil
		},
	}
	var through bool // the proxy, if any, has made the connection
	socket, response, err := dialer.DialContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { through = true },
	}), address, nil)
	if response != nil {
		_ = response.Body.Close()
	}
	switch kept := keep(); {
	case err != nil && proxy != nil && !through:
		// Only the context's error is wrapped, or a caller would take a refusal for the server's.
		return nil, fmt.Errorf("the proxy %s, which the environment names, failed: %w", proxy.Host, cmp.Or(ctx.Err(), errors.New(err.Error())))
	case !kept:
		return nil, ctx.Err()
	case errors.Is(err, websocket.ErrBadHandshake) && response != nil:
		return nil, fmt.Errorf("the server answered %s, not with a WebSocket", status(response))
	case err != nil:
		return nil, err
	}
	return newConn(socket, spool, netsync.MaxServerPacket), nil
}

// status describes a response without the other end's own words.
func status(r *http.Response) string {
	return fmt.Sprintf("HTTP %d %s", r.StatusCode, http.StatusText(r.StatusCode))
}
