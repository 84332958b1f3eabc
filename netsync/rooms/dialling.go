package rooms

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/ws"
)

const (
	dialTimeout = 6 * time.Second
	lingerTime  = 300 * time.Millisecond
)

// Dialling runs dial on a goroutine, and returns at once a link that can be used
// meanwhile. If the dial fails, or takes over 6 seconds, the link ends with the cause.
func Dialling(dial func(context.Context) (netsync.Link, error)) netsync.Link {
	wanted, cancel := context.WithCancel(context.Background())
	outcome := make(chan dialled)
	go func() {
		ctx, cancel := context.WithTimeout(wanted, dialTimeout)
		defer cancel()
		link, err := dial(ctx)
		if err != nil {
			link, err = nil, simplify(err)
		}
		select {
		case outcome <- dialled{link, err}:
		case <-wanted.Done():
			if link != nil {
				_ = link.Close()
			}
		}
	}()
	return &dialling{cancel: cancel, outcome: outcome}
}

func dialWebSocket(url string) netsync.Link {
	return Dialling(func(ctx context.Context) (netsync.Link, error) { return ws.Dial(ctx, url) })
}

type dialling struct {
	cancel  context.CancelFunc
	outcome chan dialled // unbuffered, so that a connection always has one owner
	dialled
	early [][]byte // sent before there was a connection: the greeting
}

type dialled struct {
	link netsync.Link
	err  error
}

var errSilent = errors.New("the server is not answering")

// simplify cuts a network error down to the part that tells a person something.
func simplify(err error) error {
	var (
		lookup *net.DNSError
		call   *os.SyscallError
	)
	switch {
	case errors.As(err, &lookup):
		return errors.New("its name was not found: " + lookup.Err)
	case os.IsTimeout(err):
		return errSilent
	case errors.As(err, &call):
		return errors.New(call.Err.Error() + " (is the server running?)")
	}
	return err
}

// suggestScheme adds the remedy when only one end speaks TLS. It goes by the
// error's text, since its type would link crypto/tls into a browser client.
func suggestScheme(url string, err error) error {
	switch {
	case strings.Contains(err.Error(), "does not look like a TLS handshake"):
		return errors.New("it does not speak TLS (try http:// in place of https://)")
	case strings.HasPrefix(url, "ws:") && strings.Contains(err.Error(), "HTTP 400"):
		return fmt.Errorf("%w (if it uses TLS, begin the address with https://)", err)
	}
	return err
}

func (d *dialling) Send(packet []byte, reliable bool) error {
	if d.link != nil {
		return d.link.Send(packet, reliable)
	}
	d.early = append(d.early, bytes.Clone(packet))
	return nil
}

func (d *dialling) Receive() ([]byte, error) {
	if d.link != nil {
		packet, err := d.link.Receive()
		d.err = err
		return packet, err
	}
	select {
	case d.dialled = <-d.outcome:
		for _, packet := range d.early {
			if d.err == nil {
				d.err = d.link.Send(packet, true)
			}
		}
		d.early = nil
	default:
	}
	return nil, d.err
}

func (d *dialling) Ordered() bool { return d.link == nil || d.link.Ordered() }

func (d *dialling) MaxDatagram() int {
	if link, ok := d.link.(interface{ MaxDatagram() int }); ok {
		return link.MaxDatagram()
	}
	return 0
}

func (d *dialling) LastWasDatagram() bool {
	link, ok := d.link.(interface{ LastWasDatagram() bool })
	return ok && link.LastWasDatagram()
}

func (d *dialling) Close() error {
	d.cancel()
	if d.link == nil {
		return nil
	}
	return d.link.Close()
}

// linger gives a closed link a moment to deliver its goodbye.
func (d *dialling) linger() {
	if link, ok := d.link.(interface{ Done() <-chan struct{} }); ok {
		select {
		case <-link.Done():
		case <-time.After(lingerTime):
		}
	}
}
