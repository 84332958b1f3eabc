package netsync

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A Greeting is a client's first packet, read before the client has a room. With
// it a lobby can check a password, or choose a room, and then call [Server.Join].
type Greeting struct {
	Hello []byte // the client's [ClientConfig.Hello]

	link  Link
	token string

	nonce    []byte // nil until the client is challenged
	proof    []byte // empty if it has no password
	answered bool
}

// ReadGreeting returns a new link's greeting, or nil if it has yet to come. After
// an error, tell the client with [RefuseWith].
func ReadGreeting(link Link) (*Greeting, error) {
	packet, err := link.Receive()
	if packet == nil || err != nil {
		return nil, err
	}
	return parseGreeting(link, packet)
}

// Refuse tells a client that is in no room why it is not let in, and closes its link.
func Refuse(link Link, reason string) { sayGoodbye(link, errors.New(reason)) }

// RefuseWith is Refuse with an error's text. If that wraps [ErrVersion], [ErrPassword],
// [ErrKicked] or [ErrReplaced], so will the client's.
func RefuseWith(link Link, cause error) { sayGoodbye(link, cause) }

// CheckPassword challenges the client to prove that it knows a password, and reports
// whether it has. Call it again until it is true, or fails as with [ErrPassword].
// Every client knows the empty password, and is not asked for it.
func (g *Greeting) CheckPassword(password string) (proved bool, err error) {
	switch {
	case password == "" || g.answered:
	case g.nonce == nil:
		return false, g.link.Send(g.challenge(), true)
	default:
		packet, err := g.link.Receive()
		if packet == nil || err != nil {
			return false, err
		}
		if err := g.takeProof(packet); err != nil {
			return false, err
		}
	}
	err = g.verify(password)
	return err == nil, err
}

func (g *Greeting) challenge() []byte {
	g.nonce = make([]byte, nonceSize)
	_, _ = rand.Read(g.nonce) // it never fails
	return append([]byte{packetChallenge}, g.nonce...)
}

func (g *Greeting) takeProof(packet []byte) error {
	proof, ok := bytes.CutPrefix(packet, []byte{packetProof})
	if !ok {
		return errors.New("the client did not answer the challenge")
	}
	g.proof, g.answered = bytes.Clone(proof), true
	return nil
}

func (g *Greeting) verify(password string) error {
	switch {
	case password == "":
	case len(g.proof) == 0:
		return &Refusal{Reason: "this server needs a password", code: ErrPassword}
	case !hmac.Equal(g.proof, prove(password, g.nonce)):
		return &Refusal{Reason: "wrong password", code: ErrPassword}
	}
	return nil
}

var errNoGreeting = errors.New("that is not a netsync client's greeting")

// parseGreeting reads the version before it judges the rest, which is that version's to define.
func parseGreeting(link Link, packet []byte) (*Greeting, error) {
	rest, ok := bytes.CutPrefix(packet[min(len(packet), 1):], []byte(magic))
	r := wire.NewReader(rest)
	if theirs := r.Uint(); ok && r.Err() == nil && theirs != version {
		older := "client"
		if theirs > version {
			older = "server"
		}
		reason := fmt.Sprintf("the client speaks protocol version %d, and the server version %d: update the %s", theirs, version, older)
		return nil, &Refusal{Reason: reason, code: ErrVersion}
	}
	token := string(r.Bytes())
	if !ok || r.Err() != nil || packet[0] != packetHello {
		return nil, errNoGreeting
	}
	return &Greeting{Hello: bytes.Clone(r.Rest()), link: link, token: token}, nil
}
