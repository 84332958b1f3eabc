//go:build !js

package ws

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// fakeProxy gives one connection's request to serve, and returns its address.
func fakeProxy(t *testing.T, serve func(net.Conn, *http.Request)) string {
	t.Helper()
	listener := listenTCP(t)
	var served sync.WaitGroup
	served.Go(func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			serve(conn, r)
		}
	})
	t.Cleanup(func() { _ = listener.Close(); served.Wait() })
	return listener.Addr().String()
}

func listenTCP(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func via(scheme, host string) func(*http.Request) (*url.URL, error) {
	return http.ProxyURL(&url.URL{Scheme: scheme, Host: host, User: url.UserPassword("ann", "secret")})
}

func TestDialGoesThroughAProxy(t *testing.T) {
	proxy := fakeProxy(t, func(conn net.Conn, r *http.Request) {
		far, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.Host)
		if err != nil || r.Header.Get("Proxy-Authorization") != "Basic YW5uOnNlY3JldA==" {
			t.Errorf("the proxy was sent %v: %v", r.Header, err)
			return
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 200\r\n\r\n")
		go func() { _, _ = io.Copy(far, conn); _ = far.Close() }()
		_, _ = io.Copy(conn, far)
	})
	address, accepted := listen(t)
	client, err := dial(t.Context(), address, via("http", proxy))
	if err != nil {
		t.Fatal(err)
	}
	closeAtEnd(t, client)
	_ = client.Send([]byte("hello"), true)
	if got, err := receive(t, <-accepted); string(got) != "hello" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFailingProxyIsNamed(t *testing.T) {
	answering := func(text string) string {
		return fakeProxy(t, func(conn net.Conn, _ *http.Request) { _, _ = io.WriteString(conn, text) })
	}
	address, _ := listen(t)
	cases := []struct{ scheme, host, want string }{
		{"http", answering("HTTP/1.1 407\r\n\r\n"), "HTTP 407 Proxy Authentication Required"},
		{"http", answering("HTTP/1.1 403 No\r\nContent-Length: 99\r\n\r\n"), "HTTP 403 Forbidden"},
		{"http", answering("nonsense\r\n"), "malformed"},
		{"http", answering(""), "EOF"},
		{"http", "", "refused"},
		{"socks5", "", "refused"},
		{"gopher", "", "unknown scheme"},
	}
	dead := listenTCP(t)
	_ = dead.Close()
	for _, c := range cases {
		if c.host == "" {
			c.host = dead.Addr().String()
		}
		_, err := dial(t.Context(), address, via(c.scheme, c.host))
		if err == nil || !strings.HasPrefix(err.Error(), "the proxy "+c.host) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("want the proxy and %q, got %v", c.want, err)
		}
	}
}
