//go:build !js

package rtc

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/pion/stun/v4"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var sample = credentials{user: "user", password: strings.Repeat("p", 22), fingerprint: [32]byte{1, 2, 3}}

func listen(t testing.TB) *Listener {
	l, err := Listen("127.0.0.1:0", Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

// offered returns the two ends of a simulated WebSocket, whose client asked for a lane.
func offered(l *Listener) (client, server netsync.Link) {
	path := simnet.New(1).Stream(simnet.Conditions{})
	return path.Client(), l.Offer(path.Server(), httptest.NewRequest(http.MethodGet, "/?lane=1", nil))
}

func welcome(server netsync.Link) error {
	return server.Send([]byte{welcomePacket}, true)
}

// FuzzSignal gives an admitted client's signal to a real server, and checks that
// whatever decodes makes SDP with no line but ours.
func FuzzSignal(f *testing.F) {
	for _, s := range []signal{
		{kind: invitation},
		{kind: offer, credentials: sample},
		{kind: offer, credentials: credentials{user: "a\r\na=candidate:1 1 udp 1 127.0.0.1 9 typ host", password: sample.password}},
		{kind: answer, credentials: sample, addr: netip.IPv6Loopback(), port: 7420},
		{kind: refusal, reason: "full\x1b[2J"},
	} {
		f.Add(s.encode()[1:])
	}
	l := listen(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		packet := append([]byte{linkPacket}, data...)
		s, malformed := decodeSignal(packet)
		if malformed == nil {
			if again, err := decodeSignal(s.encode()); err != nil || again != s {
				t.Fatalf("%+v came back as %+v, %v", s, again, err)
			}
			plain := signal{kind: s.kind, credentials: sample}.description()
			if sdp := s.description(); len(strings.Fields(sdp)) != len(strings.Fields(plain)) || strings.ContainsAny(s.reason, "\n\x1b") {
				t.Fatalf("%+v gave the SDP %q", s, sdp)
			}
		}

		client, server := offered(l)
		defer server.Close()
		if err := errors.Join(welcome(server), client.Send(packet, true)); err != nil {
			t.Fatal(err)
		}
		if _, err := server.Receive(); (err == nil) != (s.kind == offer) {
			t.Fatalf("%+v: %v", s, err)
		}
		for replies := 0; s.kind == offer && replies < 3; time.Sleep(time.Millisecond) { // invitation, welcome, answer
			_, _ = server.Receive()
			if reply, _ := client.Receive(); reply != nil {
				replies++
			}
		}
	})
}

func TestOffersOutOfTurnEndTheLink(t *testing.T) {
	l := listen(t)
	for name, c := range map[string]struct {
		welcomed bool
		offers   int
	}{"before the welcome": {false, 1}, "without waiting for answers": {true, 4}} {
		client, server := offered(l)
		if c.welcomed {
			_ = welcome(server)
		}
		for range c.offers {
			_ = client.Send(signal{kind: offer, credentials: sample}.encode(), true)
		}
		if _, err := server.Receive(); !errors.Is(err, errOutOfTurn) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestGateTiesALaneToItsFirstAddress(t *testing.T) {
	check := func(user string) []byte {
		return stun.MustBuild(stun.BindingRequest, stun.TransactionID, stun.NewUsername(user+":client")).Raw
	}
	first, second := netip.MustParseAddrPort("127.0.0.1:1"), netip.MustParseAddrPort("127.0.0.1:2")
	g := &gate{users: map[string]netip.AddrPort{}, routes: map[netip.AddrPort]route{}}
	g.expect("lane")
	for i, c := range []struct {
		user string
		from netip.AddrPort
		want bool
	}{{"other", first, false}, {"lane", first, true}, {"lane", second, false}, {"lane", first, true}} {
		if got := g.admits(check(c.user), c.from, nil); got != c.want {
			t.Errorf("check %d: admitted %v", i, got)
		}
	}
	if g.forget("lane"); g.admits(check("lane"), first, nil) || len(g.users)+len(g.routes) > 0 {
		t.Error("a lane that has ended is still known")
	}
}

func TestServerNamesOnlyAnAddressThatTheClientDialled(t *testing.T) {
	for _, c := range []struct{ local, remote, forwardedFor, want string }{
		{"203.0.113.1", "198.51.100.1", "", "203.0.113.1"},
		{"192.168.0.1", "192.168.0.2", "", "192.168.0.1"},
		{"127.0.0.1", "127.0.0.1", "", "127.0.0.1"},
		{"10.0.0.1", "198.51.100.1", "", "invalid IP"},
		{"127.0.0.1", "127.0.0.1", "198.51.100.1", "invalid IP"},
	} {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(c.local)})
		r := httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
		r.RemoteAddr = c.remote + ":1"
		r.Header.Set("X-Forwarded-For", c.forwardedFor)
		if got := dialled(r).String(); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

// Two lanes on virtual time, whose beats take an eighth of a second each way.
func TestBothEndsLeaveACutLaneWithinASecond(t *testing.T) {
	network := simnet.New(1)
	path := network.Datagram(simnet.Conditions{RTT: 250 * time.Millisecond})
	links, lanes := []netsync.Link{path.Client(), path.Server()}, []*lane{newLane(t.Context()), newLane(t.Context())}
	cut := false
	for i, l := range lanes {
		l.heardAt = network.Now().Add(-pauseAfter)
		l.send = func(beat []byte) {
			if !cut || i == 0 {
				_ = links[i].Send(beat, false)
			}
		}
	}
	inUseAfter := func(d time.Duration) (n int) {
		for end := network.Now().Add(d); network.Now().Before(end); network.Advance(time.Second / 60) {
			n = 0
			for i, l := range lanes {
				if beat, _ := links[i].Receive(); beat != nil {
					l.arrive(beat)
				}
				if l.receive(network.Now()); l.check(network.Now()) {
					n++
				}
			}
		}
		return n
	}
	for _, step := range []struct {
		cut  bool
		wait time.Duration
		want int
	}{{false, time.Second / 2, 2}, {false, time.Minute, 2}, {true, 850 * time.Millisecond, 0}, {false, time.Second / 2, 2}, {true, 6 * time.Second, 0}} {
		if cut = step.cut; inUseAfter(step.wait) != step.want {
			t.Fatalf("%+v: another number of ends use the lane", step)
		}
	}
	if cause := context.Cause(lanes[0].ctx); !errors.Is(cause, errSilent) {
		t.Errorf("after a long silence the lane's end is %v", cause)
	}
}
