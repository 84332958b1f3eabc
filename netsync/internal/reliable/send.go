package reliable

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

const (
	usualDatagram = 1150 // for a link that does not say
	maxHeader     = 28   // of a datagram, with that of a symbol and of a repair
	maxUnacked    = 400  // symbols; the receiver has room for them all
	maxBacklog    = 32 << 20

	ackDelay       = 40 * time.Millisecond
	tailDelay      = 20 * time.Millisecond
	tailRepairs    = 2
	maxRoundTrip   = time.Second
	firstRoundTrip = 300 * time.Millisecond
)

var errBacklog = errors.New("the other end is not keeping up: 32 MiB are waiting")

type sender struct {
	next    uint64   // the number of whatever is sent next
	unacked []symbol // those just below next that have not gone reliably either
	buffers buffers

	out     []byte // the datagram being made
	serial  uint8  // of that datagram
	sentAt  time.Time
	typical int     // a packet's size, smoothed
	credit  float64 // repairs that are due
	tails   int     // repairs to send if no symbol follows soon

	peerLoss  float64 // the share of our datagrams that are lost
	roundTrip time.Duration
	resentAt  time.Time // when the oldest resending that is unacknowledged went,
	resentEnd uint64    // and the number after it; 0 for none

	pieces     int // sent and not yet granted
	backlog    []remainder
	backlogged int // bytes
}

type symbol struct {
	data   []byte // its length times 2, plus 1 if it ends a packet; then its bytes
	sentAt time.Time
}

// A remainder is what has yet to be sent of a packet.
type remainder struct {
	data  []byte
	total int
}

// Send queues a copy of the packet. After Start every packet arrives, and
// reliable only says that its loss must be repaired even if nothing follows it.
func (l *Link) Send(packet []byte, reliable bool) error {
	switch {
	case !l.started:
		l.transmit(packet, reliable)
	case len(l.backlog) > 0:
		l.postpone(remainder{packet, len(packet)})
	case l.Raw.Ordered() || len(packet) > pieceSize || len(l.unacked) >= maxUnacked:
		if rest := l.sendReliably(remainder{packet, len(packet)}); len(rest.data) > 0 {
			l.postpone(rest)
		}
	default:
		l.sendSymbols(packet)
		if reliable {
			l.tails = tailRepairs
		}
	}
	return l.err
}

// Flush sends what time has made due. Call it after each round of Sends.
func (l *Link) Flush() error {
	if len(l.unacked) == 0 && !l.ackDue || !l.started {
		return l.err
	}
	timeout := l.roundTrip*3/2 + 100*time.Millisecond
	overdue := 0
	for overdue < len(l.unacked) && (l.now.Sub(l.unacked[overdue].sentAt) > timeout || l.Raw.Ordered()) {
		overdue++
	}
	l.resend(overdue)
	switch quiet := l.now.Sub(l.sentAt); {
	case l.ackDue && l.ackReliably:
		l.beginDatagram(kindResent, l.next)
		l.endDatagram()
	case (l.tails > 0 || l.credit >= 1 && l.peerLoss > 0) && len(l.unacked) > 0 && quiet >= tailDelay:
		l.tails, l.credit = max(l.tails-1, 0), max(l.credit-1, 0)
		l.sendRepair()
	case l.ackDue && quiet >= ackDelay:
		l.beginDatagram(kindDatagram, l.next)
		l.endDatagram()
	}
	return l.err
}

// sendReliably sends a packet, or as many of its pieces as may go.
func (l *Link) sendReliably(r remainder) remainder {
	l.resend(len(l.unacked))
	if r.total <= pieceSize {
		l.next++
		l.transmit(r.data, true)
		return remainder{}
	}
	for len(r.data) > 0 && l.pieces < maxPieces {
		n := min(len(r.data), pieceSize)
		l.out = append(wire.AppendUint(append(l.out[:0], kindPiece), r.total), r.data[:n]...)
		l.next, l.pieces, r.data = l.next+1, l.pieces+1, r.data[n:]
		l.transmit(l.out, true)
	}
	return r
}

func (l *Link) postpone(r remainder) {
	if l.backlogged+len(r.data) > maxBacklog {
		l.err = errBacklog
		return
	}
	l.backlog, l.backlogged = append(l.backlog, remainder{bytes.Clone(r.data), r.total}), l.backlogged+len(r.data)
}

func (l *Link) sendBacklog() {
	sent := 0
	for ; sent < len(l.backlog); sent++ {
		rest := l.sendReliably(l.backlog[sent])
		l.backlogged -= len(l.backlog[sent].data) - len(rest.data)
		if len(rest.data) > 0 {
			l.backlog[sent] = rest
			break
		}
	}
	l.backlog = slices.Delete(l.backlog, 0, sent)
}

func (l *Link) datagramSize() int {
	if sized, ok := l.Raw.(interface{ MaxDatagram() int }); ok {
		return max(min(sized.MaxDatagram(), maxSymbol), 4*maxHeader)
	}
	return usualDatagram
}

