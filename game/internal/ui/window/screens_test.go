//go:build !js

package window

import (
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestHeaderNamesTheModeAndNetwork(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	for _, step := range []struct {
		key  ebiten.Key
		want string
	}{
		{ebiten.KeyDigit2, "newest snapshot"},
		{ebiten.KeyS, "SYNC OFF"},
		{ebiten.KeyS, "newest snapshot"},
		{ebiten.KeyN, "net: lan"},
		{ebiten.KeyN, "net: wifi"},
		{ebiten.KeyI, "kbit/s"},
		{ebiten.KeyH, "next simulated network"},
	} {
		before := u.Sees(step.want)
		if u.Keys(step.key); before || !u.Sees(step.want) {
			t.Errorf("%v did not bring up %q: %q", step.key, step.want, u.Words())
		}
	}
}

func TestOneMouseSeesARefusalAndAHandOver(t *testing.T) {
	_, address := serve(t, server.Config{})
	alice, bob := join(t, game(address, "Alice")), join(t, game(address, "Bob"))
	both := func(what string, done func() bool) {
		t.Helper()
		bob.Await(what, func() bool { alice.Step(); return done() })
	}
	both("the props arrive", func() bool { return alice.count(rules.KindCrate) > 0 })
	crate := alice.room().Bodies[len(alice.room().Bodies)-1]
	at := inArena(crate.Pose.Pos())
	alice.Keys(ebiten.KeyK)
	alice.Down(at)
	both("Alice holds it", func() bool { return bob.Sees("Alice (master) holds a crate") })
	alice.Up()

	bob.Down(at)
	both("Bob is refused, by name", func() bool { return len(bob.room().Notices) > 0 })
	if notice := bob.room().Notices[0].Text; !strings.Contains(notice, "Alice") || !bob.Sees(notice) {
		t.Errorf("the refusal is %q, and the screen says %q", notice, bob.Words())
	}
	bob.Up()
	alice.Keys(ebiten.KeyO)
	both("Bob hears of the switch", func() bool { return bob.room().Hand(alice.room().Me).HandOver })
	bob.Down(at)
	both("Bob holds it", func() bool { return alice.Sees("Bob holds a crate") })
}

func TestBuildPunchAndRemove(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	a, b := rules.Cell{X: 5, Y: 5}, rules.Cell{X: 8, Y: 5}
	u.Keys(ebiten.KeyB)
	u.Down(inArena(a.Centre()))
	u.Drag(0, inArena(b.Centre()))
	u.Await("one quick stroke has placed a whole row", func() bool { return len(u.room().Blocks) == 4 })
	u.Up()
	u.Click(inArena(b.Centre()))
	u.Await("a click has removed one", func() bool { return u.room().Block(b) == nil })
	u.Keys(ebiten.KeyB)
	u.Click(inArena(a.Centre()))
	u.Await("a punch has cracked another", func() bool { return u.room().Block(a).Health == rules.BlockHealth-1 })
}

func TestPhonePlaysByTouchAlone(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.Size, u.Touch = picture.Rect{W: 360, H: 640}, true
	u.Step()
	u.Click(picture.Point{X: 100, Y: 220})
	u.Await("a tap on the sky has made a box", func() bool { return u.count(rules.KindBox) == 1 })
	u.Down(u.Find("pour"))
	u.Await("the button pours while held", func() bool { return u.count(rules.KindBox) >= 4 })
	u.Up()
	u.Click(u.Find("SYNC ON"))
	u.Reads("SYNC OFF")
	u.Click(u.Find("help"))
	for i := 0; i < 9 && !u.Sees("clear the boxes"); i++ {
		u.Click(u.Find("more ("))
	}
	u.Step()
	u.Click(u.Find("clear the boxes"))
	u.Await("a line of the help has acted as a button", func() bool { return u.count(rules.KindBox) == 0 })

	u.Down(picture.Point{X: 150, Y: 220})
	u.Down(picture.Point{X: 200, Y: 220})
	u.Drag(1, picture.Point{X: 250, Y: 220})
	if u.Up(); u.Screen.(*play).lens.Zoom < 0.99 || u.count(rules.KindBox) != 0 {
		t.Errorf("a pinch to twice the size left the lens at %+v, and %d boxes", u.Screen.(*play).lens, u.count(rules.KindBox))
	}
}

func TestWideArenaIsSentOnlyNearTheView(t *testing.T) {
	settings := rules.DefaultSettings(rules.Sandbox)
	settings.Width = 12800
	_, address := serve(t, server.Config{Settings: settings})
	u := join(t, game(address, "Alice"))
	u.Await("the props in the middle arrive", func() bool { return u.count(rules.KindCrate) > 0 })
	u.Keys(ebiten.KeyDigit3) // an exact prediction has the whole room
	u.Down(picture.Point{X: 100, Y: 200})
	u.Drag(0, picture.Point{X: 1e4, Y: 200})
	u.Up()
	u.Await("they leave, once panned away from", func() bool { return u.count(rules.KindCrate) == 0 })
	u.Keys(ebiten.KeyDigit0)
	u.Await("they come back with the view", func() bool { return u.count(rules.KindCrate) > 0 })
}

func TestTheMasterHasButtonsAndChangesAreAnnounced(t *testing.T) {
	_, address := serve(t, server.Config{})
	alice, bob := join(t, game(address, "Alice")), join(t, game(address, "Bob"))
	if bob.Sees("scene") {
		t.Errorf("Bob is offered the master's buttons: %q", bob.Words())
	}
	alice.Reads("scene")
	alice.Click(alice.Find("scene"))
	bob.Await("Bob is told of the new scene", func() bool { alice.Step(); return bob.Sees("Scene: pour") })
	alice.Screen.Close()
	bob.Reads("You are the master now")
	bob.Step()
	bob.Click(bob.Find("scene"))
	bob.Reads("Scene: rain")
}

func TestVanishedServerIsReported(t *testing.T) {
	s, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	u.Reads("Reconnecting")
	if u.Quit != nil {
		t.Errorf("the window closed, with: %v", u.Quit)
	}
}

func TestSilentServerIsReportedBeforeItCountsAsLost(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.Screen.(*play).session.SetNet(simnet.Conditions{RTT: 10 * time.Second})
	u.Reads("Nothing from the server")
}

func TestRefusedAtTheDoorEndsTheWindow(t *testing.T) {
	_, address := serve(t, server.Config{Password: "sesame"})
	u := newUser(t, newPlay(game(address, "Alice"), nil), true)
	u.Await("it gives up", func() bool { return u.Quit != nil })
	if !strings.Contains(u.Quit.Error(), "password") {
		t.Errorf("it gave up with: %v", u.Quit)
	}
}

func TestWindowsFitCommonScreens(t *testing.T) {
	for _, monitor := range []image.Point{{1280, 720}, {1366, 768}, {1440, 900}, {1920, 1080}, {3840, 2160}} {
		for count := 1; count <= 4; count++ {
			var placed []image.Rectangle
			for i := range count {
				r := Tile{i, count}.place(monitor.X, monitor.Y)
				if !r.In(image.Rectangle{Max: monitor}) || slices.ContainsFunc(placed, r.Overlaps) {
					t.Errorf("on %v, window %d of %d is at %v, after %v", monitor, i, count, r, placed)
				}
				placed = append(placed, r)
			}
		}
	}
}
