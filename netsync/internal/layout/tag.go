package layout

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A tag is a parsed `net` struct tag, with what it inherits from enclosing fields.
type tag struct {
	Step float64 // the quantum; 0 for exact
	turn float64 // of an angle, in steps; otherwise 0
	lerp bool
	// inLerp is a lerp tag on an enclosing slice, which is no part of a signature.
	inLerp bool
	Init   bool
	To     Roles
}

func (t tag) parse(text string) (tag, error) {
	for option := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(option), "=")
		switch key {
		case "":
		case "lerp":
			t.lerp = true
		case "init":
			t.Init = true
		case "step":
			step, err := strconv.ParseFloat(value, 64)
			if err != nil || !(step > 0) || math.IsInf(step, 0) {
				return t, fmt.Errorf("step=%s is not a positive number", value)
			}
			t.Step, t.turn = step, 0
		case "angle":
			steps, err := strconv.ParseUint(value, 10, 32)
			if err != nil || steps < 2 {
				return t, fmt.Errorf("angle=%s is not a number of steps a turn, such as 4096", value)
			}
			t.Step, t.turn = 2*math.Pi/float64(steps), float64(steps)
		case "to":
			roles, err := parseRoles(value)
			if err != nil {
				return t, err
			}
			t.To &= roles
		default:
			return t, fmt.Errorf("unknown option %q (there are step, angle, lerp, init, to and -)", key)
		}
	}
	return t, nil
}

// Roles is a set of netsync's roles, a bit each in the order of roleNames.
type Roles uint8

const AllRoles Roles = 1<<4 - 1

func (r Roles) String() string { return JoinBits(uint(r), roleNames) }

var roleNames = []string{"creator", "owner", "proxy", "peer"}

// JoinBits names the bits of a set, as in "creator+owner".
func JoinBits(set uint, names []string) string {
	var in []string
	for i, name := range names {
		if set&(1<<i) != 0 {
			in = append(in, name)
		}
	}
	if in == nil {
		return "none"
	}
	return strings.Join(in, "+")
}

func parseRoles(text string) (roles Roles, err error) {
	for name := range strings.SplitSeq(text, "+") {
		i := slices.Index(roleNames, name)
		if i < 0 {
			return 0, fmt.Errorf("to=%s: %q is not one of %v", text, name, AllRoles)
		}
		roles |= 1 << i
	}
	return roles, nil
}
