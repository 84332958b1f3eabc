package server

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"io"
	"net/netip"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A visitor is a connection on its way to a room, or in one.
type visitor struct {
	netsync.Link
	addr      netip.Addr
	room      string
	unwelcome error  // why the lobby must refuse it, if it must
	greeting  []byte // heard by the lobby, and to be heard again by the room
	onClose   func()
}

func (v *visitor) Receive() ([]byte, error) {
	if greeting := v.greeting; greeting != nil {
		v.greeting = nil
		return greeting, nil
	}
	return v.Link.Receive()
}

func (v *visitor) Close() error {
	if v.onClose != nil {
		v.onClose()
	}
	return v.Link.Close()
}

// The lobby hears each greeting before any room does, so that a stranger without
// the password can neither open a room nor cost one any time. It is a netsync
// server with nothing in it: that gives it the handshake, the time limit and a
// way of refusing that every client understands.
type lobby struct {
	server   *Server
	arrivals chan *visitor
	desk     *netsync.Server
	waiting  int
}

func newLobby(s *Server) *lobby {
	l := &lobby{server: s, arrivals: make(chan *visitor)}
	l.desk = netsync.NewServer(rules.Schema, netsync.ServerConfig{
		Admit:   l.admit,
		Logger:  s.log,
		Timeout: s.config.timing.handshake,
	})
	return l
}

func (l *lobby) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-l.server.stopping:
			return
		case v := <-l.arrivals:
			if l.waiting == 0 {
				timer.Reset(0) // an empty lobby does not tick
			}
			l.receive(v)
		case <-timer.C:
			if next := l.desk.Update(time.Now()); l.waiting > 0 {
				timer.Reset(time.Until(next))
			}
		}
	}
}

func (l *lobby) receive(v *visitor) {
	l.waiting++
	l.desk.Accept(&interview{visitor: v, lobby: l})
}

func (l *lobby) admit(link netsync.Link, greeting []byte) (netsync.Admission, error) {
	i, ok := link.(*interview)
	if !ok {
		return netsync.Admission{}, errors.New("not a visitor")
	}
	err := l.check(i.visitor, greeting)
	if err == nil {
		i.visitor.greeting = i.heard
		err = l.server.enter(i.visitor)
	}
	i.passed = err == nil
	errors.As(err, &i.refusal)
	return netsync.Admission{}, err
}

func (l *lobby) check(v *visitor, greeting []byte) error {
	if v.unwelcome != nil {
		return v.unwelcome
	}
	hello, err := rules.DecodeHello(greeting)
	switch password := l.server.config.Password; {
	case err != nil:
		return refusal{badHandshake, err.Error()}
	case password == "" || samePassword(hello.Password, password):
		return nil
	case hello.Password == "":
		return refusal{wrongPassword, "this server needs a password"}
	default:
		return refusal{wrongPassword, "wrong password"}
	}
}

// samePassword compares digests, so that its time does not tell the length either.
func samePassword(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

// An interview is the lobby's link to a visitor. It keeps the greeting, and once
// the visitor has passed it plays dead: the connection is the room's from then on.
type interview struct {
	visitor *visitor
	lobby   *lobby
	heard   []byte
	passed  bool
	refusal refusal
	closed  bool
}

func (i *interview) Receive() ([]byte, error) {
	if i.passed {
		return nil, io.EOF
	}
	packet, err := i.visitor.Link.Receive()
	if packet != nil {
		i.heard = bytes.Clone(packet)
	}
	return packet, err
}

func (i *interview) Send(packet []byte, reliable bool) error {
	if i.passed {
		return nil
	}
	return i.visitor.Send(packet, reliable)
}

func (i *interview) Ordered() bool { return true }

func (i *interview) Close() error {
	if i.closed {
		return nil
	}
	i.closed = true
	i.lobby.waiting--
	if i.passed {
		return nil
	}
	if i.refusal.text == "" {
		i.refusal = refusal{badHandshake, "no greeting in time, or one in another protocol or version"}
	}
	i.lobby.server.refused(i.refusal, i.visitor.addr)
	return i.visitor.Close()
}
