//go:build !js

package window

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

const frameTime = time.Second / 60

// A user plays a screen with no display, and knows only what it shows.
type user struct {
	canvas
	t      *testing.T
	screen screen
	size   view.Rect
	live   bool // there is a real server, so time is real too
}

func newUser(t *testing.T, s screen, live bool) *user {
	u := &user{t: t, screen: s, live: live, size: view.Rect{W: 1280, H: 720 + headerHeight + footerHeight}}
	t.Cleanup(func() { u.screen.close() })
	u.now = time.Now()
	u.step()
	return u
}

func (u *user) step() {
	now := u.now.Add(frameTime)
	if u.live {
		time.Sleep(frameTime / 4)
		now = time.Now()
	}
	u.begin(now, u.size, 1)
	u.screen = u.screen.frame(&u.canvas)
	u.buttons, u.repeat = buttons{}, nil
	for i := range u.presses {
		u.presses[i].fresh, u.presses[i].moved = false, view.Point{}
	}
}

func (u *user) await(what string, done func() bool) {
	u.t.Helper()
	for deadline := u.now.Add(time.Minute); !done(); u.step() {
		if u.now.After(deadline) {
			u.t.Fatalf("gave up waiting until %s; the screen says %q", what, u.words())
		}
	}
}

func (u *user) words() (all []string) {
	for _, l := range u.layers() {
		for _, label := range l.Labels {
			all = append(all, label.Text)
		}
	}
	return all
}

func (u *user) sees(text string) bool { return strings.Contains(strings.Join(u.words(), " "), text) }

func (u *user) reads(text string) {
	u.t.Helper()
	u.await("it says "+text, func() bool { return u.sees(text) })
}

func (u *user) keys(keys ...ebiten.Key) {
	for _, k := range keys {
		u.hit, u.repeat = []ebiten.Key{k}, []ebiten.Key{k}
		u.step()
		u.step()
	}
}

func (u *user) types(text string) {
	u.typed = []rune(text)
	u.step()
}

func (u *user) pastes(text string) {
	u.paste, u.pasted = true, func() (string, error) { return text, nil }
	u.step()
}

// resize also waits for what floats over the arena to settle.
func (u *user) resize(w, h float64, touch bool) {
	u.size, u.touch = view.Rect{W: w, H: h}, touch
	u.step()
	u.step()
}

func (u *user) down(at view.Point) {
	u.pointer, u.presses = at, append(u.presses, press{from: at, at: at, fresh: true})
	u.step()
}

func (u *user) drag(finger int, to view.Point) {
	p := &u.presses[finger]
	u.pointer, p.moved, p.at = to, minus(to, p.at), to
	u.step()
}

func (u *user) up() {
	u.presses = nil
	u.step()
}

func (u *user) click(at view.Point) {
	u.down(at)
	u.up()
}

// find returns the middle of the topmost label that starts with text.
func (u *user) find(text string) view.Point {
	u.t.Helper()
	for _, l := range slices.Backward(u.layers()) {
		for _, label := range l.Labels {
			if strings.HasPrefix(label.Text, text) {
				return view.Point{X: label.At.X + label.Width()*(1-float64(label.Align))/2, Y: label.At.Y}
			}
		}
	}
	u.t.Fatalf("nothing says %q among %q", text, u.words())
	return view.Point{}
}

// room returns what the game's screen draws.
func (u *user) room() *player.Frame { return u.screen.(*play).session.Player().Frame() }

func (u *user) count(kind rules.Kind) (n int) {
	for _, b := range u.room().Bodies {
		if b.Kind == kind {
			n++
		}
	}
	return n
}

// inArena returns where a place is on a user's screen, which starts at true size.
func inArena(v rules.Vec) view.Point { return view.Point{X: v.X, Y: v.Y + headerHeight} }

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
	u.await("it has joined", func() bool { return u.room().Joined })
	return u
}
