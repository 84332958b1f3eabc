//go:build !js

package ws

import (
	"crypto/tls"
	"net"
)

// Listener wraps a TCP listener for a server that speaks TLS:
//
//	server.ServeTLS(ws.Listener(tcp), certFile, keyFile)
//
// Send then encrypts a packet and gives it to the kernel itself, as it does
// without TLS. Otherwise each packet wakes the connection's writing goroutine.
func Listener(tcp net.Listener) net.Listener { return listener{tcp} }

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return newSpool(conn), nil
}

// spooled returns a connection whose writes never wait, and the spool in it:
// the one that a Listener put there, or else a new one on top.
func spooled(conn net.Conn) (net.Conn, *spool) {
	socket := conn
	if secure, ok := conn.(*tls.Conn); ok {
		socket = secure.NetConn()
	}
	if s, ok := socket.(*spool); ok {
		return conn, s.engage()
	}
	s := newSpool(conn).engage()
	return s, s
}
