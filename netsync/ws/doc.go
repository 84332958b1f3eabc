// Package ws carries netsync's packets over WebSockets, one binary message a
// packet. A server calls [Accept] in an HTTP handler and a client calls [Dial],
// natively or in a browser. Both get a [Conn], which is a [netsync.Link].
//
// A game loop must never wait for a socket, so no method of a Conn blocks. What
// has arrived waits in a bounded queue for Receive. What the network cannot take
// yet waits in another, and a peer that lets that one fill up is cut off.
//
// A netsync server belongs to one goroutine and HTTP handlers run on many, so
// pass each accepted Conn to the game loop through a channel.
package ws

import (
	"errors"
	"fmt"
	"strings"
)

// ErrRefused is wrapped by the error from [Conn.Receive] when the other end
// called [Conn.Refuse], or would not take a message.
var ErrRefused = errors.New("refused")

var (
	errClosed   = errors.New("the connection is closed")
	errPeerLeft = errors.New("the other end closed the connection")
	errLost     = errors.New("the connection was lost")
	errText     = errors.New("received a text message; packets are binary")
)

// Close codes, from RFC 6455.
const (
	closeNormal    = 1000
	closeGoingAway = 1001
	closeNoStatus  = 1005
	closeAbnormal  = 1006
	closeTooBig    = 1009
)

// closeCause explains the close frame that ended a connection.
func closeCause(code int, reason string) error {
	switch code {
	case closeNormal, closeGoingAway, closeNoStatus:
		return errPeerLeft
	case closeAbnormal:
		return errLost
	case closeTooBig:
		reason = "a message was too large"
	}
	if reason == "" {
		reason = fmt.Sprintf("close code %d", code)
	}
	return fmt.Errorf("%w: %s", ErrRefused, reason)
}

// closeReason cuts a reason to the 123 bytes that a close frame holds.
func closeReason(reason string) string {
	return strings.ToValidUTF8(reason[:min(len(reason), 123)], "")
}
