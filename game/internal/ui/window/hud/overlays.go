package hud

import (
	"fmt"
	"math"
	"strings"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// ErrorReadout writes, in the top right of an arena, how far the picture is from the server's.
func ErrorReadout(c *gui.Canvas, arena picture.Rect, f *player.Frame) {
	if !c.Bare {
		instrument.DrawError(c.Picture, arena, errorOf(f), f.ErrorAge)
	}
}

func errorOf(f *player.Frame) float64 {
	if f.ErrorUnknown {
		return math.NaN()
	}
	return f.ErrorPx
}

// Roster lists the players along the top left of an arena, this one first.
func Roster(c *gui.Canvas, arena picture.Rect, f *player.Frame) {
	const readout, more = 128, 26 // the widths of the error, and of "+12"
	if c.Bare {
		return
	}
	x, y, end := arena.X+gui.Margin, arena.Y+16, arena.X+arena.W-readout
	hands := listed(f)
	for i, h := range hands {
		name := picture.NewLabel(typeface.Name(&f.Snapshot, h.Player), x+14, y, picture.Muted)
		role := name.Small()
		switch me, master := h.Player == f.Me, h.Player == f.Master; {
		case me && master:
			role.Text = " you, master"
		case me:
			role.Text = " you"
		case master:
			role.Text = " master"
		default:
			role.Text = ""
		}
		if i == 0 {
			name.Bold, name.Color = true, picture.Text
		}
		space := end - name.At.X - role.Width()
		if i < len(hands)-1 {
			space -= more
		}
		if i > 0 && space < min(name.Width(), 56) {
			c.Write(picture.NewLabel(fmt.Sprintf("+%d", len(hands)-i), x, y, picture.Muted))
			return
		}
		name = fitName(name, space)
		role.At.X += name.Width() + 1
		c.Backing(picture.Rect{X: x - 4, Y: y - 10, W: role.At.X + role.Width() - x + 8, H: 20}, 1)
		c.Add(picture.Disc(picture.Point{X: x + 5, Y: y}, 5, view.Color(h.Hue)))
		c.Write(name)
		c.Write(role)
		x = role.At.X + role.Width() + 12
	}
}

// fitName shortens a player's name, but keeps the number that tells it apart.
func fitName(name picture.Label, width float64) picture.Label {
	number := name
	number.Text = ""
	if i := strings.LastIndex(name.Text, " #"); i >= 0 {
		name.Text, number.Text = name.Text[:i], name.Text[i:]
	}
	name.Text = name.Fit(width-number.Width()).Text + number.Text
	return name
}

// listed returns the hands in the roster's order. It leaves out the player's
// double: a computed replay has one, of the same name and colour, to work the ball.
func listed(f *player.Frame) []rules.Hand {
	me := f.Hand(f.Me)
	if me == nil {
		return f.Hands
	}
	hands := []rules.Hand{*me}
	for _, h := range f.Hands {
		if h.Name != me.Name || h.Hue != me.Hue {
			hands = append(hands, h)
		}
	}
	return hands
}

// FrameInWarning rings an arena that is not in sync, to be seen from across a room.
func FrameInWarning(c *gui.Canvas, arena picture.Rect) {
	const w = 2
	for _, side := range []func(float64) picture.Rect{arena.CutTop, arena.CutBottom, arena.CutLeft, arena.CutRight} {
		c.Add(picture.Panel(side(w), 0, picture.Warn))
	}
}

// Notices returns a player's notices as a canvas shows them.
func Notices(all []player.Notice) (shown []gui.Notice) {
	for _, n := range all {
		shown = append(shown, gui.Notice{Text: n.Text, Progress: n.Progress})
	}
	return shown
}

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
