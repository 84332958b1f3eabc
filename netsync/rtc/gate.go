//go:build !js

package rtc

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync"

	"github.com/pion/stun/v4"
)

// A gate is the server's UDP socket, which ties each lane to one address: the
// first from which its ICE user name comes.
//
// ICE lite believes any check that has the password, so a client could finish the
// DTLS handshake at its own address and then forge a check from a victim's, to
// turn the stream of frames on them. Behind the gate, the address that is sent
// frames is the one that returned DTLS's cookie.
type gate struct {
	net.PacketConn

	mu    sync.Mutex
	users map[string]netip.AddrPort // invalid until the first check
}

func (g *gate) expect(user string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.users[user] = netip.AddrPort{}
}

func (g *gate) forget(user string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.users, user)
}

// ReadFrom fails only once the socket is closed. Other errors are about one
// datagram, such as one that is too large on Windows, and would end every lane.
func (g *gate) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := g.PacketConn.ReadFrom(b)
		addr, ok := from.(*net.UDPAddr)
		if errors.Is(err, net.ErrClosed) || err == nil && ok && g.admits(b[:n], addr.AddrPort()) {
			return n, from, err
		}
	}
}

// admits passes all but checks, since pion drops the rest unless a check has come from there.
func (g *gate) admits(datagram []byte, from netip.AddrPort) bool {
	if !stun.IsMessage(datagram) {
		return true
	}
	var username stun.Username
	if check := (&stun.Message{Raw: datagram}); check.Decode() != nil || username.GetFrom(check) != nil {
		return false
	}
	user, _, _ := strings.Cut(username.String(), ":")
	g.mu.Lock()
	defer g.mu.Unlock()
	tied, expected := g.users[user]
	if expected && !tied.IsValid() {
		g.users[user], tied = from, from
	}
	return tied == from
}
