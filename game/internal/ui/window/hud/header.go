// Package hud draws what surrounds a room on every screen: the header with its
// modes and network, the roster, and the instruments.
package hud

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// HeaderHeight is that of a header whose explanation fits on one line.
const HeaderHeight = 60

// CutHeader takes a header off the top of r: a row of buttons, and under it an
// explanation.
func CutHeader(c *gui.Canvas, r *picture.Rect, explanation string) (buttons picture.Rect) {
	if c.Bare {
		c.Layer(picture.Rect{})
		return picture.Rect{}
	}
	header := r.CutTop(headerHeightFor(r.W))
	c.Layer(header)
	c.Fill(header, picture.Surround)
	width := header.W - 2*gui.Margin
	text := picture.Label{Text: explanation, At: picture.Point{X: header.X + gui.Margin, Y: header.Y + 47}, Size: picture.BodyText - 1, Color: picture.Muted}
	c.Paragraph(text, width, 1+max(int(header.H-HeaderHeight), 0)/(picture.LineStep-1))
	return picture.Rect{X: header.X + gui.Margin, Y: header.Y + 7, W: width, H: 27}
}

// headerHeightFor leaves room for the explanation of any mode on any network, so
// that the arena does not jump when either changes.
func headerHeightFor(width float64) float64 {
	if longestExplanation() > width-2*gui.Margin {
		return HeaderHeight + picture.LineStep - 1
	}
	return HeaderHeight
}

var longestExplanation = sync.OnceValue(func() (width float64) {
	for _, m := range player.Modes() {
		for _, trouble := range []player.Trouble{0, m.Needs()} {
			width = max(width, picture.Label{Text: Explain(m, trouble), Size: picture.BodyText - 1}.Width())
		}
	}
	return width
})

// Explain says what a mode does, and what to watch for if the network can show it.
func Explain(m player.Mode, trouble player.Trouble) string {
	does, watch := m.Explain()
	if lacking := m.Needs() &^ trouble; lacking != 0 {
		return fmt.Sprintf("%s. Add %v to see its flaw.", gui.Sentence(does), lacking)
	}
	return fmt.Sprintf("%s. Watch: %s.", gui.Sentence(does), watch)
}

func ModeTint(m player.Mode) color.NRGBA {
	if m == player.Off {
		return picture.Warn
	}
	return picture.Good
}

func modeButtons(current player.Mode) (buttons []gui.Button) {
	for _, m := range player.Modes() {
		buttons = append(buttons, gui.Button{Key: strconv.Itoa(int(m) + 1), Text: m.String(), On: m == current, Tint: ModeTint(m)})
	}
	return buttons
}

// ModeButtons fills the left of row with the choice of mode.
func ModeButtons(c *gui.Canvas, row *picture.Rect, current player.Mode, set func(player.Mode)) {
	if i := c.Choice(row, "mode", modeButtons(current)); i >= 0 {
		set(player.Modes()[i])
	}
}

// NetworkButton puts N, with the transport in force, at the right of a header's
// row, and reports a click. It says as much as leaves room for the modes.
func NetworkButton(c *gui.Canvas, row *picture.Rect, net simnet.Conditions, datagram bool) bool {
	brief, _, _ := strings.Cut(experiment.NetworkName(net), ",")
	texts := []string{experiment.NetworkName(net), brief}
	if experiment.PresetIndex(net) < 0 {
		texts = slices.Insert(texts, 0, "net: "+experiment.NetworkWords(net))
	}
	b := gui.Button{Key: "N"}
	for _, text := range texts {
		b.Text = text + " · " + experiment.Client{Datagram: datagram}.Transport()
		if c.Width(append(modeButtons(0), b)...) <= row.W {
			break
		}
	}
	return c.LastButton(row, b)
}

// ModeCommands puts the modes on the number keys.
func ModeCommands(help string, set func(player.Mode)) []gui.Command {
	commands := []gui.Command{{Help: help}}
	for i, m := range player.Modes() {
		commands = append(commands, gui.Command{Key: ebiten.KeyDigit1 + ebiten.Key(i), Do: func() { set(m) }})
		commands[0].Cap = strings.TrimSpace(commands[0].Cap + " " + strconv.Itoa(i+1))
	}
	return commands
}

// Ghosts remembers whether the server's bodies are outlined, separately for sync
// off, where they are the point, and on, where they are clutter. The zero value
// shows them only with sync off.
type Ghosts struct{ HiddenWhenOff, ShownWhenOn bool }

func (g *Ghosts) Shown(m player.Mode) bool {
	if m == player.Off {
		return !g.HiddenWhenOff
	}
	return g.ShownWhenOn
}

// Of returns the frame's ghosts, if they are to be shown.
func (g *Ghosts) Of(f *player.Frame) []rules.Body {
	if !g.Shown(f.Mode) {
		return nil
	}
	return f.Ghosts
}

func (g *Ghosts) Command(m player.Mode) gui.Command {
	flag := &g.ShownWhenOn
	if m == player.Off {
		flag = &g.HiddenWhenOff
	}
	cmd := gui.Toggle(ebiten.KeyG, "ghosts", "outline where the server has things", flag)
	cmd.On = g.Shown(m)
	return cmd
}

// Aspect is that of an ordinary arena.
const Aspect = rules.DefaultWidth / rules.Height
