package protocol

import (
	"cmp"
	"slices"
)

// The high part of an object's id is its creator's connection, and the creator counts
// the low part up. So a client spawns with no round trip.
const (
	serialBits = 40
	// MaxConnection is the highest number of a connection. The server's own is 0.
	MaxConnection = 1<<(64-serialBits) - 1
)

// BaseID returns the id before a connection's first.
func BaseID(connection uint32) uint64 { return uint64(connection) << serialBits }

// FreshIDs is the ids that a connection has yet to spawn with, as sorted ranges.
// There is one, and one more for each run of ids reserved and passed over.
type FreshIDs []idRange

type idRange struct{ first, last uint64 }

// maxIDRanges bounds that list. Beyond it the oldest reservations lapse.
const maxIDRanges = 4096

// NewFreshIDs returns all of a connection's ids.
func NewFreshIDs(connection uint32) FreshIDs {
	base := BaseID(connection)
	return FreshIDs{{base + 1, base + (1<<serialBits - 1)}}
}

// Take uses up an id, and reports whether it was fresh.
func (f *FreshIDs) Take(id uint64) bool {
	ranges := *f
	i, _ := slices.BinarySearchFunc(ranges, id, func(r idRange, id uint64) int { return cmp.Compare(r.last, id) })
	if i == len(ranges) || id < ranges[i].first {
		return false
	}
	rest := make([]idRange, 0, 2)
	if first := ranges[i].first; first < id {
		rest = append(rest, idRange{first, id - 1})
	}
	if last := ranges[i].last; id < last {
		rest = append(rest, idRange{id + 1, last})
	}
	ranges = slices.Replace(ranges, i, i+1, rest...)
	*f = ranges[max(len(ranges)-maxIDRanges, 0):]
	return true
}
