//go:build !js

package ws

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/netsync"
)

// securePair is rawPair over TLS, with or without a Listener.
func securePair(t *testing.T, wrap bool) (*websocket.Conn, *Conn) {
	t.Helper()
	accepted := make(chan *Conn, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := Accept(w, r, Options{}); err == nil {
			closeAtEnd(t, conn)
			accepted <- conn
		}
	}))
	if wrap {
		server.Listener = Listener(server.Listener)
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	dialer := websocket.Dialer{TLSClientConfig: &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}}
	client, response, err := dialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	conn := <-accepted
	t.Cleanup(func() { _ = client.Close() })
	return client, conn
}

var pairs = map[string]func(*testing.T) (*websocket.Conn, *Conn){
	"plain":               rawPair,
	"TLS":                 func(t *testing.T) (*websocket.Conn, *Conn) { return securePair(t, false) },
	"TLS over a Listener": func(t *testing.T) (*websocket.Conn, *Conn) { return securePair(t, true) },
}

func TestABurstOfLargePacketsDoesNotCutOffAPeer(t *testing.T) {
	for name, pair := range pairs {
		t.Run(name, func(t *testing.T) {
			client, server := pair(t)
			sizes := []int{2 << 20, 2 << 20, 10, 2 << 20, 2 << 20, 10}
			for i, size := range sizes {
				if err := server.Send(bytes.Repeat([]byte{byte(i)}, size), true); err != nil {
					t.Fatalf("packet %d: %v", i, err)
				}
			}
			for i, size := range sizes {
				if _, got, err := client.ReadMessage(); err != nil || !bytes.Equal(got, bytes.Repeat([]byte{byte(i)}, size)) {
					t.Fatalf("packet %d: got %d bytes and %v, want %d", i, len(got), err, size)
				}
			}
		})
	}
}

// Starting a goroutine allocates, so this also shows that none is started.
func TestAPacketStartsNoGoroutine(t *testing.T) {
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random, so TLS allocates")
	}
	for name, pair := range pairs {
		t.Run(name, func(t *testing.T) {
			_, server := pair(t)
			s, packet := server.spool, make([]byte, 180)
			send := func() {
				_ = server.Send(packet, false)
				s.mu.Lock()
				defer s.mu.Unlock()
				for len(s.batch) > 0 && s.err == nil {
					s.changed.Wait()
				}
			}
			send()
			if n := testing.AllocsPerRun(100, send); n != 0 {
				t.Errorf("%v allocations a packet", n)
			}
			if name != "TLS" && hasDirectWrites(t) && s.flushing {
				t.Error("the packets went through the flusher")
			}
		})
	}
}

func hasDirectWrites(t *testing.T) bool {
	_, server := rawPair(t)
	return directWriter(server.spool.Conn) != nil
}

// A trickle is a connection that is read 4 KB a millisecond.
type trickle struct{ net.Conn }

func (c trickle) Read(p []byte) (int, error) {
	time.Sleep(time.Millisecond)
	return c.Conn.Read(p[:min(len(p), 4<<10)])
}

func TestAWorldOfMegabytesComesDownASlowLine(t *testing.T) {
	type page struct{ Text []byte }
	schema := new(netsync.Schema)
	pages := netsync.Register[page](schema, "page")
	server := netsync.NewServer(schema, netsync.ServerConfig{Timeout: patience, Left: func(_ netsync.PlayerID, cause error) { t.Fatal(cause) }})
	for range 100 {
		text := make([]byte, 16000)
		_, _ = rand.Read(text)
		if _, err := pages.Spawn(server, page{text}); err != nil {
			t.Fatal(err)
		}
	}
	url, accepted := listen(t)
	var slow *spool
	dialer := websocket.Dialer{NetDial: func(network, to string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(t.Context(), network, to)
		if err != nil {
			return nil, err
		}
		slow = newSpool(trickle{conn}).engage()
		return slow, nil
	}}
	socket, response, err := dialer.Dial(url, nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	near, far := newConn(socket, slow, netsync.MaxServerPacket), <-accepted
	closeAtEnd(t, near)
	// Loopback's buffer would take the whole world. A slow line's never grows so large.
	_ = far.spool.Conn.(*net.TCPConn).SetWriteBuffer(64 << 10)
	server.Accept(far)
	for client := netsync.NewClient(schema, near, netsync.ClientConfig{Timeout: patience}); !client.Joined(); time.Sleep(time.Millisecond) {
		server.Update(time.Now())
		if err := client.Update(time.Now()); err != nil {
			t.Fatal(err)
		}
	}
}
