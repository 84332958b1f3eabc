package netsync

import (
	"bytes"
	"errors"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A Greeting is a client's first packet, read before the client has a room. With
// it a lobby can check a password, or choose a room, and then call [Server.Join].
type Greeting struct {
	Hello []byte // the client's [ClientConfig.Hello]

	link    Link
	token   string
	version int
}

// ReadGreeting returns a new link's greeting, or nil if it has yet to come. After
// an error, tell the client with [Refuse].
func ReadGreeting(link Link) (*Greeting, error) {
	packet, err := link.Receive()
	if packet == nil || err != nil {
		return nil, err
	}
	return parseGreeting(link, packet)
}

// Refuse tells a client that is in no room why it is not let in, and closes its link.
func Refuse(link Link, reason string) { sayGoodbye(link, reason) }

func appendGreeting(b []byte, token string, hello []byte) []byte {
	if token == "" {
		b = appendVersion(append(append(b, packetHello), magic...))
	} else {
		b = wire.AppendBytes(appendVersion(append(append(b, packetTokenHello), magic...)), token)
	}
	return append(b, hello...)
}

var errNoGreeting = errors.New("that is not a netsync client's greeting")

func parseGreeting(link Link, packet []byte) (*Greeting, error) {
	if len(packet) == 0 || packet[0] != packetHello && packet[0] != packetTokenHello {
		return nil, errNoGreeting
	}
	rest, ok := bytes.CutPrefix(packet[1:], []byte(magic))
	r := wire.NewReader(rest)
	version, err := readVersion(&r)
	if ok && err != nil {
		return nil, err
	}
	g := &Greeting{link: link, version: version}
	if packet[0] == packetTokenHello {
		g.token = string(r.Bytes())
	}
	if !ok || r.Err() != nil {
		return nil, errNoGreeting
	}
	g.Hello = bytes.Clone(r.Rest())
	return g, nil
}
