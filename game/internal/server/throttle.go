//go:build !js

package server

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// dialRate is how many WebSockets a second one address may keep on opening, after
	// a burst in which everybody behind it can join and then reconnect.
	dialRate = 4
	// One address may get the password wrong guessBurst times, and then twice a second.
	guessRate, guessBurst = 2, 30
)

// A throttle limits how often each address does something. All that addressKey
// exempts count as one address, as they are behind a proxy that is not trusted.
type throttle struct {
	rate  rate.Limit
	burst int

	mu    sync.Mutex
	from  map[netip.Prefix]*rate.Limiter
	swept time.Time
}

func newThrottle(perSecond rate.Limit, burst int) *throttle {
	return &throttle{rate: perSecond, burst: burst, from: map[netip.Prefix]*rate.Limiter{}}
}

// allow spends one of an address's turns, if it has any.
func (t *throttle) allow(addr netip.Addr, now time.Time) bool {
	return t.limiter(addr, now).AllowN(now, 1)
}

// wait returns how long it is until an address has a turn, if it has none now.
func (t *throttle) wait(addr netip.Addr, now time.Time) time.Duration {
	lacking := 1 - t.limiter(addr, now).TokensAt(now)
	return time.Duration(lacking / float64(t.rate) * float64(time.Second))
}

// charge spends a turn even if that leaves a debt, so that nothing is gained by
// taking many at once.
func (t *throttle) charge(addr netip.Addr, now time.Time) { t.limiter(addr, now).ReserveN(now, 1) }

func (t *throttle) limiter(addr netip.Addr, now time.Time) *rate.Limiter {
	key, _ := addressKey(addr)
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) > 10*time.Second {
		t.swept = now
		maps.DeleteFunc(t.from, func(_ netip.Prefix, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(t.burst) })
	}
	if t.from[key] == nil {
		t.from[key] = rate.NewLimiter(t.rate, t.burst)
	}
	return t.from[key]
}
