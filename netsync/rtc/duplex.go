package rtc

import (
	"context"
	"errors"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

var errOutOfTurn = errors.New("rtc: a signal came out of turn")

// A duplex is a stream and, at times, a lane beside it. It is what a client's and
// a server's link have in common.
//
// Opening a lane takes round trips and key generation, so a goroutine negotiates
// it. That talks to the game loop through these channels, and never touches the stream.
type duplex struct {
	stream netsync.Link
	ctx    context.Context // ends with the link
	stop   context.CancelFunc

	heard, said chan signal
	opened      chan *lane

	lane        *lane // the newest that has opened, until it ends
	useLane     bool
	wasDatagram bool
}

func newDuplex(ctx context.Context, stream netsync.Link) duplex {
	d := duplex{stream: stream, heard: make(chan signal, 1), said: make(chan signal, 1), opened: make(chan *lane, 1)}
	d.ctx, d.stop = context.WithCancel(ctx)
	return d
}

// Send sends a copy of the packet: as a datagram if it need not be reliable, fits
// in one and the lane is in use, and otherwise over the WebSocket.
func (d *duplex) Send(packet []byte, reliable bool) error {
	if reliable || !d.useLane || len(packet) > maxDatagram {
		return d.stream.Send(packet, true)
	}
	d.lane.send(packet)
	return nil
}

// Ordered reports false while the lane is in use. It changes only during Receive.
func (d *duplex) Ordered() bool { return !d.useLane }

// MaxDatagram returns the size of the largest packet that the lane carries.
func (d *duplex) MaxDatagram() int { return maxDatagram }

// LastWasDatagram reports whether the packet last received came over the lane.
func (d *duplex) LastWasDatagram() bool { return d.wasDatagram }

// Close ends the lane at once, and the WebSocket after the packets already sent.
func (d *duplex) Close() error {
	d.stop()
	return d.stream.Close()
}

// receive returns the next packet from the stream or else the lane. It passes
// signals to handle, whose error ends the link.
func (d *duplex) receive(handle func(signal) error) ([]byte, error) {
	d.wasDatagram = false
	packet, err := d.stream.Receive()
	for err == nil && startsWith(packet, linkPacket) {
		var s signal
		if s, err = decodeSignal(packet); err == nil {
			err = handle(s)
		}
		if err == nil {
			packet, err = d.stream.Receive()
		}
	}
	if err == nil && len(d.said) > 0 {
		err = d.stream.Send((<-d.said).encode(), true)
	}
	if err != nil {
		d.stop()
		return nil, err
	}
	if packet == nil && (d.lane != nil || len(d.opened) > 0) {
		packet = d.receiveDatagram(time.Now())
	}
	return packet, nil
}

func (d *duplex) receiveDatagram(now time.Time) []byte {
	if len(d.opened) > 0 {
		d.lane, d.useLane = <-d.opened, false
		d.lane.heardAt = now.Add(-pauseAfter) // not heard yet
	}
	if packet := d.lane.receive(now); packet != nil {
		d.wasDatagram = true
		return packet
	}
	if d.useLane = d.lane.check(now); d.lane.ctx.Err() != nil {
		d.lane, d.useLane = nil, false
	}
	return nil
}

// pass gives a signal to the negotiator. An honest peer waits for its turn, so
// there is always room.
func (d *duplex) pass(s signal) error {
	select {
	case d.heard <- s:
		return nil
	default:
		return errOutOfTurn
	}
}

// say, hear and rest are the negotiator's. Each returns early if the link ends.

func (d *duplex) say(s signal) {
	select {
	case d.said <- s:
	case <-d.ctx.Done():
	}
}

func (d *duplex) hear() (signal, error) {
	select {
	case s := <-d.heard:
		return s, nil
	case <-d.ctx.Done():
		return signal{}, d.ctx.Err()
	}
}

func (d *duplex) rest(wait time.Duration) {
	select {
	case <-time.After(wait):
	case <-d.ctx.Done():
	}
}
