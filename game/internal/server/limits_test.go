//go:build !js

package server

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
)

// Packets of netsync's protocol.
const (
	greeting   = "\x01netsync\x03\x00" // with no token and an empty hello
	emptyInput = "\x40"
)

func send(conn *websocket.Conn, packet string) {
	_ = conn.WriteMessage(websocket.BinaryMessage, []byte(packet)) // the answer is what counts
}

// lastWords reads to the end, and returns the server's last packet and its close frame.
func lastWords(conn *websocket.Conn) string {
	for last := []byte(nil); ; {
		_, packet, err := conn.ReadMessage()
		if err != nil {
			return string(last) + " " + err.Error()
		}
		last = packet
	}
}

func TestFullRoomsAndServersSaySo(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Limits: Limits{Rooms: 2, Connections: 3, Room: world.Limits{Players: 2}}})
	refuses := func(room string, hello rules.Hello, words string) {
		t.Helper()
		open := s.sockets.count()
		s.refuses(room, hello, words)
		s.await("the refused connection to go", func() bool { return s.sockets.count() == open })
	}
	s.join("den")
	refuses("attic", rules.Hello{}, "too many rooms")
	refuses("den", rules.Hello{Name: strings.Repeat("é", rules.MaxName+1)}, "the limit is 24")
	s.join("den")
	refuses("den", rules.Hello{}, "the room is full")
	leaver := s.join("")
	refuses("", rules.Hello{}, "the server is full")

	leaver.Close()
	s.await("the place to be free", func() bool { return s.sockets.count() == 2 })
	s.join("")
}

func TestConnectionsFromOneAddress(t *testing.T) {
	t.Parallel()
	proxy := []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	s := start(t, Config{Limits: Limits{ConnectionsPerAddress: 1}, TrustedProxies: proxy, timing: timing{handshake: patience}})
	from := func(addr string) http.Header { return http.Header{"X-Forwarded-For": {addr}} }
	answer := func(addr string) string {
		conn, _ := s.raw("/ws", from(addr))
		send(conn, greeting)
		_, packet, err := conn.ReadMessage()
		must(t, err)
		return string(packet)
	}
	const refused = "too many connections from your address"
	for _, c := range []struct {
		addr    string
		refused bool
	}{
		{"203.0.113.1", false},
		{"203.0.113.1", true},
		{"198.51.100.9, 203.0.113.1", true},
		{"203.0.113.2", false},
		{"2001:db8::1", false},
		{"2001:db8::2", true},
		{"", false},
		{"", false},
	} {
		if got := strings.Contains(answer(c.addr), refused); got != c.refused {
			t.Errorf("from %q: refused is %v", c.addr, got)
		}
	}

	status := 0
	for range 30 {
		_, status = s.raw("/ws", from("203.0.113.3"))
	}
	if status != http.StatusTooManyRequests {
		t.Errorf("the thirtieth silent connection got status %d", status)
	}
}

func TestOneAddressCannotDialWithoutEnd(t *testing.T) {
	throttle, now := newThrottle(dialRate, 128), time.Now()
	allowed := func(addr string) (n int) {
		for range 1000 {
			if throttle.allow(netip.MustParseAddr(addr), now) {
				n++
			}
		}
		return n
	}
	if first, other, loopback := allowed("203.0.113.1"), allowed("203.0.113.2"), allowed("::1")+allowed("127.0.0.2"); first != 128 || other != 128 || loopback != 128 {
		t.Errorf("at once: %d, %d and %d", first, other, loopback)
	}
	if now = now.Add(time.Second); allowed("203.0.113.1") != dialRate {
		t.Error("the rate is wrong")
	}
	if now = now.Add(time.Hour); allowed("203.0.113.3") != 128 || len(throttle.from) != 1 {
		t.Errorf("%d addresses are remembered", len(throttle.from))
	}
}

func TestOnlyATrustedProxyIsBelieved(t *testing.T) {
	s := &Server{config: Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}}
	for _, c := range []struct{ peer, header, want string }{
		{"203.0.113.1:5", "127.0.0.1", "203.0.113.1"},
		{"10.0.0.1:5", "127.0.0.1, 203.0.113.1", "203.0.113.1"},
		{"10.0.0.1:5", "203.0.113.1, 10.0.0.2", "203.0.113.1"},
		{"[::ffff:10.0.0.1]:5", "203.0.113.1:80", "203.0.113.1"},
		{"10.0.0.1:5", "127.0.0.1, rubbish", "10.0.0.1"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.header}}}
		if got := s.clientAddr(r).String(); got != c.want {
			t.Errorf("%s forwarding for %q is %s, want %s", c.peer, c.header, got, c.want)
		}
	}
}

