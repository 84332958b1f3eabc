package window

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// A herald announces the changes to a room that a player might not notice, or
// would wonder at.
type herald struct {
	joined    bool // at least once
	scene     string
	master    rules.PlayerID
	blocks    int
	noLane    string // the last cause announced
	loss      string // what was last said about a reset, which other news must not replace
	away      bool   // the link has been lost, and is not back yet
	wasMaster bool

	updated time.Time
	woke    time.Time // from the last pause, as when a phone shows another app
	paused  bool      // that is why the link was lost
}

// longPause is a gap between updates that a connection may not survive.
const longPause = 5 * time.Second

// returned says what has happened to a player who is back in the same room.
func (h *herald) returned(f *player.Frame) gui.Toast {
	text := "Reconnected"
	if h.paused {
		text += ". The game was paused in the background, so the server let you go"
	}
	if h.wasMaster && f.Master != f.Me {
		text += ". " + typeface.Name(&f.Snapshot, f.Master) + " is the master now"
	}
	return gui.Say(text)
}

func (h *herald) update(now time.Time, f *player.Frame, status session.Status, news *gui.Toast) {
	if h.joined && now.Sub(h.updated) > longPause {
		h.woke = now
	}
	if h.updated = now; !h.away {
		h.paused = now.Sub(h.woke) < longPause
	}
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
		*news = h.returned(f)
	case h.joined && f.Room.Name() != h.scene:
		*news = gui.Mention("Scene: " + f.Room.Name())
	case h.joined && f.Master != h.master && f.Master == f.Me:
		*news = gui.Say("You are the master now: you can clear the boxes, change the scene and remove a player")
	case h.wasMaster && f.Master != f.Me:
		*news = gui.Say(typeface.Name(&f.Snapshot, f.Master) + " is the master now")
	case !h.joined && status.Address.HostKey != "" && f.Master != f.Me:
		*news = gui.Say("Your host link is out of date: a server prints a new one when it starts")
	case status.NoLane != nil && status.NoLane.Error() != h.noLane:
		h.noLane = status.NoLane.Error()
		*news = gui.Say("Playing over the WebSocket: " + h.noLane)
	}
	h.away, h.joined, h.scene, h.master = false, true, f.Room.Name(), f.Master
	h.blocks, h.wasMaster = len(f.Blocks), f.Master == f.Me
}
