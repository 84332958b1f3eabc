package simnet

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// A wrapped is the client's end of a path whose far end is a real link.
type wrapped struct {
	end
	link netsync.Link
}

func (w *wrapped) Ordered() bool { return w.link.Ordered() }

func (w *wrapped) MaxDatagram() int {
	if link, ok := w.link.(interface{ MaxDatagram() int }); ok {
		return link.MaxDatagram()
	}
	return maxDatagram
}

// direct reports whether a packet can skip the pipe without overtaking another.
func (w *wrapped) direct(p *pipe) bool {
	return w.path.conditions == Conditions{} && p.empty() && !w.path.cut
}

func (w *wrapped) Send(packet []byte, reliable bool) error {
	if err := w.err(); err != nil {
		return err
	}
	if w.direct(w.out) {
		w.out.count(packet)
		return w.link.Send(packet, reliable)
	}
	if err := w.path.carry(w.out, packet, reliable || w.Ordered()); err != nil {
		return err
	}
	return w.forward(w.path.network.elapsed)
}

func (w *wrapped) Receive() ([]byte, error) {
	if err := w.err(); err != nil {
		return nil, err
	}
	w.path.retransmit()
	// If the link has ended, reading it tells why, after its last packets.
	_ = w.forward(w.path.network.elapsed)

	if w.direct(w.in) && w.in.end == nil {
		packet, err := w.link.Receive()
		if packet != nil {
			w.in.count(packet)
		}
		return packet, err
	}
	w.collect()
	return w.end.Receive()
}

// Close sends what is still delayed at once, since no later call would.
func (w *wrapped) Close() error {
	if w.closed {
		return nil
	}
	w.out.release(0)
	_ = w.forward(math.MaxInt64) // the link is closed whether or not these go
	w.closed = true
	return w.link.Close()
}

// forward hands the outgoing packets that are due to the real link.
func (w *wrapped) forward(now time.Duration) error {
	for {
		next, ok := w.out.receive(now)
		if !ok {
			return nil
		}
		if err := w.link.Send(next.data, next.reliable); err != nil {
			return err
		}
	}
}

// collect moves what the real link has received into the incoming pipe. What
// does not fit stays in the link, which has its own bound.
func (w *wrapped) collect() {
	for w.in.end == nil && !w.in.full() {
		packet, err := w.link.Receive()
		if err != nil && !w.path.cut {
			w.in.finish(err, w.path.network.elapsed+w.path.conditions.RTT/2)
		}
		if packet == nil {
			return
		}
		mixed, ok := w.link.(interface{ LastWasDatagram() bool })
		_ = w.path.carry(w.in, packet, !ok || !mixed.LastWasDatagram()) // fails only when full
	}
}
