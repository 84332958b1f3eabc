package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync/ws"
)

const (
	dialTimeout = 6 * time.Second
	lingerTime  = 300 * time.Millisecond
)

// A link is a WebSocket that can be used while it is still being dialled. So a
// player exists from the first frame, and a failed dial is just a link that ends.
type link struct {
	cancel  context.CancelFunc
	outcome chan dialled // unbuffered, so that a connection always has one owner
	dialled
	early [][]byte // sent before there was a connection: the greeting
}

type dialled struct {
	conn *ws.Conn
	err  error
}

func dial(url string) *link {
	wanted, cancel := context.WithCancel(context.Background())
	outcome := make(chan dialled)
	go func() {
		ctx, cancel := context.WithTimeout(wanted, dialTimeout)
		defer cancel()
		conn, err := ws.Dial(ctx, url)
		select {
		case outcome <- dialled{conn, suggestScheme(url, simplify(err))}:
		case <-wanted.Done():
			if conn != nil {
				_ = conn.Close()
			}
		}
	}()
	return &link{cancel: cancel, outcome: outcome}
}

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
// error's text, since its type would link crypto/tls into the browser client.
func suggestScheme(url string, err error) error {
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "does not look like a TLS handshake"):
		return errors.New("it does not speak TLS (try http:// in place of https://)")
	case strings.HasPrefix(url, "ws:") && strings.Contains(err.Error(), "HTTP 400"):
		return fmt.Errorf("%w (if it uses TLS, begin the address with https://)", err)
	}
	return err
}

func (l *link) Send(packet []byte, reliable bool) error {
	if l.conn != nil {
		return l.conn.Send(packet, reliable)
	}
	l.early = append(l.early, bytes.Clone(packet))
	return nil
}

func (l *link) Receive() ([]byte, error) {
	if l.conn != nil {
		packet, err := l.conn.Receive()
		l.err = err
		return packet, err
	}
	select {
	case l.dialled = <-l.outcome:
		for _, packet := range l.early {
			if l.err == nil {
				l.err = l.conn.Send(packet, true)
			}
		}
		l.early = nil
	default:
	}
	return nil, l.err
}

func (l *link) Ordered() bool { return true }

func (l *link) Close() error {
	l.cancel()
	if l.conn == nil {
		return nil
	}
	return l.conn.Close()
}

// linger gives a closed link a moment to deliver its goodbye.
func (l *link) linger() {
	if l.conn != nil {
		select {
		case <-l.conn.Done():
		case <-time.After(lingerTime):
		}
	}
}
