//go:build !js

package window

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/atotto/clipboard"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/recording/folder"
)

// devices are a desktop's, as Ebitengine reports them.
type devices struct{}

func openDevices() *devices { return new(devices) }

func (*devices) startsWithTouch() bool { return false }

// sample reads the devices. Scale is the number of pixels to a window unit.
func (*devices) sample(scale float64) (s sample) {
	point := func(x, y float64) view.Point { return view.Point{X: x / scale, Y: y / scale} }
	for _, id := range ebiten.AppendTouchIDs(nil) {
		s.contacts = append(s.contacts, contact{id: id, at: point(ebiten.TouchPositionF(id))})
	}
	s.cursor = point(ebiten.CursorPositionF())
	if click := inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft); click || ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft) {
		s.contacts = append(s.contacts, contact{mouseID, s.cursor, click})
	}
	s.rightClick = inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonRight)
	s.rightHeld = ebiten.IsMouseButtonPressed(ebiten.MouseButtonRight)
	s.middleHeld = ebiten.IsMouseButtonPressed(ebiten.MouseButtonMiddle)
	s.wheel.X, s.wheel.Y = ebiten.Wheel()

	s.typed = ebiten.AppendInputChars(nil)
	s.hit, s.held = inpututil.AppendJustPressedKeys(nil), inpututil.AppendPressedKeys(nil)
	for _, keys := range [][]ebiten.Key{s.hit, s.held} {
		for i, place := range keys {
			keys[i] = asPrinted(place, ebiten.KeyName(place))
		}
	}
	down := func(k ebiten.Key) bool { return slices.Contains(s.hit, k) || slices.Contains(s.held, k) }
	s.paste = down(ebiten.KeyShift) && slices.Contains(s.hit, ebiten.KeyInsert)
	if down(ebiten.KeyControl) || down(ebiten.KeyMeta) { // the rest, such as Cmd-W, are the desktop's
		s.paste, s.hit, s.held = slices.Contains(s.hit, ebiten.KeyV) && !down(ebiten.KeyAlt), nil, nil
	}
	return s
}

var errNoClipboard = errors.New("the clipboard needs xclip, xsel or wl-clipboard to be installed")

func (*devices) system() system {
	plainly := func(err error) error {
		if clipboard.Unsupported {
			return errNoClipboard
		}
		return err
	}
	return system{
		toggleFullScreen: func() { ebiten.SetFullscreen(!ebiten.IsFullscreen()) },
		copy: func(text string) <-chan error {
			result := make(chan error, 1)
			go func() { result <- plainly(clipboard.WriteAll(text)) }()
			return result
		},
		pasted: func() (string, error) {
			text, err := clipboard.ReadAll()
			return text, plainly(err)
		},
		save: save,
	}
}

// save writes to the current folder.
func save(label, extension string, data []byte) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	file, err := folder.CreateNew(dir, label, extension, time.Now())
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

const localAdvice = "This address works only on this machine. To let others in, host with --addr :7420, or switch that on in the menu."
