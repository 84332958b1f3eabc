//go:build !js

package web

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// patience is how long anything may take. Only a failing test waits that long.
const patience = 3 * time.Minute

// A tab is a page in a headless browser of its own.
type tab struct {
	*bidi
	t      *testing.T
	id     string
	device device
}

func newTab(t *testing.T, d device, start func(*testing.T, device) (string, object)) *tab {
	t.Helper()
	url, capabilities := start(t, d)
	conn, err := dialBiDi(url)
	must(t, err)
	b := &tab{bidi: conn, t: t, device: d}
	t.Cleanup(func() {
		_ = b.call("browser.close", object{}, nil) // it may hang up before it answers
		_ = b.conn.Close()
	})
	capabilities["acceptInsecureCerts"], capabilities["webSocketUrl"] = true, true // httptest signs its own
	b.do("session.new", object{"capabilities": object{"alwaysMatch": capabilities}})
	b.do("session.subscribe", object{"events": []string{"log.entryAdded"}})
	b.id = b.another()
	b.resize(d.size)
	t.Cleanup(b.finish)
	return b
}

// finish fails the test if anything reached the console, and leaves a picture
// of a failed test's page among its artifacts.
func (b *tab) finish() {
	for _, text := range b.takeConsole() {
		b.t.Errorf("console: %s", text)
	}
	if b.t.Failed() {
		b.t.Logf("the page says %q", b.problem())
		must(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), "page.png"), b.png(), 0o666))
	}
}

func (b *tab) do(method string, params object) {
	b.t.Helper()
	must(b.t, b.call(method, params, nil))
}

// another opens a blank tab in front, and returns its ID.
func (b *tab) another() string {
	b.t.Helper()
	var created struct{ Context string }
	must(b.t, b.call("browsingContext.create", object{"type": "tab"}, &created))
	return created.Context
}

func (b *tab) toFront() { b.do("browsingContext.activate", object{"context": b.id}) }

func (b *tab) resize(size image.Point) {
	b.t.Helper()
	b.do("browsingContext.setViewport", object{"context": b.id, "viewport": object{"width": size.X, "height": size.Y}})
}

// preload runs a script in every later page, before the page's own.
func (b *tab) preload(script string) {
	b.t.Helper()
	b.do("script.addPreloadScript", object{"functionDeclaration": "() => {" + script + "}"})
}

func (b *tab) open(url string) {
	b.t.Helper()
	if *firefox {
		// It may cut a busy page's script short to leave it, and Go's runtime then dies aloud.
		earlier := b.takeConsole()
		b.do("browsingContext.navigate", object{"context": b.id, "url": "about:blank", "wait": "complete"})
		b.mu.Lock()
		b.console = earlier
		b.mu.Unlock()
	}
	b.do("browsingContext.navigate", object{"context": b.id, "url": url, "wait": "complete"})
}

// evaluate returns the value of a JavaScript expression, or of its promise.
func (b *tab) evaluate(expression string) (string, error) {
	var out struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := b.call("script.evaluate", object{
		"target": object{"context": b.id}, "expression": "Promise.resolve(" + expression + ").then(String)", "awaitPromise": true,
	}, &out)
	if out.ExceptionDetails != nil {
		err = fmt.Errorf("%s: %s", expression, out.ExceptionDetails.Text)
	}
	return out.Result.Value, err
}

func (b *tab) text(expression string) string {
	b.t.Helper()
	value, err := b.evaluate(expression)
	must(b.t, err)
	return value
}

func (b *tab) problem() string { return b.text(`document.querySelector("#problem")?.textContent`) }

// await waits for a JavaScript expression to be true, through any navigation.
func (b *tab) await(expression string) {
	b.t.Helper()
	eventually(b.t, expression, func() bool {
		value, _ := b.evaluate(expression)
		return value == "true"
	})
}

func (b *tab) awaitProblem(words string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`!document.querySelector("#cover").hidden && document.querySelector("#problem").textContent.includes(%q)`, words))
}

// awaitGame waits until the game has sized its canvas, and so reads the input.
func (b *tab) awaitGame() {
	b.t.Helper()
	b.await(`document.querySelector("#cover").hidden && document.querySelector("canvas").width > 16`)
	b.frames()
}

// join enters a room as Ada.
func (b *tab) join(url string) {
	b.t.Helper()
	b.open(url)
	b.fill("#name", "Ada")
	b.click("#play")
	b.awaitGame()
}

