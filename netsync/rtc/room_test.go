//go:build !js

package rtc_test

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rtc"
	"github.com/boxfall/boxfall/netsync/ws"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type counter struct{ N int }

var (
	schema   netsync.Schema
	counters = netsync.Register[counter](&schema, "counter")
	counts   = netsync.RegisterEvent[counter](counters, "count")
)

// A room is a real server on loopback. Its counter goes up on every step, and
// every tenth value is also sent as an event. The test's goroutine runs it.
type room struct {
	*testing.T
	url     string
	lanes   *rtc.Listener // nil for a server that knows nothing of them
	relay   *relay
	links   chan netsync.Link
	server  *netsync.Server
	counter *netsync.Object[counter]
	players []*player
}

type player struct {
	*netsync.Client
	link   netsync.Link
	events []int
	err    error
}

// newRoom serves on a loopback host. Its datagrams pass through a relay that can be cut.
func newRoom(t *testing.T, host string, maxLanes int) *room {
	t.Parallel()
	address := net.JoinHostPort(host, "0")
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		t.Skipf("this machine cannot listen on %s: %v", host, err)
	}
	r := &room{T: t, links: make(chan netsync.Link, 8), relay: newRelay(t, address)}
	if maxLanes > 0 {
		r.lanes, err = rtc.Listen(address, rtc.Options{Public: r.relay.addr(), MaxLanes: maxLanes})
		r.ok(err)
		t.Cleanup(func() { r.ok(r.lanes.Close()) })
		r.relay.start(t, r.lanes.Addr())
	}
	site := &httptest.Server{Listener: tcp, Config: &http.Server{Handler: r}}
	site.Start()
	t.Cleanup(site.Close)
	r.url = strings.Replace(site.URL, "http", "ws", 1)
	r.server = netsync.NewServer(&schema, netsync.ServerConfig{
		Timeout: time.Minute,
		Admit: func(_ netsync.Link, hello []byte) (netsync.Admission, error) {
			if len(hello) > 0 {
				return netsync.Admission{}, errors.New("not you")
			}
			return netsync.Admission{}, nil
		},
	})
	t.Cleanup(func() { r.server.Close("the test is over") })
	r.counter, err = counters.Spawn(r.server, counter{})
	r.ok(err)
	return r
}

func (r *room) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	switch conn, err := ws.Accept(w, request, ws.Options{}); {
	case err != nil:
		r.Error(err)
	case r.lanes == nil:
		r.links <- conn
	default:
		r.links <- r.lanes.Offer(conn, request)
	}
}

func (r *room) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *room) dial(hello string) (*player, *rtc.Conn) {
	conn, err := rtc.Dial(r.Context(), r.url)
	r.ok(err)
	return r.join(conn, hello), conn
}

func (r *room) join(link netsync.Link, hello string) *player {
	r.server.Accept(<-r.links)
	p := &player{link: link, Client: netsync.NewClient(&schema, link, netsync.ClientConfig{Hello: []byte(hello), Timeout: time.Minute})}
	counts.Handle(p.Client, func(_ *netsync.Object[counter], _ netsync.PlayerID, c counter) { p.events = append(p.events, c.N) })
	r.Cleanup(p.Close)
	r.players = append(r.players, p)
	return p
}

// until plays until something is so. The limit is far beyond what a busy machine needs.
func (r *room) until(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
		next := counter{r.counter.State().N + 1}
		r.ok(r.counter.Set(next))
		if next.N%10 == 0 {
			r.ok(counts.Send(r.counter, netsync.ToOthers, next))
		}
		r.server.Update(time.Now())
		for _, p := range r.players {
			p.err = p.Update(time.Now())
		}
	}
}

// plays checks that state keeps reaching a player, who has missed no event.
func (r *room) plays(p *player) {
	r.Helper()
	goal := r.counter.State().N + 30
	r.until("the counter to reach the player", func() bool {
		r.ok(p.err)
		o := counters.Get(p.Client, r.counter.ID())
		return o != nil && o.State().N >= goal && len(p.events) > 0
	})
	for i, n := range p.events {
		if n != p.events[0]+10*i {
			r.Fatalf("events were lost or reordered: %v", p.events)
		}
	}
}

func (r *room) untilLane(p *player, open bool) {
	r.Helper()
	r.until(map[bool]string{true: "the lane", false: "the WebSocket"}[open], func() bool {
		r.ok(p.err)
		return p.link.Ordered() != open
	})
}

// A relay forwards datagrams as a NAT does, and can drop them as a firewall does.
type relay struct {
	front          *net.UDPConn
	cutUp, cutDown atomic.Bool
	down           atomic.Int64 // datagrams from the server
}

func newRelay(t *testing.T, address string) *relay {
	front, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { front.Close() })
	return &relay{front: front}
}

func (r *relay) addr() netip.AddrPort { return netip.MustParseAddrPort(r.front.LocalAddr().String()) }

func (r *relay) start(t *testing.T, server net.Addr) {
	var running sync.WaitGroup
	t.Cleanup(func() { r.front.Close(); running.Wait() })
	running.Go(func() {
		backs := map[netip.AddrPort]net.Conn{}
		defer func() {
			for _, back := range backs {
				back.Close()
			}
		}()
		for b := make([]byte, 2048); ; {
			n, client, err := r.front.ReadFromUDPAddrPort(b)
			if err != nil {
				return
			}
			if backs[client] == nil {
				back, err := net.Dial("udp", server.String())
				if err != nil {
					t.Error(err)
					return
				}
				backs[client] = back
				running.Go(func() { r.answer(back, client) })
			}
			if !r.cutUp.Load() {
				_, _ = backs[client].Write(b[:n])
			}
		}
	})
}

func (r *relay) answer(back net.Conn, client netip.AddrPort) {
	for b := make([]byte, 2048); ; {
		n, err := back.Read(b)
		if err != nil {
			return
		}
		if r.down.Add(1); !r.cutDown.Load() {
			_, _ = r.front.WriteToUDPAddrPort(b[:n], client)
		}
	}
}
