package window

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/view"
)

// A hint is one step of a newcomer's first minute.
type hint struct {
	keys, touch string // the advice, for each kind of device
	detail      string
	done        func(player.Input, *player.Frame) bool
}

var hints = []hint{
	{
		"Hold W to pour boxes", "Hold pour, or tap the sky", "Everyone in the room sees the same ones.",
		func(in player.Input, _ *player.Frame) bool { return in.Pour || in.Spawn },
	},
	{
		"Drag anything, and throw it", "Drag anything, and throw it", "It is yours until you let go.",
		func(_ player.Input, f *player.Frame) bool { return f.Held != 0 },
	},
	{
		"Press S, then hold W", "Tap SYNC ON, then pour", "With sync off, the same physics drifts apart.",
		func(_ player.Input, f *player.Frame) bool { return f.Mode == player.Off && f.ErrorPx > rules.BoxSize },
	},
	{
		"Press S to sync again", "Tap SYNC OFF to sync again", "The outlines are where the server has things.",
		func(_ player.Input, f *player.Frame) bool { return f.Mode != player.Off },
	},
	{
		"Press K, grab a box, let go", "Tap keep hold, then lift a box", "Now try to take it from another window.",
		func(_ player.Input, f *player.Frame) bool { return f.Kept },
	},
}

// A coach shows one hint at a time. Each goes once it has been followed, even
// out of turn, and the coach gives up on a player who ignores one.
type coach struct {
	step    int
	done    map[int]bool
	shown   time.Duration // how long this step has been up
	opacity float64
}

func (co *coach) update(elapsed time.Duration, in player.Input, f *player.Frame) {
	const patience, fade = 25 * time.Second, 300 * time.Millisecond
	if co.step >= len(hints) {
		return
	}
	if co.done == nil {
		co.done = map[int]bool{}
	}
	for i, h := range hints {
		// Syncing again counts only after sync was off.
		if (i != syncAgain || co.done[i-1]) && h.done(in, f) {
			co.done[i] = true
		}
	}
	co.shown += min(elapsed, time.Second)
	change := elapsed.Seconds() / fade.Seconds()
	if !co.done[co.step] && co.shown < patience {
		co.opacity = min(co.opacity+change, 1)
	} else if co.opacity -= change; co.opacity <= 0 {
		if !co.done[co.step] {
			co.step = len(hints)
		}
		co.step, co.shown, co.opacity = co.step+1, 0, 0
	}
}

// syncAgain is the index of the hint that undoes the one before it.
const syncAgain = 3

// draw puts the hint beside the spout, where nothing lands.
func (co *coach) draw(c *canvas, arena view.Rect) {
	if co.step >= len(hints) || co.opacity == 0 {
		return
	}
	h := hints[co.step]
	title := view.Label{Text: h.keys, Size: min(max(arena.W/40, bodyText), 24), Align: view.Center, Bold: true, Color: view.Fade(view.Text, co.opacity)}
	if c.touch {
		title.Text = h.touch
	}
	detail := view.Label{Text: h.detail, Size: max(title.Size*0.7, smallText), Align: view.Center, Color: view.Fade(view.Muted, co.opacity)}
	half := max(title.Width(), detail.Width()) / 2
	title.At = view.Point{X: min(arena.X+arena.W*0.76, arena.X+arena.W-half-margin), Y: arena.Y + max(arena.H*0.24, 44)}
	detail.At = view.Point{X: title.At.X, Y: title.At.Y + title.Size*1.35}
	// The backing shows only when something passes behind it.
	backing := around(view.Point{X: title.At.X, Y: (title.At.Y + detail.At.Y) / 2}, 2*half+margin, title.Size*3)
	c.Add(view.Panel(backing, 8, view.Fade(view.Background, 0.8*co.opacity)))
	c.Write(title)
	c.Write(detail)
}
