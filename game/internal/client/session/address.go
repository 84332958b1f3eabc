package session

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/boxfall/boxfall/game/internal/rules/roomname"
)

// defaultPort is the port of an address that has neither a port nor a scheme.
const defaultPort = "7420"

// hostFragment comes before the key in a host link. A browser sends no fragment to
// a server, so the key reaches no proxy's log.
const hostFragment = "#host="

// An Address names a room on a server.
type Address struct {
	Host   string // with its port, unless that is the scheme's own
	Room   string
	Secure bool
	// HostKey is the secret of a host link. Only HostLink writes it out.
	HostKey string
}

// ParseAddress reads whatever a person would type or paste: host, host:port,
// :port, [::1]:port or an http, https, ws or wss URL, each with an optional
// /ROOM, in any letter case and with stray spaces.
func ParseAddress(text string) (Address, error) {
	if authority, _, _ := strings.Cut(afterScheme(text), "/"); strings.Contains(authority, "@") {
		// The address is not quoted back, because it may hold a password.
		return Address{}, errors.New("bad address: a name or password does not belong in it")
	}
	text, key, _ := strings.Cut(text, hostFragment)
	a, err := parseAddress(strings.TrimSpace(text))
	if err != nil {
		return Address{}, fmt.Errorf("bad address %q: %w", text, err)
	}
	a.HostKey = strings.TrimSpace(key)
	return a, nil
}

// FindLink returns the link in a pasted message, or "" if there is none. With no
// scheme it must be the whole message, as HOST:PORT/ROOM.
func FindLink(message string) string {
	for word := range strings.FieldsSeq(message) {
		if strings.Contains(word, "://") {
			return strings.TrimSuffix(strings.TrimPrefix(word, "<"), ">")
		}
	}
	authority, _, hasRoom := strings.Cut(message, "/")
	if _, err := parseHost(strings.TrimSpace(authority), ""); err == nil && hasRoom && strings.Contains(authority, ":") {
		return message
	}
	return ""
}

func afterScheme(text string) string {
	if _, rest, ok := strings.Cut(text, "://"); ok {
		return rest
	}
	return text
}

func parseAddress(text string) (a Address, err error) {
	port := defaultPort
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		switch scheme = strings.ToLower(strings.TrimSpace(scheme)); scheme {
		case "http", "ws":
		case "https", "wss":
			a.Secure = true
		default:
			return a, fmt.Errorf("the scheme is %q, not http, https, ws or wss", scheme)
		}
		text, port = rest, ""
	}
	if i := strings.IndexAny(text, "?#"); i >= 0 {
		text = text[:i]
	}
	authority, path, _ := strings.Cut(text, "/")
	if a.Host, err = parseHost(strings.ToLower(strings.TrimSpace(authority)), port); err != nil {
		return a, err
	}
	a.Room, err = parseRoom(path)
	return a, err
}

// parseHost checks host[:port], and supplies the port if there is none.
func parseHost(authority, port string) (string, error) {
	if authority == "" {
		return "", errors.New("it names no host; try HOST:PORT")
	}
	host := strings.TrimSuffix(strings.TrimPrefix(authority, "["), "]")
	if _, err := netip.ParseAddr(host); err != nil && strings.Contains(authority, ":") {
		if host, port, err = net.SplitHostPort(authority); err != nil {
			return "", errors.New("expected HOST:PORT, or [IPV6]:PORT")
		}
		host, port = strings.TrimSpace(host), strings.TrimSpace(port)
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return "", fmt.Errorf("the port is %q, not a number from 1 to 65535", port)
		}
	}

	ip, err := netip.ParseAddr(host)
	switch {
	case host == "" || ip == netip.IPv4Unspecified():
		host = "127.0.0.1" // a listener on every address is reached on this one
	case ip.Is6():
		host = "[" + host + "]"
	case err != nil && strings.ContainsFunc(host, notInHostName):
		return "", fmt.Errorf("%q is not a host name", host)
	}
	if port != "" {
		host += ":" + port
	}
	return host, nil
}

func notInHostName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-._", r)
}

// parseRoom accepts the page's path, ROOM, and the socket's, ws/ROOM.
func parseRoom(path string) (string, error) {
	path = strings.Trim(path, "/ \t")
	if first, rest, _ := strings.Cut(path, "/"); strings.EqualFold(first, "ws") {
		path = rest
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return roomname.Clean(path)
}

// URL returns the room's WebSocket.
func (a Address) URL() string {
	u := url.URL{Scheme: "ws", Host: a.Host, Path: "/ws/" + a.Room}
	if a.Secure {
		u.Scheme = "wss"
	}
	return u.String()
}

var roomEscaper = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23")

// String returns a short form that ParseAddress reads back.
func (a Address) String() string {
	s := a.Host
	if _, _, err := net.SplitHostPort(a.Host); a.Secure {
		s = "https://" + s
	} else if err != nil {
		s = "http://" + s
	}
	if a.Room != roomname.Main {
		s += "/" + roomEscaper.Replace(a.Room)
	}
	return s
}

// Link returns the room's page, which is its invitation. ParseAddress reads it too.
func (a Address) Link() string {
	u := url.URL{Scheme: "http", Host: a.Host, Path: "/"}
	if a.Secure {
		u.Scheme = "https"
	}
	if a.Room != roomname.Main {
		u.Path += a.Room
	}
	return u.String()
}

// HostLink returns the Link with the HostKey, if there is one.
func (a Address) HostLink() string {
	if a.HostKey == "" {
		return a.Link()
	}
	return a.Link() + hostFragment + a.HostKey
}

// Local reports whether the address means nothing to another machine.
func (a Address) Local() bool {
	host := (&url.URL{Host: a.Host}).Hostname()
	ip, _ := netip.ParseAddr(host) // a name gives the zero address, which is neither
	return ip.IsLoopback() || ip.IsUnspecified() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}
