//go:build !js

package rtc_test

import (
	"net"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/boxfall/boxfall/netsync/rtc"
	"github.com/boxfall/boxfall/netsync/ws"
)

const loopback = "127.0.0.1"

// counting counts the packets that come over the lane.
type counting struct {
	*rtc.Conn
	datagrams int
}

func (c *counting) Receive() ([]byte, error) {
	packet, err := c.Conn.Receive()
	if packet != nil && c.LastWasDatagram() {
		c.datagrams++
	}
	return packet, err
}

func TestPlayStartsOnTheWebSocketAndMovesToTheLane(t *testing.T) {
	for _, host := range []string{loopback, "::1"} {
		t.Run(host, func(t *testing.T) {
			r := newRoom(t, host, 1)
			r.relay.cutUp.Store(true)
			conn, err := rtc.Dial(t.Context(), r.url)
			r.ok(err)
			link := &counting{Conn: conn}
			p := r.join(link, "")
			r.plays(p)
			r.relay.cutUp.Store(false)
			r.until("frames as datagrams", func() bool { return link.datagrams > 50 })
			r.plays(p)
			p.Close()
			r.until("the lane's place to be freed", func() bool { return r.lanes.Lanes() == 0 })
		})
	}
}

func TestCutInMidGameFallsBackAndReturns(t *testing.T) {
	for _, direction := range []string{"up", "down"} {
		t.Run(direction, func(t *testing.T) {
			r := newRoom(t, loopback, 1)
			cut := map[string]*atomic.Bool{"up": &r.relay.cutUp, "down": &r.relay.cutDown}[direction]
			p, _ := r.dial("")
			r.untilLane(p, true)
			r.plays(p)
			cut.Store(true)
			r.untilLane(p, false)
			r.plays(p)
			cut.Store(false)
			r.untilLane(p, true)
			r.plays(p)
		})
	}
}

func TestLaneThatDiesIsReplaced(t *testing.T) {
	r := newRoom(t, loopback, 1)
	p, conn := r.dial("")
	r.untilLane(p, true)
	r.relay.cutUp.Store(true)
	r.relay.cutDown.Store(true)
	r.until("the lane to be given up", func() bool { return conn.LaneErr() != nil })
	r.plays(p)
	r.relay.cutUp.Store(false)
	r.relay.cutDown.Store(false)
	r.untilLane(p, true)
	r.plays(p)
}

func TestBlockedFromTheStartSaysSoAndTriesAgain(t *testing.T) {
	r := newRoom(t, loopback, 1)
	r.relay.cutUp.Store(true)
	p, conn := r.dial("")
	r.until("the attempt to fail", func() bool { return conn.LaneErr() != nil })
	if err := conn.LaneErr(); !strings.Contains(err.Error(), "firewall") || r.relay.down.Load() > 0 {
		t.Errorf("the cause is %q, and the server sent %d datagrams unasked", err, r.relay.down.Load())
	}
	r.plays(p)
	r.relay.cutUp.Store(false)
	r.untilLane(p, true)
}

func TestClientBeyondTheBoundWaitsForAPlace(t *testing.T) {
	r := newRoom(t, loopback, 1)
	first, _ := r.dial("")
	r.untilLane(first, true)
	second, conn := r.dial("")
	r.until("a refusal", func() bool { return conn.LaneErr() != nil })
	if err := conn.LaneErr(); !strings.Contains(err.Error(), "the limit is 1") {
		t.Errorf("the cause is %q", err)
	}
	r.plays(second)
	first.Close()
	r.untilLane(second, true)
}

func TestRefusedClientGetsNoLane(t *testing.T) {
	r := newRoom(t, loopback, 1)
	p, _ := r.dial("a stranger")
	r.until("the refusal", func() bool { return p.err != nil })
	if !strings.Contains(p.err.Error(), "not you") || r.lanes.Lanes() > 0 {
		t.Errorf("it ended with %q, and there are %d lanes", p.err, r.lanes.Lanes())
	}
}

func TestPlainClientPlaysOnAServerWithLanes(t *testing.T) {
	r := newRoom(t, loopback, 1)
	conn, err := ws.Dial(t.Context(), r.url)
	r.ok(err)
	r.plays(r.join(conn, ""))
}

func TestClientPlaysOnAPlainServerAndKnowsAtOnce(t *testing.T) {
	r := newRoom(t, loopback, 0)
	p, conn := r.dial("")
	r.until("the first frame", p.Joined)
	if err := conn.LaneErr(); err == nil || !strings.Contains(err.Error(), "offers no datagrams") {
		t.Errorf("the cause is %v", err)
	}
	r.plays(p)
}

func TestClosingThePortLeavesTheWebSockets(t *testing.T) {
	r := newRoom(t, loopback, 1)
	p, _ := r.dial("")
	r.untilLane(p, true)
	r.ok(r.lanes.Close())
	r.untilLane(p, false)
	r.plays(p)
}

// The system would answer a datagram to 127.0.0.2 from 127.0.0.1, and the relay would drop that.
func TestAServerOnEveryAddressAnswersFromTheOneThatWasCalled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address from the start")
	}
	r := newRoom(t, "127.0.0.1", 0)
	var err error
	r.lanes, err = rtc.Listen(":0", rtc.Options{Public: r.relay.addr()})
	r.ok(err)
	t.Cleanup(func() { r.ok(r.lanes.Close()) })
	r.relay.start(t, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 2), Port: r.lanes.Addr().(*net.UDPAddr).Port})
	p, _ := r.dial("")
	r.untilLane(p, true)
	r.plays(p)
}
