package netsync

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/reliable"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// MaxClientPacket is the size that no packet from a client exceeds, and
// MaxServerPacket the same for a server. A transport may refuse larger ones.
const (
	MaxClientPacket = 64 << 10
	MaxServerPacket = 16 << 20
)

// A Link carries packets between one client and one server. Package ws has one
// for WebSockets, and package simnet has simulated ones. No method may block.
type Link interface {
	// Send queues a copy of the packet. Reliable packets must arrive once and
	// in order. The others may be lost, duplicated or reordered.
	Send(packet []byte, reliable bool) error

	// Receive returns the next packet, or nil if none is waiting. The packet
	// is valid until the next call. Once the link has ended and every packet
	// has been read, Receive returns the cause.
	Receive() ([]byte, error)

	// Ordered reports whether every packet is reliable, as over TCP. The answer
	// may change at any time, and need not be the other end's.
	Ordered() bool

	// Close ends the link after the packets already queued.
	Close() error
}

// A DatagramLink is a Link that knows its packet size. Any other is taken to carry 1150 bytes.
type DatagramLink interface {
	Link

	// MaxDatagram returns the size that no packet is to exceed unless it is
	// reliable. It should be at least 112; more than 1200 is not used.
	MaxDatagram() int
}

// Errors wrap these, so test for them with errors.Is.
var (
	ErrNotAllowed = errors.New("not allowed")
	ErrTooLarge   = errors.New("too large")
	ErrGone       = errors.New("the object is gone")
	ErrNotJoined  = errors.New("the client has not joined")
	ErrTimeout    = errors.New("timed out")
)

// The [*Refusal] that ends a connection wraps one of these if connecting again
// would not help.
var (
	ErrVersion  = errors.New("the client and the server speak different protocols")
	ErrPassword = errors.New("the password is missing or wrong")
	ErrKicked   = errors.New("the player was removed from the room")
	ErrReplaced = errors.New("this player has joined from somewhere else")
)

// A Refusal is the other side's no: to a connection, a spawn, a write or a
// request for ownership.
type Refusal struct {
	By     PlayerID // Nobody for the server
	Reason string   // one line of at most 512 bytes

	code error
}

func (r *Refusal) Error() string { return r.Reason }

// Unwrap returns [ErrVersion], [ErrPassword], [ErrKicked], [ErrReplaced] or nil.
func (r *Refusal) Unwrap() error { return r.code }

var errSpectator = fmt.Errorf("%w: a spectator only watches", ErrNotAllowed)

// What follows writes and reads the messages that involve this package's types. The
// rest of the bytes are in internal/protocol.

// kindAbout returns the kind of declaration that a message about an object names.
func kindAbout(m protocol.Message) kind {
	if m == protocol.MsgEvent {
		return eventKind
	}
	return prefabKind
}

// appendAbout starts a message about an object. The table may be an event's.
func appendAbout(b []byte, m protocol.Message, t *table, id ID) []byte {
	return wire.AppendUint(wire.AppendUint(append(b, byte(m)), t.wire), id)
}

func readPlayer(r *wire.Reader) PlayerID { return PlayerID(r.UpTo(math.MaxUint32)) }

// appendVerdict appends a refusal, or consent for nil.
func appendVerdict(b []byte, refusal *Refusal) []byte {
	if refusal == nil {
		return append(b, 0)
	}
	return wire.AppendBytes(wire.AppendUint(append(b, 1), refusal.By), protocol.CleanReason(refusal.Reason))
}

func readVerdict(r *wire.Reader) *Refusal {
	if r.UpTo(1) == 0 {
		return nil
	}
	return &Refusal{By: readPlayer(r), Reason: protocol.CleanReason(string(r.Bytes()))}
}

// refuse turns a hook's answer into a verdict.
func refuse(by PlayerID, err error) *Refusal {
	if err == nil {
		return nil
	}
	return &Refusal{By: by, Reason: err.Error()}
}

// goodbyeCodes are the causes that a goodbye can name, by a last byte that counts from 1.
var goodbyeCodes = []error{ErrVersion, ErrPassword, ErrKicked, ErrReplaced}

// A packetSender is a Link, or the reliable one on top of it.
type packetSender interface {
	Send(packet []byte, reliable bool) error
	Close() error
}

// sayGoodbye ends a link, with no cause if that is by choice. Errors are of no
// use: the link is being given up.
func sayGoodbye(link packetSender, cause error) {
	packet := []byte{protocol.PacketGoodbye}
	if cause != nil {
		packet = append(packet, protocol.CleanReason(cause.Error())...)
	}
	if i := slices.IndexFunc(goodbyeCodes, func(code error) bool { return errors.Is(cause, code) }); i >= 0 {
		packet = append(packet, byte(i+1))
	}
	_ = link.Send(packet, true)
	_ = link.Close()
}

// readGoodbye reads what follows a goodbye's first byte. A reason has no control
// characters, so its end cannot be taken for a code.
func readGoodbye(b []byte) *Refusal {
	refusal := new(Refusal)
	if last := len(b) - 1; last >= 0 && b[last] >= 1 && int(b[last]) <= len(goodbyeCodes) {
		refusal.code = goodbyeCodes[b[last]-1]
		b = b[:last]
	}
	refusal.Reason = protocol.CleanReason(string(b))
	return refusal
}

// framedSince brings a count of traffic up to date, and returns the bytes that are new.
func framedSince(counted *reliable.Traffic, now reliable.Traffic) int64 {
	bytes := now.Bytes - counted.Bytes + congestion.Framing*(now.Packets-counted.Packets)
	*counted = now
	return bytes
}
