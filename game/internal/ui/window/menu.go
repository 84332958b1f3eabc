package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
)

// A Menu asks whether to host or to join, and then plays.
type Menu struct {
	// Game is what to play. The menu starts with its name and password, and
	// supplies its address.
	Game Game
	// Address is used while the field is empty.
	Address string
	// Host starts a server that listens on address, which is as typed, with the
	// game's password, and makes the game its host's. With no address, it lets
	// other machines in if open is set. The server runs until the window closes
	// or Host is asked for a different one.
	Host func(g *Game, address string, open bool) error
}

// Choose opens a window on the menu, and returns when it is closed or ctx ends.
func Choose(ctx context.Context, m Menu) error {
	return run(ctx, newMenu(m), "Boxfall", m.Game.Tile.place)
}

const (
	nameField = iota
	addressField
	roomField
	passwordField
)

type menu struct {
	Menu
	fields  [4]field
	focus   int
	open    bool   // a hosted game lets other machines in
	hosting string // the link of the game that this window has hosted, if any
	err     error
}

func newMenu(m Menu) *menu {
	hello := m.Game.Session.Player.Hello
	password := newPasswordField(hello.Password)
	password.hint = "if there is one"
	return &menu{Menu: m, fields: [...]field{
		nameField:     {title: "Name", hint: "what others see", limit: rules.MaxName, text: []rune(hello.Name)},
		addressField:  {title: "Address", hint: m.Address + ", or paste a link", limit: 1000},
		roomField:     {title: "Room", hint: roomname.Main + ", or any name to start one", limit: roomname.MaxLength},
		passwordField: password,
	}}
}

func (*menu) close() {}

func (m *menu) frame(c *canvas) screen {
	const rows, noteHeight, logoHeight = 6, 4*lineStep + 4, 130
	m.edit(c)

	step := min((c.bounds.H-margin-noteHeight)/rows, 42)
	form := rows*step + noteHeight
	area := around(c.bounds.Center(), min(c.bounds.W-4*margin, 400), min(c.bounds.H-margin, form+logoHeight))
	c.logo(cutTop(&area, area.H-form))
	nextRow := func() view.Rect { return padded(cutTop(&area, step), 0, step/10) }
	for i := range m.fields {
		if c.field(nextRow(), &m.fields[i], i == m.focus) {
			m.focus = i
		}
	}
	c.checkbox(nextRow(), "When I host, let other machines in", &m.open)
	row := nextRow()
	host := c.button(cutLeft(&row, (row.W-margin)/2), button{key: "Shift Enter", text: "Host"})
	cutLeft(&row, margin)
	join := c.button(row, button{key: "Enter", text: "Join", on: true})
	if c.wasHit(ebiten.KeyEnter) {
		host, join = c.isHeld(ebiten.KeyShift), true
	}
	note := m.note()
	note.At = view.Point{X: area.X, Y: area.Y + 12}
	c.paragraph(note, area.W, 4)

	if host || join {
		var game Game
		if game, m.err = m.game(host); m.err == nil {
			return newPlay(game, m)
		}
	}
	return m
}

// edit applies the keys. A pasted link fills in the address and the room,
// whichever field has the focus, unless that is the password's.
func (m *menu) edit(c *canvas) {
	switch {
	case c.paste && m.focus != passwordField:
		text, err := c.pasted()
		if m.err = err; strings.Contains(text, "://") {
			m.err = m.fill(text)
		} else {
			m.fields[m.focus].insert(text)
		}
	case c.wasHit(ebiten.KeyArrowUp), c.wasHit(ebiten.KeyTab) && c.isHeld(ebiten.KeyShift):
		m.focus = (m.focus + len(m.fields) - 1) % len(m.fields)
	default:
		if err := m.fields[m.focus].edit(c); err != nil {
			m.err = err
		}
		if c.wasHit(ebiten.KeyArrowDown) || c.wasHit(ebiten.KeyTab) {
			m.focus = (m.focus + 1) % len(m.fields)
		}
	}
}

// fill takes the link out of a pasted message.
func (m *menu) fill(message string) error {
	words := strings.Fields(message)
	link := words[slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "://") })]
	address, err := session.ParseAddress(strings.TrimPrefix(strings.TrimSuffix(link, ">"), "<"))
	if err == nil {
		m.fields[roomField].set(address.Room)
		address.Room = roomname.Main
		m.fields[addressField].set(address.String())
	}
	return err
}

func (m *menu) note() view.Label {
	note := view.Label{Text: "Join takes a link, a host or host:port. Host starts a server here, on the address if you give one. Esc comes back to this menu.", Size: bodyText - 1, Color: view.Muted}
	switch {
	case m.err != nil:
		return label("Error: "+m.err.Error(), 0, 0, view.Bad)
	case !typeface.Spells(m.fields[nameField].String()):
		note.Text = "The font lacks some letters of that name. It is drawn as the rest of them, with your number."
	case m.hosting != "":
		note.Text = "Your server is still running, at " + m.hosting + ". Host goes back to it, unless you change the address, the password or who is let in."
	}
	return note
}

// game returns the game that the fields describe, after starting its server if asked.
func (m *menu) game(host bool) (g Game, err error) {
	g = m.Game
	hello, address := &g.Session.Player.Hello, strings.TrimSpace(m.fields[addressField].String())
	hello.Password = m.fields[passwordField].String()
	if hello.Name, err = rules.CleanName(m.fields[nameField].String()); err != nil {
		return g, err
	}
	room, err := roomname.Clean(m.fields[roomField].String())
	if err != nil {
		return g, err
	}
	if host {
		err = m.Host(&g, address, m.open)
		if m.hosting = ""; err == nil {
			m.hosting = cmp.Or(g.Public, g.Session.Address.Host)
		}
	} else {
		g.Session.Address, err = session.ParseAddress(cmp.Or(address, m.Address))
	}
	switch named := &g.Session.Address.Room; {
	case err != nil, room == roomname.Main:
	case *named != roomname.Main && *named != room:
		err = fmt.Errorf("the address names the room %q, and the field below it %q", *named, room)
	default:
		*named = room
	}
	return g, err
}

// checkbox draws a switch with its text, in line with the fields' boxes.
func (c *canvas) checkbox(r view.Rect, text string, on *bool) {
	cutLeft(&r, fieldTitle)
	if c.clicked(r) {
		*on = !*on
	}
	if c.hovers(r) {
		c.cursor = ebiten.CursorShapePointer
	}
	box := view.Panel(around(cutLeft(&r, 18).Center(), 18, 18), 4, view.Surface)
	if c.Add(box, box.Outline(1, view.Steel)); *on {
		box.Color = view.Accent
		c.Add(box.Grow(-4))
	}
	c.Write(label(text, r.X+8, r.Center().Y, view.Text).Fit(r.W - 8))
}

// logo draws the game's name in r, with the icon's three boxes if there is room.
func (c *canvas) logo(r view.Rect) {
	if r.H < 24 {
		return
	}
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
