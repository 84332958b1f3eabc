//go:build !js

package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"syscall"

	"github.com/boxfall/boxfall/netsync/ws"
)

// ErrPortInUse is wrapped by the error from Start when the port is taken.
var ErrPortInUse = errors.New("the port is already in use")

// windowsPortInUse is WSAEADDRINUSE, which package syscall does not name.
const windowsPortInUse = syscall.Errno(10048)

func listen(c Config, log *slog.Logger) (net.Listener, error) {
	var secure *tls.Config
	if c.TLSCert != "" || c.TLSKey != "" {
		keys := &keyPair{certFile: c.TLSCert, keyFile: c.TLSKey, period: c.timing.renewal, log: log}
		if err := keys.load(); err != nil {
			return nil, err
		}
		secure = &tls.Config{GetCertificate: keys.get, MinVersion: tls.VersionTLS12}
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", c.Addr)
	var op *net.OpError
	switch {
	case err == nil && secure != nil:
		return tls.NewListener(ws.Listener(listener), secure), nil
	case err == nil:
		return listener, nil
	case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, windowsPortInUse):
		err = ErrPortInUse
	case errors.As(err, &op):
		err = op.Err // without the address a second time
	}
	return nil, fmt.Errorf("cannot listen on %s: %w", c.Addr, err)
}

func (s *Server) bound() netip.AddrPort {
	at := netip.MustParseAddrPort(s.listener.Addr().String())
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port())
}

// Addr returns the HOST:PORT at which this machine reaches the server.
func (s *Server) Addr() string {
	at := s.bound()
	if at.Addr().IsUnspecified() {
		at = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), at.Port())
	}
	return at.String()
}

// LocalOnly reports whether only this machine can reach the server.
func (s *Server) LocalOnly() bool { return s.bound().Addr().IsLoopback() }

// URLs returns the addresses to share, starting with this machine's own.
func (s *Server) URLs() []string {
	scheme := "http://"
	if s.config.TLSCert != "" {
		scheme = "https://"
	}
	urls, at := []string{scheme + s.Addr()}, s.bound()
	if !at.Addr().IsUnspecified() {
		return urls
	}
	interfaces, _ := net.InterfaceAddrs() // without them there is still one URL
	for _, i := range interfaces {
		if p, err := netip.ParsePrefix(i.String()); err == nil && p.Addr().IsGlobalUnicast() {
			urls = append(urls, scheme+netip.AddrPortFrom(p.Addr(), at.Port()).String())
		}
	}
	return urls
}
