package window

import (
	"image"
	"math"

	"github.com/boombuler/barcode/qr"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/client/view"
)

// An invitation is the room's link: always in a corner of the arena, and on a
// card with its QR code when asked for.
type invitation struct {
	open    bool
	link    string
	code    image.Image  // of link, a pixel a module; nil if the link is too long for one
	copying <-chan error // nil unless a copy is under way
	copied  error
	tried   bool // to copy, since the card opened
}

// shortLink returns an address for people to read, with the room's name escaped
// only if the font cannot spell it.
func shortLink(a session.Address) string {
	if typeface.Spells(a.Room) {
		return a.String()
	}
	return a.Link()
}

func roomTitle(a session.Address) string {
	if typeface.Spells(a.Room) {
		return "Room " + a.Room
	}
	return "This room"
}

func (inv *invitation) show() { *inv = invitation{open: true} }

// corner names the room under the roster, after the button that opens the card.
func (inv *invitation) corner(c *canvas, arena view.Rect, a session.Address) {
	row := view.Rect{X: arena.X + margin - 2, Y: arena.Y + 30, W: arena.W - 2*margin, H: 22}
	if c.touch {
		row.H = 28
	}
	b := button{key: "L", text: "invite"}
	place := cutLeft(&row, c.width(b))
	c.floats(place)
	if c.button(place, b) {
		inv.show()
	}
	cutLeft(&row, 2*buttonGap)
	text := small(label(roomTitle(a)+" · "+shortLink(a), row.X, row.Center().Y, view.Muted)).Fit(row.W)
	c.backing(view.Rect{X: row.X - 4, Y: text.At.Y - 9, W: text.Width() + 8, H: 18}, 1)
	c.Write(text)
}

// card draws the open invitation, and reports whether a new room was asked for.
func (inv *invitation) card(c *canvas, a session.Address) (newRoom bool) {
	const pad, wordsWidth, wordsHeight = 16, 300, 190
	if link := a.Link(); link != inv.link {
		*inv = invitation{open: true, link: link}
		inv.code, _ = qr.Encode(link, qr.M, qr.Auto) // it fails only for length, and the card then has no code
	}
	select {
	case inv.copied = <-inv.copying:
		inv.copying, inv.tried = nil, true
	default:
	}

	c.dim(c.bounds)
	space := c.bounds.Inset(margin + pad)
	var card, code, words view.Rect
	if space.W > space.H {
		side := max(min(space.H, space.W-wordsWidth-pad, 260), min(space.W*0.36, 120))
		words = around(space.Center(), min(side+pad+wordsWidth, space.W), max(side, wordsHeight))
		card, code = words.Inset(-pad), cutLeft(&words, side)
		cutLeft(&words, pad)
	} else {
		side := max(min(space.W, space.H-wordsHeight-pad, 260), 0)
		words = around(space.Center(), min(wordsWidth, space.W), side+pad+wordsHeight)
		card, code = words.Inset(-pad), cutTop(&words, side)
		cutTop(&words, pad)
	}
	c.card(card, 1)

	row := cutBottom(&words, 32)
	if (c.nextButton(&row, button{key: "Enter", text: "copy link", on: true}) || c.wasHit(ebiten.KeyEnter)) && c.copy != nil {
		inv.copying, inv.tried = c.copy(inv.link), false
	}
	newRoom = c.nextButton(&row, button{text: "new room"})
	closed := c.width(button{key: "Esc", text: "close"}) <= row.W && c.lastButton(&row, button{key: "Esc", text: "close"})
	inv.open = !closed && (c.clicked(card) || !c.clicked(c.bounds))
	inv.explain(c, words, a)
	if inv.code != nil {
		c.layer(code)
		c.qrCode(code, inv.code)
	}
	return newRoom
}

func (inv *invitation) explain(c *canvas, area view.Rect, a session.Address) {
	c.Write(view.Label{Text: roomTitle(a), At: view.Point{X: area.X, Y: area.Y + 10}, Size: titleText, Bold: true, Color: view.Text}.Fit(area.W))
	c.paragraph(bold(label(inv.link, area.X, area.Y+36, view.Accent)), area.W, 3)

	note := label("Send this link, or let a phone scan the code. It opens in a browser, and in the game's Join menu.", area.X, area.Y+92, view.Muted)
	switch {
	case inv.tried && inv.copied != nil:
		note.Text, note.Color = "Cannot copy: "+inv.copied.Error(), view.Bad
	case a.Local():
		note.Text, note.Color = localAdvice, view.Warn
	}
	if inv.tried && inv.copied == nil {
		c.Write(aligned(view.Right, bold(label("Copied", area.X+area.W, area.Y+area.H-10, view.Good))))
	}
	note.Size--
	c.paragraph(note, area.W, 4)
}

// qrCode draws a code in the middle of r, dark on light and with its quiet zone.
func (c *canvas) qrCode(r view.Rect, code image.Image) {
	const quiet = 4
	n := code.Bounds().Dx()
	module := max(math.Floor(min(r.W, r.H)*c.pixel/float64(n+2*quiet)), 1) / c.pixel // whole pixels
	paper := around(r.Center(), module*float64(n+2*quiet), module*float64(n+2*quiet))
	c.Fill(paper, view.Text)
	paper = paper.Inset(quiet * module)
	for i := range n * n {
		if shade, _, _, _ := code.At(i%n, i/n).RGBA(); shade == 0 {
			c.Fill(view.Rect{X: paper.X + float64(i%n)*module, Y: paper.Y + float64(i/n)*module, W: module, H: module}, view.Surround)
		}
	}
}
