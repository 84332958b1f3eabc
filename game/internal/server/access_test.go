//go:build !js

package server

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/ws"
)

func TestThePasswordGuardsEveryRoomAndIsNeverLogged(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Password: "open sesame"})
	s.refuses("den", rules.Hello{}, "needs a password")
	if status := s.dialAs(s.Addr()+"/den", player.Config{Password: "open sesam"}).Status(); !status.WantsPassword() {
		t.Errorf("with a wrong password: %v", status)
	}
	if rooms := s.listed(); len(rooms) != 1 {
		t.Errorf("a stranger opened a room: %v", rooms)
	}
	s.join("den")
	must(t, s.Close())
	if !strings.Contains(s.logs.String(), "wrong password") || strings.Contains(s.logs.String(), "sesam") {
		t.Error("the log lacks the refusal, or has the password")
	}
}

func TestAClientNeverSendsItsPassword(t *testing.T) {
	t.Parallel()
	for _, password := range []string{"open sesame", ""} {
		s := start(t, Config{Password: password})
		conn, err := ws.Dial(t.Context(), "ws://"+s.Addr()+"/ws/main")
		must(t, err)
		sent := &transcript{Link: conn}
		p := player.New(sent, player.Config{Password: "open sesame"})
		s.await("it to join", func() bool { must(t, p.Update(time.Now(), player.Input{})); return p.Joined() })
		if p.Close(); strings.Contains(string(sent.text), "sesame") {
			t.Errorf("it sent %q", sent.text)
		}
	}
}

func TestThePasswordGuardsWhatTheServerReports(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Password: "open sesame", Pprof: true})
	for _, path := range []string{"/rooms", "/metrics", "/debug/pprof/"} {
		for authorization, want := range map[string]int{
			"":                   http.StatusUnauthorized,
			"Bearer open":        http.StatusUnauthorized,
			"Bearer open sesame": http.StatusOK,
			"Basic " + base64.StdEncoding.EncodeToString([]byte("open sesame:")):        http.StatusUnauthorized,
			"Basic " + base64.StdEncoding.EncodeToString([]byte("anybody:open sesame")): http.StatusOK,
		} {
			request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", authorization)
			s.http.Handler.ServeHTTP(answer, request)
			if asks := answer.Header().Get("WWW-Authenticate") != ""; answer.Code != want || asks != (want != http.StatusOK) {
				t.Errorf("%s with %q: status %d, headers %v", path, authorization, answer.Code, answer.Header())
			}
		}
	}
	if status, _ := get(t, s.URLs()[0]+"/healthz"); status != http.StatusOK {
		t.Errorf("/healthz: status %d", status)
	}
}

