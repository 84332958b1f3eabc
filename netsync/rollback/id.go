package rollback

import (
	"fmt"

	"github.com/boxfall/boxfall/netsync"
)

// An ID names a body or a joint. It follows from the tick, the player who made the
// thing, and how many they had made on that tick. So a wrong guess about one player
// renumbers nothing of another's, and a rollback leaves every ID as it was.
//
// IDs are in order of tick, and those of [Rules.Start] are 1, 2, 3 and so on. No ID is 0.
type ID uint64

// From its low end an ID has a count, a maker, a bit for a command, and a tick.
const (
	countBits  = 20
	makerBits  = 10 // the server is 0, and a player their seat plus 1
	commandBit = 1 << (countBits + makerBits)
	tickShift  = countBits + makerBits + 1
)

// MaxPlayers is the most players that a room may have.
const MaxPlayers = 1<<makerBits - 1

func newID(tick netsync.Tick, maker, count int) ID {
	return ID(tick)<<tickShift | ID(maker)<<countBits | ID(count)
}

func (id ID) tick() netsync.Tick { return netsync.Tick(id >> tickShift) }
func (id ID) maker() int         { return int(id>>countBits) & MaxPlayers }

// describe says where an ID came from, for a message.
func (id ID) describe() string {
	switch {
	case id < 1<<countBits:
		return fmt.Sprint(uint64(id))
	case id.maker() == 0:
		return fmt.Sprintf("%d (made on tick %d)", id, id.tick())
	}
	return fmt.Sprintf("%d (made on tick %d for seat %d)", id, id.tick(), id.maker()-1)
}

// A commandIDs counts the commands of one sender.
type commandIDs struct{ last ID }

// next returns an ID that is above all before it, for that tick if it can be.
func (c *commandIDs) next(tick netsync.Tick, maker int) ID {
	c.last = max(c.last+1, newID(tick, maker, 1)|commandBit)
	return c.last
}

// A splitID is an ID in a form that takes few bytes.
type splitID struct {
	Tick         netsync.Tick
	Maker, Count uint32
}

func (id ID) split() splitID {
	return splitID{id.tick(), uint32(id>>countBits) & (1<<(makerBits+1) - 1), uint32(id) & (1<<countBits - 1)}
}

func (s splitID) join() ID { return newID(s.Tick, int(s.Maker), int(s.Count)) }
