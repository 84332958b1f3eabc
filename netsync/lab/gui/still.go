package gui

import (
	"bytes"
	"image"
	"image/png"
	"sync"

	"github.com/hajimehoshi/ebiten/v2"
)

// stills is the P key: it saves the window as it was painted, pixel for pixel.
type stills struct {
	label   string
	saving  sync.WaitGroup
	results chan string
	toast   Toast
}

// announce shows where the last still went, unless another is being taken.
func (s *stills) announce(c *Canvas) {
	select {
	case text := <-s.results:
		s.toast = Say(text)
	default:
	}
	if !c.wantsStill {
		c.Layer(c.Bounds)
		c.Messages(c.Bounds.Pad(0, c.Bounds.H/5), &s.toast, nil)
	}
}

// take reads the screen now, and leaves the encoding to another goroutine.
func (s *stills) take(screen *ebiten.Image, sys System) {
	still := image.NewRGBA(screen.Bounds())
	screen.ReadPixels(still.Pix)
	s.saving.Go(func() {
		var file bytes.Buffer
		_ = png.Encode(&file, still) // to memory, which cannot fail
		select {
		case s.results <- Saved(sys.Save(s.label, ".png", file.Bytes())):
		default: // the window has yet to show the last
		}
	})
}

// Saved words the result of a system's save.
func Saved(where string, err error) string {
	if err != nil {
		return "Not saved: " + err.Error()
	}
	return "Saved " + where
}
