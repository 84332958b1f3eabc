package window

import (
	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// A herald announces the changes to a room that a player might not notice, or
// would wonder at.
type herald struct {
	joined bool // at least once
	scene  string
	master rules.PlayerID
	blocks int
	noLane string // the last cause announced
	loss   string // what was last said about a reset, which other news must not replace
	away   bool   // the link has been lost, and is not back yet
}

func (h *herald) update(f *player.Frame, status session.Status, news *gui.Toast) {
	tellLoss := func(text string) { h.loss, *news = text, gui.Say(text) }
	switch lost := h.blocks > 0 && len(f.Blocks) == 0; {
	case !f.Joined:
		h.away = h.joined
		return
	case h.away && status.Reset && lost:
		tellLoss("The room was reset while you were away, and its blocks are gone")
	case h.away && status.Reset:
		tellLoss("The room was reset while you were away")
	case h.away && lost:
		tellLoss("Reconnected. The blocks that were here are gone")
	case news.Text == h.loss && news.Left > 0:
	case h.away:
		*news = gui.Mention("Reconnected")
	case h.joined && f.Room.Name() != h.scene:
		*news = gui.Mention("Scene: " + f.Room.Name())
	case h.joined && f.Master != h.master && f.Master == f.Me:
		*news = gui.Say("You are the master now: you can clear the boxes and change the scene")
	case status.NoLane != nil && status.NoLane.Error() != h.noLane:
		h.noLane = status.NoLane.Error()
		*news = gui.Say("Playing over the WebSocket: " + h.noLane)
	}
	h.away, h.joined, h.scene, h.master = false, true, f.Room.Name(), f.Master
	h.blocks = len(f.Blocks)
}
