package ws

import (
	"context"
	"errors"
	"syscall/js"

	"github.com/boxfall/boxfall/netsync"
)

// maxArrivals is how many messages may wait behind a full inbox.
const maxArrivals = 1024

// A Conn is one of the browser's WebSockets, as a [netsync.Link].
//
// It calls the browser directly. A library that wraps these few calls links
// net/http and its cryptography, half a megabyte more for each player to load.
//
// The browser owns the socket's buffers and offers no way to stop reading. What
// bounds them is netsync: a server skips frames for a client that does not
// acknowledge, as in a hidden tab, and then drops it.
type Conn struct {
	socket   js.Value
	arrivals chan js.Value // a listener must not block, as the inbox may
	inbox    *inbox
	done     chan struct{}
}

var _ netsync.Link = (*Conn)(nil)

// Dial connects to a ws:// or wss:// URL. It blocks until the handshake is over
// or the context ends. Once Dial has returned, the context no longer matters.
func Dial(ctx context.Context, url string) (*Conn, error) {
	socket, err := newSocket(url)
	if err != nil {
		return nil, err
	}
	c := &Conn{socket: socket, arrivals: make(chan js.Value, maxArrivals), inbox: newInbox(), done: make(chan struct{})}
	opened := make(chan struct{})
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		switch event := args[0]; event.Get("type").String() {
		case "open":
			close(opened)
		case "close": // always the socket's last event
			close(c.arrivals)
		case "pagehide": // or a page kept for the Back button would stay, silent, until it timed out
			c.close(errLost)
		default:
			select {
			case c.arrivals <- event.Get("data"):
			default:
				c.close(errors.New("too many packets have gone unread"))
			}
		}
		return nil
	})
	socket.Set("binaryType", "arraybuffer")
	for _, event := range []string{"open", "message", "close"} {
		socket.Call("addEventListener", event, listener)
	}
	page := js.Global()
	if page.Get("addEventListener").IsUndefined() {
		page = socket // Node.js has no page, and a socket never hides
	}
	page.Call("addEventListener", "pagehide", listener)
	go func() {
		c.read()
		page.Call("removeEventListener", "pagehide", listener)
		listener.Release()
		close(c.done)
	}()

	select {
	case <-opened:
		return c, nil
	case <-c.done:
		// Browsers hide the cause from scripts on purpose.
		return nil, errors.New("the server is down, or does not accept this page")
	case <-ctx.Done():
		c.close(errClosed)
		return nil, ctx.Err()
	}
}

// newSocket turns what a browser throws, as for a malformed URL, into an error.
func newSocket(url string) (socket js.Value, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	return js.Global().Get("WebSocket").New(url), nil
}

// Send sends a copy of the packet. If the connection has ended the packet is
// dropped, and Receive tells why.
func (c *Conn) Send(packet []byte, _ bool) error {
	const open = 1
	if c.socket.Get("readyState").Int() == open {
		message := js.Global().Get("Uint8Array").New(len(packet))
		js.CopyBytesToJS(message, packet)
		c.socket.Call("send", message)
	}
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
	const normalClosure = 1000
	c.inbox.end(cause)
	c.socket.Call("close", normalClosure)
}

func (c *Conn) read() {
	var packet []byte
	for message := range c.arrivals {
		if message.Type() == js.TypeString {
			c.close(errText)
			continue
		}
		bytes := js.Global().Get("Uint8Array").New(message)
		if bytes.Length() > netsync.MaxServerPacket {
			c.close(errors.New("received a packet that is too large"))
			continue
		}
		packet = append(recycle(packet), make([]byte, bytes.Length())...)
		js.CopyBytesToGo(packet, bytes)
		c.inbox.put(packet)
	}
	c.inbox.end(errLost)
}
