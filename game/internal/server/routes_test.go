//go:build !js

package server

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestRoutes(t *testing.T) {
	t.Parallel()
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "page at ", r.URL.Path) })
	plain, profiled := start(t, Config{Page: page}), start(t, Config{Pprof: true})
	for _, c := range []struct {
		server     *stage
		path, want string
		status     int
	}{
		{plain, "/healthz", "ok", http.StatusOK},
		{plain, "/", "page at /", http.StatusOK},
		{plain, "/den", "page at /den", http.StatusOK},
		{plain, "/ws/den", "websocket", http.StatusBadRequest},
		{plain, "/debug/pprof/heap", "not found", http.StatusNotFound},
		{profiled, "/debug/pprof/goroutine?debug=1", "goroutine profile", http.StatusOK},
		{profiled, "/debug/pprof/cmdline", "Unknown profile", http.StatusNotFound},
	} {
		if status, body := c.server.get(c.path); status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s: %d %.80q; want %d with %q", c.path, status, body, c.status, c.want)
		}
	}
}

func TestMetricsFollowPlay(t *testing.T) {
	t.Parallel()
	s := start(t, Config{Settings: rules.DefaultSettings(rules.Pour)})
	s.join("")
	c := s.join("den")
	s.await("two players", func() bool { return s.metric("boxfall_players") == 2 })
	for _, series := range []string{"objects", "rooms", "connections", "tick_seconds_sum", "frames_total", "sent_bytes_total", "received_bytes_total"} {
		s.await(series, func() bool { return s.metric("boxfall_"+series) > 0 })
	}
	c.Close()
	s.await("one player", func() bool { return s.metric("boxfall_players") == 1 })

	before := s.metric("boxfall_tick_overruns_total")
	s.metrics.observeTicks(2, 3*tickBudget)
	if n := s.metric("boxfall_tick_overruns_total") - before; n < 2 {
		t.Errorf("two long ticks made %v overruns", n)
	}
}

func TestAPortInUseIsNamed(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	if _, err := Start(Config{Addr: s.Addr(), Settings: s.config.Settings}); !errors.Is(err, ErrPortInUse) {
		t.Errorf("Start: %v", err)
	}
}
