//go:build !js

package cli

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/web"
)

// serverFlags are those of every command that runs a server.
type serverFlags struct {
	scene    *sceneFlags
	password func() string
	udp      string
	given    server.Config
}

func addServerFlags(flags *pflag.FlagSet) *serverFlags {
	f := new(serverFlags)
	flags.StringVar(&f.given.Addr, "addr", server.DefaultAddr, "listen on `HOST:PORT`; :7420 lets other machines in, and port 0 picks a free one")
	f.scene = addSceneFlags(flags, rules.Sandbox)
	flags.IntVar(&f.given.MaxKbps, "max-kbps", 0, "send each client at most this many `kilobits` a second; 0 for no cap")
	flags.StringVar(&f.given.World, "world", "", "keep every room's builds in this `file`, or in the database at this postgres:// address")
	flags.BoolVar(&f.given.NoUDP, "no-udp", false, "offer no datagrams, and open no UDP port")
	flags.StringVar(&f.udp, "udp-address", "", "the public `HOST[:PORT]` of the UDP port, if it is behind NAT or clients dial a proxy")
	f.password = addPasswordFlag(flags)
	return f
}

// equip gives a server its password, the browser client, and a log of only what
// goes wrong.
func equip(c server.Config, password string, stderr io.Writer) server.Config {
	c.Password = password
	c.Page = web.Handler(password != "")
	c.Logger = slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return c
}

func (f *serverFlags) config(stderr io.Writer) (c server.Config, err error) {
	c = equip(f.given, f.password(), stderr)
	if c.Addr, err = listenAddr(c.Addr); err != nil {
		return c, err
	}
	if c.UDPAddress, err = f.udpAddress(); err != nil {
		return c, err
	}
	if c.MaxKbps < 0 {
		return c, usagef("--max-kbps must not be negative, and is %d", c.MaxKbps)
	}
	c.Settings, err = f.scene.settings()
	return c, err
}

func (f *serverFlags) udpAddress() (netip.AddrPort, error) {
	text := strings.TrimSpace(f.udp)
	if text == "" {
		return netip.AddrPort{}, nil
	}
	if f.given.NoUDP {
		return netip.AddrPort{}, usagef("--udp-address and --no-udp contradict each other")
	}
	if _, _, err := net.SplitHostPort(text); err != nil {
		text = net.JoinHostPort(strings.Trim(text, "[]"), "0")
	}
	addr, err := net.ResolveUDPAddr("udp", text)
	if err == nil && (addr.IP == nil || addr.IP.IsUnspecified()) {
		err = errors.New("it names no host")
	}
	if err != nil {
		return netip.AddrPort{}, usagef("--udp-address must be the HOST or HOST:PORT that clients reach, not %q: %w", f.udp, err)
	}
	return netip.AddrPortFrom(addr.AddrPort().Addr().Unmap(), addr.AddrPort().Port()), nil
}

func listenAddr(text string) (string, error) {
	addr := strings.TrimSpace(text)
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", usagef("--addr must be HOST:PORT or :PORT, with a port from 0 to 65535, not %q", text)
	}
	return addr, nil
}

// publicFlags are what only a server on the internet needs.
type publicFlags struct {
	cert, key        string
	origins, proxies []string
	pprof            bool
	logFormat        string
	logLevel         string
	limits           server.Limits
}

func addPublicFlags(flags *pflag.FlagSet) *publicFlags {
	f := &publicFlags{limits: server.DefaultLimits()}
	flags.StringVar(&f.cert, "tls-cert", "", "serve https and wss with the certificate in this PEM `file`")
	flags.StringVar(&f.key, "tls-key", "", "the PEM `file` with the certificate's key")
	flags.StringSliceVar(&f.origins, "allow-origin", nil, "other `sites` whose pages may connect, such as https://example.com; * for all")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil, "`addresses` or ranges of proxies whose X-Forwarded-For is believed")
	for _, l := range f.limitFlags() {
		flags.IntVar(l.value, l.name, *l.value, l.usage)
	}
	flags.StringVar(&f.logFormat, "log-format", "text", "the logs' `format`: text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "the least `level` logged: debug, info, warn or error")
	flags.BoolVar(&f.pprof, "pprof", false, "serve Go's profiles under /debug/pprof/")
	return f
}

type limitFlag struct {
	name  string
	value *int
	usage string
}

func (f *publicFlags) limitFlags() []limitFlag {
	l := &f.limits
	return []limitFlag{
		{"max-rooms", &l.Rooms, "`rooms` open at once, main included"},
		{"max-connections", &l.Connections, "`connections` in all"},
		{"max-per-address", &l.ConnectionsPerAddress, "`connections` from one address; loopback is exempt"},
		{"max-udp", &l.Lanes, "`clients` with datagrams; the rest stay on the WebSocket"},
		{"max-players", &l.Room.Players, "`players` in a room"},
		{"max-boxes", &l.Room.Boxes, "`boxes` in a room"},
		{"max-blocks", &l.Room.Blocks, "`blocks` in a room"},
		{"max-record-mb", &l.RecordMB, "`megabytes` of replays in the --record folder; recording stops there"},
	}
}

func (f *publicFlags) apply(c *server.Config, stderr io.Writer) (err error) {
	c.TLSCert, c.TLSKey, c.Origins, c.Pprof, c.Limits = f.cert, f.key, f.origins, f.pprof, f.limits
	if (f.cert == "") != (f.key == "") {
		return usagef("--tls-cert and --tls-key go together")
	}
	for _, l := range f.limitFlags() {
		if *l.value < 1 {
			return usagef("--%s must be at least 1, and is %d", l.name, *l.value)
		}
	}
	for _, origin := range f.origins {
		if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Scheme == "" || u.Host == "" || len(u.Path) > 1) {
			return usagef("--allow-origin takes a scheme and a host, such as https://example.com, not %q", origin)
		}
	}
	for _, proxy := range f.proxies {
		prefix, err := netip.ParsePrefix(proxy)
		if addr, addrErr := netip.ParseAddr(proxy); addrErr == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return usagef("--trusted-proxy takes an IP address or a range, such as 10.0.0.0/8, not %q", proxy)
		}
		c.TrustedProxies = append(c.TrustedProxies, prefix)
	}
	c.Logger, err = f.logger(stderr)
	return err
}

func (f *publicFlags) logger(stderr io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, usagef("unknown log level %q: choose from debug, info, warn, error", f.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch strings.ToLower(f.logFormat) {
	case "text":
		return slog.New(slog.NewTextHandler(stderr, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(stderr, options)), nil
	}
	return nil, usagef("unknown log format %q: choose from text, json", f.logFormat)
}
