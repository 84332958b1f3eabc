package saving

import (
	"errors"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// A MapSaver is the E key. A player is sent only what is near their view, so
// while a save is wanted the screen must ask for the whole room.
type MapSaver struct {
	Wanted bool
	waited time.Duration
	frames int64 // that had come from the server when the key was pressed
}

func (m *MapSaver) Command() gui.Command {
	return gui.Command{Key: ebiten.KeyE, Help: "save the room as a Tiled map", Do: func() { m.Wanted, m.waited = true, 0 }}
}

// Update saves the room, if that is wanted, once the server has been heard from again
// and has said that the player has all of it.
func (m *MapSaver) Update(c *gui.Canvas, f *player.Frame, news *gui.Toast) {
	const patience = 8 * time.Second
	switch m.waited += c.Elapsed; {
	case !m.Wanted:
		m.frames = f.Stats.Frames
	case f.Joined && f.Whole && f.Stats.Frames > m.frames:
		m.Save(c, &f.Snapshot, news)
	case m.waited < patience:
		*news = gui.Mention("Waiting for the whole room…")
	default:
		m.Wanted, *news = false, gui.Say(gui.Saved("", errors.New("the whole room has not arrived from the server")))
	}
}

// Save saves a room that is known to be whole, if that is wanted.
func (m *MapSaver) Save(c *gui.Canvas, room *rules.Snapshot, news *gui.Toast) {
	if !m.Wanted {
		return
	}
	where := ""
	data, err := tiled.Save(room)
	if err == nil {
		where, err = c.Save("map", ".tmx", data)
	}
	m.Wanted, *news = false, gui.Say(gui.Saved(where, err))
}
