package netsync

import (
	"cmp"
	"fmt"
	"slices"
)

// maxRoomBytes bounds the state that clients have put in a room. The other half
// of a newcomer's first frame is left to the server's own.
const maxRoomBytes = MaxServerPacket / 2

// afford reports why a player may not add some bytes to the room's state.
func (s *Server) afford(p PlayerID, more int) error {
	switch limit := s.config.MaxBytesPerPlayer; {
	case more <= 0:
	case s.billed[p]+more > limit:
		return fmt.Errorf("%w: a player's objects may hold %d bytes at most", ErrTooLarge, limit)
	case s.billedInAll+more > maxRoomBytes:
		return fmt.Errorf("%w: the room is full, with %d bytes of its clients' state", ErrTooLarge, s.billedInAll)
	}
	return nil
}

// bill counts an object's state against one player from now on, or against Nobody.
func (s *Server) bill(o *object, to PlayerID) {
	weight := 0
	if to != Nobody {
		weight = o.live.Weigh()
	}
	if to == o.server.payer && weight == int(o.server.weight) {
		return
	}
	s.billed.add(o.server.payer, -int(o.server.weight))
	s.billed.add(to, weight)
	s.billedInAll += weight - int(o.server.weight)
	o.server.payer, o.server.weight = to, int32(weight)
}

// A tally is a count for each player. It keeps no zeros.
type tally map[PlayerID]int

func (t tally) add(p PlayerID, n int) {
	t[p] += n
	if t[p] == 0 {
		delete(t, p)
	}
}

// freshIDs is the ids that a connection has yet to spawn with, as sorted ranges.
// There is one, and one more for each run of ids reserved and passed over.
type freshIDs []idRange

type idRange struct{ first, last ID }

// maxIDRanges bounds that list. Beyond it the oldest reservations lapse.
const maxIDRanges = 4096

func newFreshIDs(connection uint32) freshIDs {
	base := ID(connection) << serialBits
	return freshIDs{{base + 1, base + (1<<serialBits - 1)}}
}

// take uses up an id, and reports whether it was fresh.
func (f *freshIDs) take(id ID) bool {
	ranges := *f
	i, _ := slices.BinarySearchFunc(ranges, id, func(r idRange, id ID) int { return cmp.Compare(r.last, id) })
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
