package physics

import (
	"errors"
	"fmt"
	"slices"
)

// maxOutline bounds the corners of an outline: splitting it takes cubic time.
const maxOutline = 256

// minTurn is the least turn that counts as a bend.
const minTurn = 4 * minSize

var errCrossing = errors.New("physics: the outline crosses or touches itself")

// Outline returns the polygon with these corners, in either direction around it.
// It may be concave, but must not cross itself or have more than 256 corners.
func Outline(corners ...Vec) Shape {
	if len(corners) > maxOutline {
		return Shape{err: fmt.Errorf("physics: the outline has %d corners, and the limit is %d", len(corners), maxOutline)}
	}
	if err := Polygon(corners...).Check(); err != nil {
		return Shape{err: err}
	}
	ring := withoutStraights(slices.Clone(corners))
	if crosses(ring) {
		return Shape{err: errCrossing}
	}
	area := 0.0
	for i := range ring {
		area += turn(ring[0], ring[i], at(ring, i+1))
	}
	if area < 0 {
		slices.Reverse(ring)
	}
	// Ear clipping makes triangles. Merging them while they stay convex (Hertel
	// and Mehlhorn) leaves fewer seams for other bodies to catch on.
	var parts [][]Vec
	for len(ring) >= 3 {
		i := findEar(ring)
		if i < 0 {
			if ring = withoutStraights(ring); len(ring) >= 3 && findEar(ring) < 0 {
				return Shape{err: errCrossing}
			}
			continue
		}
		part := []Vec{at(ring, i-1), ring[i], at(ring, i+1)}
		parts = slices.DeleteFunc(parts, func(other []Vec) (merged bool) {
			part, merged = merge(part, other)
			return merged
		})
		parts = append(parts, part)
		ring = slices.Delete(ring, i, i+1)
	}
	return Shape{parts: parts}
}

// turn is twice the area of a triangle, and negative if a, b, c bend the other way.
func turn(a, b, c Vec) float64 { return (b.X-a.X)*(c.Y-a.Y) - (b.Y-a.Y)*(c.X-a.X) }

func at(ring []Vec, i int) Vec { return ring[(i+len(ring))%len(ring)] }

// withoutStraights removes the corners that are repeated, or do not bend.
func withoutStraights(ring []Vec) []Vec {
	for i := 0; i < len(ring); i++ {
		if t := turn(at(ring, i-1), ring[i], at(ring, i+1)); max(t, -t) < minTurn {
			ring, i = slices.Delete(ring, i, i+1), -1
		}
	}
	return ring
}

// crosses reports whether two edges meet that are not neighbours.
func crosses(ring []Vec) bool {
	for i, a := range ring {
		for j := i + 2; j < len(ring) && j-i < len(ring)-1; j++ {
			b, c, d := ring[i+1], ring[j], at(ring, j+1)
			inLine := turn(a, b, c) == 0 && turn(a, b, d) == 0
			if !inLine && turn(a, b, c)*turn(a, b, d) <= 0 && turn(c, d, a)*turn(c, d, b) <= 0 {
				return true
			}
		}
	}
	return false
}

// findEar returns a corner whose triangle lies within the ring, or -1.
func findEar(ring []Vec) int {
	for i, b := range ring {
		a, c := at(ring, i-1), at(ring, i+1)
		within := func(p Vec) bool {
			return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0
		}
		if turn(a, b, c) >= minTurn && !slices.ContainsFunc(ring, within) {
			return i
		}
	}
	return -1
}

// merge returns the union of two convex rings if they share an edge and it is
// convex too. Otherwise it returns the first.
func merge(a, b []Vec) ([]Vec, bool) {
	for i := range a {
		j := slices.Index(b, a[i])
		if j < 0 || at(b, j-1) != at(a, i+1) {
			continue
		}
		if turn(at(a, i-1), a[i], at(b, j+1)) < 0 || turn(at(b, j-2), at(a, i+1), at(a, i+2)) < 0 {
			break
		}
		return slices.Concat(a[:i+1], slices.Concat(b[j+1:], b[:j])[:len(b)-2], a[i+1:]), true
	}
	return a, false
}
