package simnet_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const ms = time.Millisecond

// An arrival is a numbered packet and how long it took.
type arrival struct {
	number int
	took   time.Duration
}

// stream sends a numbered packet each millisecond and returns all that arrive.
func stream(t *testing.T, n *simnet.Network, from, to netsync.Link, count int, reliable bool) []arrival {
	t.Helper()
	var got []arrival
	for i := range count + 3000 {
		if i < count {
			send(t, from, binary.BigEndian.AppendUint32(nil, uint32(i)), reliable)
		}
		for packet := receive(t, to); packet != nil; packet = receive(t, to) {
			number := int(binary.BigEndian.Uint32(packet))
			got = append(got, arrival{number, time.Duration(i-number) * ms})
		}
		n.Advance(ms)
	}
	return got
}

func send(t *testing.T, link netsync.Link, packet []byte, reliable bool) {
	t.Helper()
	if err := link.Send(packet, reliable); err != nil {
		t.Fatal(err)
	}
}

func receive(t *testing.T, link netsync.Link) []byte {
	t.Helper()
	packet, err := link.Receive()
	if err != nil {
		t.Fatal(err)
	}
	return packet
}

func wantInOrder(t *testing.T, got []arrival, count int) {
	t.Helper()
	if len(got) != count {
		t.Fatalf("%d of %d packets arrived", len(got), count)
	}
	for i, a := range got {
		if a.number != i {
			t.Fatalf("packet %d arrived in place %d", a.number, i)
		}
	}
}

func TestPerfectPathDeliversACopyAtOnce(t *testing.T) {
	p := simnet.New(1).Stream(simnet.Conditions{})
	packet := []byte("hello")
	send(t, p.Client(), packet, false)
	clear(packet)
	got := receive(t, p.Server())
	send(t, p.Client(), []byte("again"), false)
	if string(got) != "hello" {
		t.Errorf("received %q", got)
	}
	if back := receive(t, p.Client()); back != nil {
		t.Errorf("the sender received %q", back)
	}
}

func TestDelayIsHalfTheRoundTripWithinTheJitter(t *testing.T) {
	n := simnet.New(1)
	p := n.Datagram(simnet.Conditions{RTT: 100 * ms, Jitter: 20 * ms})
	least, most := time.Hour, time.Duration(0)
	for _, a := range stream(t, n, p.Server(), p.Client(), 1000, false) {
		least, most = min(least, a.took), max(most, a.took)
	}
	if least < 40*ms || least > 41*ms || most != 60*ms {
		t.Errorf("delays run from %v to %v, want 40ms to 60ms", least, most)
	}
}

func TestLossOnAStreamIsAStallThenABurst(t *testing.T) {
	n := simnet.New(1)
	p := n.Stream(simnet.Conditions{RTT: 40 * ms, Loss: 0.002, Duplicate: 1})
	got := stream(t, n, p.Server(), p.Client(), 5000, false)
	wantInOrder(t, got, 5000)
	lost := slices.IndexFunc(got, func(a arrival) bool { return a.took != 20*ms })
	if lost < 0 || got[lost].took != 60*ms {
		t.Fatalf("no packet was a round trip late (first late: %d)", lost)
	}
	if behind := got[lost+10]; behind.took != 50*ms {
		t.Errorf("a packet sent 10ms later took %v, want it in the same burst", behind.took)
	}
}

func TestDatagramsAreLostDuplicatedAndReordered(t *testing.T) {
	n := simnet.New(1)
	p := n.Datagram(simnet.Conditions{RTT: 40 * ms, Jitter: 10 * ms, Loss: 0.2, Duplicate: 0.1})
	got := stream(t, n, p.Client(), p.Server(), 10000, false)
	distinct := map[int]bool{}
	for _, a := range got {
		distinct[a.number] = true
	}
	lost, doubled := 10000-len(distinct), len(got)-len(distinct)
	if lost < 1800 || lost > 2200 || doubled < 700 || doubled > 900 {
		t.Errorf("%d lost and %d duplicated, want about 2000 and 800", lost, doubled)
	}
	if p.Up().Lost != int64(lost) {
		t.Errorf("counted %d lost, saw %d", p.Up().Lost, lost)
	}
	if slices.IsSortedFunc(got, func(a, b arrival) int { return a.number - b.number }) {
		t.Error("nothing was reordered")
	}
}

func TestReliableLaneSurvivesHeavyLoss(t *testing.T) {
	n := simnet.New(1)
	p := n.Datagram(simnet.Conditions{RTT: 40 * ms, Jitter: 30 * ms, Loss: 0.3, Duplicate: 0.5})
	wantInOrder(t, stream(t, n, p.Client(), p.Server(), 2000, true), 2000)
}

