// Package window is Boxfall on a screen: the game, the Host / Join menu, the lab
// and the replay viewer. It is the only importer of Ebitengine, and the same
// code runs on a desktop and in a browser.
//
// A screen is one function, called once a frame, that reads plain input and
// appends to [view.Picture] layers; its controls answer as they are drawn. Only
// this file, painter.go and devices_*.go talk to the devices, so every screen can be
// played in a test with no display.
package window

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"runtime"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/assets"
	"github.com/boxfall/boxfall/game/internal/client/view"
)

// A screen fills the window.
type screen interface {
	// frame handles the canvas's input and draws on it. It returns the screen
	// for the next frame, which is usually itself.
	frame(c *canvas) screen
	// close frees what the screen holds, when the window closes on it.
	close()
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

// run shows a screen until the window is closed or ctx ends. Ebitengine allows
// it once in a process, on the main goroutine.
func run(ctx context.Context, first screen, title string, place placement) error {
	a := &app{done: ctx.Done(), screen: first, scale: 1, stills: stills{results: make(chan string, 1)}}
	defer a.stills.saving.Wait()
	defer func() { a.screen.close() }()
	if err := CheckDisplay(); err != nil {
		return err
	}
	var err error
	if a.painter, err = newPainter(); err != nil {
		return err
	}
	a.devices = openDevices()
	a.canvas.touch, a.canvas.system = a.devices.startsWithTouch(), a.devices.system()
	icon, err := png.Decode(bytes.NewReader(assets.Icon))
	if err != nil {
		return fmt.Errorf("load the icon: %w", err)
	}
	ebiten.SetWindowIcon([]image.Image{icon})
	ebiten.SetWindowTitle(title)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowSizeLimits(minWidth, minHeight, -1, -1)
	if monitor := ebiten.Monitor(); monitor != nil {
		r := place(monitor.Size())
		ebiten.SetWindowSize(r.Dx(), r.Dy())
		ebiten.SetWindowPosition(r.Min.X, r.Min.Y)
	}
	// One update for each frame drawn, at whatever rate the display has: the
	// game keeps its own time, and what is drawn is never a frame old.
	ebiten.SetTPS(ebiten.SyncWithFPS)
	ebiten.SetScreenClearedEveryFrame(false)
	if err := ebiten.RunGameWithOptions(a, &ebiten.RunGameOptions{X11ClassName: "Boxfall", X11InstanceName: "boxfall"}); err != nil {
		return fmt.Errorf("open a window: %w", err)
	}
	return a.canvas.quit
}

// An app adapts screens to Ebitengine's game loop.
type app struct {
	done    <-chan struct{}
	screen  screen
	canvas  canvas
	devices *devices
	painter *painter
	stills  stills
	size    view.Rect
	scale   float64 // pixels to a window unit
}

func (a *app) Update() error {
	select {
	case <-a.done:
		return ebiten.Termination
	default:
	}
	c := &a.canvas
	c.begin(time.Now(), a.size, a.scale)
	c.read(a.devices.sample(a.scale), c.now, c.pixel/a.scale)
	c.fps = ebiten.ActualFPS()
	cursor := c.cursor
	c.cursor = ebiten.CursorShapeDefault
	a.screen = a.screen.frame(c)
	a.stills.announce(c)
	if c.cursor != cursor {
		ebiten.SetCursorShape(c.cursor)
	}
	if c.quit != nil {
		return ebiten.Termination
	}
	return nil
}

func (a *app) Draw(screen *ebiten.Image) {
	c := &a.canvas
	a.painter.paint(screen, c.layers(), c.pixel)
	if c.wantsStill {
		a.stills.take(screen, c.system)
		c.wantsStill = false
	}
}

// LayoutF asks for every device pixel, which is what keeps text and edges crisp.
func (a *app) LayoutF(width, height float64) (float64, float64) {
	if monitor := ebiten.Monitor(); monitor != nil {
		a.scale = monitor.DeviceScaleFactor()
	}
	a.size = view.Rect{W: max(width, 1), H: max(height, 1)}
	return a.size.W * a.scale, a.size.H * a.scale
}

// Layout is required of a game, and never called on one that has LayoutF.
func (a *app) Layout(width, height int) (int, int) { return width, height }
