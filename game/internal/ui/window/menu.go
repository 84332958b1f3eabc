package window

import (
	"context"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Menu asks whether to host or to join, and then plays.
type Menu struct {
	// Game is what to play. The menu starts with its name and password, and
	// supplies its address.
	Game Game
	// Address is used while the field is empty.
	Address string
	// Host starts a server that listens on address, which is as typed, and
	// keeps it running until the window closes or Host is called again. It
	// returns the address to join and a welcome.
	Host func(address, password string) (session.Address, string, error)
}

// Choose opens a window on the menu, and returns when it is closed or ctx ends.
func Choose(ctx context.Context, m Menu) error {
	return run(ctx, newMenu(m), "Boxfall", m.Game.Tile.place)
}

const (
	nameField = iota
	addressField
	passwordField
)

type menu struct {
	Menu
	fields [3]field
	focus  int
	err    error
}

func newMenu(m Menu) *menu {
	hello := m.Game.Session.Player.Hello
	return &menu{Menu: m, fields: [...]field{
		nameField:     {title: "Name", hint: "what others see", limit: rules.MaxName, text: []rune(hello.Name)},
		addressField:  {title: "Address", hint: m.Address, limit: 300},
		passwordField: {title: "Password", hint: "if there is one", limit: 200, text: []rune(hello.Password), secret: true},
	}}
}

func (*menu) close() {}

func (m *menu) frame(c *canvas) screen {
	const rowHeight, rowGap, formHeight, logoHeight = 34, 8, 236, 130
	step := 0
	switch {
	case c.wasHit(ebiten.KeyArrowUp), c.wasHit(ebiten.KeyTab) && c.isHeld(ebiten.KeyShift):
		step = len(m.fields) - 1
	case c.wasHit(ebiten.KeyArrowDown), c.wasHit(ebiten.KeyTab):
		step = 1
	}
	m.fields[m.focus].edit(&c.input)
	m.focus = (m.focus + step) % len(m.fields)

	area := around(c.bounds.Center(), min(c.bounds.W-4*margin, 400), min(c.bounds.H-margin, formHeight+logoHeight))
	c.logo(cutTop(&area, area.H-formHeight))
	for i := range m.fields {
		if c.field(cutTop(&area, rowHeight), &m.fields[i], i == m.focus) {
			m.focus = i
		}
		cutTop(&area, rowGap)
	}
	cutTop(&area, 4)
	row := cutTop(&area, rowHeight+2)
	host := c.button(cutLeft(&row, (row.W-rowGap)/2), button{key: "Shift Enter", text: "Host"})
	cutLeft(&row, rowGap)
	join := c.button(row, button{key: "Enter", text: "Join", on: true})
	if c.wasHit(ebiten.KeyEnter) || c.wasHit(ebiten.KeyNumpadEnter) {
		host, join = c.isHeld(ebiten.KeyShift), true
	}

	note := label("Join takes a host, host:port or link, with /room if you like. Host listens on the address; 0.0.0.0:7420 lets other machines in.", area.X, area.Y+20, view.Muted)
	note.Size--
	if m.err != nil {
		note = label("Error: "+m.err.Error(), area.X, area.Y+20, view.Bad)
	}
	c.paragraph(note, area.W, 4)

	if host || join {
		var game Game
		if game, m.err = m.game(host); m.err == nil {
			return newPlay(game, m)
		}
	}
	return m
}

// game returns the game that the fields describe, after starting its server if asked.
func (m *menu) game(host bool) (g Game, err error) {
	g = m.Game
	hello, address := &g.Session.Player.Hello, m.fields[addressField].String()
	hello.Password = m.fields[passwordField].String()
	if hello.Name, err = rules.CleanName(m.fields[nameField].String()); err != nil {
		return g, err
	}
	switch {
	case host:
		g.Session.Address, g.Welcome, err = m.Host(address, hello.Password)
	case address == "":
		g.Session.Address, err = session.ParseAddress(m.Address)
	default:
		g.Session.Address, err = session.ParseAddress(address)
	}
	return g, err
}

// logo draws the game's name in r, with the icon's three boxes if there is room.
func (c *canvas) logo(r view.Rect) {
	mid := r.Center()
	title := view.Label{Text: "Boxfall", At: view.Point{X: mid.X, Y: mid.Y - 4}, Size: 24, Align: view.Center, Bold: true, Color: view.Text}
	if r.H >= 90 {
		title.Size, title.Align, title.At = 44, view.Left, view.Point{X: mid.X - 46, Y: mid.Y - 18}
		c.Write(label("a sandbox for networked physics", mid.X-44, mid.Y+18, view.Muted))
		box := func(x, y, angle float64, hue rules.Hue) view.Shape {
			return view.Shape{Center: view.Point{X: mid.X + x, Y: mid.Y + y}, W: 34, H: 34, Angle: angle, Radius: 5, Border: 3, Color: view.Color(hue)}
		}
		c.Add(box(-120, 10, 0, 150), box(-83, 10, 0, 42), box(-100, -31, 0.42, 0))
	}
	c.Write(title)
}
