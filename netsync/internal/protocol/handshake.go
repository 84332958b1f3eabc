package protocol

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

const (
	magic   = "netsync"
	version = 3 // a client of any other is refused
)

// A Hello is a client's first packet.
type Hello struct {
	Token string
	Data  []byte // the application's
}

// Packet returns the hello as it is sent.
func (h Hello) Packet() []byte {
	b := wire.AppendUint(append([]byte{PacketHello}, magic...), version)
	return append(wire.AppendBytes(b, h.Token), h.Data...)
}

// A VersionError is the version of a client that speaks another.
type VersionError uint64

func (theirs VersionError) Error() string {
	older := "client"
	if theirs > version {
		older = "server"
	}
	return fmt.Sprintf("the client speaks protocol version %d, and the server version %d: update the %s", uint64(theirs), version, older)
}

// ReadHello reads the version before it judges the rest, which is that version's to define.
func ReadHello(packet []byte) (Hello, error) {
	rest, ok := bytes.CutPrefix(packet[min(len(packet), 1):], []byte(magic))
	r := wire.NewReader(rest)
	if theirs := r.Uint(); ok && r.Err() == nil && theirs != version {
		return Hello{}, VersionError(theirs)
	}
	token := string(r.Bytes())
	if !ok || r.Err() != nil || packet[0] != PacketHello {
		return Hello{}, errors.New("that is not a netsync client's greeting")
	}
	return Hello{token, bytes.Clone(r.Rest())}, nil
}

// NonceSize is the length of a challenge.
const NonceSize = 32

// Prove returns the answer to a challenge, which is empty for no password.
func Prove(password string, nonce []byte) []byte {
	if password == "" {
		return nil
	}
	mac := hmac.New(sha256.New, []byte(password))
	mac.Write([]byte(magic))
	mac.Write(nonce)
	return mac.Sum(nil)
}

// A Welcome tells a client that it is in.
type Welcome struct {
	Player, Connection uint32
	TickRate           int
	IsPeer, Relay      bool
	Reply              []byte // the application's
}

// Packet returns the welcome as it is sent.
func (w Welcome) Packet() []byte {
	b := wire.AppendUint(wire.AppendUint([]byte{PacketWelcome}, w.Player), w.Connection)
	b = wire.AppendBool(wire.AppendBool(wire.AppendUint(b, w.TickRate), w.IsPeer), w.Relay)
	return append(b, w.Reply...)
}

// ReadWelcome reads what follows a welcome's first byte.
func ReadWelcome(r *wire.Reader) Welcome {
	w := Welcome{
		Player: uint32(r.UpTo(math.MaxUint32)), Connection: uint32(r.UpTo(MaxConnection)), TickRate: int(r.UpTo(MaxTickRate)),
		IsPeer: r.UpTo(1) == 1, Relay: r.UpTo(1) == 1, Reply: bytes.Clone(r.Rest()),
	}
	if w.Player == 0 || w.TickRate == 0 {
		r.Fail(errors.New("a welcome needs a player and a tick rate"))
	}
	return w
}

// MaxDeclarations is the most that a client will be offered.
const MaxDeclarations = 4096

// An Offer is one of the server's declarations.
type Offer struct {
	Name      string
	Signature []string
}

// Append adds the offer to a packet of them.
func (o Offer) Append(b []byte) []byte {
	b = wire.AppendUint(wire.AppendBytes(b, o.Name), len(o.Signature))
	for _, line := range o.Signature {
		b = wire.AppendBytes(b, line)
	}
	return b
}

// ReadOffer is the inverse of Append.
func ReadOffer(r *wire.Reader) Offer {
	o := Offer{Name: string(r.Bytes())}
	for lines := r.Uint(); lines > 0 && r.Err() == nil; lines-- {
		o.Signature = append(o.Signature, string(r.Bytes()))
	}
	return o
}

// MaxReason bounds the reason for a goodbye or a refusal, in bytes.
const MaxReason = 512

// CleanReason makes another machine's text safe to show and to log.
func CleanReason(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), MaxReason)], "")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
