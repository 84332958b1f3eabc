// Package reliable delivers packets once and in order over any link, and keeps them
// flowing when the link loses some.
//
// On an ordered link a packet goes as it is, or in pieces if it is large. On any
// other it is cut into symbols, which travel in datagrams beside repairs: linear
// combinations of the symbols not yet acknowledged, as in RFC 8681's sliding
// window code. The next repair to arrive replaces a lost symbol, with no round
// trip. What repairs cannot replace is sent again reliably.
//
// Each whole packet, piece and symbol takes the next number, and only a symbol's
// is written down. So before anything else is sent, every symbol must have been
// acknowledged or sent reliably; and the link may change its kind at any time.
package reliable

import (
	"errors"
	"time"
)

// A RawLink is netsync's.
type RawLink interface {
	Send(packet []byte, reliable bool) error
	Receive() ([]byte, error)
	Ordered() bool
	Close() error
}

// The first bytes that a Link keeps for itself. docs/reference/protocol.md has the rest.
const (
	kindDatagram = 0x10 + iota
	kindResent   // a datagram's layout, sent reliably
	kindPiece
	kindMore // piecesAGrant pieces have arrived
)

const (
	pieceSize    = 8 << 10
	piecesAGrant = 32
	maxPieces    = 4 * piecesAGrant // on their way
)

// ErrMalformed is the error for bytes that no Link sends.
var ErrMalformed = errors.New("malformed packet: a datagram or a piece is garbled or too large")

// Traffic counts what has crossed the link, repairs included.
type Traffic struct{ Packets, Bytes int64 }

func (t *Traffic) add(packet []byte) { t.Packets, t.Bytes = t.Packets+1, t.Bytes+int64(len(packet)) }

// A Link is a reliable link on top of a raw one. Until Start it passes packets through.
type Link struct {
	Raw            RawLink
	Sent, Received Traffic

	started bool
	now     time.Time
	err     error // of the first Send that failed
	sender
	receiver
}

// New returns a link that accepts packets of up to limit bytes.
func New(raw RawLink, limit int) *Link {
	return &Link{Raw: raw, sender: sender{roundTrip: firstRoundTrip}, receiver: receiver{limit: limit}}
}

// Start begins the numbering. Both ends must call it at the same place in the
// exchange of reliable packets.
func (l *Link) Start() { l.started = true }

// Begin sets the time, and how many of the link's packets Receive may take.
func (l *Link) Begin(now time.Time, packets int) { l.now, l.quota = now, packets }

// Close ends the link after all that has been sent.
func (l *Link) Close() error {
	l.pieces = -maxBacklog // no grant will come, so none is waited for
	l.sendBacklog()
	l.resend(len(l.unacked))
	return l.Raw.Close()
}

func (l *Link) transmit(packet []byte, reliable bool) {
	if l.err == nil {
		l.Sent.add(packet)
		l.err = l.Raw.Send(packet, reliable)
	}
}
