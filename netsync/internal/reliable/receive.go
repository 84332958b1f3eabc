package reliable

import (
	"encoding/binary"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

type receiver struct {
	limit   int // of a packet's size
	quota   int // of the link's packets, until the next Begin
	decoder decoder

	partial  []byte // of the packet that is arriving
	total    int    // its size, if it comes in pieces
	received int    // pieces

	ackDue      bool
	ackReliably bool // the sender has had to resend, so datagrams may not be getting through

	newest  uint8  // of the datagrams' serials
	missing uint32 // a bit for each of the 32 up to that one
	loss    float64
}

// Progress returns how much has come of a packet that is arriving in pieces, and
// its size. Both are 0 if there is none.
func (l *Link) Progress() (arrived, total int) { return min(len(l.partial), l.total), l.total }

// Receive returns the next packet, which is valid until the next call, or nil.
func (l *Link) Receive() ([]byte, error) {
	for {
		if symbol := l.nextSymbol(); symbol != nil {
			head, n := binary.Uvarint(symbol)
			if n <= 0 || head>>1 > uint64(len(symbol)-n) || len(l.partial) > pieceSize {
				return nil, ErrMalformed
			}
			l.partial = append(l.partial, symbol[n:][:head>>1]...)
			if head&1 != 0 {
				return l.takePacket(), nil
			}
			continue
		}
		if l.quota == 0 {
			return nil, nil
		}
		packet, err := l.Raw.Receive()
		if packet == nil || err != nil {
			return nil, err
		}
		l.quota--
		l.Received.add(packet)
		if len(packet) == 0 || packet[0] < kindDatagram || packet[0] > kindMore {
			if l.started {
				l.decoder.advance()
			}
			return packet, nil
		}
		r := wire.NewReader(packet[1:])
		switch packet[0] {
		case kindMore:
			l.pieces = max(l.pieces-piecesAGrant, 0)
			l.sendBacklog()
		case kindPiece:
			if l.addPiece(&r) {
				return l.takePacket(), nil
			}
		default:
			l.addDatagram(&r, packet[0] == kindResent)
		}
		if r.Err() != nil {
			return nil, ErrMalformed
		}
	}
}

// nextSymbol holds back the datagrams that have overtaken the handshake.
func (l *Link) nextSymbol() []byte {
	if !l.started {
		return nil
	}
	return l.decoder.take()
}

func (l *Link) takePacket() []byte {
	packet := l.partial
	l.partial, l.total = l.partial[:0], 0
	if cap(packet) > piecesAGrant*pieceSize {
		l.partial = nil
	}
	return packet
}

// addPiece reports whether the piece is its packet's last.
func (l *Link) addPiece(r *wire.Reader) bool {
	l.total = int(r.UpTo(uint64(l.limit)))
	if !l.started || r.Len() == 0 || len(l.partial)+r.Len() > l.total {
		r.Fail(ErrMalformed)
		return false
	}
	l.partial = append(l.partial, r.Rest()...)
	l.decoder.advance()
	l.received++
	if l.received%piecesAGrant == 0 {
		l.transmit([]byte{kindMore}, true)
	}
	return len(l.partial) == l.total
}

func (l *Link) addDatagram(r *wire.Reader, resent bool) {
	serial, loss, ack, first := r.Byte(), r.Byte(), r.Uint(), r.UpTo(1<<62)
	l.peerLoss = float64(loss) / 255
	l.acknowledge(ack)
	if !resent {
		l.countLoss(serial)
	}
	if r.Len() > 0 {
		l.ackDue, l.ackReliably = true, l.ackReliably || resent
	}
	items := r.Rest()
	for number := first; len(items) > 0; number++ {
		head, n := binary.Uvarint(items)
		switch size := uint64(n) + head>>1; {
		case items[0] == 0 && len(items) > 2 && len(items) <= 2+maxSymbol && uint64(items[1]) <= min(window, first):
			l.decoder.addRepair(serial, first, int(items[1]), items[2:])
			return
		case n > 0 && head > 1 && size <= uint64(min(len(items), maxSymbol)):
			l.decoder.addSymbol(number, items[:size])
			items = items[size:]
		default:
			r.Fail(ErrMalformed)
			return
		}
	}
}

// countLoss takes a datagram for lost once 32 later ones have been sent.
func (l *Link) countLoss(serial uint8) {
	for ; int8(serial-l.newest) > 0; l.newest++ {
		l.loss += (float64(l.missing>>31) - l.loss) / 256
		l.missing = l.missing<<1 | 1
	}
	l.missing &^= 1 << (l.newest - serial)
}
