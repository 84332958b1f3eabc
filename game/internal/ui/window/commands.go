package window

import (
	"cmp"
	"math"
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
const footerHeight, touchFooterHeight, footerPad = 38, 48, 6

// A keyboard runs a screen's commands, by key, by button or from the help.
type keyboard struct {
	helping bool
	wayBack toast // from a bare window
}

// footerRows is two on a phone held upright, where one would hold few buttons.
func footerRows(bounds view.Rect) float64 {
	if bounds.W < 560 && bounds.H >= 520 {
		return 2
	}
	return 1
}

// cut takes the footer's place off the bottom of r.
func (k *keyboard) cut(c *canvas, r *view.Rect) view.Rect {
	if c.bare {
		return view.Rect{}
	}
	height := float64(footerHeight)
	if c.touch {
		height = touchFooterHeight
	}
	return cutBottom(r, footerPad+(height-footerPad)*footerRows(c.bounds))
}

// run does the commands whose keys are pressed, and returns the list with those
// that every screen has. It comes before all else that reads the input, because
// an open help takes the clicks.
func (k *keyboard) run(c *canvas, commands []command) []command {
	if c.toggleFullScreen != nil {
		commands = append(commands, command{key: ebiten.KeyF, help: "full screen", do: c.toggleFullScreen})
	}
	commands = append(commands,
		command{key: ebiten.KeyP, help: "save a still of the window", do: func() { c.wantsStill = true }},
		command{key: ebiten.KeyU, help: "larger text, for a projector", do: c.enlarge},
		command{key: ebiten.KeyZ, help: "hide all but the arena", do: func() { c.bare, k.wayBack = !c.bare, mention("Z brings the controls back") }},
		toggle(ebiten.KeyH, "", "show or hide this", &k.helping),
	)
	if k.helping {
		_, rows := helpLayout(c.bounds, commands)
		for _, row := range rows {
			if row.do != nil && row.key != ebiten.KeyH && c.clicked(row.area) {
				row.do()
			}
		}
		k.helping = !c.clicked(c.bounds) && !c.take(ebiten.KeyEscape)
		c.spend(c.bounds)
	}
	c.bare = c.bare && !c.take(ebiten.KeyEscape)
	for _, cmd := range commands {
		if cmd.do != nil && (c.wasHit(cmd.key) || cmd.repeats && c.isHeld(cmd.key)) {
			cmd.do()
		}
	}
	return commands
}

// draw shows as many buttons as fit in the footer, and the help if it is open.
func (k *keyboard) draw(c *canvas, footer view.Rect, commands []command) {
	if c.bare {
		k.drawWayBack(c)
	} else {
		k.drawFooter(c, footer, commands)
	}
	if k.helping {
		c.help(commands)
	}
}

func (k *keyboard) drawFooter(c *canvas, footer view.Rect, commands []command) {
	c.layer(footer)
	c.Fill(footer, view.Surround)
	footer = padded(footer, margin, footerPad/2)
	rows := make([]view.Rect, int(footerRows(c.bounds)))
	for i := range rows {
		rows[i] = padded(cutTop(&footer, footer.H/float64(len(rows)-i)), 0, footerPad/2)
	}
	if c.lastButton(&rows[len(rows)-1], button{key: "H", text: "help", on: k.helping}) {
		k.helping = true
	}
	for _, cmd := range commands {
		b := button{key: cmd.keycap(), text: cmd.button, on: cmd.on || cmd.repeats && c.isHeld(cmd.key)}
		i := slices.IndexFunc(rows, func(row view.Rect) bool { return c.width(b) <= row.W })
		if cmd.button == "" || i < 0 {
			continue
		}
		row := &rows[i]
		held := len(c.pressesIn(view.Rect{X: row.X, Y: row.Y, W: c.width(b), H: row.H})) > 0
		if c.nextButton(row, b) || cmd.repeats && held {
			cmd.do()
		}
	}
}

// drawWayBack says how to leave a bare window or, with no keyboard, offers a button.
func (k *keyboard) drawWayBack(c *canvas) {
	c.layer(c.bounds)
	if !c.touch {
		c.messages(c.bounds, &k.wayBack, nil)
		return
	}
	corner := view.Rect{X: c.bounds.W - 44, Y: 4, W: 40, H: 32}
	c.floats(corner)
	c.bare = !c.button(corner, button{text: "…"})
}

type helpRow struct {
	command
	area view.Rect
}

// helpLayout fits a row for each command into the window, in as many columns
// as make the rows easy to press.
func helpLayout(bounds view.Rect, commands []command) (card view.Rect, rows []helpRow) {
	const columnWidth, narrowest, rowHeight, pad = 362, 270, 28, 14
	commands = slices.DeleteFunc(slices.Clone(commands), func(cmd command) bool { return cmd.help == "" })
	wanted := max(math.Ceil(float64(len(commands))*rowHeight/bounds.H), 2)
	columns := int(max(min(wanted, bounds.W/narrowest), 1))
	each := (len(commands) + columns - 1) / columns
	w := min(columnWidth, (bounds.W-2*pad)/float64(columns))
	h := min(rowHeight, (bounds.H-pad)/float64(each))
	card = around(bounds.Center(), w*float64(columns), h*float64(each))
	for i, cmd := range commands {
		rows = append(rows, helpRow{cmd, view.Rect{X: card.X + w*float64(i/each), Y: card.Y + h*float64(i%each), W: w, H: h}})
	}
	return card.Inset(-pad + 4), rows
}

func (c *canvas) help(commands []command) {
	const keyColumn = 76
	card, rows := helpLayout(c.bounds, commands)
	c.dim(c.bounds)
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
