//go:build !js

package web

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

const (
	anyPort = "127.0.0.1:0"
	middle  = rules.DefaultWidth / 2
)

var upwards = image.Pt(0, -120)

// lift finds a box on the page by its colour, and drags it up.
func (b *tab) lift(bot *native, box rules.Body, name string) {
	b.t.Helper()
	bot.provoke("the browser to lift the box", func() {
		b.letGo()
		at := b.find(box)
		b.point(to(at), down)
		b.point(to(at.Add(upwards)))
	}, lifted(box.ID, name))
}

func TestABrowserAndABotPlayTogether(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		bot := joinNatively(t, s.Addr(), "")
		box := bot.drop(middle + 300)
		b.join("http://" + s.Addr())

		if got := b.text(`["width", "height"].map(side => document.querySelector("canvas").getBoundingClientRect()[side])`); got != "640,460" {
			t.Errorf("the canvas measures %s, and does not fill the page", got)
		}
		if got := b.text(`document.querySelector("progress").value`); got != "1" {
			t.Errorf("the download's progress ended at %s", got)
		}
		b.lift(bot, box, "Ada")
		bot.provoke("the browser's box", func() { b.keys("w") }, hasSecondBox)
	})
}

func TestASlowBrowserReadsItsPacketsWhileAKeyRepeats(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		const repeats, most = 30, 4 // frames of 200 ms, and the server sends at least every 250
		b.preload(`const Socket = WebSocket
			window.deaf = {frames: 0, most: 0}
			window.WebSocket = class extends Socket {
				constructor(url) { super(url); this.addEventListener("message", () => deaf.frames = 0) }
			}`)
		b.join("http://" + startServer(t, anyPort, "").Addr())
		b.text(`(function slowly() {
			deaf.most = Math.max(deaf.most, ++deaf.frames)
			for (const end = performance.now() + 200; performance.now() < end; );
			requestAnimationFrame(slowly)
		})()`)
		b.perform(object{"type": "key", "id": "keys"}, slices.Repeat([]object{{"type": "keyDown", "value": "w"}}, repeats))
		if b.text(fmt.Sprint("deaf.most <= ", most)) != "true" {
			t.Errorf("%s frames in a row were drawn with no packet read", b.text("deaf.most"))
		}
	})
}

func TestAHiddenTabLetsGoAndStaysTheMaster(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		b.join("http://" + s.Addr())
		bot := joinNatively(t, s.Addr(), "")
		box := bot.drop(middle)
		b.lift(bot, box, "Ada")

		b.another()
		b.await("document.hidden")
		bot.await("the box to fall", free(box.ID))
		missed, since := bot.drop(middle-400), time.Now()
		bot.await("longer than the server bears silence", func(f *player.Frame) bool {
			if !master("Ada")(f) {
				t.Fatal("the hidden tab was dropped")
			}
			return time.Since(since) > server.DefaultLimits().Room.Timeout+2*time.Second
		})

		b.toFront()
		b.lift(bot, missed, "Ada") // it lies to the left, so it is found first if the colours match

		b.keys("k") // keep hold, as somebody does who contests a box from a second tab
		b.letGo()
		b.another()
		b.await("document.hidden")
		if time.Sleep(time.Second); !bot.sees(lifted(missed.ID, "Ada")) {
			t.Error("the hidden tab has dropped what it was to keep")
		}
	})
}

func TestAPhonePlaysThroughATLSProxyWithAPassword(t *testing.T) {
	inBrowser(t, phone, func(t *testing.T, b *tab) {
		const room, name, password = "Комната 部屋?", "<b>Зоя</b>", "open sesame"
		s := startServer(t, anyPort, password)
		proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Addr()}))
		defer proxy.Close()
		path := "/" + url.PathEscape(room)
		bot := joinNatively(t, s.Addr()+path, password)
		box := bot.drop(middle + 150)

		b.open(proxy.URL + path)
		b.fill("#name", name)
		b.fill("#password", "wrong"+enterKey)
		b.awaitProblem("password")
		b.keys(password + enterKey) // over the wrong one, which is selected
		b.awaitGame()
		if got := b.text("location.href"); got != proxy.URL+path {
			t.Errorf("the page has moved to %s", got)
		}
		b.lift(bot, box, name)
		b.letGo()
		bot.await("the finger to let go", free(box.ID))
		bot.provoke("the first button to pour", func() { b.point(to(image.Pt(25, 600)), down); b.letGo() }, hasSecondBox)
	})
}

func TestThePageReportsAServerThatIsDownAndTriesAgain(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		s := startServer(t, anyPort, "")
		b.open("http://" + s.Addr())
		b.await(`document.querySelector("#loading").hidden`)
		must(t, s.Close())
		b.click("#play")
		b.awaitProblem("the server is down")

		startServer(t, s.Addr(), "")
		b.click("#play")
		b.awaitGame()
		b.excuseLostConnections()
	})
}

// excuseLostConnections drops the browser's own reports of them from the console.
func (b *tab) excuseLostConnections() {
	for _, text := range b.takeConsole() {
		if !strings.Contains(text, "connection") {
			b.t.Errorf("console: %s", text)
		}
	}
}

func TestTheExportedLabRunsFromAPlainFileServer(t *testing.T) {
	inBrowser(t, desktop, func(t *testing.T, b *tab) {
		exported := lab.DefaultSettings()
		exported.Seed = 42
		exported.Room.Map = rules.DefaultSettings(rules.Bridge).Room().Map
		root := t.TempDir()
		must(t, realSite(t).export(root+"/lab", lab.EncodeWithMap(exported)))
		files := httptest.NewServer(http.FileServer(http.Dir(root)))
		defer files.Close()

		b.open(files.URL + "/lab/?scene=pour&sync=snap&against=smooth&net=lan")
		b.awaitGame()
		b.await(`location.search == "?scene=pour&seed=42&sync=snap&against=smooth&net=lan"`)
		eventually(t, "the clients to show falling boxes", func() bool {
			_, found := b.look(picture.Vivid[:]...)
			return found
		})
		b.keys("n")
		b.await(`location.search == "?scene=pour&seed=42&sync=snap&against=smooth&net=wifi"`)

		b.resize(image.Pt(1600, 1100)) // so that a plank is thicker than the patch that look needs
		b.open(files.URL + "/lab/?scene=map")
		b.awaitGame()
		eventually(t, "the exported map's wheel to show", func() bool {
			_, found := b.look(picture.Vivid[:]...)
			return found
		})
		b.await(`location.search.startsWith("?scene=map&") && !location.search.includes("map=")`)

		b.resize(desktop.size)
		b.open(files.URL + "/lab/?scene=<i>moon&rrt=200ms&Loss=5%")
		b.awaitProblem(`"<i>moon"`)
		b.awaitProblem(`unknown parameter "rrt"`)
		b.click("#onward")
		b.awaitGame()
		b.await(`location.search.includes("scene=sandbox&seed=42") && location.search.includes("loss=0.05")`)
	})
}
