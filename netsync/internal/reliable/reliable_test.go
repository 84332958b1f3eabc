package reliable_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/reliable"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const (
	ms    = time.Millisecond
	step  = 8 * ms
	limit = 16 << 20
)

// A gauge is a link that checks the size of its datagrams.
type gauge struct {
	reliable.RawLink
	t    *testing.T
	size int
}

func (g *gauge) MaxDatagram() int { return g.size }

func (g *gauge) Send(packet []byte, reliable bool) error {
	if !reliable && len(packet) > g.size {
		g.t.Fatalf("a datagram of %d bytes, on a link that carries %d", len(packet), g.size)
	}
	return g.RawLink.Send(packet, reliable)
}

// A pair sends packets one way, and checks that each arrives once, whole and in order.
type pair struct {
	t        *testing.T
	seed     uint64
	chance   *rand.ChaCha8
	network  *simnet.Network
	path     *simnet.Path
	from, to *reliable.Link
	waiting  [][]byte
}

func newPair(t *testing.T, seed uint64, c simnet.Conditions, size int) *pair {
	p := &pair{t: t, seed: seed, chance: rand.NewChaCha8([32]byte{byte(seed)}), network: simnet.New(seed)}
	p.path = p.network.Datagram(c)
	p.from, p.to = reliable.New(&gauge{p.path.Server(), t, size}, limit), reliable.New(p.path.Client(), limit)
	p.from.Start()
	p.to.Start()
	p.step()
	return p
}

func (p *pair) check(err error) {
	if err != nil {
		p.t.Fatalf("seed %d: %v", p.seed, err)
	}
}

func (p *pair) send(size int) {
	packet := make([]byte, size)
	_, _ = p.chance.Read(packet)
	packet[0] |= 0x80
	p.waiting = append(p.waiting, packet)
	p.check(p.from.Send(packet, true))
}

func (p *pair) step() {
	p.check(p.from.Flush())
	p.check(p.to.Flush())
	p.network.Advance(step)
	for _, end := range []*reliable.Link{p.from, p.to} {
		end.Begin(p.network.Now(), 4096)
		for {
			packet, err := end.Receive()
			if p.check(err); packet == nil {
				break
			}
			if len(p.waiting) == 0 || !bytes.Equal(packet, p.waiting[0]) {
				p.t.Fatalf("seed %d: a packet of %d bytes is not the one that was sent next", p.seed, len(packet))
			}
			p.waiting = p.waiting[1:]
		}
	}
}

// finish returns how long the rest takes to arrive.
func (p *pair) finish() (took time.Duration) {
	for ; len(p.waiting) > 0; took += step {
		if p.step(); took > time.Minute {
			p.t.Fatalf("seed %d: %d packets never came", p.seed, len(p.waiting))
		}
	}
	return took
}

func TestEverythingArrivesInOrderWhileTheLinkChanges(t *testing.T) {
	for seed := range uint64(40) {
		chance := rand.New(rand.NewPCG(seed, 0))
		p := newPair(t, seed, simnet.Conditions{}, []int{200, 1150, 9000}[seed%3])
		for range 400 {
			if chance.IntN(40) == 0 {
				p.path.SetDatagrams(chance.IntN(4) > 0)
				p.path.Set(simnet.Conditions{
					RTT: time.Duration(chance.IntN(300)) * ms, Jitter: time.Duration(chance.IntN(100)) * ms,
					Loss: []float64{0, 0.05, 0.2, 0.5}[chance.IntN(4)], Duplicate: 0.1,
				})
			}
			for range chance.IntN(3) {
				p.send(1 + int(chance.ExpFloat64()*[]float64{10, 100, 100, 100, 2000}[chance.IntN(5)]))
			}
			p.step()
		}
		p.path.Set(simnet.Conditions{RTT: 50 * ms, Loss: 0.1})
		p.finish()
	}
}

func TestALossIsRepairedWithoutARoundTrip(t *testing.T) {
	for _, size := range []int{10, 200, 2400} {
		p := newPair(t, 1, simnet.Conditions{RTT: 240 * ms, Loss: 0.05}, 1150)
		worst := 0
		for i := range 2500 {
			p.send(size)
			if p.step(); i > 500 { // once it knows the loss
				worst = max(worst, len(p.waiting))
			}
		}
		if late := time.Duration(worst)*step - 120*ms; late > 60*ms || p.path.Down().Lost == 0 {
			t.Errorf("packets of %d bytes were up to %v late, with %d lost", size, late, p.path.Down().Lost)
		}
	}
}

func TestDatagramsThatAllVanishAreResent(t *testing.T) {
	p := newPair(t, 1, simnet.Conditions{RTT: 40 * ms}, 1150)
	p.from.Raw = blocked{p.from.Raw}
	for range 1000 {
		p.send(100)
		p.step()
	}
	if took := p.finish(); took > 600*ms {
		t.Errorf("the last packet took %v", took)
	}
}

type blocked struct{ reliable.RawLink }

func (b blocked) Send(packet []byte, reliable bool) error {
	if !reliable {
		return nil
	}
	return b.RawLink.Send(packet, true)
}

// The path holds 4 MiB, so the pieces must wait their turn.
func TestALargePacketComesInPieces(t *testing.T) {
	p := newPair(t, 1, simnet.Conditions{RTT: 40 * ms, Kbps: 20000}, 1150)
	const size = 6 << 20
	p.send(size)
	p.send(10)
	for range 150 {
		p.step()
	}
	if arrived, total := p.to.Progress(); arrived < size/3 || arrived > size/2 || total != size {
		t.Errorf("%d of %d bytes after 1.2 s at 2.5 MB/s", arrived, total)
	}
	p.finish()
}

func FuzzReceive(f *testing.F) {
	f.Add([]byte("\x10\x00\x00\x00\x01\x05ab\x00\x01xyz"), []byte("\x10\x01\x00\x00\x03\x00\x03\x05cd"), []byte("\x12\x04ab"))
	f.Fuzz(func(_ *testing.T, a, b, c []byte) {
		network := simnet.New(1)
		path := network.Datagram(simnet.Conditions{})
		end := reliable.New(path.Client(), 1000)
		end.Start()
		end.Begin(network.Now(), 100)
		for _, packet := range [][]byte{a, b, c, b, a} {
			_ = path.Server().Send(packet, true)
			_ = end.Send([]byte("\x80 to be acknowledged"), true)
			for packet, err := end.Receive(); packet != nil && err == nil; {
				packet, err = end.Receive()
			}
			_ = end.Flush()
		}
	})
}
