//go:build !js

package server

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// A connCount counts open connections, in all and from each address.
type connCount struct {
	mu    sync.Mutex
	total int
	from  map[netip.Prefix]int
}

func newConnCount() *connCount { return &connCount{from: map[netip.Prefix]int{}} }

// addressKey returns what an address is limited as. Loopback, and no address at all,
// are not. One IPv6 customer has a whole /64 to choose addresses from.
func addressKey(addr netip.Addr) (key netip.Prefix, limited bool) {
	if !addr.IsValid() || addr.IsLoopback() {
		return netip.Prefix{}, false
	}
	key, _ = addr.Prefix(min(addr.BitLen(), 64))
	return key, true
}

// add changes the counts by n and returns them.
func (c *connCount) add(addr netip.Addr, n int) (total, fromAddress int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += n
	key, limited := addressKey(addr)
	if !limited {
		return c.total, 0
	}
	if c.from[key] += n; c.from[key] == 0 {
		delete(c.from, key)
	}
	return c.total, c.from[key]
}

func (c *connCount) count() int {
	total, _ := c.add(netip.Addr{}, 0)
	return total
}

// farBeyond reports whether counts are at twice the limits. Up to there a client
// is told why it is refused; past it, connections are dropped with no handshake.
func (l Limits) farBeyond(total, fromAddress int) bool {
	const slack = 16 // so that under a tiny limit there is still room to answer
	return total > 2*l.Connections+slack || fromAddress > 2*l.ConnectionsPerAddress+slack
}

// countRequests returns the hook that bounds connections before they become
// WebSockets, so that one address cannot take every file descriptor by dialling
// and saying nothing.
func (s *Server) countRequests() func(net.Conn, http.ConnState) {
	return func(conn net.Conn, state http.ConnState) {
		addr := parseAddr(conn.RemoteAddr().String())
		if s.trusts(addr) {
			addr = netip.Addr{}
		}
		if state == http.StateClosed || state == http.StateHijacked {
			s.requests.add(addr, -1)
		} else if state == http.StateNew && s.config.Limits.farBeyond(s.requests.add(addr, +1)) {
			s.refused(refusal{overwhelmed, "too many connections"}, addr)
			_ = conn.Close()
		}
	}
}

// clientAddr returns where a request came from. Each trusted proxy vouches for
// the entry that it appended to X-Forwarded-For; entries further left are not verified.
func (s *Server) clientAddr(r *http.Request) netip.Addr {
	addr := parseAddr(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		previous := parseAddr(strings.TrimSpace(hop))
		if !s.trusts(addr) || !previous.IsValid() {
			break
		}
		addr = previous
	}
	return addr
}

// addressName is the addressKey of a request, or "" if that is not limited.
func (s *Server) addressName(r *http.Request) string {
	if key, limited := addressKey(s.clientAddr(r)); limited {
		return key.String()
	}
	return ""
}

func (s *Server) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(s.config.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// parseAddr reads an IP address with or without a port, or returns the zero Addr.
func parseAddr(text string) netip.Addr {
	addr, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}
