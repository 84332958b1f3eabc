package window

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
)

// A mapSaver is the E key. A player is sent only what is near their view, so
// while a save is wanted the screen must ask for the whole room.
type mapSaver struct {
	wanted bool
	things int           // that a map would hold, so far
	quiet  time.Duration // since their number last grew
}

func (m *mapSaver) command() command {
	return command{key: ebiten.KeyE, help: "save the room as a Tiled map", do: func() { *m = mapSaver{wanted: true} }}
}

// update saves the room, if that is wanted, once nothing more of it has arrived
// for as long as an answer from the server can take.
func (m *mapSaver) update(c *canvas, room *rules.Snapshot, answer time.Duration, news *toast) {
	if !m.wanted {
		return
	}
	things := len(room.Blocks)
	for i := range room.Bodies {
		if room.Bodies[i].Kind != rules.KindBox {
			things++
		}
	}
	if m.quiet += c.elapsed; things > m.things {
		m.things, m.quiet = things, 0
	}
	if m.quiet < answer {
		return
	}
	where := ""
	data, err := tiled.Save(room)
	if err == nil {
		where, err = c.save("map", ".tmx", data)
	}
	m.wanted, *news = false, say(saved(where, err))
}
