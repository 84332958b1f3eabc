package simnet_test

import (
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync/simnet"
)

// deliveries sends a packet every millisecond for a second, and returns when each was read.
func deliveries(t *testing.T, seed uint64, datagrams bool, see func(simnet.Crossing)) (read []time.Time) {
	network := simnet.New(seed)
	path := network.Stream(simnet.Conditions{RTT: 40 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.2, Duplicate: 0.1})
	path.SetDatagrams(datagrams)
	path.Trace(see)
	for i := range 20_000 {
		if i < 1000 {
			if err := path.Server().Send([]byte{1}, false); err != nil {
				t.Fatal(err)
			}
		}
		network.Advance(time.Millisecond)
		for packet, _ := path.Client().Receive(); packet != nil; packet, _ = path.Client().Receive() {
			read = append(read, network.Now())
		}
	}
	return read
}

func TestATraceTellsWhenEachPacketIsReadAndChangesNothing(t *testing.T) {
	for seed := range uint64(8) {
		datagrams := seed%2 == 1
		var traced []time.Time
		var waiting, lost, again int
		read := deliveries(t, seed, datagrams, func(c simnet.Crossing) {
			if c.Again {
				again++
			}
			switch {
			case !c.Down:
				t.Errorf("seed %d: %+v went up", seed, c)
			case c.Lost:
				lost++
			case c.Delivered.IsZero():
				waiting++
			default:
				traced = append(traced, slices.Repeat([]time.Time{c.Delivered}, 1+waiting)...)
				waiting = 0
			}
		})
		slices.SortFunc(traced, time.Time.Compare)
		// What was sent just before a stall ended is still on its way then.
		near := func(a, b time.Time) bool { return !b.Before(a) && b.Sub(a) <= 26*time.Millisecond }
		if !slices.EqualFunc(traced, read, near) {
			t.Errorf("seed %d: the trace has %d deliveries, which are not the %d that happened", seed, len(traced), len(read))
		}
		if lost == 0 || datagrams && again != 0 || !datagrams && again != lost {
			t.Errorf("seed %d: %d were lost, and %d sent again", seed, lost, again)
		}
		if !slices.Equal(read, deliveries(t, seed, datagrams, nil)) {
			t.Errorf("seed %d: tracing changed the run", seed)
		}
	}
}
