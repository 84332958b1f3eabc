package window

import (
	"errors"
	"fmt"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// An Entry is what a player gives to get into a room.
type Entry struct {
	Address        session.Address
	Name, Password string
}

// Fill puts the entry into a session's configuration.
func (e Entry) Fill(c *session.Config) {
	c.Address, c.Player.Hello.Name, c.Player.Password = e.Address, e.Name, e.Password
}

// A door is the game's state on its way into a room.
type door struct {
	entered  bool             // this session has joined
	previous *session.Address // to return to, if a new room cannot be joined
	password gui.Field
	answer   chan Entry // not nil while Game.Ask runs
}

// connect replaces the session with one for the game as it now stands.
func (p *play) connect() {
	if p.session != nil {
		p.game.Session.Player.Mode = p.session.Player().Mode()
		p.session.Close()
	}
	p.session = session.New(p.game.Session)
	p.door = door{password: newPasswordField("")}
}

// move leaves for another room of the same server.
func (p *play) move(room string) {
	from := p.game.Session.Address
	p.game.Session.Address.Room, p.herald = room, herald{}
	p.capture.Stop()
	p.connect()
	p.door.previous = &from
}

// asksForPassword reports whether the keyboard is needed for typing one.
func (p *play) asksForPassword() bool { return p.joined && p.session.Status().WantsPassword() }

const losesAll = "The simulated network loses every packet. N chooses another"

// connection reports any trouble with the link, and returns the next screen.
func (p *play) connection(c *gui.Canvas, arena picture.Rect) gui.Screen {
	select {
	case room := <-p.game.Moves:
		p.move(room)
	default:
	}
	switch status := p.session.Status(); {
	case status.State == session.Playing:
		if !p.door.entered && p.game.Entered != nil {
			p.game.Entered(status.Address)
		}
		if p.door.previous != nil {
			p.lastRoom = p.door.previous.Room
		}
		p.door.entered, p.door.previous = true, nil
	case status.State != session.Failed && p.game.Session.Net.Loss == 1:
		c.Banner(arena, "Connecting…", losesAll, false)
	case status.State == session.Connecting:
		c.Banner(arena, "Connecting…", shortLink(status.Address), false)
	case status.State == session.Reconnecting:
		c.Banner(arena, fmt.Sprintf("Reconnecting, attempt %d…", max(status.Attempts, 1)), status.Err.Error(), false)
	case !p.joined && p.menu != nil:
		return p.leave(status.Err)
	case !p.joined:
		c.Quit = status.Err
	case p.door.previous != nil:
		p.game.Session.Address, p.toast, p.card = *p.door.previous, gui.Say(gui.Sentence(status.Err.Error())), noCard
		p.connect()
	case status.WantsPassword() && p.game.Ask != nil:
		p.askElsewhere(status)
	default:
		p.card = noCard
		return p.disconnected(c, arena, status)
	}
	return p
}

func (p *play) askElsewhere(why session.Status) {
	if p.door.answer == nil {
		answer, ask := make(chan Entry, 1), p.game.Ask
		p.door.answer = answer
		go func() { answer <- ask(why) }()
	}
	select {
	case entry := <-p.door.answer:
		if entry.Address != why.Address {
			p.herald = herald{}
		}
		entry.Fill(&p.game.Session)
		p.connect()
	default:
	}
}

func (p *play) disconnected(c *gui.Canvas, arena picture.Rect, status session.Status) gui.Screen {
	title, why, onward := "Disconnected", status.Err.Error(), "try again"
	switch {
	case errors.Is(status.Err, netsync.ErrKicked):
		title, onward = "Removed", "join again"
	case errors.Is(status.Err, netsync.ErrReplaced):
		title, why, onward = "Playing elsewhere", "Your player has joined from somewhere else, and carries on there.", "join as a new player"
	}
	row := c.Banner(arena, title, why, true)
	retry := c.LastButton(&row, gui.Button{Key: "Enter", Text: onward, On: true}) || c.WasHit(ebiten.KeyEnter)
	if status.WantsPassword() {
		password := &p.door.password
		if err := password.Edit(c); err != nil {
			p.toast = gui.Say("Cannot paste: " + err.Error())
		}
		if c.Field(row, password, true); retry {
			p.game.Session.Player.Password = password.String()
		}
	} else if p.menu != nil && c.LastButton(&row, gui.Button{Key: "Esc", Text: "menu"}) {
		return p.leave(status.Err)
	}
	if retry {
		p.connect()
	}
	return p
}

// leave returns to the menu, which shows why if there is a reason.
func (p *play) leave(why error) gui.Screen {
	p.Close()
	p.menu.err = why
	return p.menu
}
