package netsync

import (
	"errors"
	"fmt"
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

// The [*Refusal] that ends a connection wraps one of these if connecting again
// would not help.
var (
	ErrVersion  = errors.New("the client and the server speak different protocols")
	ErrPassword = errors.New("the password is missing or wrong")
	ErrKicked   = errors.New("the player was removed from the room")
	ErrReplaced = errors.New("this player has joined from somewhere else")
)

// A Refusal is the other side's no: to a connection, a spawn, a write or a
// request for ownership.
type Refusal struct {
	By     PlayerID // Nobody for the server
	Reason string   // one line of at most 512 bytes

	code error
}

func (r *Refusal) Error() string { return r.Reason }

// Unwrap returns [ErrVersion], [ErrPassword], [ErrKicked], [ErrReplaced] or nil.
func (r *Refusal) Unwrap() error { return r.code }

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

var errSpectator = fmt.Errorf("%w: a spectator only watches", ErrNotAllowed)
