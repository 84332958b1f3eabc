package netsync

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
