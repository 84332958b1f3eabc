package simnet_test

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestTotalLossCarriesNothingUntilItEnds(t *testing.T) {
	n := simnet.New(1)
	p := n.Stream(simnet.Conditions{Loss: 1})
	if got := stream(t, n, p.Client(), p.Server(), 100, true); len(got) > 0 {
		t.Fatalf("%d packets arrived", len(got))
	}
	p.Set(simnet.Conditions{})
	wantInOrder(t, stream(t, n, p.Client(), p.Server(), 0, true), 100)
}

func TestStallsGrowWithLossEvenOnAShortLink(t *testing.T) {
	for loss, want := range map[float64][2]time.Duration{
		0.01: {10 * ms, 20 * ms},
		0.2:  {200 * ms, 2 * time.Second},
		0.7:  {3 * time.Second, time.Hour},
	} {
		n := simnet.New(1)
		p := n.Stream(simnet.Conditions{Loss: loss})
		const count = 10000
		got := stream(t, n, p.Server(), p.Client(), count, true)
		var longest time.Duration
		if len(got) < count {
			longest = time.Duration(count+3000-len(got)) * ms // and still waiting
		}
		for _, a := range got {
			longest = max(longest, a.took)
		}
		if longest < want[0] || longest > want[1] {
			t.Errorf("at a loss of %v the longest stall is %v, want %v to %v", loss, longest, want[0], want[1])
		}
	}
}

func TestLargeDatagramNeedsEveryFragment(t *testing.T) {
	p := simnet.New(1).Datagram(simnet.Conditions{Loss: 0.1})
	for range 2000 {
		send(t, p.Server(), make([]byte, 2400), false)
		receive(t, p.Client())
	}
	if lost := p.Down().Lost; lost < 480 || lost > 600 {
		t.Errorf("%d of 2000 were lost, want about 27%%", lost)
	}
}

func TestPathSwitchesBetweenStreamAndDatagrams(t *testing.T) {
	n := simnet.New(1)
	p := n.Stream(simnet.Conditions{Loss: 0.1})
	for _, on := range []bool{true, false, true} {
		p.SetDatagrams(on)
		got := stream(t, n, p.Server(), p.Client(), 200, false)
		if p.Client().Ordered() == on || (len(got) < 200) != on {
			t.Errorf("with datagrams %v: ordered is %v, and %d of 200 arrived", on, p.Client().Ordered(), len(got))
		}
	}
}

// laned is a real link on which every packet, or none, is a datagram.
type laned struct {
	netsync.Link
	open bool
}

func (l *laned) Ordered() bool         { return !l.open }
func (l *laned) LastWasDatagram() bool { return l.open }

func TestWrapDropsBothWaysWhileALaneIsOpen(t *testing.T) {
	n := simnet.New(1)
	wire := simnet.New(2).Stream(simnet.Conditions{})
	link := &laned{Link: wire.Client()}
	p := n.Wrap(link, simnet.Conditions{Loss: 0.1})
	for _, link.open = range []bool{false, true, false} {
		down := len(stream(t, n, wire.Server(), p.Client(), 500, false))
		up := len(stream(t, n, p.Client(), wire.Server(), 500, false))
		receive(t, p.Client()) // which moves the delayed ones on
		for receive(t, wire.Server()) != nil {
			up++
		}
		if p.Client().Ordered() == link.open || (down < 480) != link.open || (up < 480) != link.open {
			t.Errorf("with the lane open %v: %d of 500 came down and %d went up", link.open, down, up)
		}
	}
}
