package session

import (
	"context"
	"net/netip"
	"net/url"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/rtc"
	"github.com/boxfall/boxfall/netsync/ws"
)

func (a Address) loopback() bool {
	host := (&url.URL{Host: a.Host}).Hostname()
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || host == "localhost"
}

func (s *Session) dial() netsync.Link {
	c := s.config
	s.client.conn.Store(nil)
	return rooms.Dialling(func(ctx context.Context) (netsync.Link, error) {
		if c.Transport == WS || c.Transport == Auto && c.Address.loopback() {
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
