//go:build !js

package window

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

func TestMenuShowsErrorsAndThenJoins(t *testing.T) {
	_, address := serve(t, server.Config{Password: "sesame"})
	u := newUser(t, newMenu(Menu{Address: address.String(), Host: func(*Game, string, bool) error { return errors.New("the port is taken") }}), true)
	u.Resize(gui.MinWidth, gui.MinHeight, false)
	u.Types("Zo\në!")
	u.Keys(ebiten.KeyBackspace, ebiten.KeyTab)
	u.Types("[")
	u.Keys(ebiten.KeyEnter)
	u.Reads("Error: ")
	u.Click(u.Find("Host"))
	u.Reads("the port is taken")
	u.Keys(ebiten.KeyBackspace, ebiten.KeyEnter)
	u.Await("the server asks for its password", func() bool { return u.Sees("Error: ") && u.Sees("password") })
	u.CheckAllIsOnScreen()
	u.Keys(ebiten.KeyTab, ebiten.KeyTab)
	if u.Pastes("sesame\n"); u.Sees("sesame") {
		t.Error("the password is on show")
	}
	u.Click(u.Find("Join"))
	u.Reads("Zoë  you")
}

func TestAFriendJoinsAHostedRoomByItsCopiedLink(t *testing.T) {
	s, address := serve(t, server.Config{})
	alice := newUser(t, newMenu(Menu{Game: game(address, "Alice"), Host: func(g *Game, _ string, _ bool) error {
		g.Session.Address = address
		g.Session.Address.HostKey = s.HostKey()
		return nil
	}}), true)
	var clipboard string
	alice.Copy = func(text string) <-chan error {
		done := make(chan error)
		clipboard = text
		close(done)
		return done
	}
	alice.Click(alice.Find("main, or any name"))
	alice.Types("Gác Xép")
	alice.Click(alice.Find("Host"))
	alice.Reads("Room gác xép · " + address.Host + "/gác xép")
	alice.Keys(ebiten.KeyL, ebiten.KeyEnter)
	alice.Reads("Copied")
	alice.Reads("only on this machine")

	bob := newUser(t, newMenu(Menu{Game: game(address, "Bob")}), true)
	bob.Pastes("Come and play: " + clipboard + "\n")
	bob.Keys(ebiten.KeyEnter)
	both := func(text string) {
		t.Helper()
		bob.Await("Bob reads "+text, func() bool { alice.Step(); return bob.Sees(text) })
	}
	both("Alice  master")

	if alice.Keys(ebiten.KeyEscape); alice.Sees("copy link") || !alice.Sees("Alice  you") {
		t.Errorf("the first Esc is to close only the card: %q", alice.Words())
	}
	alice.Keys(ebiten.KeyEscape)
	alice.Reads("still running")
	both("Bob  you, master")
	alice.Click(alice.Find("Host"))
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
		u.Click(u.Find("invite"))
		u.Click(u.Find("new room"))
		return u
	}
	alice := newRoom("Alice")
	alice.Await("she is in the new room", func() bool { return len(entered) == 2 })
	if entered[1] == roomname.Main || !alice.Sees(address.Link()+entered[1]) {
		t.Errorf("she entered %q, and the screen says %q", entered, alice.Words())
	}
	bob := newRoom("Bob")
	bob.Await("he is back, and told why", func() bool { alice.Step(); return len(entered) == 4 && bob.Sees("Cannot join") })
	if !bob.Sees("Room main") {
		t.Errorf("the screen says %q", bob.Words())
	}
}

func TestARestartIsToldAndANewPasswordIsAskedFor(t *testing.T) {
	s, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.Keys(ebiten.KeyB)
	u.Click(inArena(rules.Cell{X: 5, Y: 5}.Centre()))
	u.Await("there is a block", func() bool { return len(u.room().Blocks) == 1 })
	restart := func(password string) {
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		s, _ = serve(t, server.Config{Addr: address.Host, Password: password})
	}
	restart("")
	u.Reads("The room was reset while you were away, and its blocks are gone")

	restart("sesame")
	u.Reads("Password")
	u.Hit = []ebiten.Key{ebiten.KeyS} // typing is not playing
	u.Types("sesame")
	u.Keys(ebiten.KeyEnter)
	if u.Await("it is back", func() bool { return u.room().Joined }); !u.Sees("SYNC ON") {
		t.Errorf("the screen says %q", u.Words())
	}
}

