//go:build !js

package window

import (
	"errors"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/server"
)

func TestMenuShowsErrorsAndThenJoins(t *testing.T) {
	_, address := serve(t, server.Config{Password: "sesame"})
	u := newUser(t, newMenu(Menu{Address: address.String(), Host: func(*Game, string, bool) error { return errors.New("the port is taken") }}), true)
	u.resize(minWidth, minHeight, false)
	u.types("Zo\në!")
	u.keys(ebiten.KeyBackspace, ebiten.KeyTab)
	u.types("[")
	u.keys(ebiten.KeyEnter)
	u.reads("Error: ")
	u.click(u.find("Host"))
	u.reads("the port is taken")
	u.keys(ebiten.KeyBackspace, ebiten.KeyEnter)
	u.await("the server asks for its password", func() bool { return u.sees("Error: ") && u.sees("password") })
	u.checkAllIsOnScreen()
	u.keys(ebiten.KeyTab, ebiten.KeyTab)
	if u.pastes("sesame\n"); u.sees("sesame") {
		t.Error("the password is on show")
	}
	u.click(u.find("Join"))
	u.reads("Zoë  you")
}

func TestAFriendJoinsAHostedRoomByItsCopiedLink(t *testing.T) {
	s, address := serve(t, server.Config{})
	alice := newUser(t, newMenu(Menu{Game: game(address, "Alice"), Host: func(g *Game, _ string, _ bool) error {
		g.Session.Address, g.Session.Player.Hello.HostKey = address, s.HostKey()
		return nil
	}}), true)
	var clipboard string
	alice.copy = func(text string) <-chan error {
		done := make(chan error)
		clipboard = text
		close(done)
		return done
	}
	alice.click(alice.find("main, or any name"))
	alice.types("Gác Xép")
	alice.click(alice.find("Host"))
	alice.reads("Room gác xép · " + address.Host + "/gác xép")
	alice.keys(ebiten.KeyL, ebiten.KeyEnter)
	alice.reads("Copied")
	alice.reads("only on this machine")

	bob := newUser(t, newMenu(Menu{Game: game(address, "Bob")}), true)
	bob.pastes("Come and play: " + clipboard + "\n")
	bob.keys(ebiten.KeyEnter)
	both := func(text string) {
		t.Helper()
		bob.await("Bob reads "+text, func() bool { alice.step(); return bob.sees(text) })
	}
	both("Alice  master")

	if alice.keys(ebiten.KeyEscape); alice.sees("copy link") || !alice.sees("Alice  you") {
		t.Errorf("the first Esc is to close only the card: %q", alice.words())
	}
	alice.keys(ebiten.KeyEscape)
	alice.reads("still running")
	both("Bob  you, master")
	alice.click(alice.find("Host"))
	both("Alice  master")
}

func TestANewRoomIsEnteredOrSaysWhyNot(t *testing.T) {
	limits := server.DefaultLimits()
	limits.Rooms = 2
	_, address := serve(t, server.Config{Limits: limits})
	var entered []string
	newRoom := func(name string) *user {
		g := game(address, name)
		g.Entered = func(a session.Address) { entered = append(entered, a.Room) }
		u := join(t, g)
		u.click(u.find("invite"))
		u.click(u.find("new room"))
		return u
	}
	alice := newRoom("Alice")
	alice.await("she is in the new room", func() bool { return len(entered) == 2 })
	if entered[1] == roomname.Main || !alice.sees(address.Link()+entered[1]) {
		t.Errorf("she entered %q, and the screen says %q", entered, alice.words())
	}
	bob := newRoom("Bob")
	bob.await("he is back, and told why", func() bool { alice.step(); return len(entered) == 4 && bob.sees("Cannot join") })
	if !bob.sees("Room main") {
		t.Errorf("the screen says %q", bob.words())
	}
}

func TestARestartIsToldAndANewPasswordIsAskedFor(t *testing.T) {
	s, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.keys(ebiten.KeyB)
	u.click(inArena(rules.Cell{X: 5, Y: 5}.Centre()))
	u.await("there is a block", func() bool { return len(u.room().Blocks) == 1 })
	restart := func(password string) {
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		s, _ = serve(t, server.Config{Addr: address.Host, Password: password})
	}
	restart("")
	u.reads("The room was reset while you were away, and its blocks are gone")

	restart("sesame")
	u.reads("Password")
	u.hit = []ebiten.Key{ebiten.KeyS} // typing is not playing
	u.types("sesame")
	u.keys(ebiten.KeyEnter)
	if u.await("it is back", func() bool { return u.room().Joined }); !u.sees("SYNC ON") {
		t.Errorf("the screen says %q", u.words())
	}
}
