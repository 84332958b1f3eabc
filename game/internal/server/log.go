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
	logBurst = 20   // lines of one kind that may come at once
	logRate  = 1    // and how many a second after that
	logQueue = 512  // lines that may wait to be written
	logSpare = 4096 // and how many more, of those that say who came and went
)

// These lines have no allowance, since admission bounds them already.
const playerJoined, playerLeft = "player joined", "player left"

// A limitedHandler rate-limits the log. Each message has its own allowance, so a flood
// of one kind hides no other, and the next line of that kind says how many were left out.
// Rooms log during a tick, so lines are written on another goroutine, and dropped if
// that is stuck.
type limitedHandler struct {
	slog.Handler
	lines chan<- func()
	mu    *sync.Mutex
	kinds map[string]*allowance // by message, which is always a constant
}

type allowance struct {
	limiter    *rate.Limiter
	suppressed int
}

// limitLog wraps a logger. Stop gives the last lines a moment to be written.
func limitLog(log *slog.Logger) (limited *slog.Logger, stop func()) {
	lines, done := make(chan func(), logQueue+logSpare), make(chan struct{})
	go func() {
		defer close(done)
		for write := <-lines; write != nil; write = <-lines {
			write()
		}
	}()
	return slog.New(limitedHandler{log.Handler(), lines, new(sync.Mutex), map[string]*allowance{}}), func() {
		late := time.After(300 * time.Millisecond)
		select {
		case lines <- nil: // not close, since net/http may yet complain
			select {
			case <-done:
			case <-late:
			}
		case <-late:
		}
	}
}

func (h limitedHandler) Handle(ctx context.Context, r slog.Record) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.kinds[r.Message] == nil {
		h.kinds[r.Message] = &allowance{limiter: rate.NewLimiter(logRate, logBurst)}
	}
	kind, line := h.kinds[r.Message], r.Clone()
	if kind.suppressed > 0 {
		line.AddAttrs(slog.Int("suppressed", kind.suppressed))
	}
	kind.suppressed++
	if r.Message == playerJoined || r.Message == playerLeft || len(h.lines) < logQueue && kind.limiter.AllowN(r.Time, 1) {
		select {
		case h.lines <- func() { _ = h.Handler.Handle(ctx, line) }: // there is nowhere to log an error
			kind.suppressed = 0
		default:
		}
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

// An httpLog takes net/http's complaints, which have the peer's address in their
// text, and logs them under one message so that they share one allowance.
type httpLog struct{ log *slog.Logger }

func (h httpLog) Write(line []byte) (int, error) {
	h.log.Warn("http error", "detail", string(line[:min(max(len(line)-1, 0), 4096)]))
	return len(line), nil
}