func TestTheMasterRemovesAPlayerWhoIsToldSo(t *testing.T) {
	_, address := serve(t, server.Config{})
	alice, bob := join(t, game(address, "Alice")), join(t, game(address, "Bob"))
	if bob.Keys(ebiten.KeyTab); !bob.Sees("Players: 2") || bob.Sees("remove") {
		t.Errorf("Bob's list says %q", bob.Words())
	}
	alice.Reads("Bob")
	alice.Click(alice.Find("players"))
	button := alice.Find("remove")
	for range 3 { // two in one place ask and then take it back
		alice.Click(button)
	}
	alice.Click(alice.Find("really remove"))
	bob.Await("he is told", func() bool { alice.Step(); return bob.Sees("Removed") && bob.Sees("the master has removed you") })
	alice.Reads("Players: 1")
}

func TestAHostLinkTakesOverAndAStaleOneSaysSo(t *testing.T) {
	s, address := serve(t, server.Config{})
	first := join(t, game(address, "Alice"))
	address.HostKey = "stale"
	join(t, game(address, "Bob")).Reads("host link is out of date")

	host := newUser(t, newMenu(Menu{Game: game(address, "Carol")}), true)
	address.HostKey = s.HostKey()
	host.Pastes(address.HostLink())
	host.Keys(ebiten.KeyEnter)
	first.Await("she is told", func() bool { host.Step(); return first.Sees("Carol is the master now") })
	if host.Keys(ebiten.KeyL); host.Sees(s.HostKey()) {
		t.Error("the invitation has the key")
	}
}

func TestABuiltRoomIsNotLeftAtOnceAndCanBeGoneBackTo(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.Keys(ebiten.KeyB)
	u.Click(inArena(rules.Cell{X: 5, Y: 5}.Centre()))
	u.Await("there is a block", func() bool { return len(u.room().Blocks) == 1 })
	u.Keys(ebiten.KeyL)
	at := u.Find("new room")
	u.Click(at)
	if u.Click(at); !u.Sees("Leave for a new room?") {
		t.Fatalf("after a double click the screen says %q", u.Words())
	}
	u.Click(u.Find("leave"))
	u.Reads("back to main")
	u.Click(u.Find("back to main"))
	u.Await("the block is there", func() bool { return len(u.room().Blocks) == 1 })
}

func TestTheHelpClosesWithNoCommandRunAndUnderNoOtherCard(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.Resize(390, 664, true)
	for _, where := range []func() picture.Point{
		func() picture.Point { return u.Find("close") },
		func() picture.Point { return picture.Point{X: 365, Y: u.Find("switch sync off").Y} },
		func() picture.Point { return picture.Point{X: 20, Y: u.Find("switch sync off").Y} },
	} {
		u.Click(u.Find("help"))
		if u.Click(where()); u.Sees("switch sync off") || !u.Sees("SYNC ON") {
			t.Errorf("the screen says %q", u.Words())
		}
	}
	if u.Keys(ebiten.KeyH, ebiten.KeyL); u.Sees("switch sync off") || !u.Sees("copy link") {
		t.Errorf("after H and L the screen says %q", u.Words())
	}
}

func TestAPausedGameSaysWhyItWasLetGo(t *testing.T) {
	var h herald
	var news gui.Toast
	f := &player.Frame{Joined: true, Me: 1, Snapshot: rules.Snapshot{Master: 1, Hands: []rules.Hand{{Player: 2, Name: "Bob"}}}}
	h.update(time.Unix(0, 0), f, session.Status{}, &news)
	h.update(time.Unix(20, 0), f, session.Status{}, &news)
	h.update(time.Unix(21, 0), new(player.Frame), session.Status{}, &news)
	f.Master = 2
	if h.update(time.Unix(22, 0), f, session.Status{}, &news); !strings.Contains(news.Text, "paused") || !strings.Contains(news.Text, "Bob is the master") {
		t.Errorf("it says %q", news.Text)
	}
}
