package gui

import (
	"cmp"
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

// Toggle returns a command that flips a switch.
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
	page    int   // of the help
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
		k.runHelp(c, commands)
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
		k.drawHelp(c, commands)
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
