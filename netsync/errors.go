package netsync

import (
	"errors"
	"strings"
	"unicode"
)

// Errors wrap these, so test for them with errors.Is.
var (
	ErrNotAllowed = errors.New("not allowed")
	ErrTooLarge   = errors.New("too large")
	ErrGone       = errors.New("the object is gone")
	ErrNotJoined  = errors.New("the client has not joined")
	ErrTimeout    = errors.New("timed out")
)

// A Refusal is the other side's no: to a connection, a spawn, a write or a
// request for ownership.
type Refusal struct {
	By     PlayerID // Nobody for the server
	Reason string   // one line of at most 512 bytes
}

func (r *Refusal) Error() string { return r.Reason }

const maxReason = 512

// cleanReason makes another machine's text safe to show and to log.
func cleanReason(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), maxReason)], "")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
