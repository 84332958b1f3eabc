package hud

import (
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// Skipped announces what was in a map's file and is not in the room, whenever the room changes to that map.
type Skipped struct{ announced uint64 }

// Update waits for other news to pass.
func (s *Skipped) Update(room rules.Room, news *gui.Toast) {
	if room.Map.Sum() == s.announced || news.Left > 0 {
		return
	}
	s.announced = room.Map.Sum()
	if skipped := room.Level().Skipped; len(skipped) > 0 {
		*news = gui.Say("Skipped from " + room.Name() + ": " + strings.Join(skipped, ", "))
	}
}
