package window

import (
	"bytes"
	"image"
	"image/png"
	"sync"

	"github.com/hajimehoshi/ebiten/v2"
)

// stills is the P key: it saves the window as it was painted, pixel for pixel.
type stills struct {
	saving  sync.WaitGroup
	results chan string
	toast   toast
}

// announce shows where the last still went, unless another is being taken.
func (s *stills) announce(c *canvas) {
	select {
	case text := <-s.results:
		s.toast = say(text)
	default:
	}
	if !c.wantsStill {
		c.layer(c.bounds)
		c.messages(padded(c.bounds, 0, c.bounds.H/5), &s.toast, nil)
	}
}

// take reads the screen now, and leaves the encoding to another goroutine.
func (s *stills) take(screen *ebiten.Image, sys system) {
	picture := image.NewRGBA(screen.Bounds())
	screen.ReadPixels(picture.Pix)
	s.saving.Go(func() {
		var file bytes.Buffer
		_ = png.Encode(&file, picture) // to memory, which cannot fail
		select {
		case s.results <- saved(sys.save("boxfall", ".png", file.Bytes())):
		default: // the window has yet to show the last
		}
	})
}

// saved words the result of a system's save.
func saved(where string, err error) string {
	if err != nil {
		return "Not saved: " + err.Error()
	}
	return "Saved " + where
}
