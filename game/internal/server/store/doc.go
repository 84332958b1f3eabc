//go:build !js

// Package store keeps each room's blocks in one bbolt file.
//
// The file has two buckets. "boxfall" holds the format's version and the number
// of saved rooms; "rooms" holds a record for each room that has blocks. A room is
// small, so it is always written whole: there is no log of edits to replay, and
// one checksum covers everything that a room needs.
//
// Every method waits for the disk. Keep them out of a tick.
package store

import "fmt"

// MaxRooms bounds the file, since anybody may build in a new room.
const MaxRooms = 10000

// ErrTooManyRooms refuses the first block of one room too many.
var ErrTooManyRooms = fmt.Errorf("the server already keeps %d rooms", MaxRooms)
