package rtc

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/ws"
)

// The waits between attempts double from firstRetry to lastRetry.
const (
	firstRetry = time.Second
	lastRetry  = 30 * time.Second
)

var errNotInvited = errors.New("the server offers no datagrams")

// A Conn is a client's WebSocket and its lane, as a [netsync.Link]. It is not safe
// for concurrent use. The lane is looked after during calls of Receive.
type Conn struct {
	duplex
	host    string // as dialled
	done    <-chan struct{}
	invited bool
	laneErr atomic.Pointer[error]
}

var _ netsync.Link = (*Conn)(nil)

// Dial is [ws.Dial], and asks for a lane. It does not wait for one: until the lane
// opens, and whenever there is none, every packet travels over the WebSocket.
func Dial(ctx context.Context, address string) (*Conn, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	parameters := u.Query()
	parameters.Set(query, "1")
	u.RawQuery = parameters.Encode()
	socket, err := ws.Dial(ctx, u.String())
	if err != nil {
		return nil, err
	}
	return &Conn{duplex: newDuplex(context.Background(), socket), host: u.Hostname(), done: socket.Done()}, nil
}

// Receive returns the next packet, valid until the next call, or nil if none is
// waiting. After the last packet it returns why the WebSocket ended.
func (c *Conn) Receive() ([]byte, error) {
	packet, err := c.receive(c.handle)
	if !c.invited && startsWith(packet, welcomePacket) {
		c.laneErr.Store(&errNotInvited)
	}
	return packet, err
}

// LaneErr returns why the last lane failed to open or ended, or nil if none has.
// [Conn.Ordered] says whether one is in use now.
func (c *Conn) LaneErr() error {
	if err := c.laneErr.Load(); err != nil {
		return *err
	}
	return nil
}

// Done is closed once the WebSocket has been released, as [ws.Conn.Done] is.
func (c *Conn) Done() <-chan struct{} { return c.done }

func (c *Conn) handle(s signal) error {
	switch {
	case s.kind == invitation && !c.invited:
		c.invited = true
		go c.negotiate()
		return nil
	case (s.kind == answer || s.kind == refusal) && c.invited:
		return c.pass(s)
	}
	return errOutOfTurn
}

// negotiate keeps trying to have a lane for as long as the link lasts.
func (c *Conn) negotiate() {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		began := time.Now()
		err := c.attempt()
		if c.ctx.Err() != nil {
			return
		}
		c.laneErr.Store(&err)
		if time.Since(began) > lastRetry {
			wait = firstRetry // that one worked
		}
		c.rest(wait)
	}
}

// attempt lasts as long as one lane, and returns why it ended.
func (c *Conn) attempt() error {
	l := newLane(c.ctx)
	defer l.end(nil)
	p, err := newCaller(l)
	if err != nil {
		return err
	}
	defer p.close()
	ours, err := p.offer()
	if err != nil {
		return err
	}
	c.say(signal{kind: offer, credentials: ours})
	reply, err := c.hear()
	if err != nil {
		return err
	}
	if reply.kind == refusal {
		return errors.New("the server said: " + reply.reason)
	}
	// The server may not know the address by which we reach it, and a browser may
	// not resolve a name, so both are tried.
	hosts := []string{c.host}
	if reply.addr.IsValid() {
		hosts = slices.Compact([]string{reply.addr.String(), c.host})
	}
	if err := p.call(reply, hosts); err != nil {
		return err
	}
	return l.run(c.opened)
}
