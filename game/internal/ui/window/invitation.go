package window

import (
	"image"
	"math"

	"github.com/boombuler/barcode/qr"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/lab/picture/font"
)

// An invitation is the card with the room's link and its QR code.
type invitation struct {
	link    string
	code    image.Image  // of link, a pixel a module; nil if the link is too long for one
	copying <-chan error // nil unless a copy is under way
	copied  error
	tried   bool // to copy, since the card opened
	leaving bool // for a new room, once that is confirmed
}

// shortLink returns an address for people to read, with the room's name escaped
// only if the font cannot spell it.
func shortLink(a session.Address) string {
	if font.Spells(a.Room) {
		return a.String()
	}
	return a.Link()
}

func roomWords(room string) string {
	if font.Spells(room) {
		return room
	}
	return "the last room"
}

func roomTitle(a session.Address) string {
	if font.Spells(a.Room) {
		return "Room " + a.Room
	}
	return "This room"
}

// card draws the invitation. It returns the room to leave for, if the player has
// chosen a new one or the last, and whether it stays open.
func (inv *invitation) card(c *gui.Canvas, a session.Address, lastRoom string, built bool) (room string, open bool) {
	const pad, wordsWidth, rowHeight = 16, 300, 32
	wordsHeight := 190.0
	if lastRoom != "" {
		wordsHeight += rowHeight + gui.ButtonGap
	}
	if link := a.Link(); link != inv.link {
		*inv = invitation{link: link}
		inv.code, _ = qr.Encode(link, qr.M, qr.Auto) // it fails only for length, and the card then has no code
	}
	select {
	case inv.copied = <-inv.copying:
		inv.copying, inv.tried = nil, true
	default:
	}

	c.Dim(c.Bounds)
	space := c.Bounds.Inset(gui.Margin + pad)
	var card, code, words picture.Rect
	if space.W > space.H {
		side := max(min(space.H, space.W-wordsWidth-pad, 260), min(space.W*0.36, 120))
		words = picture.Around(space.Center(), min(side+pad+wordsWidth, space.W), max(side, wordsHeight))
		card, code = words.Inset(-pad), words.CutLeft(side)
		words.CutLeft(pad)
	} else {
		side := max(min(space.W, space.H-wordsHeight-pad, 260), 0)
		words = picture.Around(space.Center(), min(wordsWidth, space.W), side+pad+wordsHeight)
		card, code = words.Inset(-pad), words.CutTop(side)
		words.CutTop(pad)
	}
	c.Card(card, 1)

	if lastRoom != "" {
		if c.Button(words.CutBottom(rowHeight), gui.Button{Text: "back to " + roomWords(lastRoom)}) {
			room = lastRoom
		}
		words.CutBottom(gui.ButtonGap)
	}
	row, closed := words.CutBottom(rowHeight), false
	if inv.leaving {
		// The second click of a double one falls on neither.
		inv.leaving = !c.NextButton(&row, gui.Button{Text: "stay here", On: true})
		if c.LastButton(&row, gui.Button{Text: "leave"}) {
			room = roomname.Fresh()
		}
	} else {
		if (c.NextButton(&row, gui.Button{Key: "Enter", Text: "copy link", On: true}) || c.WasHit(ebiten.KeyEnter)) && c.Copy != nil {
			inv.copying, inv.tried = c.Copy(inv.link), false
		}
		if c.NextButton(&row, gui.Button{Text: "new room"}) {
			if inv.leaving = built; !built {
				room = roomname.Fresh()
			}
		}
		closed = c.Width(gui.Button{Key: "Esc", Text: "close"}) <= row.W && c.LastButton(&row, gui.Button{Key: "Esc", Text: "close"})
	}
	inv.explain(c, words, a)
	if inv.code != nil {
		c.Layer(code)
		qrCode(c, code, inv.code)
	}
	return room, !closed && (c.Clicked(card) || !c.Clicked(c.Bounds))
}

func (inv *invitation) explain(c *gui.Canvas, area picture.Rect, a session.Address) {
	c.Write(picture.Label{Text: roomTitle(a), At: picture.Point{X: area.X, Y: area.Y + 10}, Size: picture.TitleText, Bold: true, Color: picture.Text}.Fit(area.W))
	c.Paragraph(picture.NewLabel(inv.link, area.X, area.Y+36, picture.Accent).Strong(), area.W, 3)

	note := picture.NewLabel("Send this link, or let a phone scan the code. It opens in a browser, and in the game's Join menu.", area.X, area.Y+92, picture.Muted)
	switch {
	case inv.leaving:
		note.Text, note.Color = "Leave for a new room? What is built here stays here, at the link above.", picture.Warn
	case inv.tried && inv.copied != nil:
		note.Text, note.Color = "Cannot copy: "+inv.copied.Error(), picture.Bad
	case a.Local():
		note.Text, note.Color = localAdvice, picture.Warn
	}
	if inv.tried && inv.copied == nil {
		c.Write(picture.NewLabel("Copied", area.X+area.W, area.Y+area.H-10, picture.Good).Strong().Aligned(picture.Right))
	}
	note.Size--
	c.Paragraph(note, area.W, 4)
}

// qrCode draws a code in the middle of r, dark on light and with its quiet zone.
func qrCode(c *gui.Canvas, r picture.Rect, code image.Image) {
	const quiet = 4
	n := code.Bounds().Dx()
	module := max(math.Floor(min(r.W, r.H)*c.Pixel/float64(n+2*quiet)), 1) / c.Pixel // whole pixels
	paper := picture.Around(r.Center(), module*float64(n+2*quiet), module*float64(n+2*quiet))
	c.Fill(paper, picture.Text)
	paper = paper.Inset(quiet * module)
	for i := range n * n {
		if shade, _, _, _ := code.At(i%n, i/n).RGBA(); shade == 0 {
			c.Fill(picture.Rect{X: paper.X + float64(i%n)*module, Y: paper.Y + float64(i/n)*module, W: module, H: module}, picture.Surround)
		}
	}
}