// Behind a local proxy that is not trusted, everybody comes from loopback.
func TestWrongPasswordsAreSlowedFromLoopbackToo(t *testing.T) {
	t.Parallel()
	s, begun := start(t, Config{Password: "open sesame"}), time.Now()
	judged := 0
	for range 2 * guessBurst {
		if s.dialAs(s.Addr(), player.Config{Password: "guess"}).Status().WantsPassword() {
			judged++
		}
		if status, _ := get(t, "http://:guess@"+s.Addr()+"/rooms"); status == http.StatusUnauthorized {
			judged++
		}
	}
	if most := guessBurst + guessRate*int(time.Since(begun).Seconds()+1); judged < guessBurst || judged > most {
		t.Errorf("%d guesses were judged, and the limit is %d", judged, most)
	}
	if err := s.mayGuess(parseAddr("203.0.113.1")); err != nil {
		t.Errorf("from another address: %v", err)
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	cert, key := writeKeyPair(t)
	s := start(t, Config{TLSCert: cert, TLSKey: key})
	c := s.joinAt(s.URLs()[0])
	if !c.Status().Address.Secure {
		t.Errorf("the address to share is %s", s.URLs()[0])
	}
	s.awaitTicks(c, 30)
	if status := s.dial(s.Addr(), rules.Hello{}).Status(); status.State != session.Failed || !strings.Contains(status.String(), "with https://") {
		t.Errorf("without TLS: %v", status)
	}
	plain := start(t, Config{})
	if status := plain.dial("https://"+plain.Addr(), rules.Hello{}).Status(); !strings.Contains(status.String(), "try http://") {
		t.Errorf("with TLS, to a server that has none: %v", status)
	}

	broken := s.config
	broken.TLSKey = cert
	if _, err := Start(broken); err == nil || !strings.Contains(err.Error(), cert) {
		t.Errorf("with a bad key: %v", err)
	}
}

// raw opens a bare WebSocket, or returns the status that refused it.
func (s *stage) raw(path string, header http.Header) (*websocket.Conn, int) {
	s.t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial("ws://"+s.Addr()+path, header)
	if response == nil {
		s.t.Fatal(err)
	}
	_ = response.Body.Close()
	if conn != nil {
		s.t.Cleanup(func() { _ = conn.Close() })
		must(s.t, conn.SetReadDeadline(time.Now().Add(patience)))
	}
	return conn, response.StatusCode
}

func TestOnlyAllowedOriginsConnect(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Origins: []string{"https://friend.example"}})
	for origin, want := range map[string]int{
		s.URLs()[0]:                http.StatusSwitchingProtocols,
		"https://friend.example":   http.StatusSwitchingProtocols,
		"https://stranger.example": http.StatusForbidden,
	} {
		if _, got := s.raw("/ws/main", http.Header{"Origin": {origin}}); got != want {
			t.Errorf("from %s: status %d, want %d", origin, got, want)
		}
	}
}

func TestItListensOnLoopbackUnlessTold(t *testing.T) {
	if addr := (Config{}).withDefaults().Addr; !parseAddr(addr).IsLoopback() {
		t.Errorf("the default address is %s", addr)
	}
}

// A modified client can send whatever the protocol allows, at any rate.
func TestAModifiedClientHasNoPowerOverOthers(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	master := s.join("")
	master.act(midAir, player.Input{Spawn: true})

	// Its own schema grants it every right, so that its library sends anything.
	schema := new(netsync.Schema)
	all := []netsync.Rule{netsync.ClientsSpawn, netsync.OwnerWrites, netsync.OwnerDestroys, netsync.Transferable}
	netsync.Register[rules.HoldState](schema, "hold", all...)
	for _, attempt := range []*netsync.Schema{schema, rules.Schema} {
		conn, err := ws.Dial(t.Context(), master.Status().Address.URL())
		must(t, err)
		c := netsync.NewClient(attempt, conn, netsync.ClientConfig{Logger: silence})
		defer c.Close()
		s.await("an answer", func() bool { err = c.Update(time.Now()); return err != nil || c.Joined() })
		if attempt == schema {
			if err == nil {
				t.Error("a client with rules of its own joined")
			}
			continue
		}
		must(t, err)

		var told []string
		rules.Notices.Handle(c, func(_ *netsync.Object[rules.Hand], _ rules.PlayerID, n rules.Notice) {
			told = append(told, n.Text)
		})
		for hand := range rules.Hands.All(c) {
			if hand.Owner() == c.Player() {
				must(t, rules.Clears.Send(hand, netsync.ToServer, rules.Clear{}))
				must(t, rules.SceneChanges.Send(hand, netsync.ToServer, rules.SceneChange{Scene: rules.Sandbox}))
			} else if hand.Set(rules.Hand{}) == nil || hand.Destroy() == nil || rules.Clears.Send(hand, netsync.ToServer, rules.Clear{}) == nil {
				t.Error("it may use the master's hand")
			}
		}
		s.await("two refusals", func() bool { must(t, c.Update(time.Now())); return len(told) == 2 })
		if !strings.Contains(told[0], "only the master") || !strings.Contains(told[1], "only the master") {
			t.Errorf("it was told %q", told)
		}
	}
	s.awaitTicks(master, 30)
	if f := master.frame(); len(f.Bodies) != 1 || f.Room.Scene != rules.Rain {
		t.Errorf("the room has %d bodies in scene %v", len(f.Bodies), f.Room.Scene)
	}
}