// A stall is a browser that runs a page's timers and gives it no frames, which no page can
// bring about. Headless Firefox does so now and then.
type stall struct{}

// stalls runs a test in a tab, and reports whether a stall cut it short.
func (b *tab) stalls(test func(*testing.T, *tab)) (stalled bool) {
	defer func() {
		if cause := recover(); cause == (stall{}) {
			stalled = true
		} else if cause != nil {
			panic(cause)
		}
	}()
	test(b.t, b)
	return false
}

// frames lets the game see the input so far, however slowly it is drawing.
func (b *tab) frames() {
	b.t.Helper()
	const script = `new Promise(done => {
		requestAnimationFrame(() => requestAnimationFrame(() => done("drawn")))
		setTimeout(() => setTimeout(() => done("stalled"), 20000), 20000)
	})`
	if b.text(script) == "stalled" {
		panic(stall{})
	}
}

func (b *tab) perform(source object, actions []object) {
	b.t.Helper()
	source["actions"] = actions
	b.do("input.performActions", object{"context": b.id, "actions": []object{source}})
}

// Keys that have no character, as WebDriver writes them.
const enterKey = "\ue006"

// keys presses and releases a key for each character.
func (b *tab) keys(text string) {
	b.t.Helper()
	var actions []object
	for _, r := range text {
		actions = append(actions, object{"type": "keyDown", "value": string(r)}, object{"type": "keyUp", "value": string(r)})
	}
	b.perform(object{"type": "key", "id": "keys"}, actions)
}

var down, up = object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}

func to(at image.Point) object { return object{"type": "pointerMove", "x": at.X, "y": at.Y} }

// point acts with the device's mouse or finger, and lets the game see the result.
func (b *tab) point(actions ...object) {
	b.t.Helper()
	kind := "mouse"
	if b.device.touch {
		kind = "touch"
	}
	b.perform(object{"type": "pointer", "id": kind, "parameters": object{"pointerType": kind}}, actions)
	b.frames()
}

// letGo releases whatever is pressed.
func (b *tab) letGo() {
	b.t.Helper()
	b.do("input.releaseActions", object{"context": b.id})
	b.frames()
}

// click presses an element of the page, with a mouse on any device.
func (b *tab) click(selector string) {
	b.t.Helper()
	var at image.Point
	_, err := fmt.Sscan(b.text(fmt.Sprintf(`(r => Math.round(r.x + r.width/2) + " " + Math.round(r.y + r.height/2))(document.querySelector(%q).getBoundingClientRect())`, selector)), &at.X, &at.Y)
	must(b.t, err)
	b.perform(object{"type": "pointer", "id": "mouse"}, []object{to(at), down, up})
}

// fill types over what a field holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.text(fmt.Sprintf(`(field => { field.focus(); field.select() })(document.querySelector(%q))`, selector))
	b.keys(text)
}

func (b *tab) png() []byte {
	b.t.Helper()
	var shot struct{ Data []byte }
	err := b.call("browsingContext.captureScreenshot", object{"context": b.id}, &shot)
	if err != nil && !b.t.Failed() {
		b.frames() // it may be a stall
	}
	must(b.t, err)
	return shot.Data
}

func (b *tab) screenshot() image.Image {
	b.t.Helper()
	picture, err := png.Decode(bytes.NewReader(b.png()))
	must(b.t, err)
	return picture
}

// look returns a point in the lowest solid patch of any of the colours, if there
// is one in the lower half of the page, where boxes come to rest.
func (b *tab) look(colours ...color.NRGBA) (image.Point, bool) {
	b.t.Helper()
	const side = 4
	picture := b.screenshot()
	solid := func(x, y int) bool {
		for i := range side * side {
			pixel, _ := color.NRGBAModel.Convert(picture.At(x+i%side, y+i/side)).(color.NRGBA)
			if !slices.Contains(colours, pixel) {
				return false
			}
		}
		return true
	}
	size := picture.Bounds().Size()
	for y := size.Y - side; y > size.Y/2; y-- {
		for x := range size.X - side {
			if solid(x, y) {
				return image.Pt(x+side/2, y+side/2), true
			}
		}
	}
	return image.Point{}, false
}

// find waits for the page to show a box, and returns where.
func (b *tab) find(box rules.Body) (at image.Point) {
	b.t.Helper()
	eventually(b.t, "the box to show on the page", func() (found bool) {
		at, found = b.look(view.Color(box.Hue))
		return found
	})
	return at
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}
