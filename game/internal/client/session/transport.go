package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/rtc"
	"github.com/boxfall/boxfall/netsync/ws"
)

// A Transport is how state travels. A *Transport is a command-line flag value.
type Transport uint8

// The transports.
const (
	Auto Transport = iota // UDP while it works, except on loopback, which loses nothing
	WS                    // the WebSocket alone
	UDP                   // a datagram lane beside it, without which joining fails
)

var transportNames = []string{Auto: "auto", WS: "ws", UDP: "udp"}

func (t Transport) String() string { return transportNames[t] }

// Set chooses the transport with the given name, in any letter case.
func (t *Transport) Set(name string) error {
	i := slices.Index(transportNames, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return fmt.Errorf("unknown transport %q: choose from %s", name, strings.Join(transportNames, ", "))
	}
	*t = Transport(i)
	return nil
}

// Type names the kind of value in pflag's help text.
func (*Transport) Type() string { return "transport" }

func (s *Session) dial() netsync.Link {
	c := s.config
	s.client.conn.Store(nil)
	return rooms.Dialling(func(ctx context.Context) (netsync.Link, error) {
		if c.Transport == WS || c.Transport == Auto && c.Address.Local() {
			return ws.Dial(ctx, c.Address.URL())
		}
		conn, err := rtc.Dial(ctx, c.Address.URL())
		if err == nil {
			s.client.conn.Store(conn)
		}
		return conn, err
	})
}

// transport returns the transport in force and, if a lane was wanted, why there is none.
func (c *client) transport() (Transport, error) {
	switch conn := c.conn.Load(); {
	case conn == nil:
		return WS, nil
	case conn.Ordered():
		return WS, conn.LaneErr()
	}
	return UDP, nil
}