func TestASlowHandshakeIsEnded(t *testing.T) {
	t.Parallel()
	s := start(t, Config{timing: timing{handshake: time.Second}})
	tcp, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Addr())
	must(t, err)
	defer tcp.Close()
	_, err = io.WriteString(tcp, "GET /ws/main HTTP/1.1\r\n")
	must(t, err)
	mute, _ := s.raw("/ws/main", nil)

	if words := lastWords(mute); !strings.Contains(words, "handshake took over") {
		t.Errorf("a WebSocket with no greeting got %q", words)
	}
	must(t, tcp.SetReadDeadline(time.Now().Add(patience)))
	if _, err := io.ReadAll(tcp); err != nil {
		t.Errorf("half a request was kept open: %v", err)
	}
}

func TestBadClientsAreToldWhyAndDisturbNobody(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Settings: rules.DefaultSettings(rules.Pour), Limits: Limits{Room: world.Limits{MessagesPerSecond: 500}}})
	bystander := s.join("")
	for _, c := range []struct {
		path, want string
		packets    []string
	}{
		{"/ws", "not a netsync client", []string{"GET / HTTP/1.1"}},
		{"/ws", "protocol version 9", []string{"\x01netsync\x09"}},
		{"/ws", "the limit is 24", []string{greeting + "\n" + strings.Repeat("a", 25)}},
		{"/ws", "malformed", []string{greeting, "\xff\xff\xff"}},
		{"/ws", "malformed", []string{greeting, ""}},
		{"/ws", "too big", []string{greeting, strings.Repeat("x", netsync.MaxClientPacket+1)}},
		{"/ws", "too many messages", append([]string{greeting}, slices.Repeat([]string{emptyInput}, 10000)...)},
		{"/ws/" + strings.Repeat("a", 49), "at most 48", []string{greeting}},
		{"/ws/a%0Ab", "may not contain", []string{greeting}},
	} {
		conn, _ := s.raw(c.path, nil)
		told := make(chan string, 1)
		go func() { told <- lastWords(conn) }()
		for _, packet := range c.packets {
			send(conn, packet)
		}
		s.awaitTicks(bystander, 10)
		s.await("the refusal", func() bool { return len(told) > 0 })
		if words := <-told; !strings.Contains(words, c.want) {
			t.Errorf("got %q, want it to say %q", words, c.want)
		}
	}
	s.awaitTicks(bystander, 10)
}

func TestAStalledClientHasFramesSkippedAndThenCatchesUp(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Settings: rules.DefaultSettings(rules.Pour), Limits: Limits{Room: world.Limits{Timeout: patience}}})
	bystander, stalled := s.join(""), s.join("")
	stalled.paused = true
	s.await("frames to be skipped", func() bool { s.awaitTicks(bystander, 30); return s.metric("boxfall_skipped_frames_total") > 0 })
	stalled.paused = false
	target := bystander.frame().Tick + 30
	s.await("it to catch up", func() bool { return stalled.frame().Tick > target && stalled.is(session.Playing)() })
}

func TestSpawnsAndBlocksAreLimited(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		limits world.Limits
		input  player.Input
	}{
		"boxes a second": {world.Limits{SpawnsPerSecond: 1}, player.Input{Spawn: true}},
		"the limit is 3": {world.Limits{BoxesPerPlayer: 3}, player.Input{Spawn: true}},
		"full of boxes":  {world.Limits{Boxes: 3}, player.Input{Spawn: true}},
		"full of blocks": {world.Limits{Blocks: 3}, player.Input{Place: true}},
		"edits a second": {world.Limits{EditsPerSecond: 1}, player.Input{Place: true}},
	} {
		s := start(t, Config{Limits: Limits{Room: c.limits}})
		p := s.join("")
		for i := range 8 {
			p.act(rules.Vec{X: 100 + 80*float64(i), Y: 300}, c.input)
		}
		s.await(want, p.noticed(want))
		s.await("the refusal to be counted", func() bool { return s.metric(`boxfall_refusals_total{reason="room"}`) > 0 })
	}
}

func TestAStuckLogHoldsUpNoRoom(t *testing.T) {
	t.Parallel()
	unread, pipe := io.Pipe()
	defer unread.Close()
	s := start(t, Config{Logger: slog.New(slog.NewTextHandler(pipe, nil))})
	s.awaitTicks(s.join(""), 30)
}

func TestAFloodOfRefusalsIsNotAFloodOfLogs(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	const requests = 300
	begun := time.Now()
	for range requests {
		s.get("/ws/main")
	}
	s.await("a line that counts the rest", func() bool { s.get("/ws/main"); return strings.Contains(s.logs.String(), "suppressed=") })
	s.join("")
	s.await("other lines to get through", func() bool { return strings.Contains(s.logs.String(), "player joined") })
	lines := strings.Count(s.logs.String(), "refused a connection")
	if most := logBurst + logRate*int(time.Since(begun).Seconds()+1); lines > most {
		t.Errorf("%d lines, want at most %d", lines, most)
	}
	if n := s.metric(`boxfall_refusals_total{reason="request"}`); n < requests {
		t.Errorf("only %v refusals were counted", n)
	}
}
