//go:build !js

package web

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// send gives the canvas events that no driver can: a foreign layout's keys, or
// several between two frames.
func (b *tab) send(events ...string) {
	b.t.Helper()
	b.text(fmt.Sprintf(`[%s].forEach(e => document.querySelector("canvas").dispatchEvent(e))`, strings.Join(events, ", ")))
	b.frames()
}

func key(kind, character, place string) string {
	return fmt.Sprintf(`new KeyboardEvent(%q, {key: %q, code: %q})`, kind, character, place)
}

func finger(kind string, at image.Point) string {
	return fmt.Sprintf(`new PointerEvent(%q, {pointerType: "touch", pointerId: 77, buttons: 1, clientX: %d, clientY: %d})`, kind, at.X, at.Y)
}

func TestAMouseAndAForeignKeyboardOverPlainHTTP(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		b.preload(`delete Element.prototype.requestFullscreen; delete Element.prototype.webkitRequestFullscreen`) // as on an iPhone
		b.join(insecure(s.Addr()) + "/?transport=ws")                                                             // first, and so the master
		bot := joinNatively(t, s.Addr(), "")
		box := bot.drop(middle + 200)
		if b.text("isSecureContext") != "false" {
			t.Fatal("the origin is secure")
		}
		b.keys("f")

		before := b.find(box)
		for range 6 {
			b.point(to(image.Pt(320, 380)))
			b.send(`new WheelEvent("wheel", {deltaY: -3})`)
		}
		if after := b.find(box); after.X-before.X > 6 {
			t.Errorf("18 px on a trackpad zoomed the box from %v to %v", before, after)
		}
		b.send(key("keydown", "+", "BracketRight"))
		eventually(t, "the German plus to zoom", func() bool {
			at, found := b.look(view.Color(box.Hue))
			return !found || at.X > before.X+20
		})
		b.send(key("keyup", "+", "BracketRight"))
		b.keys("0")
		b.frames()

		b.lift(bot, box, "Ada")
		b.text(`document.body.insertAdjacentHTML("beforeend", '<div style="position: fixed; inset: 0 0 50% 0">')`)
		b.point(to(image.Pt(400, 150)), up)
		bot.await("a release off the canvas to let go", free(box.ID))

		bot.provoke("AZERTY's W to pour", func() {
			b.send(key("keydown", ",", "KeyM"), key("keyup", ",", "KeyM"))
			b.send(key("keydown", "w", "KeyZ"), key("keyup", "w", "KeyZ"))
		}, hasSecondBox)
		if !bot.sees(func(f *player.Frame) bool { return f.Room.Scene == rules.Rain }) {
			t.Error("AZERTY's comma has changed the scene")
		}
	})
}

func TestAFingerMayBeQuickOrWideOfTheMark(t *testing.T) {
	inBrowser(t, phone, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		bot := joinNatively(t, s.Addr(), "")
		box := bot.drop(middle + 150)
		b.join("http://" + s.Addr())

		bot.provoke("a finger beside the box to lift it", func() {
			b.send(finger("pointerup", image.Point{}))
			at := b.find(box).Sub(image.Pt(20, 4))
			b.send(finger("pointerdown", at))
			b.send(finger("pointermove", at.Add(upwards)))
		}, lifted(box.ID, "Ada"))
		b.send(finger("pointercancel", image.Point{}))
		bot.await("a cancelled touch to let go", free(box.ID))

		sky := image.Pt(100, 300)
		bot.provoke("a tap between two frames to drop a box", func() { b.send(finger("pointerdown", sky), finger("pointerup", sky)) }, hasSecondBox)
	})
}
