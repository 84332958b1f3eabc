package window

import (
	"image/color"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A toast is a message from the window itself, which fades by itself.
type toast struct {
	text string
	left time.Duration
}

// say makes a toast that takes some reading, and mention one that takes a glance.
func say(text string) toast     { return toast{text, 8 * time.Second} }
func mention(text string) toast { return toast{text, 3 * time.Second} }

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

func (h *herald) update(f *player.Frame, status session.Status, news *toast) {
	tellLoss := func(text string) { h.loss, *news = text, say(text) }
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
	case news.text == h.loss && news.left > 0:
	case h.away:
		*news = mention("Reconnected")
	case h.joined && f.Room.Name() != h.scene:
		*news = mention("Scene: " + f.Room.Name())
	case h.joined && f.Master != h.master && f.Master == f.Me:
		*news = say("You are the master now: you can clear the boxes and change the scene")
	case status.NoLane != nil && status.NoLane.Error() != h.noLane:
		h.noLane = status.NoLane.Error()
		*news = say("Playing over the WebSocket: " + h.noLane)
	}
	h.away, h.joined, h.scene, h.master = false, true, f.Room.Name(), f.Master
	h.blocks = len(f.Blocks)
}

// messages stacks the toast and the player's newest notices up from the floor
// of an arena, where they hide the least.
func (c *canvas) messages(arena view.Rect, t *toast, notices []player.Notice) {
	const most, mostLines = 3, 5
	y := arena.Y + arena.H
	line := func(text string, tint color.NRGBA, opacity float64) {
		lines := label(text, arena.Center().X, 0, view.Fade(view.Text, opacity)).Wrap(arena.W-6*margin, lineStep)
		lines = lines[:min(len(lines), mostLines)]
		width, height := 0.0, 9+lineStep*float64(len(lines))
		y -= height + buttonGap
		for _, l := range lines {
			l.At.Y += y + 13
			width = max(width, l.Width())
			c.Write(aligned(view.Center, l))
		}
		panel := view.Panel(around(view.Point{X: arena.Center().X, Y: y + height/2}, width+24, height), 8, view.Fade(view.Surround, 0.92*min(opacity, 1)))
		c.Add(panel, panel.Outline(1.5, view.Fade(tint, opacity)))
	}
	if t.left -= min(c.elapsed, time.Second); t.left > 0 {
		line(t.text, view.Accent, 2*t.left.Seconds())
	}
	if c.bare {
		return
	}
	for _, n := range slices.Backward(notices[max(len(notices)-most, 0):]) {
		line(sentence(n.Text), view.Bad, 6*(1-n.Progress))
	}
}

// banner dims an arena and says why. It returns a row for buttons, if asked.
func (c *canvas) banner(arena view.Rect, title, detail string, withButtons bool) (buttons view.Rect) {
	const pad, most = 18, 5
	width := min(arena.W-2*margin, 420)
	text := label(sentence(detail), 0, 0, view.Muted)
	height := 2*pad + 20 + lineStep*float64(min(len(text.Wrap(width-2*pad, lineStep)), most))
	if withButtons {
		height += 40
	}
	c.dim(arena)
	card := around(arena.Center(), width, height)
	c.card(card, 1)
	inside := card.Inset(pad)
	heading := bold(label(title, inside.X, inside.Y+8, view.Text))
	heading.Size = titleText
	c.Write(heading.Fit(inside.W))
	text.At = view.Point{X: inside.X, Y: inside.Y + 32}
	c.paragraph(text, inside.W, most)
	return cutBottom(&inside, 28)
}
