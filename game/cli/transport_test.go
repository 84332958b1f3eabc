//go:build !js

package cli

import (
	"net"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

func TestBotsUseTheTransportAskedFor(t *testing.T) {
	t.Parallel()
	for transport, want := range map[string]float64{"UDP": 2, "ws": 0, "auto": 0} { // this is loopback
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			s := startInProcess(t, server.Config{Settings: rules.DefaultSettings(rules.Sandbox), Password: "secret"})
			report := botsUntil(t, boxfall, func(r map[string]float64) bool { return r["grabs_granted"] > 0 && r["udp_clients"] >= want },
				s.Addr(), "--transport", transport, "--behave", "grab", "--count", "2", "--password", "secret", "--loss", "5%")
			if got, ok := report["udp_clients"]; !ok || got != want || report["reconnects"] > 0 {
				t.Errorf("the report is %v, want %v on udp", report, want)
			}
		})
	}
}

func TestTransportUDPFailsWithTheCause(t *testing.T) {
	t.Parallel()
	deaf, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { deaf.Close() })
	for want, flags := range map[string][]string{
		"the server offers no datagrams": {"--no-udp"},
		"a firewall may be blocking it":  {"--udp-address", deaf.LocalAddr().String()},
	} {
		t.Run(flags[0], func(t *testing.T) {
			t.Parallel()
			s := startServed(t, serveArgs(flags...))
			if status, _, log := boxfall(t, "bot", s.addr, "--transport", "udp", "--duration", "1m"); status == exitOK || !strings.Contains(log, want) {
				t.Errorf("status %d: %s", status, log)
			}
		})
	}
}

func TestBadTransportFlagsAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		"choose from auto, ws, udp":             {"bot", ":7420", "--transport", "tcp"},
		"--udp-address must be":                 {"serve", "--udp-address", ":7420"},
		"contradict":                            {"serve", "--udp-address", "127.0.0.1", "--no-udp"},
		"--max-udp takes a whole number from 1": {"serve", "--max-udp", "0"},
		"--against-net":                         {"lab", "--against-net", "pigeon"},
	} {
		if status, _, log := boxfall(t, args...); status != exitUsage || !strings.Contains(log, want) {
			t.Errorf("%q: status %d, %s", args, status, log)
		}
	}
}
