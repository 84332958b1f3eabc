//go:build unix

package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/boxfall/boxfall/game/internal/client/session"
)

// startNginx runs docs/nginx.conf, with only its addresses and files changed.
func startNginx(t *testing.T, s *stage, a, b string, failOver bool) (addr string) {
	t.Helper()
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		nginx, err = exec.LookPath("/usr/sbin/nginx")
	}
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal("nginx is not installed")
	} else if err != nil {
		t.Skip("nginx is not installed")
	}
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	addr = free.Addr().String()

	shipped, err := os.ReadFile("../../../docs/nginx.conf")
	must(t, err)
	cert, key := writeKeyPair(t)
	site := string(shipped)
	if failOver {
		site = strings.NewReplacer("proxy_next_upstream off;", "", "# proxy_next_upstream", "proxy_next_upstream").Replace(site)
	}
	for theirs, ours := range map[string]string{
		"listen 443":                     "listen " + addr,
		"127.0.0.1:7421":                 a,
		"127.0.0.1:7422":                 b,
		"/etc/ssl/boxfall/fullchain.pem": cert,
		"/etc/ssl/boxfall/privkey.pem":   key,
	} {
		if !strings.Contains(site, theirs) {
			t.Fatalf("docs/nginx.conf no longer has %q", theirs)
		}
		site = strings.ReplaceAll(site, theirs, ours)
	}
	dir := t.TempDir()
	config := "daemon off; master_process off; pid nginx.pid; events {}\nhttp { access_log off;\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + ";\n"
	}
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config+site+"}\n"), 0o600))

	must(t, free.Close())
	cmd := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Stderr = s.logs
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context kills it
	s.await("nginx", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
		return err == nil && conn.Close() == nil
	})
	return addr
}

func TestNginxKeepsEachRoomOnOneOfTwoServers(t *testing.T) {
	behind := func(name string) *stage {
		return start(t, Config{
			TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
			Page:           http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) }),
		})
	}
	a, b := behind("a"), behind("b")
	front := "https://" + startNginx(t, a, a.Addr(), b.Addr(), false)

	used := map[string]bool{}
	rooms := []string{"main", "箱"}
	for i := 0; i < len(rooms); i++ {
		room := rooms[i]
		first, second := a.joinAt(front+"/"+room), a.joinAt(front+"/"+strings.ToUpper(room))
		a.await("the two to meet in "+room, func() bool { return len(first.frame().Hands) == 2 && len(second.frame().Hands) == 2 })
		home := "b"
		if a.listed()[room].Players > 0 {
			home = "a"
		}
		if _, page := get(t, front+"/"+room); page != home {
			t.Errorf("room %s is on server %s, and its page on %s", room, home, page)
		}
		if used[home] = true; len(used) < 2 && i < 40 {
			rooms = append(rooms, fmt.Sprint("room-", i))
		}
		first.Close()
		second.Close()
	}
	if len(used) != 2 {
		t.Error("every room went to one server")
	}
	if status, _ := get(t, front+"/metrics"); status != http.StatusNotFound {
		t.Errorf("/metrics is public: status %d", status)
	}

	address, err := session.ParseAddress(front)
	must(t, err)
	direct := &client{Session: session.New(session.Config{Address: address, Transport: session.UDP})}
	a.clients = append(a.clients, direct)
	a.await("a lane that bypasses the proxy", direct.is(session.Playing))

	// A browser names the proxy as its origin, and a liar names another address.
	conn, response, err := websocket.DefaultDialer.Dial("wss"+strings.TrimPrefix(front, "https")+"/ws/liar",
		http.Header{"Origin": {front}, "X-Forwarded-For": {"203.0.113.1"}})
	must(t, err)
	_ = response.Body.Close()
	defer conn.Close()
	send(conn, greeting)
	logs := func() string { return a.logs.String() + b.logs.String() }
	a.await("the liar to join", func() bool { return strings.Contains(logs(), `"player joined" room=liar`) })
	if strings.Contains(logs(), "203.0.113.1") {
		t.Error("a client chose its own address")
	}

	// One after the other, as in an upgrade.
	for down, up := range map[*stage]string{a: "b", b: "a"} {
		must(t, down.Close())
		for range 2 {
			if status, page := get(t, front+"/client/boxfall.wasm"); page != up {
				t.Errorf("with only server %s up, the client got status %d", up, status)
			}
		}
		down.restart()
	}
}
