package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// The limits of a map. They bound the time and memory that one from a file or
// a server can ask for.
const (
	MinArena      = 160 // pixels, each way; the most is MaxWidth
	MaxSolids     = 20_000
	MaxProps      = 1000
	MaxMapJoints  = 2000
	MaxCorners    = 256  // of a polygon
	MaxMapCorners = 8000 // of all polygons together, where static copies of one count once
	MaxSkipped    = 12   // phrases
	MaxPhrase     = 200  // bytes

	maxPartCorners = 100_000 // of the convex parts of all bodies
	maxMapBytes    = 256 << 10
	maxHeaped      = 20_000 // pairs of convex parts whose bounds overlap
)

// DensityUnit is the area, in square pixels, whose mass is a body's density. It
// is a box's, so a box has density 1.
const DensityUnit = BoxSize * BoxSize

// CheckArena returns an error if no map may have an arena of that size.
func CheckArena(size Vec) error {
	if !(min(size.X, size.Y) >= MinArena && max(size.X, size.Y) <= MaxWidth) {
		return fmt.Errorf("it is %g × %g px, and each side must be from %d to %d", size.X, size.Y, MinArena, MaxWidth)
	}
	return nil
}

// farthest is further from the origin than any arena's bodies.
const farthest = 2 * MaxWidth

// near reports whether a pose is made of numbers that a level or a build may have.
func near(p Pose) bool { return p.Pos().Len() <= farthest && math.Abs(p.Angle) <= 4*math.Pi }

// CheckSolid returns an error if a body cannot be one of a map's Solids.
func CheckSolid(b *Body) error {
	switch err := b.collider.Check(); {
	case !(near(b.Pose) && b.Radius <= farthest):
		return fmt.Errorf("it reaches more than %d px from the map's corner", farthest)
	case err != nil && physics.Polygon(b.Outline...).Check() != nil:
		return errors.New("it has no area")
	case err != nil:
		return errors.New(strings.TrimPrefix(err.Error(), "physics: "))
	case !(b.Friction >= 0 && b.Friction <= 100):
		return fmt.Errorf("friction must be from 0 to 100, not %g", b.Friction)
	case !(b.Bounce >= 0 && b.Bounce <= 1):
		return fmt.Errorf("bounce must be from 0 to 1, not %g", b.Bounce)
	case !(b.Brake >= 0 && b.Brake <= 1000):
		return fmt.Errorf("brake must be from 0 to 1000, not %g", b.Brake)
	case !(b.Drag >= 0 && b.Drag <= 1000):
		return fmt.Errorf("drag must be from 0 to 1000, not %g", b.Drag)
	case !(b.Mass >= 0 && b.Mass <= 1e6):
		return fmt.Errorf("it weighs %.0f boxes, and the limit is a million", b.Mass)
	}
	return nil
}

// CheckProp returns an error if a body cannot be one of the level's Props.
func (l *Level) CheckProp(b *Body) error {
	switch err := CheckSolid(b); {
	case err != nil:
		return err
	case b.Kind == KindBox:
		return errors.New("a box cannot be a prop")
	case b.Mass < 0.001:
		return fmt.Errorf("it weighs %.2g of a box, and the least is 0.001: make it larger or denser", b.Mass)
	case !l.Arena.Contains(b.Pose.Pos()):
		return fmt.Errorf("it is dynamic, and its centre (%g, %g) is outside the map", b.Pose.X, b.Pose.Y)
	}
	return nil
}

// check returns an error unless the level is safe to simulate and to draw.
func (l *Level) check() error {
	if err := CheckArena(l.Arena.Max); err != nil {
		return err
	}
	if !l.SpawnArea().Contains(l.Spout) {
		return errors.New("its spout is outside the arena")
	}
	if !(l.SpawnRate >= 0 && l.SpawnRate <= MaxSpawnRate) {
		return fmt.Errorf("its spawn rate must be from 0 to %d boxes a second, not %g", MaxSpawnRate, l.SpawnRate)
	}
	for i := range l.Solids {
		if err := CheckSolid(&l.Solids[i]); err != nil {
			return fmt.Errorf("static body %d: %w", i+1, err)
		}
	}
	for i := range l.Props {
		if err := l.CheckProp(&l.Props[i]); err != nil {
			return fmt.Errorf("dynamic body %d: %w", i+1, err)
		}
	}
	if err := checkJoints(l.Joints, len(l.Props)); err != nil {
		return err
	}
	if err := cmp.Or(l.Build.check(), l.CheckRoomFor(l.Build)); err != nil {
		return fmt.Errorf("its build: %w", err)
	}
	return l.checkHeaps()
}

// CheckRoomFor returns an error if a World cannot hold all of a build beside the level's props.
func (l Level) CheckRoomFor(b Build) error {
	if bodies, limit := len(b.Blocks)+len(b.Pieces), rollback.MaxBodies-len(l.Props); bodies > limit {
		return fmt.Errorf("it has %d blocks and pieces, and the limit is %d", bodies, limit)
	}
	return nil
}

// checkJoints checks the joints of a list of so many bodies.
func checkJoints(joints []BodyJoint, bodies int) error {
	for i, j := range joints {
		if j.A == 0 || j.A == j.B || max(j.A, j.B) > ID(bodies) {
			return fmt.Errorf("joint %d does not join a body to another or to the arena", i+1)
		}
		if err := j.Check(); err != nil {
			return fmt.Errorf("joint %d: %w", i+1, err)
		}
	}
	return nil
}

// checkHeaps refuses bodies that lie in each other by the hundred, since
// contacts grow with the square of their number.
func (l *Level) checkHeaps() error {
	type part struct {
		Rect
		body int
	}
	var parts []part
	for i, b := range slices.Concat(l.Solids, l.Props) {
		for _, corners := range b.Parts {
			parts = append(parts, part{b.bounds(corners), i})
		}
	}
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.Min.X, b.Min.X) })
	pairs := 0
	for i, a := range parts {
		for _, b := range parts[i+1:] {
			if b.Min.X >= a.Max.X {
				break
			}
			if a.body == b.body || b.Min.Y >= a.Max.Y || a.Min.Y >= b.Max.Y {
				continue
			}
			if pairs++; pairs > maxHeaped {
				return fmt.Errorf("too many bodies lie in each other, as near (%.0f, %.0f): the limit is %d pairs", b.Min.X, b.Min.Y, maxHeaped)
			}
		}
	}
	return nil
}
