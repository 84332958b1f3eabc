package ws

import (
	"context"
	"errors"
	"sync"

	"github.com/coder/websocket"

	"github.com/boxfall/boxfall/netsync"
)

// A Conn is one of the browser's WebSockets, as a [netsync.Link].
//
// The browser owns the socket's buffers and offers no way to stop reading. What
// bounds them is netsync: a server skips frames for a client that does not
// acknowledge, as in a hidden tab, and then drops it.
type Conn struct {
	socket  *websocket.Conn
	inbox   *inbox
	done    chan struct{}
	closing sync.Once
}

var _ netsync.Link = (*Conn)(nil)

// Dial connects to a ws:// or wss:// URL. It blocks until the handshake is over
// or the context ends. Once Dial has returned, the context no longer matters.
func Dial(ctx context.Context, url string) (*Conn, error) {
	socket, _, err := websocket.Dial(ctx, url, nil) //nolint:bodyclose // a browser gives no response body
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		// Browsers hide the cause from scripts on purpose.
		return nil, errors.New("the server is down, or does not accept this page")
	}
	socket.SetReadLimit(netsync.MaxServerPacket)
	c := &Conn{socket: socket, inbox: newInbox(), done: make(chan struct{})}
	go c.read()
	return c, nil
}

// Send sends a copy of the packet. If the connection has ended the packet is
// dropped, and Receive tells why.
func (c *Conn) Send(packet []byte, _ bool) error {
	_ = c.socket.Write(context.Background(), websocket.MessageBinary, packet)
	return nil
}

// Receive returns the next packet, valid until the next call, or nil if none is
// waiting. After the last packet it returns why the connection ended.
func (c *Conn) Receive() ([]byte, error) { return c.inbox.take() }

// Ordered reports true: nothing is lost or reordered.
func (c *Conn) Ordered() bool { return true }

// Close ends the connection after the packets already sent. It returns at once.
func (c *Conn) Close() error {
	c.close(errClosed)
	return nil
}

// Done is closed once the connection has ended, whichever end closed it.
func (c *Conn) Done() <-chan struct{} { return c.done }

func (c *Conn) close(cause error) {
	c.closing.Do(func() {
		c.inbox.end(cause)
		go c.socket.Close(websocket.StatusNormalClosure, "") //nolint:errcheck // it waits for the answer, which nobody needs
	})
}

func (c *Conn) read() {
	defer close(c.done)
	for {
		kind, packet, err := c.socket.Read(context.Background())
		switch {
		case err != nil:
			c.close(errLost)
		case kind != websocket.MessageBinary:
			c.close(errText)
		default:
			c.inbox.put(packet)
			continue
		}
		return
	}
}
