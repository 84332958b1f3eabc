//go:build !js

package rtc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/boxfall/boxfall/netsync"
)

// Options adjust [Listen]. The zero value suits a server that clients reach directly.
type Options struct {
	// Public is where clients reach the UDP port, if that is behind NAT or they
	// dial a proxy. With a port of 0 it is the port listened on.
	Public netip.AddrPort
	// MaxLanes bounds the lanes that are open or opening, since one costs about
	// three times the CPU of a WebSocket. Other clients stay on the WebSocket, and
	// ask again later. The default is 64.
	MaxLanes int
}

// offerInterval is the least time between two lanes for one client.
const offerInterval = time.Second

// A Listener is the UDP port that all of a server's lanes share. It is safe for
// concurrent use.
type Listener struct {
	options Options
	gate    *gate
	mux     mux
	ctx     context.Context
	stop    context.CancelFunc

	mu    sync.Mutex
	lanes int
	ended sync.WaitGroup
}

// Listen opens a UDP address, which is best the same as the WebSocket's TCP one.
func Listen(address string, o Options) (*Listener, error) {
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	socket, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	o.MaxLanes = cmp.Or(o.MaxLanes, 64)
	o.Public = netip.AddrPortFrom(o.Public.Addr(), cmp.Or(o.Public.Port(), addrPort(socket.LocalAddr()).Port()))
	l := &Listener{options: o, gate: newGate(socket)}
	l.mux = newMux(l.gate)
	l.ctx, l.stop = context.WithCancel(context.Background())
	return l, nil
}

// Addr returns the address listened on.
func (l *Listener) Addr() net.Addr { return l.gate.LocalAddr() }

// Lanes returns how many lanes are open or opening.
func (l *Listener) Lanes() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lanes
}

// Close ends every lane and releases the port. The WebSockets carry on.
func (l *Listener) Close() error {
	l.mu.Lock()
	l.stop()
	l.mu.Unlock()
	l.ended.Wait()
	return l.mux.Close()
}

// Offer returns the link to give netsync in place of the WebSocket that came from
// a request. If the client used [Dial], it is offered a lane once the server has
// admitted it. For any other client the link is the WebSocket itself.
func (l *Listener) Offer(socket netsync.Link, r *http.Request) netsync.Link {
	if !r.URL.Query().Has(query) {
		return socket
	}
	return &accepted{duplex: newDuplex(l.ctx, socket), listener: l, addr: cmp.Or(l.options.Public.Addr(), dialled(r))}
}

// dialled returns the address that a request arrived at, unless a proxy or NAT is
// seen to stand between that and the client.
func dialled(r *http.Request) netip.Addr {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	if !ok || r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != "" {
		return netip.Addr{}
	}
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	if addr := addrPort(local).Addr(); !addr.IsPrivate() || remote.Addr().IsPrivate() {
		return addr
	}
	return netip.Addr{}
}

func addrPort(addr net.Addr) netip.AddrPort {
	parsed, _ := netip.ParseAddrPort(addr.String())
	return parsed
}

// reserve takes one of the places for a lane, and release gives it back.
func (l *Listener) reserve() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return errors.New("its UDP port is closed")
	}
	if l.lanes >= l.options.MaxLanes {
		return fmt.Errorf("every datagram lane is taken: the limit is %d", l.options.MaxLanes)
	}
	l.lanes++
	l.ended.Add(1)
	return nil
}

func (l *Listener) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lanes--
	l.ended.Done()
}

// An accepted is the server's link to a client that understands signals.
type accepted struct {
	duplex
	listener *Listener
	addr     netip.Addr // to tell the client
	invited  bool
}

// Send invites the client just before its welcome, which only an admitted client is sent.
func (a *accepted) Send(packet []byte, reliable bool) error {
	if !a.invited && startsWith(packet, welcomePacket) {
		a.invited = true
		go a.negotiate()
		if err := a.stream.Send(signal{kind: invitation}.encode(), true); err != nil {
			return err
		}
	}
	return a.duplex.Send(packet, reliable)
}

func (a *accepted) Receive() ([]byte, error) { return a.receive(a.handle) }

func (a *accepted) handle(s signal) error {
	if s.kind != offer || !a.invited {
		return errOutOfTurn
	}
	return a.pass(s)
}

// negotiate answers each offer with a lane, which replaces the one before.
func (a *accepted) negotiate() {
	var (
		last    = newLane(a.ctx)
		serving sync.WaitGroup
	)
	for {
		theirs, err := a.hear()
		if err != nil {
			return
		}
		last.end(errEnded)
		serving.Wait()
		l := newLane(a.ctx)
		last = l
		serving.Go(func() {
			if err := a.serve(l, theirs); err != nil {
				a.say(signal{kind: refusal, reason: err.Error()})
			}
		})
		a.rest(offerInterval)
	}
}

// serve lasts as long as one lane. It fails only if it has not answered the offer.
func (a *accepted) serve(l *lane, theirs signal) error {
	listener := a.listener
	if err := listener.reserve(); err != nil {
		return err
	}
	defer listener.release()

	var settings webrtc.SettingEngine
	settings.SetLite(true)
	if err := settings.SetAnsweringDTLSRole(webrtc.DTLSRoleServer); err != nil {
		return err
	}
	p, err := newPeer(l, listener.mux, settings)
	if err != nil {
		return err
	}
	defer p.close()
	ours, err := p.answer(theirs)
	if err != nil {
		return err
	}
	listener.gate.expect(ours.user)
	defer listener.gate.forget(ours.user)
	a.say(signal{kind: answer, credentials: ours, addr: a.addr, port: listener.options.Public.Port()})
	_ = l.run(a.opened) // it is the client that tries again
	return nil
}