func TestSeedDecidesEverything(t *testing.T) {
	run := func(seed uint64, neighbours int) []arrival {
		n := simnet.New(seed)
		p, other := n.Datagram(simnet.Awful.Conditions()), n.Datagram(simnet.Awful.Conditions())
		for range neighbours {
			send(t, other.Client(), []byte{1}, false)
		}
		return stream(t, n, p.Client(), p.Server(), 500, false)
	}
	if !slices.Equal(run(7, 0), run(7, 50)) {
		t.Error("the same seed gave two results")
	}
	if slices.Equal(run(7, 0), run(8, 0)) {
		t.Error("two seeds gave the same result")
	}
}

func TestBandwidthLimit(t *testing.T) {
	// Six framed bytes a millisecond are 48 kbit/s: twice what the line takes.
	slow := simnet.Conditions{Kbps: 24}
	n := simnet.New(1)
	p := n.Stream(slow)
	got := stream(t, n, p.Server(), p.Client(), 2000, false)
	wantInOrder(t, got, 2000)
	if took := got[1999].took; took != 2001*ms {
		t.Errorf("a stream's last packet waited %v, want 2.001s", took)
	}
	p = n.Datagram(slow)
	got = stream(t, n, p.Server(), p.Client(), 2000, false)
	if took := got[len(got)-1].took; len(got) > 1130 || took > 255*ms {
		t.Errorf("%d datagrams arrived, the last after %v; want the excess dropped", len(got), took)
	}
}

func TestChangingConditionsKeepsTheOrder(t *testing.T) {
	n := simnet.New(1)
	p := n.Stream(simnet.Conditions{RTT: 100 * ms})
	send(t, p.Client(), []byte("a"), true)
	p.Set(simnet.Conditions{})
	send(t, p.Client(), []byte("b"), true)
	if got := receive(t, p.Server()); got != nil {
		t.Fatalf("%q came early", got)
	}
	n.Advance(50 * ms)
	send(t, p.Client(), []byte("c"), true)
	for _, want := range []string{"a", "b", "c"} {
		if got := receive(t, p.Server()); string(got) != want {
			t.Errorf("received %q, want %q", got, want)
		}
	}
}

func TestCloseFollowsTheQueuedPackets(t *testing.T) {
	n := simnet.New(1)
	p := n.Stream(simnet.Conditions{RTT: 400 * ms})
	send(t, p.Server(), []byte("bye"), true)
	if err := p.Server().Close(); err != nil {
		t.Fatal(err)
	}
	if p.Server().Send([]byte("more"), true) == nil {
		t.Error("sent on a closed link")
	}
	n.Advance(100 * ms)
	receive(t, p.Client())
	n.Advance(time.Second)
	if got := receive(t, p.Client()); string(got) != "bye" {
		t.Errorf("received %q", got)
	}
	if _, err := p.Client().Receive(); !errors.Is(err, io.EOF) {
		t.Errorf("then %v, want EOF", err)
	}
}

func TestCutIsSilentAndFailIsNot(t *testing.T) {
	p := simnet.New(1).Stream(simnet.Conditions{})
	send(t, p.Server(), []byte("before"), true)
	p.Cut()
	send(t, p.Server(), []byte("after"), true)
	_ = p.Server().Close()
	if got := receive(t, p.Client()); got != nil {
		t.Errorf("%q crossed a cut path", got)
	}
	reset := errors.New("reset")
	p.Fail(reset)
	if _, err := p.Client().Receive(); !errors.Is(err, reset) {
		t.Errorf("Receive: %v", err)
	}
	if err := p.Client().Send([]byte{1}, true); !errors.Is(err, reset) {
		t.Errorf("Send: %v", err)
	}
}

func TestQueuesAreBounded(t *testing.T) {
	for _, size := range []int{1, 64 << 10} {
		p := simnet.New(1).Datagram(simnet.Conditions{})
		packet := make([]byte, size)
		for range 20000 {
			send(t, p.Server(), packet, false)
		}
		if held := p.Down().Packets - p.Down().Lost; held > 16384 || held*int64(size) > 4<<20 {
			t.Errorf("holds %d packets of %d bytes", held, size)
		}
		if err := p.Server().Send(packet, true); err == nil {
			t.Error("a reliable packet was taken by a full path")
		}
	}
}

func TestBytesIncludeWebSocketFraming(t *testing.T) {
	for size, header := range map[int]int{125: 2, 126: 4, 65535: 4, 65536: 10} {
		p := simnet.New(1).Stream(simnet.Conditions{})
		send(t, p.Server(), make([]byte, size), true)
		send(t, p.Client(), make([]byte, size), true)
		if down, up := p.Down().Bytes, p.Up().Bytes; down != int64(size+header) || up != down+4 {
			t.Errorf("%d bytes count as %d down and %d up", size, down, up)
		}
	}
}

