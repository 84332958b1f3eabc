//go:build !js

package window

import (
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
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
		{ebiten.KeyI, "B/tick"},
		{ebiten.KeyH, "next simulated network"},
	} {
		before := u.sees(step.want)
		if u.keys(step.key); before || !u.sees(step.want) {
			t.Errorf("%v did not bring up %q: %q", step.key, step.want, u.words())
		}
	}
}

func TestOneMouseSeesARefusalAndAHandOver(t *testing.T) {
	_, address := serve(t, server.Config{})
	alice, bob := join(t, game(address, "Alice")), join(t, game(address, "Bob"))
	both := func(what string, done func() bool) {
		t.Helper()
		bob.await(what, func() bool { alice.step(); return done() })
	}
	both("the props arrive", func() bool { return alice.count(rules.KindCrate) > 0 })
	crate := alice.room().Bodies[len(alice.room().Bodies)-1]
	at := inArena(crate.Pose.Pos())
	alice.keys(ebiten.KeyK)
	alice.down(at)
	both("Alice holds it", func() bool { return bob.sees("Alice (master) holds a crate") })
	alice.up()

	bob.down(at)
	both("Bob is refused, by name", func() bool { return len(bob.room().Notices) > 0 })
	if notice := bob.room().Notices[0].Text; !strings.Contains(notice, "Alice") || !bob.sees(notice) {
		t.Errorf("the refusal is %q, and the screen says %q", notice, bob.words())
	}
	bob.up()
	alice.keys(ebiten.KeyO)
	both("Bob hears of the switch", func() bool { return bob.room().Hand(alice.room().Me).HandOver })
	bob.down(at)
	both("Bob holds it", func() bool { return alice.sees("Bob holds a crate") })
}

func TestBuildPunchAndRemove(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	a, b := rules.Cell{X: 5, Y: 5}, rules.Cell{X: 8, Y: 5}
	u.keys(ebiten.KeyB)
	u.down(inArena(a.Centre()))
	u.drag(0, inArena(b.Centre()))
	u.await("one quick stroke has placed a whole row", func() bool { return len(u.room().Blocks) == 4 })
	u.up()
	u.click(inArena(b.Centre()))
	u.await("a click has removed one", func() bool { return u.room().Block(b) == nil })
	u.keys(ebiten.KeyB)
	u.click(inArena(a.Centre()))
	u.await("a punch has cracked another", func() bool { return u.room().Block(a).Health == rules.BlockHealth-1 })
}

func TestPhonePlaysByTouchAlone(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.size, u.touch = view.Rect{W: 360, H: 640}, true
	u.step()
	u.click(view.Point{X: 100, Y: 220})
	u.await("a tap on the sky has made a box", func() bool { return u.count(rules.KindBox) == 1 })
	u.down(u.find("pour"))
	u.await("the button pours while held", func() bool { return u.count(rules.KindBox) >= 4 })
	u.up()
	u.click(u.find("SYNC ON"))
	u.reads("SYNC OFF")
	u.click(u.find("help"))
	u.step()
	u.click(u.find("clear the boxes"))
	u.await("a line of the help has acted as a button", func() bool { return u.count(rules.KindBox) == 0 })

	u.down(view.Point{X: 150, Y: 220})
	u.down(view.Point{X: 200, Y: 220})
	u.drag(1, view.Point{X: 250, Y: 220})
	if u.up(); u.screen.(*play).lens.zoom < 0.99 || u.count(rules.KindBox) != 0 {
		t.Errorf("a pinch to twice the size left the lens at %+v, and %d boxes", u.screen.(*play).lens, u.count(rules.KindBox))
	}
}

func TestWideArenaIsSentOnlyNearTheView(t *testing.T) {
	settings := rules.DefaultSettings(rules.Sandbox)
	settings.Width = 12800
	_, address := serve(t, server.Config{Settings: settings})
	u := join(t, game(address, "Alice"))
	u.await("the props in the middle arrive", func() bool { return u.count(rules.KindCrate) > 0 })
	u.down(view.Point{X: 100, Y: 200})
	u.drag(0, view.Point{X: 1e4, Y: 200})
	u.up()
	u.await("they leave, once panned away from", func() bool { return u.count(rules.KindCrate) == 0 })
	u.keys(ebiten.KeyDigit0)
	u.await("they come back with the view", func() bool { return u.count(rules.KindCrate) > 0 })
}

func TestTheMasterHasButtonsAndChangesAreAnnounced(t *testing.T) {
	_, address := serve(t, server.Config{})
	alice, bob := join(t, game(address, "Alice")), join(t, game(address, "Bob"))
	if bob.sees("scene") {
		t.Errorf("Bob is offered the master's buttons: %q", bob.words())
	}
	alice.reads("scene")
	alice.click(alice.find("scene"))
	bob.await("Bob is told of the new scene", func() bool { alice.step(); return bob.sees("Scene: pour") })
	alice.screen.close()
	bob.reads("You are the master now")
	bob.step()
	bob.click(bob.find("scene"))
	bob.reads("Scene: rain")
}

func TestVanishedServerIsReported(t *testing.T) {
	s, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	u.reads("Reconnecting")
	if u.quit != nil {
		t.Errorf("the window closed, with: %v", u.quit)
	}
}

func TestSilentServerIsReportedBeforeItCountsAsLost(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.screen.(*play).session.SetNet(simnet.Conditions{RTT: 10 * time.Second})
	u.reads("Nothing from the server")
}

func TestRefusedAtTheDoorEndsTheWindow(t *testing.T) {
	_, address := serve(t, server.Config{Password: "sesame"})
	u := newUser(t, newPlay(game(address, "Alice"), nil), true)
	u.await("it gives up", func() bool { return u.quit != nil })
	if !strings.Contains(u.quit.Error(), "password") {
		t.Errorf("it gave up with: %v", u.quit)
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
