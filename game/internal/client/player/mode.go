package player

import (
	"fmt"
	"strings"
)

// A Mode is a way to turn the server's snapshots into something to draw. A
// *Mode is a command-line flag value.
type Mode uint8

// The modes, from worst to best.
const (
	Off     Mode = iota // the player's own physics, never corrected
	Snap                // the newest snapshot, as it comes
	Smooth              // between two snapshots, a little in the past
	Predict             // Smooth, with whatever the player touches simulated ahead
)

var modes = [...]struct{ name, does, watch string }{
	Off:     {"off", "runs its own physics and ignores the server's poses", "boxes drift away from their ghosts"},
	Snap:    {"snap", "draws the newest snapshot as it comes", "motion stutters when packets bunch up"},
	Smooth:  {"smooth", "interpolates between snapshots, a little in the past", "a held box trails your hand by a round trip"},
	Predict: {"predict", "simulates what you touch ahead of the server", "a held box answers at once, at any latency"},
}

// Modes lists the modes from worst to best.
func Modes() []Mode { return []Mode{Off, Snap, Smooth, Predict} }

// ParseMode returns the mode of that name, in any letter case.
func ParseMode(name string) (Mode, error) {
	names := make([]string, len(modes))
	for i, mode := range modes {
		if strings.EqualFold(strings.TrimSpace(name), mode.name) {
			return Mode(i), nil
		}
		names[i] = mode.name
	}
	return 0, fmt.Errorf("unknown sync mode %q: choose from %s", name, strings.Join(names, ", "))
}

// Valid reports whether there is such a mode.
func (m Mode) Valid() bool { return int(m) < len(modes) }

func (m Mode) String() string {
	if !m.Valid() {
		return fmt.Sprintf("mode %d", uint8(m))
	}
	return modes[m].name
}

// Explain says, in a phrase each, what the mode does and what to watch for.
func (m Mode) Explain() (does, watch string) {
	if !m.Valid() {
		return "", ""
	}
	return modes[m].does, modes[m].watch
}

// Set chooses the mode of that name.
func (m *Mode) Set(name string) error {
	mode, err := ParseMode(name)
	if err == nil {
		*m = mode
	}
	return err
}

// Type names the kind of value in pflag's help text.
func (*Mode) Type() string { return "mode" }

// MarshalText returns the mode's name, which is how JSON has it.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (m *Mode) UnmarshalText(name []byte) error { return m.Set(string(name)) }
