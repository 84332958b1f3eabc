package window

import (
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A moment is what a hint may depend on.
type moment struct {
	in player.Input
	*player.Frame
	trouble player.Trouble
	ghosts  bool // are on show
}

func (m moment) lags() bool   { return m.trouble&player.Latency != 0 }
func (m moment) synced() bool { return m.Mode != player.Off }

// A hint is one step of a newcomer's first minutes.
type hint struct {
	keys, touch string // the advice, for each kind of device; "a crate" gives way to what the room has
	detail      string
	sequel      bool              // it makes sense only once the hint before has been followed
	holds       func(moment) bool // whether it is true now; nil for always
	done        func(moment) bool
}

var hints = [...]hint{
	{
		keys: "Hold W to pour boxes", touch: "Hold pour, or tap the sky",
		detail: "Everyone in the room sees the same ones.",
		holds:  moment.synced,
		done:   func(m moment) bool { return m.in.Pour || m.in.Spawn },
	},
	{
		keys: "Drag anything, and throw it", touch: "Drag anything, and throw it",
		detail: "It is yours until you let go.",
		holds:  func(m moment) bool { return len(m.Bodies) > 0 },
		done:   func(m moment) bool { return m.Held != 0 },
	},
	{
		keys: "Press S to switch sync off", touch: "Tap SYNC ON to switch it off",
		detail: "This window then runs its own physics.",
		done:   func(m moment) bool { return !m.synced() },
	},
	{
		keys: "Now hold W", touch: "Now hold pour", sequel: true,
		detail: "With sync off, the same physics drifts apart.",
		holds:  func(m moment) bool { return !m.synced() },
		done:   func(m moment) bool { return !m.synced() && m.ErrorPx > rules.BoxSize },
	},
	{
		keys: "Press S to sync again", touch: "Tap SYNC OFF to sync again", sequel: true,
		detail: "The outlines are where the server has things.",
		holds:  func(m moment) bool { return m.ghosts },
		done:   moment.synced,
	},
	{
		keys: "Press N until it says mobile", touch: "Tap net until it says mobile",
		detail: "That puts the server 100 ms further away.",
		done:   func(m moment) bool { return m.lags() && m.Stats.RTT > 90*time.Millisecond },
	},
	{
		keys: "Press 3, and drag a crate", touch: "Choose smooth, and drag a crate", sequel: true,
		detail: "It trails your hand by a round trip.",
		holds:  moment.lags,
		done:   func(m moment) bool { return m.Mode == player.Smooth && m.Held != 0 },
	},
	{
		keys: "Press 4, and drag again", touch: "Choose predict, and drag again", sequel: true,
		detail: "The lag is still there. Prediction hides it.",
		holds:  moment.lags,
		done:   func(m moment) bool { return m.Mode == player.Predict && m.Held != 0 },
	},
	{
		keys: "Press L to invite a friend", touch: "Tap invite to bring a friend",
		detail: "The link opens this room.",
		done:   func(m moment) bool { return len(m.Hands) > 1 },
	},
	{
		keys: "Press K, lift a crate, let go", touch: "Tap keep hold, then lift a crate",
		detail: "Now let another player try to take it.",
		holds:  func(m moment) bool { return len(m.Hands) > 1 && !m.in.HandOver },
		done:   func(m moment) bool { return m.Kept },
	},
	{
		keys: "Press O, and try again", touch: "Turn on hand over, and try again", sequel: true,
		detail: "You then hand over when asked.",
		done:   func(m moment) bool { return m.in.HandOver },
	},
}

const hintFade = 300 * time.Millisecond

// A coach shows one hint at a time. Each goes once it has been followed, even
// out of turn, or once it is no longer true. One that is ignored makes way for the next, and the coach gives
// up on a player who ignores two in a row.
type coach struct {
	step    int
	done    [len(hints)]bool
	shown   time.Duration // how long this step has been up
	ignored int           // hints in a row
	opacity float64
	aside   float64 // from 0 to 1, as it fades for something held behind it
}

// applies reports whether the player is ready for a hint.
func (co *coach) applies(step int) bool { return !hints[step].sequel || co.done[step-1] }

func (co *coach) finished() bool { return co.step == len(hints) || co.ignored == 2 }

func (co *coach) update(elapsed time.Duration, m moment) {
	const patience = 25 * time.Second
	if co.finished() {
		return
	}
	for i, h := range hints {
		co.done[i] = co.done[i] || co.applies(i) && h.done(m)
	}
	co.shown += min(elapsed, time.Second)
	change := elapsed.Seconds() / hintFade.Seconds()
	if h := hints[co.step]; co.applies(co.step) && (h.holds == nil || h.holds(m)) && !co.done[co.step] && co.shown < patience {
		co.opacity = min(co.opacity+change, 1)
		return
	}
	if co.opacity -= change; co.opacity > 0 {
		return
	}
	if co.shown >= patience {
		co.ignored++
	} else if co.opacity+change > 0 {
		co.ignored = 0 // it was followed while on show
	}
	co.step, co.shown, co.opacity = co.step+1, 0, 0
}

// draw puts the hint beside the spout, where nothing lands.
func (co *coach) draw(c *gui.Canvas, camera picture.Camera, room *rules.Snapshot) {
	if co.finished() || co.opacity == 0 {
		return
	}
	h, arena, opacity := hints[co.step], camera.Area, co.opacity*(1-0.8*co.aside)
	title := picture.Label{Text: h.keys, Size: min(max(arena.W/40, picture.BodyText), 24), Align: picture.Center, Bold: true, Color: picture.Fade(picture.Text, opacity)}
	if c.Touch {
		title.Text = h.touch
	}
	if !slices.ContainsFunc(room.Bodies, func(b rules.Body) bool { return b.Kind == rules.KindCrate }) {
		title.Text = strings.Replace(title.Text, "a crate", "a poured box", 1)
	}
	detail := picture.Label{Text: h.detail, Size: max(title.Size*0.7, picture.SmallText), Align: picture.Center, Color: picture.Fade(picture.Muted, opacity)}
	half := max(title.Width(), detail.Width()) / 2
	title.At = picture.Point{X: min(arena.X+arena.W*0.76, arena.X+arena.W-half-gui.Margin), Y: arena.Y + max(arena.H*0.24, 78)}
	detail.At = picture.Point{X: title.At.X, Y: title.At.Y + title.Size*1.35}
	area := picture.Around(picture.Point{X: title.At.X, Y: (title.At.Y + detail.At.Y) / 2}, 2*half+gui.Margin, title.Size*3)
	c.Backing(area, opacity)
	c.Write(title)
	c.Write(detail)

	change := -c.Elapsed.Seconds() / hintFade.Seconds()
	if holdsIn(area, camera, room) {
		change = -change
	}
	co.aside = min(max(co.aside+change, 0), 1)
}

// holdsIn reports whether anybody holds something in an area of the screen.
func holdsIn(area picture.Rect, camera picture.Camera, room *rules.Snapshot) bool {
	return slices.ContainsFunc(room.Grips, func(g rules.Grip) bool {
		b := room.Body(g.Body)
		return b != nil && area.Inset(-b.Size.Y/2*camera.Zoom).Contains(camera.ToScreen(b.Pose.Pos()))
	})
}
