//go:build !headless && !js

package cli

import (
	"errors"
	"log/slog"
	"net"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

func TestTakenPortIsLeftUnlessChosen(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	config := server.Config{Addr: taken.Addr().String(), Settings: rules.DefaultSettings(rules.Sandbox), Logger: slog.New(slog.DiscardHandler)}

	if _, err := startOnAnyPort(config, true); !errors.Is(err, server.ErrPortInUse) {
		t.Errorf("on a port that was chosen and is taken: %v", err)
	}
	running, err := startOnAnyPort(config, false)
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	if running.Addr() == config.Addr || !running.LocalOnly() {
		t.Errorf("from %s it moved to %s", config.Addr, running.URLs())
	}
}
