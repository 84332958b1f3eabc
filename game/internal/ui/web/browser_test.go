//go:build !js

package web

import (
	"image"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/lab/permalink"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	anyPort = "127.0.0.1:0"
	middle  = rules.DefaultWidth / 2
)

var upwards = image.Pt(0, -120)

// lift finds a box on the page by its colour, and drags it up with the mouse.
func (b *tab) lift(bot *native, box rules.Body, name string) {
	b.t.Helper()
	bot.provoke("the browser to lift the box", func() {
		b.mouse(chromedp.MouseReleased, image.Point{})
		at := b.find(box)
		b.mouse(chromedp.MousePressed, at)
		b.mouse(chromedp.MouseMoved, at.Add(upwards))
	}, lifted(box.ID, name))
}

func TestABrowserAndABotPlayTogether(t *testing.T) {
	b := newTab(t, desktop)
	s := startServer(t, anyPort, "")
	bot := joinNatively(t, s.Addr(), "")
	box := bot.drop(middle + 300)
	b.join("http://"+s.Addr(), "Ada")

	if got := b.text(`["width", "height"].map(side => document.querySelector("canvas").getBoundingClientRect()[side])`); got != "640,460" {
		t.Errorf("the canvas measures %s, and does not fill the page", got)
	}
	if got := b.text(`document.querySelector("progress").value`); got != "1" {
		t.Errorf("the download's progress ended at %s", got)
	}
	b.lift(bot, box, "Ada")
	bot.provoke("the browser's box", func() { b.do(chromedp.KeyEvent("w")) }, boxes(2))
}

func TestAHiddenTabLetsGoAndComesBack(t *testing.T) {
	b := newTab(t, desktop)
	s := startServer(t, anyPort, "")
	bot := joinNatively(t, s.Addr(), "")
	box := bot.drop(middle)
	b.join("http://"+s.Addr(), "Ada")
	b.lift(bot, box, "Ada")

	other, closeOther := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(false))
	defer closeOther()
	_, err := chromedp.Call(other, cdppage.BringToFront, cdp.Empty{})
	must(t, err)
	b.await("document.hidden")
	bot.await("the box to fall", free(box.ID))
	missed := bot.drop(middle - 400)
	bot.await("the server to drop the silent tab", func(f *player.Frame) bool { return !present("Ada")(f) })

	_, err = chromedp.Call(b.ctx, cdppage.BringToFront, cdp.Empty{})
	must(t, err)
	bot.await("the tab to return", present("Ada"))
	b.lift(bot, missed, "Ada") // it lies to the left, so it is found first if the colours match
}

func TestAPhonePlaysThroughATLSProxyWithAPassword(t *testing.T) {
	const room, name, password = "Комната 部屋?", "<b>Зоя</b>", "open sesame"
	b := newTab(t, phone)
	s := startServer(t, anyPort, password)
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Addr()}))
	defer proxy.Close()
	path := "/" + url.PathEscape(room)
	bot := joinNatively(t, s.Addr()+path, password)
	box := bot.drop(middle + 150)

	b.do(chromedp.Navigate(proxy.URL+path), chromedp.SendKeys("#name", name), chromedp.SendKeys("#password", "wrong"), chromedp.Click("button"))
	eventually(t, "the page to blame the password", func() bool { return strings.Contains(b.problem(), "password") })
	b.do(chromedp.KeyEvent(password + "\r")) // over the wrong one, which is selected
	b.awaitGame()
	if got := b.text("location.href"); got != proxy.URL+path {
		t.Errorf("the page has moved to %s", got)
	}

	down := false
	bot.provoke("a finger to lift the box", func() {
		if down {
			b.touch(input.DispatchTouchEventTypeTouchEnd)
		}
		at := b.find(box)
		b.touch(input.DispatchTouchEventTypeTouchStart, at)
		b.touch(input.DispatchTouchEventTypeTouchMove, at.Add(upwards))
		down = true
	}, lifted(box.ID, name))
	b.touch(input.DispatchTouchEventTypeTouchCancel)
	bot.await("a cancelled touch to let go", free(box.ID))

	bot.provoke("the first button to pour", func() {
		b.touch(input.DispatchTouchEventTypeTouchStart, image.Pt(25, 615))
		b.touch(input.DispatchTouchEventTypeTouchEnd)
	}, boxes(2))
}

func TestThePageReportsAServerThatIsDownAndTriesAgain(t *testing.T) {
	b := newTab(t, desktop)
	s := startServer(t, anyPort, "")
	b.do(chromedp.Navigate("http://" + s.Addr()))
	b.await(`document.querySelector("#loading").hidden`)
	must(t, s.Close())
	b.do(chromedp.Click("button"))
	eventually(t, "the page to blame the server", func() bool { return strings.Contains(b.problem(), "the server is down") })

	startServer(t, s.Addr(), "")
	b.do(chromedp.Click("button"))
	b.awaitGame()
	for _, text := range b.takeErrors() {
		if !strings.Contains(text, "WebSocket connection") { // the browser's own report
			t.Errorf("console: %s", text)
		}
	}
}

func TestTheExportedLabRunsFromAPlainFileServer(t *testing.T) {
	b := newTab(t, desktop)
	exported := lab.DefaultSettings()
	exported.Room.Seed = 42
	root := t.TempDir()
	must(t, realSite(t).export(root+"/lab", permalink.Encode(exported)))
	files := httptest.NewServer(http.FileServer(http.Dir(root)))
	defer files.Close()

	b.do(chromedp.Navigate(files.URL + "/lab/?scene=pour&sync=snap&against=smooth&net=lan"))
	b.awaitGame()
	b.await(`location.search == "?scene=pour&seed=42&sync=snap&against=smooth&net=lan"`)
	eventually(t, "the clients to show falling boxes", func() bool {
		_, found := b.look(view.Vivid[:]...)
		return found
	})
	b.do(chromedp.KeyEvent("n"))
	b.await(`location.search == "?scene=pour&seed=42&sync=snap&against=smooth&net=wifi"`)

	b.do(chromedp.Navigate(files.URL + "/lab/?scene=<i>moon"))
	eventually(t, "the page to blame the link", func() bool { return strings.Contains(b.problem(), `unknown scene "<i>moon"`) })
}
