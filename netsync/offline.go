package netsync

import (
	"bytes"
	"io"
)

// Offline returns a client of a server in the same process, with no socket
// between them, so that the same game code runs alone. The client's Update also
// updates the server. It has joined after its first Update, and a request is
// answered in the next Update that runs a tick. To pause the game, stop calling
// Update: it does not time out.
func Offline(s *Server, config ClientConfig) *Client {
	near, far := &pipe{}, &pipe{}
	near.other, far.other = far, near
	s.Accept(far)
	c := NewClient(s.schema, near, config)
	c.local = func() { c.updateLocal(s) }
	return c
}

// updateLocal gives an offline client's server its turn.
func (c *Client) updateLocal(s *Server) {
	if c.player == Nobody {
		// The handshake need not wait for ticks, since nothing is in transit.
		s.now = c.now
		s.growTables()
		for _, connection := range s.connections {
			s.receive(connection)
		}
		c.receive()
	}
	c.flush()
	s.Update(c.now)
}

// A pipe is one end of a link in memory.
type pipe struct {
	other   *pipe
	packets [][]byte
	closed  bool
}

func (p *pipe) Send(packet []byte, _ bool) error {
	if p.closed || p.other.closed {
		return io.ErrClosedPipe
	}
	p.other.packets = append(p.other.packets, bytes.Clone(packet))
	return nil
}

func (p *pipe) Receive() (packet []byte, err error) {
	if len(p.packets) > 0 {
		packet, p.packets = p.packets[0], p.packets[1:]
	} else if p.closed || p.other.closed {
		err = io.EOF
	}
	return packet, err
}

func (p *pipe) Ordered() bool { return true }

func (p *pipe) Close() error {
	p.closed = true
	return nil
}
