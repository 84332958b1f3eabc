//go:build !js

package rtc

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
)

// window is how many bytes may be in flight. SCTP's own window would shrink on
// every loss and queue what is meant to be fresh, so it is held open, and netsync
// limits the rate.
const window = 128 << 10

var quiet = &logging.DefaultLoggerFactory{Writer: io.Discard}

// A peer is one end of a lane, made with pion.
type peer struct {
	connection *webrtc.PeerConnection
	lane       *lane
	socket     io.Closer // nil on the server, whose lanes share one
}

// A mux gives pion a socket to use. No signal carries a local candidate, so one on
// every interface needs only a stand-in for each family, and the system picks the route.
type mux struct{ *ice.UDPMuxDefault }

func newMux(socket net.PacketConn) mux {
	return mux{ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: socket, Logger: quiet.NewLogger("")})}
}

func (m mux) GetListenAddresses() []net.Addr {
	if addr, ok := m.LocalAddr().(*net.UDPAddr); ok && addr.IP.IsUnspecified() {
		return []net.Addr{&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: addr.Port}, &net.UDPAddr{IP: net.IPv6loopback, Port: addr.Port}}
	}
	return []net.Addr{m.LocalAddr()}
}

// newPeer adds to the settings those that both ends share.
func newPeer(l *lane, m mux, settings webrtc.SettingEngine) (*peer, error) {
	settings.LoggerFactory = quiet
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	settings.SetICEUDPMux(m)
	settings.SetDTLSRetransmissionInterval(400 * time.Millisecond)
	settings.SetSCTPMinCwnd(window)
	settings.SetSCTPRTOMax(300 * time.Millisecond) // how long a lane stays shut after an outage
	settings.SetSCTPMaxReceiveBufferSize(2 * window)
	settings.SetSCTPMaxMessageSize(maxDatagram)
	connection, err := webrtc.NewAPI(
		webrtc.WithSettingEngine(settings),
		webrtc.WithMediaEngine(new(webrtc.MediaEngine)),
		webrtc.WithInterceptorRegistry(new(interceptor.Registry)),
	).NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return nil, err
	}
	p := &peer{connection: connection, lane: l}
	channel, err := connection.CreateDataChannel("", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0)),
	})
	if err != nil {
		p.close()
		return nil, err
	}
	l.send = func(packet []byte) {
		if channel.BufferedAmount()+uint64(len(packet)) <= window {
			_ = channel.Send(packet) // a failure is one more lost datagram
		}
	}
	channel.OnOpen(sync.OnceFunc(func() { close(l.opened) }))
	channel.OnMessage(func(m webrtc.DataChannelMessage) { l.arrive(m.Data) })
	channel.OnClose(func() { l.end(errEnded) })
	connection.OnDataChannel(func(*webrtc.DataChannel) { l.end(errEnded) }) // each would cost memory
	return p, nil
}

// newCaller returns a client's end, on a socket of its own.
func newCaller(l *lane) (*peer, error) {
	socket, err := net.ListenUDP("udp", nil)
	if err != nil {
		return nil, err
	}
	m := newMux(socket)
	p, err := newPeer(l, m, webrtc.SettingEngine{})
	if err != nil {
		_ = m.Close()
		return nil, err
	}
	p.socket = m
	return p, nil
}

func (p *peer) offer() (credentials, error) { return p.describe(p.connection.CreateOffer(nil)) }

func (p *peer) answer(theirs signal) (credentials, error) {
	err := p.connection.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: theirs.description()})
	if err != nil {
		return credentials{}, err
	}
	return p.describe(p.connection.CreateAnswer(nil))
}

func (p *peer) describe(ours webrtc.SessionDescription, err error) (credentials, error) {
	if err == nil {
		err = p.connection.SetLocalDescription(ours)
	}
	if err != nil {
		return credentials{}, err
	}
	return credentialsIn(ours.SDP)
}

// call starts to connect to the server that has answered, at each of the hosts.
func (p *peer) call(theirs signal, hosts []string) error {
	err := p.connection.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: theirs.description()})
	var addrs []netip.Addr
	for _, host := range hosts {
		found, _ := net.DefaultResolver.LookupNetIP(p.lane.ctx, "ip", host) // one with no address is not called
		addrs = append(addrs, found[:min(len(found), 4)]...)
	}
	for i := 0; i < len(addrs) && err == nil; i++ {
		err = p.connection.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate(i, addrs[i].Unmap().String(), theirs.port)})
	}
	return err
}

func (p *peer) close() {
	_ = p.connection.Close()
	if p.socket != nil {
		_ = p.socket.Close()
	}
}
