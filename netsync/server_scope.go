package netsync

import (
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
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
// since such players share one encoding. For a large world see [Prefab.ScopeRegions].
func (p *Prefab[T]) Scope(s *Server, player PlayerID, rule func(o *Object[T]) Interest) {
	var untyped func(*object) Interest
	if rule != nil {
		untyped = func(o *object) Interest { return rule(typed[T](o)) }
	}
	s.setScope(p.declaration, player, untyped, nil)
}

func (s *Server) setScope(d *declaration, player PlayerID, rule func(*object) Interest, regionRule func(Region) Interest) {
	if c := s.byPlayer[player]; c != nil {
		index := s.table(d).wire
		c.grow(index + 1)
		in := &c.interests[index]
		in.rule, in.regionRule, in.fresh = rule, regionRule, false
	}
}

// SetGroups replaces the groups whose objects a player is sent, beside group 0.
func (s *Server) SetGroups(player PlayerID, groups ...Group) {
	if c := s.byPlayer[player]; c != nil {
		c.groups = append(c.groups[:0], groups...)
		for i := range c.interests {
			c.interests[i].fresh = false
		}
	}
}

// An interest is what one connection wants of one declaration.
type interest struct {
	registered bool                   // the client has it
	rule       func(*object) Interest // at most one of the rules is set
	regionRule func(Region) Interest

	regions []regionView // that follow from the rules,
	fresh   bool         // unless those or what the player owns have changed,
	edition int          // or this is not the atlas's
}

func (c *connection) grow(declarations int) {
	c.interests = append(c.interests, make([]interest, max(declarations-len(c.interests), 0))...)
}

// Lacks reports whether a player has joined without registering the prefab, as an
// older build of the game would. It is true before that player's first frame.
func (p *Prefab[T]) Lacks(s *Server, player PlayerID) bool {
	c := s.byPlayer[player]
	return c != nil && c.state == playing && !c.has(s.table(p.declaration))
}

func (c *connection) has(t *table) bool {
	return t.wire < len(c.interests) && c.interests[t.wire].registered
}

func (c *connection) interestIn(o *object) Interest {
	switch in := &c.interests[o.table.wire]; {
	case o.owner == c.player:
		return Near
	case o.group != 0 && !slices.Contains(c.groups, o.group):
		return Hidden
	case in.rule != nil:
		return in.rule(o)
	case in.regionRule != nil:
		return in.regionRule(o.server.regionName)
	}
	return Near
}

// seesAll reports whether a connection is sure to see every object.
func (t *table) seesAll(c *connection) bool {
	in := &c.interests[t.wire]
	return t.encoder.grouped == 0 && in.rule == nil && in.regionRule == nil
}

func (c *connection) sees(o *object) bool { return c.has(o.table) && c.interestIn(o) != Hidden }

func (c *connection) role(o *object) Role { return roleOf(c.player, c.isPeer, o.creator, o.owner) }

// How many steps of a connection's pressure an object is spared.
const (
	nearGrace  = 2
	ownedGrace = 8
)

// visibility decides what a connection is sent of an object.
func (c *connection) visibility(o *object, restingSince Tick) delta.Visibility {
	interest := c.interestIn(o)
	if interest == Hidden {
		return delta.Visibility{}
	}
	t := o.table
	roles := layout.AllRoles
	if t.Limited {
		roles = layout.Roles(c.role(o))
	}
	coarse := c.control.Pressure
	switch {
	case coarse == 0 || t.Moving == 0 || t.has(Reliable) || o.server.exact || o.server.changedAt < restingSince:
		coarse = 0
	case o.owner != Nobody:
		coarse -= ownedGrace
	case interest != Far:
		coarse -= nearGrace
	}
	if coarse > wire.MaxShift && c.ahead[o.id].object != nil {
		coarse = wire.MaxShift // out of its turn, the frame would put back the row from before the message
	}
	return delta.Visibility{Roles: roles, Detail: delta.Detail(max(min(coarse, int(delta.Coarsest)), 0))}
}

var errOutOfScope = fmt.Errorf("%w: the object is out of scope", ErrNotAllowed)
