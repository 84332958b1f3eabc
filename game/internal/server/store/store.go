//go:build !js

// Package store keeps each room's builds, in a bbolt file (file.go) or in a
// PostgreSQL database that several servers share (postgres.go).
//
// A room is small, so it is always written whole, as one record: there is no log
// of edits to replay, and one checksum covers everything that a room needs.
//
// Every method may wait for the disk or the database. Keep them out of a tick.
package store

import (
	"errors"
	"fmt"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// version is that of the format, which docs/reference/worlds.md specifies.
const version = 2

// MaxRooms bounds a world, since anybody may build in a new room.
const MaxRooms = 10000

// The errors of a Store match these with errors.Is.
var (
	ErrTooManyRooms = fmt.Errorf("the world already keeps %d rooms", MaxRooms)
	ErrHeld         = errors.New("another server holds this room")
	ErrAway         = errors.New("the database cannot be reached")
)

// A Store is an open world. It is safe for concurrent use.
type Store interface {
	// Hold takes a room for this server, and returns what is saved of it. The room
	// must be released afterwards, whatever the error. After ErrAway it may be
	// played empty: Check says when it can be saved, or must be opened again.
	Hold(room string) (rules.SavedRoom, error)
	// Save replaces a room that is held. Once it returns nil, the room is durable.
	Save(room string, saved rules.SavedRoom) error
	// Check returns why a room that is held cannot be saved now. ErrHeld means that
	// another server has taken it or changed it meanwhile, and is final.
	Check(room string) error
	Release(room string)
	// HeldElsewhere reports whether Hold would return ErrHeld.
	HeldElsewhere(room string) bool
	Close() error
}

// IsDatabase reports whether a world's address is a database's, and not a file's.
func IsDatabase(address string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(address)), "://")
	return found && (scheme == "postgres" || scheme == "postgresql")
}

// Open opens a world, and creates it if it is missing. The address is a file's
// path or a postgres:// URL. No error quotes a password.
func Open(address string) (Store, error) {
	if IsDatabase(address) {
		return openPostgres(address)
	}
	if err := checkPath(address); err != nil {
		return nil, err
	}
	return openFile(address)
}

// checkPath refuses a database's address that is mistyped, without quoting it.
func checkPath(path string) error {
	lower := strings.ToLower(path)
	if strings.Contains(lower, "://") || strings.Contains(lower, "password=") || strings.Contains(lower, ":") && strings.Contains(lower, "@") && strings.HasPrefix(lower, "post") {
		return errors.New("a world must be a file, or an address such as postgres://USER@HOST/DATABASE")
	}
	return nil
}

func newer(found int) error {
	return fmt.Errorf("it was written by a newer Boxfall (format %d; this build reads %d)", found, version)
}
