package simnet

import (
	"errors"
	"io"

	"github.com/boxfall/boxfall/netsync"
)

var (
	errClosed = errors.New("simnet: the link is closed")
	errFull   = errors.New("simnet: the other end is not keeping up: 4 MiB are waiting")
)

// A Path joins one client to one server.
//
// Each direction holds about 4 MiB, like a socket's buffers. Beyond that a
// reliable packet fails the path and a latest-wins datagram is dropped. When
// one end closes, the other reads what was sent and then gets [io.EOF].
type Path struct {
	network        *Network
	conditions     Conditions
	ordered        bool
	up, down       pipe
	client, server netsync.Link
	cut            bool
	failure        error
}

// Traffic counts what one end of a path has sent.
type Traffic struct {
	Packets int64
	Bytes   int64 // with WebSocket framing, on every kind of path so that they compare
	Lost    int64 // packets that were dropped or had to be sent again
}

// Client returns the client's end.
func (p *Path) Client() netsync.Link { return p.client }

// Server returns the server's end, or nil if the path wraps a real link.
func (p *Path) Server() netsync.Link { return p.server }

// Up returns the traffic from the client to the server so far.
func (p *Path) Up() Traffic { return p.up.traffic }

// Down returns the traffic from the server to the client so far.
func (p *Path) Down() Traffic { return p.down.traffic }

// Set changes the conditions for the packets sent from now on. If the loss falls,
// a stream that has backed off tries again at once.
func (p *Path) Set(c Conditions) {
	p.retransmit()
	c = c.clamped()
	if c.Loss < p.conditions.Loss {
		p.up.stall.retryAt, p.down.stall.retryAt = p.network.elapsed, p.network.elapsed
	}
	p.conditions = c
}

// SetDatagrams turns a path into a [Network.Datagram] or a [Network.Stream], as
// when a datagram lane opens or fails. Packets on their way keep their fate. It
// does nothing to a path that wraps a real link, which follows that link.
func (p *Path) SetDatagrams(on bool) { p.ordered = !on }

// retransmit brings both directions up to the network's time.
func (p *Path) retransmit() {
	p.up.retransmit(p.network.elapsed, p.conditions)
	p.down.retransmit(p.network.elapsed, p.conditions)
}

// Cut pulls the cable. Every packet not yet received vanishes, as do all later
// ones, and neither end is told: only a timeout will notice.
func (p *Path) Cut() {
	p.cut = true
	p.up.discard()
	p.down.discard()
}

// Fail cuts the path and tells both ends at once, like a connection reset:
// their Send and Receive return the cause.
func (p *Path) Fail(cause error) {
	p.Cut()
	if p.failure == nil {
		p.failure = cause
	}
}

// carry puts a packet into one of the path's pipes, as a datagram unless it is reliable.
func (p *Path) carry(into *pipe, packet []byte, reliable bool) error {
	p.retransmit()
	into.count(packet)
	switch {
	case p.cut || into.unread:
	case !reliable:
		into.sendDatagram(packet, p.network.elapsed, p.conditions)
	case into.full():
		p.Fail(errFull)
	default:
		into.sendInOrder(packet, p.network.elapsed, p.conditions)
	}
	return p.failure
}

// An end is one side of a path.
type end struct {
	path    *Path
	out, in *pipe
	closed  bool
}

func (e *end) Ordered() bool { return e.path.ordered }

func (e *end) MaxDatagram() int { return maxDatagram }

func (e *end) err() error {
	if e.closed {
		return errClosed
	}
	return e.path.failure
}

func (e *end) Send(packet []byte, reliable bool) error {
	if err := e.err(); err != nil {
		return err
	}
	return e.path.carry(e.out, packet, reliable || e.Ordered())
}

func (e *end) Receive() ([]byte, error) {
	if err := e.err(); err != nil {
		return nil, err
	}
	e.path.retransmit()
	now := e.path.network.elapsed
	if next, ok := e.in.receive(now); ok {
		return next.data, nil
	}
	return nil, e.in.ended(now)
}

func (e *end) Close() error {
	if e.closed {
		return nil
	}
	e.closed = true
	e.in.unread = true
	e.in.discard()
	if !e.path.cut {
		e.out.finish(io.EOF, e.path.network.elapsed+e.path.conditions.RTT/2)
	}
	return nil
}
