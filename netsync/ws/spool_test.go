//go:build !js

package ws

import (
	"bytes"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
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
