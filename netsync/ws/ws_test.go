//go:build !js

package ws

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/boxfall/boxfall/netsync"
)

const patience = 30 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// listen serves Accept, and returns its URL and the connections that it makes.
func listen(t *testing.T) (string, <-chan *Conn) {
	t.Helper()
	accepted := make(chan *Conn, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := Accept(w, r, Options{}); err == nil {
			closeAtEnd(t, conn)
			accepted <- conn
		}
	}))
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http"), accepted
}

func closeAtEnd(t *testing.T, conn *Conn) {
	t.Cleanup(func() {
		_ = conn.Close()
		awaitDone(t, conn)
	})
}

func awaitDone(t *testing.T, conn *Conn) {
	t.Helper()
	select {
	case <-conn.Done():
	case <-time.After(patience):
		t.Error("the socket was never released")
	}
}

func pair(t *testing.T) (client, server *Conn) {
	t.Helper()
	url, accepted := listen(t)
	client, err := Dial(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	closeAtEnd(t, client)
	return client, <-accepted
}

// rawPair has a bare gorilla client, which reads only when told to.
func rawPair(t *testing.T) (*websocket.Conn, *Conn) {
	t.Helper()
	url, accepted := listen(t)
	client, response, err := websocket.DefaultDialer.Dial(url, nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	server := <-accepted
	t.Cleanup(func() { _ = client.Close() })
	return client, server
}

func receive(t *testing.T, conn *Conn) ([]byte, error) {
	t.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(time.Millisecond) {
		if packet, err := conn.Receive(); packet != nil || err != nil {
			return packet, err
		}
	}
	t.Fatal("nothing arrived")
	return nil, nil
}

func TestPacketsArriveWholeAndInOrder(t *testing.T) {
	client, server := pair(t)
	if packet, err := server.Receive(); packet != nil || err != nil {
		t.Fatalf("an idle link gave %v, %v", packet, err)
	}
	sizes := []int{1, 0, 125, 126, 5000, netsync.MaxClientPacket, 3}
	for _, ends := range [][2]*Conn{{client, server}, {server, client}} {
		for i, size := range sizes {
			if err := ends[0].Send(bytes.Repeat([]byte{byte(i)}, size), false); err != nil {
				t.Fatal(err)
			}
		}
		for i, size := range sizes {
			got, err := receive(t, ends[1])
			if err != nil || !bytes.Equal(got, bytes.Repeat([]byte{byte(i)}, size)) {
				t.Fatalf("packet %d: got %d bytes and %v, want %d", i, len(got), err, size)
			}
		}
	}
}

func TestCloseFlushesMoreThanTheKernelTakes(t *testing.T) {
	client, server := pair(t)
	_ = server.spool.Conn.(*net.TCPConn).SetWriteBuffer(64 << 10)
	large := bytes.Repeat([]byte("boxfall"), 100_000)
	if err := server.Send(large, true); err != nil {
		t.Fatal(err)
	}
	_ = server.Close()
	if got, err := receive(t, client); err != nil || !bytes.Equal(got, large) {
		t.Fatalf("got %d bytes and %v, want %d", len(got), err, len(large))
	}
}

func TestGoodbyeReachesAPeerThatIsStillSending(t *testing.T) {
	client, server := pair(t)
	_ = server.Send([]byte("goodbye"), true)
	_ = server.Close()
	for range 200 {
		_ = client.Send(make([]byte, 500), true)
	}
	if got, err := receive(t, client); string(got) != "goodbye" {
		t.Fatalf("got %q, %v", got, err)
	}
	if _, err := receive(t, client); err == nil || !strings.Contains(err.Error(), "closed the connection") {
		t.Fatalf("after the goodbye: %v", err)
	}
}

func TestAPeerThatStopsReadingIsCutOff(t *testing.T) {
	for name, pair := range pairs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, server := pair(t)
			packet := make([]byte, 32<<10)
			var err error
			for sent := 0; err == nil; sent += len(packet) {
				if sent > 256<<20 {
					t.Fatal("the backlog has no bound")
				}
				err = server.Send(packet, true)
			}
			if !errors.Is(err, errBacklog) {
				t.Fatalf("Send: %v", err)
			}
			awaitDone(t, server)
		})
	}
}

