// Package gui is the small immediate-mode toolkit of the lab, on Ebitengine. A game
// needs it only to add controls of its own, or to draw its window in the same style.
//
// A [Screen] is one function, called once a frame, that reads plain input from a
// [Canvas] and appends to its layers of [picture.Picture]. Controls answer as they
// are drawn. Only [Window.Run] talks to the devices, so a screen can be played in a
// test with no display, by package guitest.
package gui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"runtime"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Screen fills the window.
type Screen interface {
	// Draw handles the canvas's input and draws on it. It returns the screen
	// for the next frame, which is usually itself.
	Draw(c *Canvas) Screen
	// Close frees what the screen holds, when the window closes on it.
	Close()
}

// ErrNoDisplay means that there is nowhere to open a window.
var ErrNoDisplay = errors.New("there is no display to open a window on")

// CheckDisplay returns ErrNoDisplay if a window could not open. It must be
// called on the main goroutine.
func CheckDisplay() error {
	switch runtime.GOOS {
	case "darwin", "windows", "js":
		// These always have one, and asking would put an icon in the Dock.
		return nil
	}
	if ebiten.Monitor() == nil {
		return ErrNoDisplay
	}
	return nil
}

// No window is smaller than this.
const MinWidth, MinHeight = 360, 280

// A Placement chooses a window's rectangle on a monitor of the given size.
type Placement func(width, height int) image.Rectangle

// Centred places one window of at most the given size.
func Centred(w, h int) Placement {
	return func(width, height int) image.Rectangle {
		size := image.Pt(max(min(w, width-24), MinWidth), max(min(h, height-128), MinHeight))
		corner := image.Pt(max(width-size.X, 0)/2, max(height-size.Y, 0)/2)
		return image.Rectangle{Min: corner, Max: corner.Add(size)}
	}
}

// A Window describes the one window of a process.
type Window struct {
	Title string
	Class string      // the program's name, for the desktop and the names of stills
	Icon  image.Image // may be nil
	Place Placement
	// Save is [System.Save] on a desktop. Without it there is no key for a still.
	Save func(label, extension string, data []byte) (where string, err error)
}

// Run shows a screen until the window is closed or ctx ends. Ebitengine allows
// it once in a process, on the main goroutine.
func (w Window) Run(ctx context.Context, first Screen) error {
	a := w.app(ctx, first)
	defer a.stills.Wait()
	defer func() { a.screen.Close() }()
	if err := CheckDisplay(); err != nil {
		return err
	}
	if w.Icon != nil {
		ebiten.SetWindowIcon([]image.Image{w.Icon})
	}
	ebiten.SetWindowTitle(w.Title)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowSizeLimits(MinWidth, MinHeight, -1, -1)
	if monitor := ebiten.Monitor(); monitor != nil {
		r := w.Place(monitor.Size())
		ebiten.SetWindowSize(r.Dx(), r.Dy())
		ebiten.SetWindowPosition(r.Min.X, r.Min.Y)
	}
	// One update for each frame drawn, at whatever rate the display has: the
	// game keeps its own time, and what is drawn is never a frame old.
	ebiten.SetTPS(ebiten.SyncWithFPS)
	ebiten.SetScreenClearedEveryFrame(false)
	if err := ebiten.RunGameWithOptions(a, &ebiten.RunGameOptions{X11ClassName: w.Class, X11InstanceName: strings.ToLower(w.Class)}); err != nil {
		return fmt.Errorf("open a window: %w", err)
	}
	return a.canvas.Quit
}

// Game adapts a screen to Ebitengine, for a program that runs the loop itself.
func (w Window) Game(ctx context.Context, first Screen) ebiten.Game { return w.app(ctx, first) }

func (w Window) app(ctx context.Context, first Screen) *app {
	a := &app{done: ctx.Done(), screen: first, name: strings.ToLower(w.Class), scale: 1, painter: newPainter(), devices: openDevices()}
	a.canvas.Touch, a.canvas.System = a.devices.startsWithTouch(), a.devices.system(w)
	return a
}

// An app adapts screens to Ebitengine's game loop.
type app struct {
	done    <-chan struct{}
	screen  Screen
	canvas  Canvas
	devices *devices
	painter *painter
	name    string // of stills
	stills  Jobs
	toast   Toast // where the last still went
	size    picture.Rect
	scale   float64 // pixels to a window unit
}

func (a *app) Update() error {
	select {
	case <-a.done:
		return ebiten.Termination
	default:
	}
	c := &a.canvas
	c.Begin(time.Now(), a.size, a.scale)
	c.read(a.devices.sample(a.scale), c.Now, c.Pixel/a.scale)
	c.FPS = ebiten.ActualFPS()
	cursor := c.Cursor
	c.Cursor = ebiten.CursorShapeDefault
	a.screen = a.screen.Draw(c)
	if a.stills.Announce(&a.toast); !c.wantsStill {
		c.Layer(c.Bounds)
		c.Messages(c.Bounds.Pad(0, c.Bounds.H/5), &a.toast, nil)
	}
	if c.Cursor != cursor {
		ebiten.SetCursorShape(c.Cursor)
	}
	if c.Quit != nil {
		return ebiten.Termination
	}
	return nil
}

func (a *app) Draw(screen *ebiten.Image) {
	c := &a.canvas
	a.painter.paint(screen, c.Layers(), c.Pixel)
	if c.wantsStill {
		c.wantsStill = false
		still, save := image.NewRGBA(screen.Bounds()), c.Save
		screen.ReadPixels(still.Pix)
		a.stills.Go(func() string {
			var file bytes.Buffer
			_ = png.Encode(&file, still) // to memory, which cannot fail
			return Saved(save(a.name, ".png", file.Bytes()))
		})
	}
}

// LayoutF asks for every device pixel, which is what keeps text and edges crisp.
func (a *app) LayoutF(width, height float64) (float64, float64) {
	if monitor := ebiten.Monitor(); monitor != nil {
		a.scale = monitor.DeviceScaleFactor()
	}
	a.size = picture.Rect{W: max(width, 1), H: max(height, 1)}
	return a.size.W * a.scale, a.size.H * a.scale
}

// Layout is required of a game, and serves one that is wrapped in another.
func (a *app) Layout(width, height int) (int, int) {
	w, h := a.LayoutF(float64(width), float64(height))
	return int(w), int(h)
}
