package window

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/lab/picture/font"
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
	fields  [4]gui.Field
	focus   int
	open    bool   // a hosted game lets other machines in
	hosting string // the link of the game that this window has hosted, if any
	err     error
}

func newMenu(m Menu) *menu {
	hello := m.Game.Session.Player.Hello
	password := newPasswordField(m.Game.Session.Player.Password)
	password.Hint = "if there is one"
	return &menu{Menu: m, fields: [...]gui.Field{
		nameField:     {Title: "Name", Hint: "what others see", Limit: rules.MaxName, Text: []rune(hello.Name)},
		addressField:  {Title: "Address", Hint: m.Address + ", or paste a link", Limit: 1000},
		roomField:     {Title: "Room", Hint: roomname.Main + ", or any name to start one", Limit: roomname.MaxLength},
		passwordField: password,
	}}
}

func (*menu) Close() {}

func (m *menu) Draw(c *gui.Canvas) gui.Screen {
	const rows, noteHeight, logoHeight = 6, 4*picture.LineStep + 4, 130
	m.edit(c)

	step := min((c.Bounds.H-gui.Margin-noteHeight)/rows, 42)
	form := rows*step + noteHeight
	area := picture.Around(c.Bounds.Center(), min(c.Bounds.W-4*gui.Margin, 400), min(c.Bounds.H-gui.Margin, form+logoHeight))
	logo(c, area.CutTop(area.H-form))
	nextRow := func() picture.Rect { return area.CutTop(step).Pad(0, step/10) }
	for i := range m.fields {
		if c.Field(nextRow(), &m.fields[i], i == m.focus) {
			m.focus = i
		}
	}
	c.Checkbox(nextRow(), "When I host, let other machines in", &m.open)
	row := nextRow()
	host := c.Button(row.CutLeft((row.W-gui.Margin)/2), gui.Button{Key: "Shift Enter", Text: "Host"})
	row.CutLeft(gui.Margin)
	join := c.Button(row, gui.Button{Key: "Enter", Text: "Join", On: true})
	if c.WasHit(ebiten.KeyEnter) {
		host, join = c.IsHeld(ebiten.KeyShift), true
	}
	note := m.note()
	note.At = picture.Point{X: area.X, Y: area.Y + 12}
	c.Paragraph(note, area.W, 4)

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
func (m *menu) edit(c *gui.Canvas) {
	switch {
	case c.Paste && m.focus != passwordField:
		text, err := c.Pasted()
		m.err = err
		if link := session.FindLink(text); link != "" {
			m.err = m.fill(link)
		} else {
			m.fields[m.focus].Insert(text)
		}
	case c.WasHit(ebiten.KeyArrowUp), c.WasHit(ebiten.KeyTab) && c.IsHeld(ebiten.KeyShift):
		m.focus = (m.focus + len(m.fields) - 1) % len(m.fields)
	default:
		if err := m.fields[m.focus].Edit(c); err != nil {
			m.err = err
		}
		if c.WasHit(ebiten.KeyArrowDown) || c.WasHit(ebiten.KeyTab) {
			m.focus = (m.focus + 1) % len(m.fields)
		}
	}
}

// fill puts a pasted link into the address and the room.
func (m *menu) fill(link string) error {
	address, err := session.ParseAddress(link)
	if err == nil {
		m.fields[roomField].Set(address.Room)
		address.Room = roomname.Main
		if m.fields[addressField].Set(address.String()); address.HostKey != "" {
			m.fields[addressField].Set(address.HostLink())
		}
	}
	return err
}

func (m *menu) note() picture.Label {
	note := picture.Label{Text: "Join takes a link, a host or host:port. Host starts a server here, on the address if you give one. Esc comes back to this menu.", Size: picture.BodyText - 1, Color: picture.Muted}
	switch {
	case m.err != nil:
		return picture.NewLabel("Error: "+m.err.Error(), 0, 0, picture.Bad)
	case !font.Spells(m.fields[nameField].String()):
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
	g.Session.Player.Password = m.fields[passwordField].String()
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

// logo draws the game's name in r, with the icon's three boxes if there is room.
func logo(c *gui.Canvas, r picture.Rect) {
	if r.H < 24 {
		return
	}
	mid := r.Center()
	title := picture.Label{Text: "Boxfall", At: picture.Point{X: mid.X, Y: mid.Y - 4}, Size: 24, Align: picture.Center, Bold: true, Color: picture.Text}
	if r.H >= 90 {
		title.Size, title.Align, title.At = 44, picture.Left, picture.Point{X: mid.X - 46, Y: mid.Y - 18}
		c.Write(picture.NewLabel("a sandbox for networked physics", mid.X-44, mid.Y+18, picture.Muted))
		box := func(x, y, angle float64, hue rules.Hue) picture.Shape {
			return picture.Shape{Center: picture.Point{X: mid.X + x, Y: mid.Y + y}, W: 34, H: 34, Angle: angle, Radius: 5, Border: 3, Color: view.Color(hue)}
		}
		c.Add(box(-120, 10, 0, 150), box(-83, 10, 0, 42), box(-100, -31, 0.42, 0))
	}
	c.Write(title)
}

func newPasswordField(text string) gui.Field {
	return gui.Field{Title: "Password", Limit: 200, Text: []rune(text), Secret: true}
}
