package rtc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strings"
	"unicode"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

const (
	// query is the parameter with which a client says that it understands
	// signals. A server that does not ignores it.
	query = "lane"

	// First bytes of packets. netsync leaves 0 to the link.
	linkPacket    = 0
	welcomePacket = 2

	maxSignal = 1024
)

func startsWith(packet []byte, first byte) bool { return len(packet) > 0 && packet[0] == first }

type signalKind uint8

// The server invites once. After that the client makes an offer whenever it wants
// a new lane, and each gets one answer or one refusal.
const (
	invitation signalKind = 1 + iota
	offer
	answer
	refusal
)

// A signal is a message about the lane, sent over the WebSocket. It holds the few
// facts that differ between sessions, and no SDP: an offer cannot name an address.
type signal struct {
	kind        signalKind
	credentials credentials // of an offer or an answer
	addr        netip.Addr  // of an answer; invalid if the server does not know its own
	port        uint16      // of an answer
	reason      string      // of a refusal
}

// credentials are what one end of a lane proves itself with.
type credentials struct {
	user, password string            // ICE's
	fingerprint    [sha256.Size]byte // of the DTLS certificate
}

// valid reports whether the strings are as RFC 8839 allows, and so safe to put into SDP.
func (c credentials) valid() bool {
	const iceChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	return len(c.user) >= 4 && len(c.password) >= 22 && max(len(c.user), len(c.password)) <= 256 &&
		strings.Trim(c.user+c.password, iceChars) == ""
}

func (s signal) encode() []byte {
	b := []byte{linkPacket, byte(s.kind)}
	if c := s.credentials; s.kind == offer || s.kind == answer {
		b = wire.AppendBytes(wire.AppendBytes(wire.AppendBytes(b, c.user), c.password), c.fingerprint[:])
	}
	if s.kind == answer {
		b = wire.AppendUint(wire.AppendBytes(b, s.addr.AsSlice()), s.port)
	}
	return append(b, s.reason...)
}

// decodeSignal ignores bytes after those that it knows, which leaves room for more.
func decodeSignal(packet []byte) (s signal, err error) {
	r := wire.NewReader(packet[1:])
	switch s.kind = signalKind(r.UpTo(math.MaxInt8)); {
	case len(packet) > maxSignal:
		r.Fail(fmt.Errorf("it has %d bytes, and the limit is %d", len(packet), maxSignal))
	case s.kind == offer || s.kind == answer:
		c := &s.credentials
		c.user, c.password = string(r.Bytes()), string(r.Bytes())
		if copy(c.fingerprint[:], r.Bytes()) != len(c.fingerprint) || !c.valid() {
			r.Fail(errors.New("its credentials are not ICE's and DTLS's"))
		}
		if s.kind == answer {
			s.addr, _ = netip.AddrFromSlice(r.Bytes())
			s.port = uint16(r.UpTo(math.MaxUint16))
		}
	case s.kind == refusal:
		s.reason = strings.Join(strings.FieldsFunc(string(r.Rest()), unicode.IsControl), " ")
	case s.kind != invitation:
		r.Fail(errors.New("its kind is unknown"))
	}
	if r.Err() != nil {
		return signal{}, fmt.Errorf("rtc: malformed signal: %w", r.Err())
	}
	return s, nil
}
