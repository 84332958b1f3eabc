//go:build !js

package window

import (
	"cmp"
	"log/slog"
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/gui/guitest"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A user is a tester who knows Boxfall.
type user struct{ *guitest.User }

func newUser(t *testing.T, s gui.Screen, live bool) *user { return &user{guitest.New(t, s, live)} }

// room returns what the game's screen draws.
func (u *user) room() *player.Frame { return u.Screen.(*play).session.Player().Frame() }

func (u *user) count(kind rules.Kind) (n int) {
	for _, b := range u.room().Bodies {
		if b.Kind == kind {
			n++
		}
	}
	return n
}

// inArena returns where a place is on a user's screen, which starts at true size.
func inArena(v rules.Vec) picture.Point { return picture.Point{X: v.X, Y: v.Y + hud.HeaderHeight} }

func serve(t *testing.T, c server.Config) (*server.Server, session.Address) {
	t.Helper()
	if c.Settings == (rules.Settings{}) {
		c.Settings = rules.DefaultSettings(rules.Sandbox)
	}
	c.Addr, c.Logger = cmp.Or(c.Addr, "127.0.0.1:0"), slog.New(slog.DiscardHandler)
	s, err := server.Start(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	address, err := session.ParseAddress(s.Addr())
	if err != nil {
		t.Fatal(err)
	}
	return s, address
}

func game(address session.Address, name string) Game {
	return Game{Session: session.Config{Address: address, Player: player.Config{Hello: rules.Hello{Name: name}, Mode: player.Predict}}}
}

func join(t *testing.T, g Game) *user {
	t.Helper()
	u := newUser(t, newPlay(g, nil), true)
	u.Await("it has joined", func() bool { return u.room().Joined })
	return u
}
