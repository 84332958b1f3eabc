package window

import (
	"cmp"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
)

// A command is one thing that a player can do. A screen lists its commands once,
// and the keys, the footer's buttons and the help all follow from that list.
type command struct {
	key     ebiten.Key
	cap     string // what to call the key, if not by its name
	button  string // its text in the footer; "" for none
	help    string // its line in the help; "" for none
	on      bool
	repeats bool   // do is called on every frame that the key is down
	do      func() // nil for a line of help about something handled elsewhere
}

func toggle(key ebiten.Key, button, help string, on *bool) command {
	return command{key: key, button: button, help: help, on: *on, do: func() { *on = !*on }}
}

// withoutButtons keeps commands out of the footer. Their keys and help remain.
func withoutButtons(commands []command) []command {
	for i := range commands {
		commands[i].button = ""
	}
	return commands
}

func (cmd command) keycap() string { return cmp.Or(cmd.cap, cmd.key.String()) }

// The footer is taller for fingers.
const footerHeight, touchFooterHeight = 38, 50

// A keyboard runs a screen's commands, by key, by button or from the help.
type keyboard struct{ helping bool }

// cut takes the footer's place off the bottom of r.
func (k *keyboard) cut(c *canvas, r *view.Rect) view.Rect {
	if c.touch {
		return cutBottom(r, touchFooterHeight)
	}
	return cutBottom(r, footerHeight)
}

// run does the commands whose keys are pressed, and returns the list with those
// that every screen has. It comes before all else that reads the input, because
// an open help takes the clicks.
func (k *keyboard) run(c *canvas, commands []command) []command {
	commands = append(commands,
		command{key: ebiten.KeyF, help: "full screen", do: func() { ebiten.SetFullscreen(!ebiten.IsFullscreen()) }},
		toggle(ebiten.KeyH, "", "show or hide this", &k.helping),
	)
	if k.helping {
		_, rows := helpLayout(c.bounds, commands)
		for _, row := range rows {
			if row.do != nil && row.key != ebiten.KeyH && c.clicked(row.area) {
				row.do()
			}
		}
		k.helping = !c.clicked(c.bounds) && !c.wasHit(ebiten.KeyEscape)
		c.spend(c.bounds)
	}
	for _, cmd := range commands {
		if cmd.do != nil && (c.wasHit(cmd.key) || cmd.repeats && c.isHeld(cmd.key)) {
			cmd.do()
		}
	}
	return commands
}

// draw shows as many buttons as fit in the footer, and the help if it is open.
func (k *keyboard) draw(c *canvas, footer view.Rect, commands []command) {
	c.layer(footer)
	c.Fill(footer, view.Surround)
	row := padded(footer, margin, 6)
	if c.lastButton(&row, button{key: "H", text: "help", on: k.helping}) {
		k.helping = true
	}
	for _, cmd := range commands {
		b := button{key: cmd.keycap(), text: cmd.button, on: cmd.on || cmd.repeats && c.isHeld(cmd.key)}
		if cmd.button == "" || c.width(b) > row.W {
			continue
		}
		held := len(c.pressesIn(view.Rect{X: row.X, Y: row.Y, W: c.width(b), H: row.H})) > 0
		if c.nextButton(&row, b) || cmd.repeats && held {
			cmd.do()
		}
	}
	if k.helping {
		c.help(commands)
	}
}

type helpRow struct {
	command
	area view.Rect
}

// helpLayout fits a row for each command into the window, in two columns if
// they fit.
func helpLayout(bounds view.Rect, commands []command) (card view.Rect, rows []helpRow) {
	const columnWidth, pad = 330, 14
	commands = slices.DeleteFunc(slices.Clone(commands), func(cmd command) bool { return cmd.help == "" })
	columns := 1
	if bounds.W >= 600 {
		columns = 2
	}
	each := (len(commands) + columns - 1) / columns
	w := min(columnWidth, (bounds.W-2*pad)/float64(columns))
	h := min(28, (bounds.H-pad)/float64(each))
	card = around(bounds.Center(), w*float64(columns), h*float64(each))
	for i, cmd := range commands {
		rows = append(rows, helpRow{cmd, view.Rect{X: card.X + w*float64(i/each), Y: card.Y + h*float64(i%each), W: w, H: h}})
	}
	return card.Inset(-pad + 4), rows
}

func (c *canvas) help(commands []command) {
	const keyColumn = 76
	card, rows := helpLayout(c.bounds, commands)
	c.layer(c.bounds)
	c.Fill(c.bounds, view.Fade(view.Surround, 0.7))
	c.card(card, 1)
	for _, row := range rows {
		if row.do != nil && c.hovers(row.area) {
			c.Add(view.Panel(row.area, cornerRadius, view.Surface))
			c.cursor = ebiten.CursorShapePointer
		}
		y := row.area.Center().Y
		text := label(row.help, row.area.X+keyColumn+8, y, view.Text)
		text.Size--
		if row.area.H >= 18 {
			c.keycap(row.keycap(), row.area.X+keyColumn-capWidth(row.keycap()), y, view.Accent)
		} else {
			text = small(text)
			c.Write(aligned(view.Right, bold(small(label(row.keycap(), row.area.X+keyColumn, y, view.Accent)))))
		}
		c.Write(text.Fit(row.area.W - keyColumn - 8))
	}
}

// card draws the backing of something that floats over the arena.
func (c *canvas) card(r view.Rect, opacity float64) {
	panel := view.Panel(r, 10, view.Fade(view.Surround, opacity))
	c.Add(panel, panel.Outline(1, view.Fade(view.Ground, opacity)))
}