func TestAFloodWaitsInTheSendersBuffers(t *testing.T) {
	client, server := rawPair(t)
	packet := make([]byte, 1000)
	for sent := 0; ; sent += len(packet) {
		if sent > 256<<20 {
			t.Fatal("the inbox has no bound")
		}
		_ = client.SetWriteDeadline(time.Now().Add(300 * time.Millisecond))
		if client.WriteMessage(websocket.BinaryMessage, packet) != nil {
			break
		}
	}
	server.inbox.mu.Lock()
	defer server.inbox.mu.Unlock()
	if held := len(server.inbox.filling); held > inboxSize+len(packet)+4 {
		t.Errorf("the inbox holds %d bytes", held)
	}
}

func TestBrokenRulesEndTheConnectionWithTheCause(t *testing.T) {
	for want, misbehave := range map[string]func(*websocket.Conn){
		"more than 65536 bytes": func(c *websocket.Conn) {
			_ = c.WriteMessage(websocket.BinaryMessage, make([]byte, netsync.MaxClientPacket+1))
		},
		"text message": func(c *websocket.Conn) { _ = c.WriteMessage(websocket.TextMessage, []byte("hi")) },
		"pings a second": func(c *websocket.Conn) {
			for range 10 * maxPingRate {
				_ = c.WriteMessage(websocket.PingMessage, nil)
			}
		},
		"bad opcode": func(c *websocket.Conn) { _, _ = c.NetConn().Write([]byte{0x85, 0x80, 0, 0, 0, 0}) },
		"lost":       func(c *websocket.Conn) { _ = c.Close() },
	} {
		t.Run(want, func(t *testing.T) {
			client, server := rawPair(t)
			misbehave(client)
			if _, err := receive(t, server); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("Receive: %v", err)
			}
		})
	}
}

func TestTheSenderOfAnOversizedPacketIsTold(t *testing.T) {
	client, _ := pair(t)
	_ = client.Send(make([]byte, netsync.MaxClientPacket+1), true)
	if _, err := receive(t, client); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("Receive: %v", err)
	}
}

func TestOrigins(t *testing.T) {
	for _, c := range []struct {
		origin  string
		allowed []string
		want    bool
	}{
		{"", nil, true},
		{"https://Game.example:7420", nil, true},
		{"https://game.example", nil, false},
		{"https://other.example", nil, false},
		{"null", nil, false},
		{"https://other.example", []string{"https://OTHER.example/"}, true},
		{"http://other.example", []string{"https://other.example"}, false},
		{"https://other.example", []string{"*"}, true},
	} {
		r := &http.Request{Host: "game.example:7420", Header: http.Header{"Origin": {c.origin}}}
		if got := (Options{Origins: c.allowed}).allows(r); got != c.want {
			t.Errorf("origin %q with %q allowed: got %v", c.origin, c.allowed, got)
		}
	}
}

func TestDialNamesAServerThatIsNotAWebSocket(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := Dial(t.Context(), "ws"+strings.TrimPrefix(server.URL, "http"))
	if err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("Dial: %v", err)
	}
}

func TestDialStopsWhenCancelled(t *testing.T) {
	mute := listenTCP(t)
	defer mute.Close()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := Dial(ctx, "ws://"+mute.Addr().String()); !errors.Is(err, context.Canceled) {
		t.Errorf("Dial: %v", err)
	}
}

func TestTheInboxAllocatesNothing(t *testing.T) {
	in, packet := newInbox(), make([]byte, 180)
	if n := testing.AllocsPerRun(100, func() { in.put(packet); _, _ = in.take() }); n != 0 {
		t.Errorf("%v allocations a packet", n)
	}
}
