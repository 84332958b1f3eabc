package window

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A card covers the game and takes its input. One is open at most.
type card uint8

const (
	noCard card = iota
	invitationCard
	playersCard
)

// cardKeys open and close the cards.
var cardKeys = [...]ebiten.Key{invitationCard: ebiten.KeyL, playersCard: ebiten.KeyTab}

func (p *play) cardCommands() []gui.Command {
	return []gui.Command{
		{Key: cardKeys[invitationCard], Help: "invite: this room's link, or a new room", Do: func() { p.open(invitationCard) }},
		{Key: cardKeys[playersCard], Help: "the players; the master can remove one", Do: func() { p.open(playersCard) }},
	}
}

func (p *play) open(which card) {
	p.card, p.invitation, p.players, p.keyboard.Helping = which, invitation{}, playerList{}, false
}

// covered closes the open card on its key or Esc, and reports whether one is still open.
func (p *play) covered(c *gui.Canvas) bool {
	if p.card != noCard && (c.Take(ebiten.KeyEscape) || c.Take(cardKeys[p.card])) {
		p.card = noCard
	}
	return p.card != noCard
}

func (p *play) drawCard(c *gui.Canvas) {
	f, open := p.session.Player().Frame(), false
	switch p.card {
	case invitationCard:
		built := len(f.Blocks) > 0 || slices.ContainsFunc(f.Bodies, func(b rules.Body) bool { return b.Placed })
		var room string
		if room, open = p.invitation.card(c, p.public(), p.lastRoom, built); room != "" {
			p.move(room)
		}
	case playersCard:
		p.hand.Next.Kick, open = p.players.card(c, f)
	}
	if !open {
		p.card = noCard
	}
}

// corner names the room under the roster, after the buttons that open the cards.
func (p *play) corner(c *gui.Canvas, arena picture.Rect) {
	row := picture.Rect{X: arena.X + gui.Margin - 2, Y: arena.Y + 30, W: arena.W - 2*gui.Margin, H: 22}
	if c.Touch {
		row.H = 28
	}
	offer := func(which card, text string) {
		b := gui.Button{Key: cardKeys[which].String(), Text: text}
		c.Floats(picture.Rect{X: row.X, Y: row.Y, W: c.Width(b), H: row.H})
		if c.NextButton(&row, b) {
			p.open(which)
		}
	}
	offer(invitationCard, "invite")
	if f := p.session.Player().Frame(); f.Master == f.Me && len(f.Hands) > 1 {
		offer(playersCard, "players")
	}
	row.CutLeft(gui.ButtonGap)
	text := picture.NewLabel(roomTitle(p.public())+" · "+shortLink(p.public()), row.X, row.Center().Y, picture.Muted).Small().Fit(row.W)
	c.Backing(picture.Rect{X: row.X - 4, Y: text.At.Y - 9, W: text.Width() + 8, H: 18}, 1)
	c.Write(text)
}
