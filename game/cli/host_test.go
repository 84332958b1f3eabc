//go:build !headless && !js

package cli

import (
	"errors"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window"
)

var quiet = &call{stdout: io.Discard, stderr: io.Discard}

func TestTakenPortIsLeftUnlessChosen(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	config := server.Config{Addr: taken.Addr().String(), Settings: rules.DefaultSettings(rules.Sandbox)}

	if _, err := startHost(quiet, config, true); !errors.Is(err, server.ErrPortInUse) {
		t.Errorf("on a port that was chosen and is taken: %v", err)
	}
	running, err := startHost(quiet, config, false)
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	if running.Addr() == config.Addr || !running.LocalOnly() {
		t.Errorf("from %s it moved to %s", config.Addr, running.URLs())
	}
}

func TestTheMenusHostServesTheBrowserClient(t *testing.T) {
	host := menuHost{call: quiet}
	must(t, host.start(new(window.Game), "127.0.0.1:0", false))
	defer func() { must(t, host.stop()) }()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, host.running.URLs()[0], nil)
	must(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("the address to share answers %s", response.Status)
	}
}

func TestTheMenusHostKeepsItsServerUntilThePasswordChanges(t *testing.T) {
	host := menuHost{call: quiet}
	defer func() { must(t, host.stop()) }()
	var games [3]window.Game
	games[2].Session.Player.Password = "sesame"
	var keys []string
	for i := range games {
		must(t, host.start(&games[i], "127.0.0.1:0", false))
		keys = append(keys, games[i].Session.Address.HostKey)
	}
	if keys[0] != keys[1] || keys[1] == keys[2] || keys[2] != host.running.HostKey() {
		t.Errorf("the host's keys were %q", keys)
	}
}
