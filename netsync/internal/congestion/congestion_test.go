package congestion_test

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
)

const (
	ms   = time.Millisecond
	step = 10 * ms
)

// A line has a queue, a speed and a length. The receiver acknowledges every 100 ms.
type line struct {
	congestion.Controller
	kbps      int
	roundTrip time.Duration
	// A receiver that reads only this often cannot tell how long a packet has waited.
	readEvery time.Duration

	now, free, sentAt time.Duration
	arrivals          []time.Duration // of each packet
}

// play has a sender try to send 400 kbit/s, and returns what it sent and the longest queue.
func (l *line) play(d time.Duration) (kbps int, queue time.Duration) {
	sent := 0
	for end := l.now + d; l.now < end; l.now += step {
		now := time.Unix(1, 0).Add(l.now)
		for i := len(l.arrivals) - 1; i >= 0 && l.now%max(l.readEvery, 100*ms) == 0; i-- {
			if held := l.now - l.roundTrip - l.arrivals[i]; held >= 0 {
				if l.readEvery > 0 {
					held = 0
				}
				l.Acknowledge(int64(i), held, now)
				break
			}
		}
		l.Advance(step.Seconds())
		size := 500
		if l.Allows(now) {
			l.SpendState(int64(size))
		} else if size = 4; l.WantsProbe(l.now-l.sentAt) || l.now%(250*ms) == 0 {
			l.SpendMessages(int64(size))
		} else {
			continue
		}
		l.Sent(int64(len(l.arrivals)), now)
		l.sentAt = l.now
		l.free = max(l.free, l.now) + time.Duration(size)*8*ms/time.Duration(l.kbps)
		l.arrivals, sent, queue = append(l.arrivals, l.free), sent+size, max(queue, l.free-l.now)
	}
	return sent * 8 / int(d/ms), queue
}

func TestAGreedySenderIsHeldToItsCap(t *testing.T) {
	l := line{kbps: 10000, roundTrip: 40 * ms}
	l.SetCap(80)
	if kbps, _ := l.play(20 * time.Second); kbps < 78 || kbps > 82 || l.Pressure != congestion.MaxPressure {
		t.Errorf("sent %d kbit/s under a cap of 80, at pressure %d", kbps, l.Pressure)
	}
}

func TestTheRateFollowsTheLine(t *testing.T) {
	l := line{roundTrip: 40 * ms}
	for _, l.kbps = range []int{1000, 300, 60, 200, 1000} {
		l.play(15 * time.Second)
		if kbps, queue := l.play(20 * time.Second); kbps < min(l.kbps, 400)*3/4 || queue > 600*ms {
			t.Errorf("on a line of %d kbit/s: sent %d, with a queue of up to %v", l.kbps, kbps, queue)
		}
	}
}

func TestALongerRouteIsNoQueue(t *testing.T) {
	l := line{kbps: 1000}
	for _, l.roundTrip = range []time.Duration{0, 300 * ms, 1500 * ms} {
		l.play(10 * time.Second)
		if kbps, _ := l.play(5 * time.Second); kbps != 400 {
			t.Errorf("sent %d kbit/s at a round trip of %v", kbps, l.roundTrip)
		}
	}
}

func TestASlowReaderIsNoNarrowLine(t *testing.T) {
	for every := 400 * ms; every < 2*time.Second; every += 70 * ms {
		l := line{kbps: 10000, roundTrip: 10 * ms}
		l.play(2 * time.Second)
		l.readEvery = every
		l.play(20 * time.Second)
		l.readEvery = 0
		l.play(200 * ms)
		if kbps, _ := l.play(time.Second); kbps != 400 || l.Pressure != 0 {
			t.Errorf("after it read every %v: sent %d kbit/s, at pressure %d", every, kbps, l.Pressure)
		}
	}
}
