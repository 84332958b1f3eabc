//go:build !js

package gui

import (
	"errors"
	"slices"

	"github.com/atotto/clipboard"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// devices are a desktop's, as Ebitengine reports them.
type devices struct{}

func openDevices() *devices { return new(devices) }

func (*devices) startsWithTouch() bool { return false }

// sample reads the devices. Scale is the number of pixels to a window unit.
func (*devices) sample(scale float64) (s sample) {
	point := func(x, y float64) picture.Point { return picture.Point{X: x / scale, Y: y / scale} }
	for _, id := range ebiten.AppendTouchIDs(nil) {
		s.contacts = append(s.contacts, contact{id: id, at: point(ebiten.TouchPositionF(id))})
	}
	s.cursor = point(ebiten.CursorPositionF())
	if click := inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft); click || ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft) {
		s.contacts = append(s.contacts, contact{mouseID, s.cursor, click})
	}
	s.RightClick = inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonRight)
	s.RightHeld = ebiten.IsMouseButtonPressed(ebiten.MouseButtonRight)
	s.MiddleHeld = ebiten.IsMouseButtonPressed(ebiten.MouseButtonMiddle)
	s.Wheel.X, s.Wheel.Y = ebiten.Wheel()

	s.Typed = ebiten.AppendInputChars(nil)
	s.Hit, s.Held = inpututil.AppendJustPressedKeys(nil), inpututil.AppendPressedKeys(nil)
	for _, keys := range [][]ebiten.Key{s.Hit, s.Held} {
		for i, place := range keys {
			keys[i] = asPrinted(place, ebiten.KeyName(place))
		}
	}
	down := func(k ebiten.Key) bool { return slices.Contains(s.Hit, k) || slices.Contains(s.Held, k) }
	s.Paste = down(ebiten.KeyShift) && slices.Contains(s.Hit, ebiten.KeyInsert)
	if down(ebiten.KeyControl) || down(ebiten.KeyMeta) { // the rest, such as Cmd-W, are the desktop's
		s.Undo = slices.Contains(s.Hit, ebiten.KeyZ)
		s.Paste, s.Hit, s.Held = slices.Contains(s.Hit, ebiten.KeyV) && !down(ebiten.KeyAlt), nil, nil
	}
	return s
}

var errNoClipboard = errors.New("the clipboard needs xclip, xsel or wl-clipboard to be installed")

func (*devices) system(w Window) System {
	plainly := func(err error) error {
		if clipboard.Unsupported {
			return errNoClipboard
		}
		return err
	}
	return System{
		toggleFullScreen: func() { ebiten.SetFullscreen(!ebiten.IsFullscreen()) },
		Copy: func(text string) <-chan error {
			result := make(chan error, 1)
			go func() { result <- plainly(clipboard.WriteAll(text)) }()
			return result
		},
		Pasted: func() (string, error) {
			text, err := clipboard.ReadAll()
			return text, plainly(err)
		},
		Save: w.Save,
	}
}
