//go:build !js

package server

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	logBurst = 20 // lines of one kind that may come at once
	logRate  = 1  // and how many a second after that
	logKinds = 256
	logQueue = 512  // lines that may wait to be written
	logSpare = 4096 // and how many more, of those that say who came and went
)

// These lines have no allowance, since admission bounds them already.
const playerJoined, playerLeft = "player joined", "player left"

// A limitedHandler rate-limits the log. Each
// message has its own allowance, so a flood of one kind hides no other, and the
// next line of that kind says how many were left out. Rooms log during a tick, so
// lines are written on another goroutine, and dropped if that is stuck.
type limitedHandler struct {
	slog.Handler
	*allowances
	lines chan<- logLine
}

type logLine struct {
	to     slog.Handler
	record slog.Record
}

type allowances struct {
	mu    sync.Mutex
	kinds map[string]*allowance
}

type allowance struct {
	limiter    *rate.Limiter
	suppressed int
}

// limitLog wraps a logger. Stop gives the last lines a moment to be written.
func limitLog(log *slog.Logger) (limited *slog.Logger, stop func()) {
	lines, done := make(chan logLine, logQueue+logSpare), make(chan struct{})
	go func() {
		defer close(done)
		for line := <-lines; line.to != nil; line = <-lines {
			_ = line.to.Handle(context.Background(), line.record) // there is nowhere to log that
		}
	}()
	return slog.New(limitedHandler{log.Handler(), &allowances{kinds: map[string]*allowance{}}, lines}), func() {
		late := time.After(300 * time.Millisecond)
		select {
		case lines <- logLine{}: // not close, since net/http may yet complain
			select {
			case <-done:
			case <-late:
			}
		case <-late:
		}
	}
}

func (h limitedHandler) Handle(_ context.Context, r slog.Record) error {
	suppressed, ok := h.spend(r.Message, r.Time, len(h.lines))
	if !ok {
		return nil
	}
	r = r.Clone()
	if suppressed > 0 {
		r.AddAttrs(slog.Int("suppressed", suppressed))
	}
	select {
	case h.lines <- logLine{h.Handler, r}:
	default:
	}
	return nil
}

func (h limitedHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.Handler = h.Handler.WithAttrs(attrs)
	return h
}

func (h limitedHandler) WithGroup(name string) slog.Handler {
	h.Handler = h.Handler.WithGroup(name)
	return h
}

// spend reports whether a line may join those that are queued.
func (a *allowances) spend(message string, now time.Time, queued int) (suppressed int, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.kinds[message] == nil && len(a.kinds) >= logKinds {
		message = "" // messages are constants, but should one not be, the rest share an allowance
	}
	kind := a.kinds[message]
	if kind == nil {
		kind = &allowance{limiter: rate.NewLimiter(logRate, logBurst)}
		a.kinds[message] = kind
	}
	if message == playerJoined || message == playerLeft {
		ok = queued < logQueue+logSpare
	} else {
		ok = queued < logQueue && kind.limiter.AllowN(now, 1)
	}
	if !ok {
		kind.suppressed++
		return 0, false
	}
	suppressed, kind.suppressed = kind.suppressed, 0
	return suppressed, true
}

// An httpLog takes net/http's complaints, which have the peer's address in their
// text, and logs them under one message so that they share one allowance.
type httpLog struct{ log *slog.Logger }

func (h httpLog) Write(line []byte) (int, error) {
	h.log.Warn("http error", "detail", string(line[:min(max(len(line)-1, 0), 4096)]))
	return len(line), nil
}
