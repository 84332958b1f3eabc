package window

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// headerHeight is that of a header whose explanation fits on one line.
const headerHeight = 60

// cutHeader takes a header off the top of r: a row of buttons, and under it a
// line of explanation. It leaves room for that of any mode, so that the arena
// does not jump when the mode changes.
func (c *canvas) cutHeader(r *view.Rect, explanation string) (buttons view.Rect) {
	text := view.Label{Text: explanation, At: view.Point{X: r.X + margin, Y: r.Y + 47}, Size: bodyText - 1, Color: view.Muted}
	width := r.W - 2*margin
	lines := 1
	if slices.ContainsFunc(player.Modes(), func(m player.Mode) bool { return view.Label{Text: explain(m), Size: text.Size}.Width() > width }) {
		lines = 2
	}
	header := cutTop(r, headerHeight+float64(lines-1)*(lineStep-1))
	c.layer(header)
	c.Fill(header, view.Surround)
	c.paragraph(text, width, lines)
	return view.Rect{X: header.X + margin, Y: header.Y + 7, W: width, H: 27}
}

func explain(m player.Mode) string {
	does, watch := m.Explain()
	return fmt.Sprintf("%s. Watch: %s.", sentence(does), watch)
}

func modeTint(m player.Mode) color.NRGBA {
	if m == player.Off {
		return view.Warn
	}
	return view.Good
}

// modeButtons fills the left of row with a button for each mode or, if those do
// not fit, with one that steps through them.
func (c *canvas) modeButtons(row *view.Rect, current player.Mode, set func(player.Mode)) {
	modes := player.Modes()
	buttons := make([]button, len(modes))
	need := 0.0
	for i, m := range modes {
		buttons[i] = button{key: strconv.Itoa(i + 1), text: m.String(), on: m == current, tint: modeTint(m)}
		need += c.width(buttons[i]) + buttonGap
	}
	if need > row.W+buttonGap {
		i, text := slices.Index(modes, current), "mode"
		if i >= 0 {
			text = current.String()
		}
		if c.nextButton(row, button{text: text + " ›"}) {
			set(modes[(i+1)%len(modes)])
		}
		return
	}
	for i, m := range modes {
		if c.nextButton(row, buttons[i]) {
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

// networkName says which conditions are being simulated.
func networkName(net simnet.Conditions) string {
	if net == simnet.Perfect.Conditions() {
		return "net: perfect"
	}
	for _, preset := range simnet.Presets() {
		if net == preset.Conditions() {
			return fmt.Sprintf("net: %v, %d ms", preset, net.RTT.Milliseconds())
		}
	}
	return fmt.Sprintf("net: %d~%d ms, %.2g%% loss", net.RTT.Milliseconds(), net.Jitter.Milliseconds(), 100*net.Loss)
}

// nextNetwork returns the preset after net, and the first after any other.
func nextNetwork(net simnet.Conditions) simnet.Conditions {
	presets := simnet.Presets()
	i := slices.IndexFunc(presets, func(p simnet.Preset) bool { return p.Conditions() == net })
	return presets[(i+1)%len(presets)].Conditions()
}
