package replay

import (
	"fmt"
	"image/color"
	"strings"

	"github.com/boxfall/boxfall/game/internal/client/player"
)

// A Source is where the picture of a game comes from: a player in a sync mode, or
// the recording itself. Convert a [player.Mode] to get the former.
type Source player.Mode

// Recorded is the game as the file holds it.
const Recorded Source = 0xff

const recordedName = "recorded"

// Set chooses the source of that name, in any letter case.
func (s *Source) Set(name string) error {
	if strings.EqualFold(strings.TrimSpace(name), recordedName) {
		*s = Recorded
	} else if err := (*player.Mode)(s).Set(name); err != nil {
		return fmt.Errorf("%w, or %s with --from", err, recordedName)
	}
	return nil
}

// Mode returns the sync mode, which for Recorded is not a valid one.
func (s Source) Mode() player.Mode { return player.Mode(s) }

func (s Source) String() string {
	if s == Recorded {
		return recordedName
	}
	return s.Mode().String()
}

// Does says in a phrase what the client does.
func (s Source) Does() string {
	if s == Recorded {
		return "shows what was recorded, with nothing computed"
	}
	does, _ := s.Mode().Explain()
	return does
}

// Color returns the source's colour in pictures and charts.
func (s Source) Color() color.NRGBA {
	if s == Recorded {
		return color.NRGBA{0xf1, 0xf4, 0xfc, 0xff}
	}
	return s.Mode().Color()
}

// Compare orders the modes from worst to best, and Recorded after them.
func (s Source) Compare(other Source) int {
	if s == Recorded || other == Recorded {
		return int(s) - int(other)
	}
	return s.Mode().Compare(other.Mode())
}

// MarshalText returns the name, which is how JSON has it.
func (s Source) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (s *Source) UnmarshalText(name []byte) error { return s.Set(string(name)) }
