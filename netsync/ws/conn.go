//go:build !js

package ws

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/netsync"
)

// maxPingRate bounds pings and pongs a second. They never reach netsync, so its
// own limit on messages does not see them.
const maxPingRate = 100

var errPingFlood = fmt.Errorf("more than %d pings a second", maxPingRate)

// A Conn is one WebSocket, as a [netsync.Link]. One goroutine at a time may call
// Receive; the other methods are safe for concurrent use.
type Conn struct {
	socket *websocket.Conn
	spool  *spool
	inbox  *inbox
	done   chan struct{}

	mu     sync.Mutex // held to write
	closed bool
}

var _ netsync.Link = (*Conn)(nil)

func newConn(socket *websocket.Conn, spool *spool, readLimit int64) *Conn {
	c := &Conn{socket: socket, spool: spool, inbox: newInbox(), done: make(chan struct{})}
	socket.SetReadLimit(readLimit)
	limitPings(socket)
	go c.read(readLimit)
	return c
}

// Send sends a copy of the packet. Over a WebSocket every packet is reliable.
// If the connection has ended the packet is dropped, and Receive tells why after
// the last packets, which may hold the other end's goodbye.
func (c *Conn) Send(packet []byte, _ bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil
	}
	c.spool.expect(len(packet))
	err := c.socket.WriteMessage(websocket.BinaryMessage, packet)
	if errors.Is(err, errBacklog) {
		c.closeLocked(err, websocket.CloseNormalClosure, "")
		return err
	}
	return nil // any other failure reaches the reader too
}

// Receive returns the next packet, valid until the next call, or nil if none is
// waiting. After the last packet it returns why the connection ended.
func (c *Conn) Receive() ([]byte, error) { return c.inbox.take() }

// Ordered reports true: nothing is lost or reordered.
func (c *Conn) Ordered() bool { return true }

// Close ends the connection after the packets already sent. It returns at once;
// a program that is about to exit should wait for [Conn.Done].
func (c *Conn) Close() error {
	c.close(errClosed, websocket.CloseNormalClosure, "")
	return nil
}

// Done is closed once the socket has been released, whichever end closed it.
// After Close that takes a round trip, or seconds if the other end is deaf.
func (c *Conn) Done() <-chan struct{} { return c.done }

func (c *Conn) close(cause error, code int, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeLocked(cause, code, reason)
}

func (c *Conn) closeLocked(cause error, code int, reason string) {
	if c.closed {
		return
	}
	c.closed = true
	c.inbox.end(cause)
	_ = c.socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Time{})
	// The reader stays for the answering close frame. Closing a socket with
	// unread data resets it, and a reset can overtake the goodbye.
	_ = c.spool.SetReadDeadline(time.Now().Add(closeGrace))
}

// read fills the inbox until the connection ends, then releases the socket.
func (c *Conn) read(limit int64) {
	defer close(c.done)
	defer c.spool.finish()

	err := c.readPackets()
	var closed *websocket.CloseError
	switch {
	case errors.As(err, &closed):
		c.close(closeCause(closed), websocket.CloseNormalClosure, "")
	case errors.As(err, new(net.Error)):
		c.close(fmt.Errorf("%w: %w", errLost, err), websocket.CloseNormalClosure, "")
	default: // the other end broke a rule, and may still be sending
		if errors.Is(err, websocket.ErrReadLimit) {
			err = fmt.Errorf("received a message of more than %d bytes", limit)
		}
		c.close(err, websocket.ClosePolicyViolation, err.Error())
		_, _ = io.CopyN(io.Discard, c.spool, spoolSize)
	}
}

func (c *Conn) readPackets() error {
	var packet bytes.Buffer
	for {
		kind, message, err := c.socket.NextReader()
		if err != nil {
			return err
		}
		if kind != websocket.BinaryMessage {
			return errText
		}
		if _, err := packet.ReadFrom(message); err != nil {
			return err
		}
		c.inbox.put(packet.Bytes())
		packet = *bytes.NewBuffer(recycle(packet.Bytes()))
	}
}

// closeCause explains the close frame that ended a connection.
func closeCause(frame *websocket.CloseError) error {
	switch frame.Code {
	case websocket.CloseNormalClosure, websocket.CloseGoingAway, websocket.CloseNoStatusReceived:
		return errors.New("the other end closed the connection")
	case websocket.CloseAbnormalClosure:
		return errLost
	case websocket.CloseMessageTooBig:
		return errors.New("the other end refused a message as too large")
	}
	return fmt.Errorf("the other end closed the connection with code %d: %q", frame.Code, frame.Text)
}

func limitPings(socket *websocket.Conn) {
	var (
		since time.Time
		count int
	)
	limited := func(handle func(string) error) func(string) error {
		return func(data string) error {
			if now := time.Now(); now.Sub(since) > time.Second {
				since, count = now, 0
			}
			if count++; count > maxPingRate {
				return errPingFlood
			}
			return handle(data)
		}
	}
	socket.SetPingHandler(limited(socket.PingHandler()))
	socket.SetPongHandler(limited(socket.PongHandler()))
}
