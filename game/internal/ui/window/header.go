package window

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// headerHeight is that of a header whose explanation fits on one line.
const headerHeight = 60

// cutHeader takes a header off the top of r: a row of buttons, and under it an
// explanation.
func (c *canvas) cutHeader(r *view.Rect, explanation string) (buttons view.Rect) {
	if c.bare {
		c.layer(view.Rect{})
		return view.Rect{}
	}
	header := cutTop(r, headerHeightFor(r.W))
	c.layer(header)
	c.Fill(header, view.Surround)
	width := header.W - 2*margin
	text := view.Label{Text: explanation, At: view.Point{X: header.X + margin, Y: header.Y + 47}, Size: bodyText - 1, Color: view.Muted}
	c.paragraph(text, width, 1+max(int(header.H-headerHeight), 0)/(lineStep-1))
	return view.Rect{X: header.X + margin, Y: header.Y + 7, W: width, H: 27}
}

// headerHeightFor leaves room for the explanation of any mode on any network, so
// that the arena does not jump when either changes.
func headerHeightFor(width float64) float64 {
	if longestExplanation() > width-2*margin {
		return headerHeight + lineStep - 1
	}
	return headerHeight
}

var longestExplanation = sync.OnceValue(func() (width float64) {
	for _, m := range player.Modes() {
		for _, trouble := range []player.Trouble{0, m.Needs()} {
			width = max(width, view.Label{Text: explain(m, trouble), Size: bodyText - 1}.Width())
		}
	}
	return width
})

// explain says what a mode does, and what to watch for if the network can show it.
func explain(m player.Mode, trouble player.Trouble) string {
	does, watch := m.Explain()
	if lacking := m.Needs() &^ trouble; lacking != 0 {
		return fmt.Sprintf("%s. Add %v to see its flaw.", sentence(does), lacking)
	}
	return fmt.Sprintf("%s. Watch: %s.", sentence(does), watch)
}

func modeTint(m player.Mode) color.NRGBA {
	if m == player.Off {
		return view.Warn
	}
	return view.Good
}

func modeButton(m, current player.Mode) button {
	return button{key: strconv.Itoa(int(m) + 1), text: m.String(), on: m == current, tint: modeTint(m)}
}

func (c *canvas) modesWidth() (width float64) {
	for _, m := range player.Modes() {
		width += c.width(modeButton(m, m)) + buttonGap
	}
	return width
}

// modeButtons fills the left of row with a button for each mode or, if those do
// not fit, with one that steps through them.
func (c *canvas) modeButtons(row *view.Rect, current player.Mode, set func(player.Mode)) {
	modes := player.Modes()
	if c.modesWidth() > row.W+buttonGap {
		i, text := slices.Index(modes, current), "mode"
		if i >= 0 {
			text = current.String()
		}
		if c.nextButton(row, button{text: text + " ›"}) {
			set(modes[(i+1)%len(modes)])
		}
		return
	}
	for _, m := range modes {
		if c.nextButton(row, modeButton(m, current)) {
			set(m)
		}
	}
}

// modeCommands puts the modes on the number keys.
func modeCommands(help string, set func(player.Mode)) []command {
	commands := []command{{help: help}}
	for i, m := range player.Modes() {
		commands = append(commands, command{key: ebiten.KeyDigit1 + ebiten.Key(i), do: func() { set(m) }})
		commands[0].cap = strings.TrimSpace(commands[0].cap + " " + strconv.Itoa(i+1))
	}
	return commands
}

// ghosts remembers whether the server's bodies are outlined, separately for sync
// off, where they are the point, and on, where they are clutter. The zero value
// shows them only with sync off.
type ghosts struct{ hiddenWhenOff, shownWhenOn bool }

func (g *ghosts) shown(m player.Mode) bool {
	if m == player.Off {
		return !g.hiddenWhenOff
	}
	return g.shownWhenOn
}

// of returns the frame's ghosts, if they are to be shown.
func (g *ghosts) of(f *player.Frame) []rules.Body {
	if !g.shown(f.Mode) {
		return nil
	}
	return f.Ghosts
}

func (g *ghosts) command(m player.Mode) command {
	flag := &g.shownWhenOn
	if m == player.Off {
		flag = &g.hiddenWhenOff
	}
	cmd := toggle(ebiten.KeyG, "ghosts", "outline where the server has things", flag)
	cmd.on = g.shown(m)
	return cmd
}
