//go:build !js

package rtc

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync"

	"github.com/pion/stun/v4"
	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// A gate is the server's UDP socket, which ties each lane to one address: the
// first from which its ICE user name comes.
//
// ICE lite believes any check that has the password, so a client could finish the
// DTLS handshake at its own address and then forge a check from a victim's, to
// turn the stream of frames on them. Behind the gate, the address that is sent
// frames is the one that returned DTLS's cookie.
//
// A socket on every address also answers from the one that the client called. Left
// to itself the system might choose another, which the client would not listen to.
type gate struct {
	net.PacketConn // the socket, without the methods by which pion could go round the gate

	socket  *net.UDPConn
	control []byte // of the datagram being read

	mu     sync.Mutex
	users  map[string]netip.AddrPort // invalid until the first check
	routes map[netip.AddrPort]route
}

// A route is how one lane's client is answered.
type route struct {
	user   string
	source []byte // a control message, or nil
}

func newGate(socket *net.UDPConn) *gate {
	if addrPort(socket.LocalAddr()).Addr().IsUnspecified() {
		// One fails if the socket lacks that family, and both on Windows.
		_ = ipv4.NewPacketConn(socket).SetControlMessage(ipv4.FlagDst, true)
		_ = ipv6.NewPacketConn(socket).SetControlMessage(ipv6.FlagDst, true)
	}
	return &gate{
		PacketConn: socket, socket: socket, control: append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...),
		users: map[string]netip.AddrPort{}, routes: map[netip.AddrPort]route{},
	}
}

func (g *gate) expect(user string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.users[user] = netip.AddrPort{}
}

func (g *gate) forget(user string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if tied := g.users[user]; g.routes[tied].user == user {
		delete(g.routes, tied)
	}
	delete(g.users, user)
}

// ReadFrom fails only once the socket is closed. Other errors are about one
// datagram, such as one that is too large on Windows, and would end every lane.
func (g *gate) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, controlled, _, from, err := g.socket.ReadMsgUDP(b, g.control)
		if errors.Is(err, net.ErrClosed) || err == nil && g.admits(b[:n], from.AddrPort(), g.control[:controlled]) {
			return n, from, err
		}
	}
}

// WriteTo leaves the source to the system if it will not take ours.
func (g *gate) WriteTo(b []byte, to net.Addr) (int, error) {
	if addr, ok := to.(*net.UDPAddr); ok {
		g.mu.Lock()
		source := g.routes[unmapped(addr.AddrPort())].source
		g.mu.Unlock()
		if source != nil {
			if n, _, err := g.socket.WriteMsgUDP(b, source, addr); err == nil {
				return n, nil
			}
		}
	}
	return g.socket.WriteTo(b, to)
}

func unmapped(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

// sourceFor turns the control message that says where a datagram came to into one that sends from there.
func sourceFor(control []byte) []byte {
	var (
		v4 ipv4.ControlMessage
		v6 ipv6.ControlMessage
	)
	_, _ = v4.Parse(control), v6.Parse(control) // each finds only its own family's
	called := v4.Dst
	if called == nil {
		called = v6.Dst
	}
	switch {
	case called == nil:
		return nil
	case called.To4() != nil:
		return (&ipv4.ControlMessage{Src: called}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: called}).Marshal()
}

// admits passes all but checks, since pion drops the rest unless a check has come from there.
func (g *gate) admits(datagram []byte, from netip.AddrPort, control []byte) bool {
	if !stun.IsMessage(datagram) {
		return true
	}
	var username stun.Username
	if check := (&stun.Message{Raw: datagram}); check.Decode() != nil || username.GetFrom(check) != nil {
		return false
	}
	user, _, _ := strings.Cut(username.String(), ":")
	from = unmapped(from)
	g.mu.Lock()
	defer g.mu.Unlock()
	tied, expected := g.users[user]
	if expected && !tied.IsValid() {
		g.users[user], g.routes[from] = from, route{user, sourceFor(control)}
		return true
	}
	return tied == from
}
