package window

import (
	"fmt"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A playerList is the card that names everybody in the room, and on which the
// master removes a player.
type playerList struct {
	page   int
	chosen rules.PlayerID // whose removal waits for a second click
}

// card draws the list. It returns whom to remove, if anybody, and whether it stays open.
func (l *playerList) card(c *gui.Canvas, f *player.Frame) (remove rules.PlayerID, open bool) {
	const pad, width, rowHeight = 16, 340, 36
	space := c.Bounds.Inset(gui.Margin + pad)
	each := max(min(int(space.H/rowHeight)-2, len(f.Hands)), 1)
	pages := max((len(f.Hands)+each-1)/each, 1)
	l.page %= pages
	area := picture.Around(space.Center(), min(width, space.W), float64(each+2)*rowHeight)
	card := area.Inset(-pad)
	c.Dim(c.Bounds)
	c.Card(card, 1)

	title := picture.NewLabel(fmt.Sprintf("Players: %d", len(f.Hands)), area.X, area.CutTop(rowHeight).Y+10, picture.Text).Strong()
	title.Size = picture.TitleText
	c.Write(title)
	buttons := area.CutBottom(rowHeight - gui.ButtonGap)
	for _, hand := range f.Hands[l.page*each : min((l.page+1)*each, len(f.Hands))] {
		if l.row(c, area.CutTop(rowHeight).Pad(0, 3), f, hand) {
			remove, l.chosen = hand.Player, 0
		}
	}
	closed := c.LastButton(&buttons, gui.Button{Key: "Esc", Text: "close"})
	if pages > 1 && c.NextButton(&buttons, gui.Button{Text: fmt.Sprintf("page %d of %d", l.page+1, pages)}) {
		l.page++
	}
	return remove, !closed && (c.Clicked(card) || !c.Clicked(c.Bounds))
}

// row draws one player, and reports whether their removal is confirmed.
func (l *playerList) row(c *gui.Canvas, row picture.Rect, f *player.Frame, hand rules.Hand) (remove bool) {
	y, role := row.Center().Y, ""
	switch {
	case hand.Player == f.Master:
		role = "master"
	case hand.Player == f.Me:
		role = "you"
	case f.Master != f.Me:
	case hand.Player == l.chosen:
		// The second click of a double one falls on this, and removes nobody.
		if c.LastButton(&row, gui.Button{Text: "let stay"}) {
			l.chosen = 0
		}
		remove = c.LastButton(&row, gui.Button{Text: "really remove", On: true, Tint: picture.Bad})
	case c.LastButton(&row, gui.Button{Text: "remove"}):
		l.chosen = hand.Player
	}
	note := picture.NewLabel(role, row.X+row.W, y, picture.Muted).Aligned(picture.Right)
	c.Write(note)
	c.Add(picture.Disc(picture.Point{X: row.CutLeft(18).X + 5, Y: y}, 5, view.Color(hand.Hue)))
	c.Write(picture.NewLabel(typeface.Name(&f.Snapshot, hand.Player), row.X, y, picture.Text).Fit(row.W - note.Width() - gui.ButtonGap))
	return remove
}
