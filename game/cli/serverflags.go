//go:build !js

package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/lab/typed"
)

// serverFlags are those of every command that runs a server.
func serverFlags(c *call) *server.Config {
	config := &server.Config{Addr: server.DefaultAddr}
	define(c, &config.Addr, "addr", "listen on `HOST:PORT`; :7420 lets other machines in, and port 0 picks a free one", parseListenAddr)
	sceneFlags(c, &config.Settings, rules.Sandbox)
	define(c, &config.MaxKbps, "max-kbps", "send each client at most this many `kilobits` a second; 0 for no cap", typed.Whole[int])
	c.StringVar(&config.World, "world", "", "keep every room's builds in this `file`, or in the database at this postgres:// address")
	c.BoolVar(&config.NoUDP, "no-udp", false, "offer no datagrams, and open no UDP port")
	udp := c.String("udp-address", "", "the public `HOST[:PORT]` of the UDP port, if it is behind NAT or clients dial a proxy")
	passwordFlag(c, &config.Password)
	c.afterParse(func() (err error) {
		if text := strings.TrimSpace(*udp); text != "" && config.NoUDP {
			err = usagef("--udp-address and --no-udp contradict each other")
		} else if text != "" {
			config.UDPAddress, err = resolveUDP(text)
		}
		return err
	})
	return config
}

func parseListenAddr(text string) (string, error) {
	addr := strings.TrimSpace(text)
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", fmt.Errorf("must be HOST:PORT or :PORT, with a port from 0 to 65535, not %q", text)
	}
	return addr, nil
}

func resolveUDP(text string) (netip.AddrPort, error) {
	withPort := text
	if _, _, err := net.SplitHostPort(text); err != nil {
		withPort = net.JoinHostPort(strings.Trim(text, "[]"), "0")
	}
	addr, err := net.ResolveUDPAddr("udp", withPort)
	if err == nil && (addr.IP == nil || addr.IP.IsUnspecified()) {
		err = errors.New("it names no host")
	}
	if err != nil {
		return netip.AddrPort{}, usagef("--udp-address must be the HOST or HOST:PORT that clients reach, not %q: %w", text, err)
	}
	return netip.AddrPortFrom(addr.AddrPort().Addr().Unmap(), addr.AddrPort().Port()), nil
}

// publicFlags are what only a server on the internet needs.
func publicFlags(c *call, config *server.Config) {
	c.StringVar(&config.TLSCert, "tls-cert", "", "serve https and wss with the certificate in this PEM `file`")
	c.StringVar(&config.TLSKey, "tls-key", "", "the PEM `file` with the certificate's key")
	c.StringSliceVar(&config.Origins, "allow-origin", nil, "other `sites` whose pages may connect, such as https://example.com; * for all")
	proxies := c.StringSlice("trusted-proxy", nil, "`addresses` or ranges of proxies whose X-Forwarded-For is believed")

	config.Limits = server.DefaultLimits()
	limits, count := &config.Limits, countUpTo(math.MaxInt32)
	define(c, &limits.Rooms, "max-rooms", "`rooms` open at once, main included", count)
	define(c, &limits.Connections, "max-connections", "`connections` in all", count)
	define(c, &limits.ConnectionsPerAddress, "max-per-address", "`connections` from one address; loopback is exempt", count)
	define(c, &limits.Lanes, "max-udp", "`clients` with datagrams; the rest stay on the WebSocket", count)
	define(c, &limits.Room.Players, "max-players", "`players` in a room", count)
	define(c, &limits.Room.Boxes, "max-boxes", "`boxes` in a room", count)
	define(c, &limits.Room.Blocks, "max-blocks", "`blocks` in a room", count)
	define(c, &limits.RecordMB, "max-record-mb", "`megabytes` of replays in the --record folder; recording stops there", countUpTo(math.MaxInt))

	c.afterParse(func() error {
		if (config.TLSCert == "") != (config.TLSKey == "") {
			return usagef("--tls-cert and --tls-key go together")
		}
		for _, origin := range config.Origins {
			if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Scheme == "" || u.Host == "" || len(u.Path) > 1) {
				return usagef("--allow-origin takes a scheme and a host, such as https://example.com, not %q", origin)
			}
		}
		for _, proxy := range *proxies {
			prefix, err := netip.ParsePrefix(proxy)
			if addr, addrErr := netip.ParseAddr(proxy); addrErr == nil {
				prefix, err = addr.Prefix(addr.BitLen())
			}
			if err != nil {
				return usagef("--trusted-proxy takes an IP address or a range, such as 10.0.0.0/8, not %q", proxy)
			}
			config.TrustedProxies = append(config.TrustedProxies, prefix)
		}
		return nil
	})
}

// logFlags are --log-format, --log-level and --pprof.
func logFlags(c *call, config *server.Config) {
	format, level := "text", "info"
	define(c, &format, "log-format", "the logs' `format`: text or json", oneOf("text", "json"))
	define(c, &level, "log-level", "the least `level` logged: debug, info, warn or error", oneOf("debug", "info", "warn", "error"))
	c.BoolVar(&config.Pprof, "pprof", false, "serve Go's profiles under /debug/pprof/")
	c.afterParse(func() error {
		least := new(slog.LevelVar)
		options := &slog.HandlerOptions{Level: least}
		if config.Logger = slog.New(slog.NewTextHandler(c.stderr, options)); format == "json" {
			config.Logger = slog.New(slog.NewJSONHandler(c.stderr, options))
		}
		return least.UnmarshalText([]byte(level))
	})
}
