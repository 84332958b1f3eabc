//go:build !js

package web

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// patience is how long anything may take. Only a failing test waits that long.
const patience = 3 * time.Minute

var (
	desktop = chromedp.EmulateViewport(640, 460)
	phone   = chromedp.EmulateViewport(360, 640, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulatePortrait)
)

// A tab is a page in a headless Chromium of its own.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu     sync.Mutex
	errors []string // from the console
}

func newTab(t *testing.T, device chromedp.Action[chromedp.Void]) *tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal("chromium is not on the PATH")
	} else if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.WSURLReadTimeout(patience),
		chromedp.IgnoreCertErrors, // httptest signs its own
		chromedp.NoFirstRun,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium has no sandbox for root
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("use-angle", "swiftshader"), // WebGL with no GPU
		chromedp.Flag("enable-unsafe-swiftshader", true),
	)
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			// Go writes a panic, like all its output, with console.log.
			if err == nil && (m.IsException() || m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleLog) {
				b.mu.Lock()
				b.errors = append(b.errors, m.String())
				b.mu.Unlock()
			}
		}
	}()
	t.Cleanup(b.finish)
	b.do(device)
	return b
}

// finish fails the test if anything reached the console, and leaves a picture
// of a failed test's page among its artifacts.
func (b *tab) finish() {
	for _, text := range b.takeErrors() {
		b.t.Errorf("console: %s", text)
	}
	if b.t.Failed() {
		b.t.Logf("the page says %q", b.problem())
		must(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), "page.png"), run(b, chromedp.CaptureScreenshot()), 0o666))
	}
}

func (b *tab) takeErrors() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	errors := slices.Clone(b.errors)
	b.errors = nil
	return errors
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	must(b.t, err)
	return result
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}

func (b *tab) text(expression string) string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string]("String("+expression+")"))
}

func (b *tab) problem() string { return b.text(`document.querySelector("#problem")?.textContent`) }

// await waits for a JavaScript expression to be true.
func (b *tab) await(expression string) {
	b.t.Helper()
	eventually(b.t, expression, func() bool { return b.text(expression) == "true" })
}

func (b *tab) awaitGame() {
	b.t.Helper()
	b.await(`document.querySelector("#cover").hidden`)
}

func (b *tab) join(url, name string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url), chromedp.SendKeys("#name", name), chromedp.Click("button"))
	b.awaitGame()
}

// frames lets the game see the input so far, however slowly it is drawing.
func (b *tab) frames() {
	b.t.Helper()
	const twoFrames = `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`
	run(b, chromedp.Evaluate[bool](twoFrames, chromedp.EvalAwaitPromise))
}

func (b *tab) mouse(kind input.DispatchMouseEventType, at image.Point) {
	b.t.Helper()
	b.do(chromedp.MouseEvent(kind, float64(at.X), float64(at.Y), chromedp.ButtonLeft))
	b.frames()
}

func (b *tab) touch(kind input.DispatchTouchEventType, fingers ...image.Point) {
	b.t.Helper()
	points := []*input.TouchPoint{}
	for _, at := range fingers {
		points = append(points, &input.TouchPoint{X: float64(at.X), Y: float64(at.Y)})
	}
	_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
	must(b.t, err)
	b.frames()
}

func (b *tab) screenshot() image.Image {
	b.t.Helper()
	picture, err := png.Decode(bytes.NewReader(run(b, chromedp.CaptureScreenshot())))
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
