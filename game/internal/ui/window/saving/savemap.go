package saving

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// A MapSaver is the E key. A player is sent only what is near their view, so
// while a save is wanted the screen must ask for the whole room.
type MapSaver struct {
	Wanted bool
	things int           // that a map would hold, so far
	quiet  time.Duration // since their number last grew
}

func (m *MapSaver) Command() gui.Command {
	return gui.Command{Key: ebiten.KeyE, Help: "save the room as a Tiled map", Do: func() { *m = MapSaver{Wanted: true} }}
}

// Update saves the room, if that is wanted, once nothing more of it has arrived
// for as long as an answer from the server can take.
func (m *MapSaver) Update(c *gui.Canvas, room *rules.Snapshot, answer time.Duration, news *gui.Toast) {
	if !m.Wanted {
		return
	}
	things := len(room.Blocks)
	for i := range room.Bodies {
		if room.Bodies[i].Kind != rules.KindBox {
			things++
		}
	}
	if m.quiet += c.Elapsed; things > m.things {
		m.things, m.quiet = things, 0
	}
	if m.quiet < answer {
		return
	}
	where := ""
	data, err := tiled.Save(room)
	if err == nil {
		where, err = c.Save("map", ".tmx", data)
	}
	m.Wanted, *news = false, gui.Say(gui.Saved(where, err))
}
