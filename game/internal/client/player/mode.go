package player

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"

	"github.com/boxfall/boxfall/netsync/rollback"
)

// A Mode is a way to turn the server's snapshots into something to draw. A
// *Mode is a command-line flag value.
type Mode uint8

// The modes. Replays store these numbers, and each is on the key one above, so a
// new mode goes last.
const (
	Off      Mode = iota // the player's own physics, never corrected
	Snap                 // the newest snapshot, as it comes
	Smooth               // between two snapshots, a little in the past
	Predict              // the whole room, simulated ahead and rolled back when wrong
	Lockstep             // the player's own physics, given everybody's inputs on the server's ticks
)

// Trouble is a set of the things that a network does to a game.
type Trouble uint8

// The troubles.
const (
	Latency Trouble = 1 << iota // a round trip long enough to feel
	Jitter                      // packets that take more ticks than others, or are lost
)

func (t Trouble) String() string {
	return [...]string{"", "latency", "jitter", "latency and jitter"}[t&(Latency|Jitter)]
}

type modeRow struct {
	name, does, watch string
	needs             Trouble // for what is to be watched to happen
	rank              int     // orders the modes from worst to best
	color             color.NRGBA
	rollback          rollback.Mode
}

// modes is the one table of modes. Keys, flags, help and the recorder all read it.
var modes = [...]modeRow{
	Off: {
		"off", "runs its own physics and ignores the server's poses", "boxes drift away from their ghosts",
		Jitter, 0, color.NRGBA{0xff, 0x6b, 0x7a, 0xff}, rollback.Off,
	},
	Snap: {
		"snap", "draws the newest snapshot as it comes", "motion stutters when packets bunch up",
		Jitter, 10, color.NRGBA{0xff, 0xc2, 0x47, 0xff}, rollback.Snap,
	},
	Smooth: {
		"smooth", "interpolates between snapshots, a little in the past", "a held box trails your hand by a round trip",
		Latency, 20, color.NRGBA{0x5c, 0xb8, 0xff, 0xff}, rollback.Smooth,
	},
	Predict: {
		"predict", "simulates the room ahead of the server, and rolls back when wrong", "a held box answers at once, at any latency",
		0, 30, color.NRGBA{0x4a, 0xde, 0x9b, 0xff}, rollback.Predict,
	},
	Lockstep: {
		"lockstep", "is sent only inputs, and waits for them before each step", "no drift, but a held box trails by a round trip",
		Latency, 25, color.NRGBA{0xc0, 0x8c, 0xff, 0xff}, rollback.Lockstep,
	},
}

// Modes lists the modes in the order of their keys.
func Modes() []Mode {
	all := make([]Mode, len(modes))
	for i := range all {
		all[i] = Mode(i)
	}
	return all
}

// ModeNames returns every mode's name, with a separator between them.
func ModeNames(separator string) string {
	names := make([]string, len(modes))
	for i, mode := range modes {
		names[i] = mode.name
	}
	return strings.Join(names, separator)
}

// Compare orders two valid modes from worst to best.
func (m Mode) Compare(other Mode) int { return cmp.Compare(modes[m].rank, modes[other].rank) }

// Color returns a valid mode's colour in pictures and charts.
func (m Mode) Color() color.NRGBA { return modes[m].color }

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

// Needs returns what a network must do before there is anything to watch for.
func (m Mode) Needs() Trouble {
	if !m.Valid() {
		return 0
	}
	return modes[m].needs
}

// Set chooses the mode of that name, in any letter case.
func (m *Mode) Set(name string) error {
	for i, mode := range modes {
		if strings.EqualFold(strings.TrimSpace(name), mode.name) {
			*m = Mode(i)
			return nil
		}
	}
	return fmt.Errorf("unknown sync mode %q: choose from %s", name, ModeNames(", "))
}

// Type names the kind of value in pflag's help text.
func (*Mode) Type() string { return "mode" }

// MarshalText returns the mode's name, which is how JSON has it.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (m *Mode) UnmarshalText(name []byte) error { return m.Set(string(name)) }