// sendSymbols cuts a packet into equal symbols. A repair is as long as the
// longest that it covers, so a symbol is not much longer than the typical packet.
func (l *Link) sendSymbols(packet []byte) {
	size := l.datagramSize()
	l.typical += (len(packet) - l.typical) / 4
	longest := min(max(l.typical*5/4, 2*maxHeader), size-maxHeader)
	first := l.next
	l.beginDatagram(kindDatagram, first)
	for left := (len(packet) + longest - 1) / longest; left > 0; left-- {
		n := (len(packet) + left - 1) / left
		head := n << 1
		if left == 1 {
			head |= 1
		}
		data := append(wire.AppendUint(l.buffers.get(), head), packet[:n]...)
		if len(l.out)+len(data) > size {
			l.endDatagram()
			first = l.next
			l.beginDatagram(kindDatagram, first)
		}
		l.out, packet = append(l.out, data...), packet[n:]
		l.unacked, l.next = append(l.unacked, symbol{data, l.now}), l.next+1
		l.credit += l.redundancy(len(data))
	}
	// A repair is no use for the symbols that share its datagram, so it covers the earlier ones.
	covered, length := l.covered(first)
	fits := len(l.out)+2+length <= size
	if len(covered) == 0 && fits {
		l.credit = min(l.credit, 1)
	} else if l.credit >= 1 && fits {
		l.credit--
		l.appendRepair(covered, first)
	}
	l.endDatagram()
	for ; l.credit >= 2 || l.credit >= 1 && !fits; l.credit-- {
		l.sendRepair()
	}
}

// redundancy returns how many repairs a symbol earns. With r of them a loss is
// replaced within 1/r symbols, so the more often that happens, the higher r is. A
// repair that is no longer than a datagram's IP and UDP headers always goes.
func (l *Link) redundancy(length int) float64 {
	if length <= 28 {
		return 1
	}
	return min(0.25+15*l.peerLoss, 1)
}

// covered returns the symbols that a repair ending before a number combines, and its length.
func (l *Link) covered(end uint64) (symbols []symbol, length int) {
	last := len(l.unacked) - int(l.next-end)
	symbols = l.unacked[max(last-window, 0):last]
	for _, s := range symbols {
		length = max(length, len(s.data))
	}
	return symbols, length
}

func (l *Link) appendRepair(symbols []symbol, end uint64) {
	sum := l.buffers.get()
	for i, s := range symbols {
		sum = addMultiple(sum, s.data, factor(l.serial, end-uint64(len(symbols)-i)))
	}
	l.out = append(append(l.out, 0, byte(len(symbols))), sum...)
	l.buffers.put(sum)
}

func (l *Link) sendRepair() {
	symbols, _ := l.covered(l.next)
	l.beginDatagram(kindDatagram, l.next)
	l.appendRepair(symbols, l.next)
	l.endDatagram()
}

// resend sends the oldest n symbols reliably.
func (l *Link) resend(n int) {
	oldest := l.next - uint64(len(l.unacked))
	for i := 0; i < n; {
		l.beginDatagram(kindResent, oldest+uint64(i))
		for ; i < n && len(l.out) < pieceSize; i++ {
			l.out = append(l.out, l.unacked[i].data...)
		}
		l.endDatagram()
	}
	if n > 0 && l.resentEnd == 0 {
		l.resentAt, l.resentEnd = l.now, oldest+uint64(n)
	}
	l.forget(n)
}

func (l *Link) beginDatagram(kind byte, first uint64) {
	l.out = append(l.out[:0], kind, l.serial, byte(l.loss*255+0.5))
	l.out = wire.AppendUint(wire.AppendUint(l.out, l.decoder.next), first)
}

func (l *Link) endDatagram() {
	reliable := l.out[0] == kindResent
	if !reliable {
		l.serial++
	}
	l.sentAt, l.ackDue, l.ackReliably = l.now, l.ackReliably && !reliable, l.ackReliably && !reliable
	l.transmit(l.out, reliable)
}

// acknowledge notes that the other end has everything below a number. A resending
// is timed too, or a timeout shorter than the round trip could never grow.
func (l *Link) acknowledge(below uint64) {
	if l.resentEnd != 0 && below >= l.resentEnd {
		l.measure(l.resentAt)
		l.resentEnd = 0
	}
	if oldest := l.next - uint64(len(l.unacked)); below > oldest && below <= l.next {
		l.measure(l.unacked[below-oldest-1].sentAt)
		l.forget(int(below - oldest))
	}
}

// measure follows a shorter round trip quickly, so that a queue that has gone delays no resending.
func (l *Link) measure(sentAt time.Time) {
	miss := min(l.now.Sub(sentAt), maxRoundTrip) - l.roundTrip
	l.roundTrip += min(miss/8, miss/3)
}

func (l *Link) forget(n int) {
	for _, s := range l.unacked[:n] {
		l.buffers.put(s.data)
	}
	l.unacked = slices.Delete(l.unacked, 0, n)
}
