//go:build !js

//go:debug x509usefallbackroots=1

package server

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const patience = 60 * time.Second

// The certificate that httptest has for 127.0.0.1, which TestMain makes this
// process's only root.
var certPEM, keyPEM []byte

func TestMain(m *testing.M) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		panic(err)
	}
	certPEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})
	keyPEM = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	x509.SetFallbackRoots(roots)

	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1")) // the fuzzer's own
}

func writeKeyPair(t *testing.T) (cert, key string) {
	t.Helper()
	dir := t.TempDir()
	cert, key = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	must(t, os.WriteFile(cert, certPEM, 0o600))
	must(t, os.WriteFile(key, keyPEM, 0o600))
	return cert, key
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A stage is a real server on loopback, and the clients that a test has joined.
type stage struct {
	*Server
	t       *testing.T
	logs    *logBuffer
	clients []*client
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// start runs a server. Unless told otherwise its arena is empty, and its boxes stay.
func start(t *testing.T, c Config) *stage {
	t.Helper()
	s := &stage{t: t, logs: new(logBuffer)}
	if c.Settings == (rules.Settings{}) {
		c.Settings = rules.Settings{Scene: rules.Rain, Width: rules.DefaultWidth}
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.NewTextHandler(s.logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	c.Addr, c.timing.shutdown = "127.0.0.1:0", cmp.Or(c.timing.shutdown, patience)
	var err error
	s.Server, err = Start(c)
	must(t, err)
	t.Cleanup(func() {
		for _, c := range s.clients {
			c.Close()
		}
		must(t, s.Close())
		if t.Failed() {
			t.Log(s.logs)
		}
	})
	return s
}

// restart starts a new server in the place of one that has been closed.
func (s *stage) restart() {
	s.t.Helper()
	c := s.config
	c.Addr = s.Addr()
	s.await("the port to be free", func() bool {
		next, err := Start(c)
		if err == nil {
			s.Server = next
		}
		return err == nil
	})
}

type client struct {
	*session.Session
	input  player.Input
	paused bool
}

func (c *client) frame() *player.Frame { return c.Player().Frame() }

func (c *client) is(state session.State) func() bool {
	return func() bool { return c.Status().State == state }
}

func (c *client) noticed(text string) func() bool {
	return func() bool {
		return slices.ContainsFunc(c.frame().Notices, func(n player.Notice) bool { return strings.Contains(n.Text, text) })
	}
}

// dial connects to any address, and waits until the client has joined or failed.
func (s *stage) dial(address string, hello rules.Hello) *client {
	s.t.Helper()
	return s.dialAs(address, player.Config{Hello: hello})
}

func (s *stage) dialAs(address string, config player.Config) *client {
	s.t.Helper()
	config.Mode = player.Snap
	a, err := session.ParseAddress(address)
	must(s.t, err)
	c := &client{Session: session.New(session.Config{Address: a, Player: config})}
	s.clients = append(s.clients, c)
	s.await("an answer", func() bool { return c.Status().State != session.Connecting })
	return c
}

func (s *stage) join(room string) *client {
	s.t.Helper()
	return s.joinAt(s.Addr() + "/" + room)
}

func (s *stage) joinAt(address string) *client {
	s.t.Helper()
	c := s.dialAs(address, player.Config{Password: s.config.Password})
	must(s.t, c.Status().Err)
	return c
}

// refuses checks that a client is turned away, for good and with these words.
func (s *stage) refuses(room string, hello rules.Hello, words string) {
	s.t.Helper()
	status := s.dial(s.Addr()+"/"+room, hello).Status()
	if status.State != session.Failed || !strings.Contains(status.String(), words) {
		s.t.Errorf("got %q, want a refusal with %q", status, words)
	}
}

// await plays every client until something is so.
func (s *stage) await(what string, done func() bool) {
	s.t.Helper()
	for begun := time.Now(); !done(); time.Sleep(4 * time.Millisecond) {
		if time.Since(begun) > patience {
			s.t.Fatalf("gave up waiting for %s", what)
		}
		for _, c := range s.clients {
			if !c.paused {
				c.Update(time.Now(), c.input)
			}
		}
	}
}

// act gives a client an input for one update.
func (c *client) act(at rules.Vec, input player.Input) {
	input.Pointer, input.Pointing = at, true
	c.Update(time.Now(), input)
}

// awaitTicks waits until a client has seen its room advance, on one connection.
func (s *stage) awaitTicks(c *client, ticks rules.Tick) {
	s.t.Helper()
	until, reconnects := c.frame().Tick+ticks, c.Status().Reconnects
	s.await("the room to play on", func() bool { return c.frame().Tick >= until || !c.is(session.Playing)() })
	if status := c.Status(); status.State != session.Playing || status.Reconnects != reconnects {
		s.t.Fatalf("the player was disturbed: %v", status)
	}
}

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(data)
}

func (s *stage) get(path string) (status int, body string) {
	s.t.Helper()
	return get(s.t, strings.Replace(s.URLs()[0], "//", "//"+url.UserPassword("", s.config.Password).String()+"@", 1)+path)
}

// listed returns /rooms by name.
func (s *stage) listed() map[string]roomInfo {
	s.t.Helper()
	_, body := s.get("/rooms")
	var list []roomInfo
	must(s.t, json.Unmarshal([]byte(body), &list))
	rooms := map[string]roomInfo{}
	for _, r := range list {
		rooms[r.Name] = r
	}
	return rooms
}

func (s *stage) metric(series string) float64 {
	s.t.Helper()
	_, body := s.get("/metrics")
	for line := range strings.Lines(body) {
		if text, ok := strings.CutPrefix(line, series+" "); ok {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			must(s.t, err)
			return value
		}
	}
	s.t.Fatalf("/metrics has no %s", series)
	return 0
}

// A cable relays TCP to a server, and can fail as a network does.
type cable struct {
	net.Listener
	dead atomic.Bool // bytes vanish, and neither end is told

	mu    sync.Mutex
	conns map[net.Conn]bool
}

func (s *stage) newCable() *cable {
	s.t.Helper()
	listener, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
	must(s.t, err)
	c, to := &cable{Listener: listener, conns: map[net.Conn]bool{}}, s.Addr()
	s.t.Cleanup(func() { _ = c.Close(); c.cut() })
	go func() {
		for {
			near, err := c.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", to)
			if err != nil {
				_ = near.Close()
				continue
			}
			c.mu.Lock()
			c.conns[near], c.conns[far] = true, true
			c.mu.Unlock()
			go c.relay(near, far)
			go c.relay(far, near)
		}
	}()
	return c
}

func (c *cable) relay(from, to net.Conn) {
	for buffer := make([]byte, 4096); ; {
		n, err := from.Read(buffer)
		if err != nil {
			break
		}
		if !c.dead.Load() {
			_, _ = to.Write(buffer[:n])
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.dead.Load() {
		_ = to.Close()
		delete(c.conns, to)
	}
}

// cut ends the present connections. New ones work.
func (c *cable) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn := range c.conns {
		_ = conn.Close()
	}
	clear(c.conns)
}
