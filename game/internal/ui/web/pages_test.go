//go:build !js

package web

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAPlayerStartsARoomAndCopiesItsLink(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		b.open(insecure(s.Addr()) + "/?transport=ws")
		b.fill("#name", "Ada")
		b.fill("#room", "a/b"+enterKey)
		b.awaitProblem("may not contain")
		b.click("#new-room")
		first := b.text(`document.querySelector("#room").value`)
		b.click("#new-room")
		room := b.text(`document.querySelector("#room").value`)
		if room == first {
			t.Errorf("both new rooms are %s", room)
		}
		b.click("#play")
		b.awaitGame()

		b.keys("l")
		b.frames()
		b.text(`addEventListener("copy", () => (window.copied = document.activeElement.value))`)
		b.keys(enterKey)
		b.await(fmt.Sprintf(`window.copied == %q && location.origin + location.pathname == copied`, insecure(s.Addr())+"/"+room))
		joinNatively(t, s.Addr()+"/"+room, "").await("a friend to find her there", present("Ada"))
	})
}

func TestAHostPastesALinkLeavesForANewRoomAndGoesBack(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		bot, den := joinNatively(t, s.Addr()+"/den", ""), "http://"+s.Addr()+"/den"
		b.open("http://" + s.Addr() + "/#host=" + s.HostKey())
		b.fill("#name", "Ada")
		b.fill("#room", "Come: "+den+enterKey)
		b.awaitGame()
		bot.await("the host to be the master", master("Ada"))
		b.await(fmt.Sprintf("location.href == %q", den))

		b.keys("l")
		b.frames()
		b.point(to(newRoomButton), down, up)
		b.await(fmt.Sprintf("location.href != %q", den))
		bot.await("her to have left", master("bot"))
		b.text("history.back()")
		bot.await("her to be back", master("Ada"))
	})
}

// newRoomButton is on the invitation, on the desktop.
var newRoomButton = image.Pt(460, 344)

func TestAPasswordIsAskedForWheneverTheServerWantsAnother(t *testing.T) {
	inBrowser(t, device{size: image.Pt(640, 260)}, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		b.open("http://" + s.Addr())
		b.await(`document.querySelector("#loading").hidden`)
		for i, password := range []string{"first", "second"} { // with the form on show, and then in mid-game
			must(t, s.Close())
			s = startServer(t, s.Addr(), password)
			if i == 0 {
				b.keys(enterKey)
			}
			b.awaitProblem("password")
			b.await(`(r => r.top >= 0 && r.bottom <= innerHeight + 1)(document.querySelector("#problem").getBoundingClientRect())`)
			b.keys(password + enterKey)
			b.awaitGame()
		}
		b.excuseLostConnections()
	})
}

func TestWhatStopsThePageIsNamedWithAWayOn(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		page := realSite(t).handler(false)
		var fault atomic.Int32
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case !strings.HasSuffix(r.URL.Path, wasmName) || fault.Load() == 0:
				page.ServeHTTP(w, r)
			case fault.Load() == http.StatusOK: // and then the connection breaks
				w.Header().Set("Content-Length", "1000")
				fmt.Fprint(w, "\x00asm")
			default:
				w.WriteHeader(int(fault.Load()))
			}
		}))
		defer s.Close()

		fault.Store(http.StatusBadGateway)
		b.open(s.URL)
		b.awaitProblem("could not be downloaded: the server answered 502")
		fault.Store(http.StatusOK)
		b.click("#onward")
		b.awaitProblem("could not be downloaded: the connection to the server failed")
		fault.Store(0)
		b.click("#onward")
		b.await(`document.querySelector("#loading").hidden && !document.querySelector("form").hidden`)

		b.preload(`HTMLCanvasElement.prototype.getContext = () => null`)
		b.open(s.URL + "/attic")
		b.awaitProblem("needs WebGL 2")
		b.awaitProblem("boxfall join " + s.URL + "/attic")
		b.takeConsole() // the browser's own reports of those downloads
	})
}
