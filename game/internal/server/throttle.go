//go:build !js

package server

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// dialRate is how many WebSockets a second one address may keep on opening. It
// bounds guesses at the password, and the work of joining over and over.
const dialRate = 4

// A throttle applies dialRate, after a burst in which everybody behind one
// address can join and then reconnect.
type throttle struct {
	burst int

	mu    sync.Mutex
	from  map[netip.Prefix]*rate.Limiter
	swept time.Time
}

func newThrottle(connections int) *throttle {
	return &throttle{burst: max(2*connections, 32), from: map[netip.Prefix]*rate.Limiter{}}
}

func (t *throttle) allow(addr netip.Addr, now time.Time) bool {
	key, limited := addressKey(addr)
	if !limited {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) > 10*time.Second {
		t.swept = now
		maps.DeleteFunc(t.from, func(_ netip.Prefix, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(t.burst) })
	}
	if t.from[key] == nil {
		t.from[key] = rate.NewLimiter(dialRate, t.burst)
	}
	return t.from[key].AllowN(now, 1)
}
