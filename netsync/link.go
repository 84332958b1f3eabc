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

	// Ordered reports whether every packet is reliable, as over TCP.
	Ordered() bool

	// Close ends the link after the packets already queued.
	Close() error
}
