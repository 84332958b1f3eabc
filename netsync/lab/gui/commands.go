package gui

import (
	"cmp"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Command is one thing that a player can do. A screen lists its commands once,
// and the keys, the footer's buttons and the help all follow from that list.
type Command struct {
	Key     ebiten.Key
	Cap     string // what to call the key, if not by its name
	Button  string // its text in the footer; "" for none
	Help    string // its line in the help; "" for none
	On      bool
	Repeats bool   // do is called on every frame that the key is down
	Do      func() // nil for a line of help about something handled elsewhere
}

func Toggle(key ebiten.Key, button, help string, on *bool) Command {
	return Command{Key: key, Button: button, Help: help, On: *on, Do: func() { *on = !*on }}
}

// WithoutButtons keeps commands out of the footer. Their keys and help remain.
func WithoutButtons(commands []Command) []Command {
	for i := range commands {
		commands[i].Button = ""
	}
	return commands
}

func (cmd Command) keycap() string { return cmp.Or(cmd.Cap, cmd.Key.String()) }

// The footer is taller for fingers.
const touchFooterHeight, footerPad = 48, 6

// FooterHeight is that of the row of buttons, under a mouse.
const FooterHeight = 38

// A Keyboard runs a screen's commands, by key, by button or from the help.
type Keyboard struct {
	Helping bool
	wayBack Toast // from a bare window
}

// footerRows is two on a phone held upright, where one would hold few buttons.
func footerRows(bounds picture.Rect) float64 {
	if bounds.W < 560 && bounds.H >= 520 {
		return 2
	}
	return 1
}

// Cut takes the footer's place off the bottom of r.
func (k *Keyboard) Cut(c *Canvas, r *picture.Rect) picture.Rect {
	if c.Bare {
		return picture.Rect{}
	}
	height := float64(FooterHeight)
	if c.Touch {
		height = touchFooterHeight
	}
	return r.CutBottom(footerPad + (height-footerPad)*footerRows(c.Bounds))
}

// Run does the commands whose keys are pressed, and returns the list with those
// that every screen has. It comes before all else that reads the input, because
// an open help takes the clicks.
func (k *Keyboard) Run(c *Canvas, commands []Command) []Command {
	if c.toggleFullScreen != nil {
		commands = append(commands, Command{Key: ebiten.KeyF, Help: "full screen", Do: c.toggleFullScreen})
	}
	if c.Save != nil {
		commands = append(commands, Command{Key: ebiten.KeyP, Help: "save a still of the window", Do: func() { c.wantsStill = true }})
	}
	commands = append(commands,
		Command{Key: ebiten.KeyU, Help: "larger text, for a projector", Do: c.enlarge},
		Command{Key: ebiten.KeyZ, Help: "hide all but the arena", Do: func() { c.Bare, k.wayBack = !c.Bare, Mention("Z brings the controls back") }},
		Toggle(ebiten.KeyH, "", "show or hide this", &k.Helping),
	)
	if k.Helping {
		_, _, rows := helpLayout(c.Bounds, commands)
		for _, row := range rows {
			if row.Do != nil && row.Key != ebiten.KeyH && c.Clicked(row.target()) {
				row.Do()
			}
		}
		k.Helping = !c.Clicked(c.Bounds) && !c.Take(ebiten.KeyEscape)
		c.spend(c.Bounds)
	}
	c.Bare = c.Bare && !c.Take(ebiten.KeyEscape)
	for _, cmd := range commands {
		if cmd.Do != nil && (c.WasHit(cmd.Key) || cmd.Repeats && c.IsHeld(cmd.Key)) {
			cmd.Do()
		}
	}
	return commands
}

// Draw shows as many buttons as fit in the footer, and the help if it is open.
func (k *Keyboard) Draw(c *Canvas, footer picture.Rect, commands []Command) {
	if c.Bare {
		k.drawWayBack(c)
	} else {
		k.drawFooter(c, footer, commands)
	}
	if k.Helping {
		c.help(commands)
	}
}

func (k *Keyboard) drawFooter(c *Canvas, footer picture.Rect, commands []Command) {
	c.Layer(footer)
	c.Fill(footer, picture.Surround)
	footer = footer.Pad(Margin, footerPad/2)
	rows := make([]picture.Rect, int(footerRows(c.Bounds)))
	for i := range rows {
		rows[i] = footer.CutTop(footer.H/float64(len(rows)-i)).Pad(0, footerPad/2)
	}
	if c.LastButton(&rows[len(rows)-1], Button{Key: "H", Text: "help", On: k.Helping}) {
		k.Helping = true
	}
	for _, cmd := range commands {
		b := Button{Key: cmd.keycap(), Text: cmd.Button, On: cmd.On || cmd.Repeats && c.IsHeld(cmd.Key)}
		i := slices.IndexFunc(rows, func(row picture.Rect) bool { return c.Width(b) <= row.W })
		if cmd.Button == "" || i < 0 {
			continue
		}
		row := &rows[i]
		held := len(c.PressesIn(picture.Rect{X: row.X, Y: row.Y, W: c.Width(b), H: row.H})) > 0
		if c.NextButton(row, b) || cmd.Repeats && held {
			cmd.Do()
		}
	}
}

// drawWayBack says how to leave a bare window or, with no keyboard, offers a button.
func (k *Keyboard) drawWayBack(c *Canvas) {
	c.Layer(c.Bounds)
	if !c.Touch {
		c.Messages(c.Bounds, &k.wayBack, nil)
		return
	}
	corner := picture.Rect{X: c.Bounds.W - 44, Y: 4, W: 40, H: 32}
	c.Floats(corner)
	c.Bare = !c.Button(corner, Button{Text: "…"})
}

type helpRow struct {
	Command
	area picture.Rect
}

const keyColumn = 76

func (r helpRow) label() picture.Label {
	text := picture.NewLabel(r.Help, r.area.X+keyColumn+8, r.area.Center().Y, picture.Text)
	if text.Size--; r.area.H < 18 {
		text = text.Small()
	}
	return text.Fit(r.area.W - keyColumn - 8)
}

// target is the row's key and words. A press on the blank beside them only closes the help.
func (r helpRow) target() picture.Rect {
	r.area.W = keyColumn + 12 + r.label().Width()
	r.area.CutLeft(keyColumn - 4 - capWidth(r.keycap()))
	return r.area
}

// helpLayout fits a row for each command into the window, in as many columns
// as make the rows easy to press.
func helpLayout(bounds picture.Rect, commands []Command) (card, heading picture.Rect, rows []helpRow) {
	const columnWidth, narrowest, rowHeight, headingHeight, pad = 362, 270, 28, 30, 14
	commands = slices.DeleteFunc(slices.Clone(commands), func(cmd Command) bool { return cmd.Help == "" })
	inside := bounds
	inside.H -= headingHeight
	wanted := max(math.Ceil(float64(len(commands))*rowHeight/inside.H), 2)
	columns := int(max(min(wanted, bounds.W/narrowest), 1))
	each := (len(commands) + columns - 1) / columns
	w := min(columnWidth, (bounds.W-2*pad)/float64(columns))
	h := min(rowHeight, (inside.H-pad)/float64(each))
	card = picture.Around(bounds.Center(), w*float64(columns), h*float64(each)+headingHeight)
	inside = card
	heading = inside.CutTop(headingHeight)
	for i, cmd := range commands {
		rows = append(rows, helpRow{cmd, picture.Rect{X: inside.X + w*float64(i/each), Y: inside.Y + h*float64(i%each), W: w, H: h}})
	}
	return card.Inset(-pad + 4), heading, rows
}

func (c *Canvas) help(commands []Command) {
	card, heading, rows := helpLayout(c.Bounds, commands)
	c.Dim(c.Bounds)
	c.Card(card, 1)
	c.Write(picture.NewLabel("Help", heading.X+4, heading.Center().Y, picture.Text).Strong())
	heading = heading.Pad(0, 1)
	c.LastButton(&heading, Button{Key: "Esc", Text: "close", On: true}) // Run closes the help on any press
	for _, row := range rows {
		if row.Do != nil && c.Hovers(row.target()) {
			c.Add(picture.Panel(row.target(), cornerRadius, picture.Surface))
			c.Cursor = ebiten.CursorShapePointer
		}
		y := row.area.Center().Y
		if row.area.H >= 18 {
			c.keycap(row.keycap(), row.area.X+keyColumn-capWidth(row.keycap()), y, picture.Accent)
		} else {
			c.Write(picture.NewLabel(row.keycap(), row.area.X+keyColumn, y, picture.Accent).Small().Strong().Aligned(picture.Right))
		}
		c.Write(row.label())
	}
}