func TestWrapPassesStraightThroughUntilItHasConditions(t *testing.T) {
	n := simnet.New(1)
	wire := simnet.New(2).Stream(simnet.Conditions{})
	p := n.Wrap(wire.Client(), simnet.Conditions{})
	exchange := func() (up, down string) {
		down = string(receive(t, p.Client()))
		return string(receive(t, wire.Server())), down
	}
	for _, rtt := range []time.Duration{0, 100 * ms, 0} {
		p.Set(simnet.Conditions{RTT: rtt})
		send(t, p.Client(), []byte("up"), true)
		send(t, wire.Server(), []byte("down"), true)
		if rtt > 0 {
			if up, down := exchange(); up+down != "" {
				t.Fatalf("%q came early", up+down)
			}
			n.Advance(rtt / 2)
		}
		if up, down := exchange(); up != "up" || down != "down" {
			t.Fatalf("at %v received %q and %q", rtt, up, down)
		}
	}
	if p.Up() != wire.Up() || p.Down() != wire.Down() {
		t.Errorf("counted %v and %v, want %v and %v", p.Up(), p.Down(), wire.Up(), wire.Down())
	}
}

func TestWrapLosesNothingAtTheEnd(t *testing.T) {
	n := simnet.New(1)
	wire := simnet.New(2).Stream(simnet.Conditions{})
	p := n.Wrap(wire.Client(), simnet.Awful.Conditions())
	wantInOrder(t, stream(t, n, wire.Server(), p.Client(), 500, false), 500)
	send(t, wire.Server(), []byte("kicked"), true)
	_ = wire.Server().Close()
	receive(t, p.Client())
	n.Advance(2 * time.Second)
	if got := receive(t, p.Client()); string(got) != "kicked" {
		t.Errorf("received %q", got)
	}
	if _, err := p.Client().Receive(); !errors.Is(err, io.EOF) {
		t.Errorf("then %v, want EOF", err)
	}

	wire = simnet.New(2).Stream(simnet.Conditions{})
	p = n.Wrap(wire.Client(), simnet.Awful.Conditions())
	send(t, p.Client(), []byte("bye"), true)
	_ = p.Client().Close()
	if got := receive(t, wire.Server()); string(got) != "bye" {
		t.Errorf("received %q", got)
	}
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	n := simnet.New(1)
	bad := simnet.Mobile.Conditions() // on a worse one a rare, longer stall needs more buffers
	wire := n.Stream(simnet.Conditions{})
	a, b := n.Stream(bad), n.Datagram(bad)
	pairs := [][2]netsync.Link{{a.Server(), a.Client()}, {b.Server(), b.Client()}, {wire.Server(), n.Wrap(wire.Client(), bad).Client()}}
	packet := make([]byte, 300)
	second := func() {
		for range 120 {
			n.Advance(time.Second / 120)
			for _, pair := range pairs {
				_ = pair[0].Send(packet, false)
				for got, _ := pair[1].Receive(); got != nil; got, _ = pair[1].Receive() {
				}
			}
		}
	}
	for range 300 {
		second()
	}
	if allocs := testing.AllocsPerRun(200, second); allocs != 0 {
		t.Errorf("%v allocations a second", allocs)
	}
}

func TestValidateNamesTheField(t *testing.T) {
	for want, c := range map[string]simnet.Conditions{
		"round trip -1ms": {RTT: -ms},
		"jitter 1h":       {Jitter: time.Hour},
		"loss 5":          {Loss: 5},
		"loss NaN":        {Loss: math.NaN()},
		"duplication -1":  {Duplicate: -1},
		"bandwidth -1":    {Kbps: -1},
	} {
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		n := simnet.New(1)
		p := n.Stream(c)
		send(t, p.Client(), []byte{1}, true)
		n.Advance(time.Minute)
		if arrived := receive(t, p.Server()) != nil; arrived == (c.Loss > 1) {
			t.Errorf("%s was not clamped", want)
		}
	}
}

func TestPresetIsAFlag(t *testing.T) {
	var got simnet.Preset
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&got, "net", "")
	for _, want := range simnet.Presets() {
		err := flags.Parse([]string{"-net", strings.ToUpper(want.String())})
		if err = errors.Join(err, want.Conditions().Validate()); err != nil || got != want {
			t.Errorf("%v parsed as %v: %v", want, got, err)
		}
	}
	if err := got.Set("dialup"); err == nil || !strings.Contains(err.Error(), "perfect, lan, wifi, mobile, awful") {
		t.Errorf("got %v, want the choices", err)
	}
}
