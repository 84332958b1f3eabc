package netsync

import (
	"slices"
)

// Interest is how much an object matters to one client.
type Interest uint8

// The degrees of interest.
const (
	Hidden Interest = iota // out of scope: the client is not told of it
	Far                    // sent, and the first to be coarsened when bandwidth is short
	Near                   // sent
)

// Scope sets the rule for which of the prefab's objects a player is sent. It is
// asked of every object on every tick, from the tick of the spawn, and must not
// spawn, write or destroy. What a player owns is always in scope. The rule lasts
// as long as the connection, and is ignored for a player who is not here.
//
// With a nil rule, the default, every object is Near. That is the cheapest,
// since such players share one encoding.
func (p *Prefab[T]) Scope(s *Server, player PlayerID, rule func(o *Object[T]) Interest) {
	c := s.byPlayer[player]
	if c == nil {
		return
	}
	index := s.table(p.declaration).wire
	c.grow(index + 1)
	c.interests[index].rule = nil
	if rule != nil {
		c.interests[index].rule = func(o *object) Interest { return rule(typed[T](o)) }
	}
}

// SetGroups replaces the groups whose objects a player is sent, beside group 0.
func (s *Server) SetGroups(player PlayerID, groups ...Group) {
	if c := s.byPlayer[player]; c != nil {
		c.groups = append(c.groups[:0], groups...)
	}
}

// An interest is what one connection wants of one declaration.
type interest struct {
	registered bool // the client has it
	rule       func(*object) Interest
}

func (c *connection) grow(declarations int) {
	for len(c.interests) < declarations {
		c.interests = append(c.interests, interest{})
	}
}

func (c *connection) has(t *table) bool {
	return t.wire < len(c.interests) && c.interests[t.wire].registered
}

func (c *connection) interestIn(o *object) Interest {
	switch rule := c.interests[o.table.wire].rule; {
	case o.owner == c.player:
		return Near
	case o.group != 0 && !slices.Contains(c.groups, o.group):
		return Hidden
	case rule != nil:
		return rule(o)
	}
	return Near
}

func (c *connection) sees(o *object) bool { return c.has(o.table) && c.interestIn(o) != Hidden }

func (c *connection) role(o *object) Role { return roleOf(c.player, c.isPeer, o.creator, o.owner) }

// A sight is how one client sees one object on this tick: its role above its
// detail, or zero for not at all. Clients with equal sights share bytes.
type sight uint8

func (s sight) visible() bool  { return s != 0 }
func (s sight) role() Role     { return Role(s >> 4) }
func (s sight) detail() detail { return detail(s & 15) }

// How many steps of a connection's pressure an object is spared.
const (
	nearGrace  = 2
	ownedGrace = 8

	maxPressure = int(coarsest) + nearGrace
)

// sight decides what a connection is sent of an object.
func (c *connection) sight(o *object, restingSince Tick) sight {
	interest := c.interestIn(o)
	if interest == Hidden {
		return 0
	}
	t := o.table
	role := allRoles
	if t.limited {
		role = c.role(o)
	}
	coarse := c.budget.pressure
	switch {
	case coarse == 0 || t.moving == 0 || t.has(Reliable) || o.changedAt < restingSince:
		coarse = 0
	case o.owner != Nobody:
		coarse -= ownedGrace
	case interest != Far:
		coarse -= nearGrace
	}
	return sight(role)<<4 | sight(max(min(coarse, int(coarsest)), 0))
}
