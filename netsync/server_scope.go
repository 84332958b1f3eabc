package netsync

import (
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/atlas"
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

// A Region names a part of the world, such as a square of a coarse grid.
type Region struct{ X, Y int32 }

// Partition sorts the prefab's objects into regions, for [Prefab.ScopeRegions].
// The function is asked when an object is spawned and when its state is sent, and
// must not spawn, write or destroy. Until it is set, all are in the zero Region.
//
// Each region that changes costs a player about four bytes a frame, and an object
// that moves to another is sent whole, so a view should span only a few.
func (p *Prefab[T]) Partition(s *Server, regionOf func(o *Object[T]) Region) {
	t := s.table(p.declaration)
	t.regionOf = func(o *object) Region { return regionOf(typed[T](o)) }
	for _, o := range t.objects {
		s.place(o)
	}
}

// ScopeRegions is [Prefab.Scope] with a rule for whole regions, and replaces that
// one. The rule is not asked on every tick, so set it again when its answers change.
//
// A region is encoded once for all the players who see it, and costs nothing while
// it is at rest. A prefab with fields tagged to, or with groups, shares less.
func (p *Prefab[T]) ScopeRegions(s *Server, player PlayerID, rule func(Region) Interest) {
	if t := s.table(p.declaration); t.regionOf == nil {
		p.Partition(s, func(*Object[T]) Region { return Region{} })
	}
	var byName func(atlas.Name) atlas.Interest
	if rule != nil {
		byName = func(name atlas.Name) atlas.Interest { return atlas.Interest(rule(Region(name))) }
	}
	s.setScope(p.declaration, player, nil, byName)
}

// place moves an object to the region that its state says.
func (s *Server) place(o *object) {
	if t := o.table; t.regionOf != nil && t.atlas.Put(&o.server.place, atlas.Name(t.regionOf(o))) {
		s.refreshOwner(o)
	}
}

// refreshOwner follows a change in where a player owns objects, since those are always in scope.
func (s *Server) refreshOwner(o *object) {
	if c := s.byPlayer[o.owner]; c != nil && o.table.regionOf != nil && c.has(o.table) {
		c.interests[o.table.wire].regions.Refresh()
	}
}

func (s *Server) setScope(d *declaration, player PlayerID, rule func(*object) Interest, byName func(atlas.Name) atlas.Interest) {
	if c := s.byPlayer[player]; c != nil {
		index := s.table(d).wire
		c.grow(index + 1)
		in := &c.interests[index]
		in.rule, in.regions.Rule, c.encodedAt = rule, byName, 0
		in.regions.Refresh()
	}
}

// SetGroups replaces the groups whose objects a player is sent, beside group 0.
func (s *Server) SetGroups(player PlayerID, groups ...Group) {
	if c := s.byPlayer[player]; c != nil {
		c.groups, c.encodedAt = append(c.groups[:0], groups...), 0
		for i := range c.interests {
			c.interests[i].regions.Refresh()
		}
	}
}

// An interest is what one connection wants of one declaration.
type interest struct {
	registered bool                   // the client has it
	rule       func(*object) Interest // nil if regions has a rule
	regions    atlas.Scope[*object]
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
	case in.regions.Rule != nil:
		return Interest(in.regions.Rule(o.server.place.Name))
	}
	return Near
}

// seesAll reports whether a connection is sure to see every object.
func (t *table) seesAll(c *connection) bool {
	in := &c.interests[t.wire]
	return t.grouped == 0 && in.rule == nil && in.regions.Rule == nil
}

func (c *connection) sees(o *object) bool { return c.has(o.table) && c.interestIn(o) != Hidden }

func (c *connection) role(o *object) Role { return roleOf(c.player, c.isPeer, o.creator, o.owner) }

// How many steps of a connection's pressure an object is spared.
const (
	nearGrace  = 2
	ownedGrace = 8
)

// restTime is how long an object must keep still, in seconds, to be sent exactly.
const restTime = 0.25

// stepFor returns the step from a connection's baseline to what it should see of a prefab.
func (t *table) stepFor(c *connection) atlas.Step {
	in := &c.interests[t.wire]
	// What it has been sent by message affects only the objects that it is sent rarely.
	ahead := c.control.Pressure > wire.MaxShift && len(c.ahead) > 0
	return t.atlas.Step(&atlas.Client[*object]{
		Player: uint32(c.player), Pressure: c.control.Pressure, Sees: c.visibility,
		Typical: in.rule == nil && !t.Limited && t.grouped == 0 && !ahead,
		Fickle:  in.rule != nil,
	}, &in.regions, c.baseline.Section(t.wire), int64(t.node.tick))
}

// visibility decides what a connection is sent of an object.
func (c *connection) visibility(o *object) delta.Visibility {
	interest := c.interestIn(o)
	if interest == Hidden {
		return delta.Visibility{}
	}
	t := o.table
	roles := layout.AllRoles
	if t.Limited {
		roles = layout.Roles(c.role(o))
	}
	coarse, restingSince := c.control.Pressure, t.node.tick-Tick(restTime*float64(t.node.tickRate))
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
