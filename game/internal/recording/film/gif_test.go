package film

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/fogleman/gg"
)

var size = image.Pt(160, 120)

// tumbling draws an antialiased square at step i of its fall.
func tumbling(i int) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: size})
	dc := gg.NewContextForRGBA(img)
	dc.SetRGB255(18, 22, 33)
	dc.Clear()
	dc.Translate(30+1.7*float64(i), 30+0.9*float64(i))
	dc.Rotate(0.07 * float64(i))
	dc.DrawRectangle(-12, -12, 24, 24)
	dc.SetRGB255(250, 90+i, 60)
	dc.Fill()
	return img
}

// roundTrip encodes frames, and decodes them with the standard library.
func roundTrip(t *testing.T, frames []*image.RGBA, fps int) *gif.GIF {
	t.Helper()
	var file bytes.Buffer
	f := Film{Canvas: NewCanvas(size)}
	err := f.Start(&file, GIF, fps)
	for i, frame := range Frames(time.Duration(len(frames))*time.Second/time.Duration(fps), fps, GIF) {
		copy(f.Image.Pix, frames[i].Pix)
		err = errors.Join(err, f.Add(frame))
	}
	if err := errors.Join(err, f.Close()); err != nil {
		t.Fatal(err)
	}
	decoded, err := gif.DecodeAll(&file)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func fall(n int) (frames []*image.RGBA) {
	for i := range n {
		frames = append(frames, tumbling(i))
	}
	return frames
}

func pack(c color.RGBA) rgb { return rgb(c.R) | rgb(c.G)<<8 | rgb(c.B)<<16 }

func TestFlatColoursAreExactAndNothingTrails(t *testing.T) {
	frames := fall(50)
	contrast := distance(pack(frames[49].RGBAAt(0, 0)), pack(color.RGBA{250, 139, 60, 255}))
	screen := image.NewRGBA(image.Rectangle{Max: size})
	for i, patch := range roundTrip(t, frames, 25).Image {
		draw.Draw(screen, patch.Rect, patch, patch.Rect.Min, draw.Over)
		for y := range size.Y {
			for x := range size.X {
				want, got := frames[i].RGBAAt(x, y), screen.RGBAAt(x, y)
				flat := want == frames[i].RGBAAt(x+1, y) && want == frames[i].RGBAAt(x, y+1)
				if flat && got != want || distance(pack(got), pack(want)) > contrast/9 {
					t.Fatalf("frame %d at %d,%d shows %v, want %v", i, x, y, got, want)
				}
			}
		}
	}
}

func TestOnlyWhatChangedIsStored(t *testing.T) {
	for i, patch := range roundTrip(t, fall(20), 25).Image[1:] {
		if got := patch.Rect.Size(); got.X > 40 || got.Y > 40 {
			t.Errorf("frame %d stores %v pixels for a square of 24", i+1, got)
		}
	}
}

func TestEveryFrameRatePlaysAtTrueSpeed(t *testing.T) {
	for _, fps := range []int{1, 7, 24, 30, 49, GIF.MaxFPS()} {
		total := 0
		for _, delay := range roundTrip(t, fall(fps), fps).Delay {
			if delay < 2 {
				t.Errorf("at %d fps a delay is %d, which browsers stretch", fps, delay)
			}
			total += delay
		}
		if total != 100 {
			t.Errorf("a second at %d fps lasts %d hundredths", fps, total)
		}
	}
}

func TestAFrameThatIsAsBeforeStoresOneClearPixel(t *testing.T) {
	patch := roundTrip(t, []*image.RGBA{tumbling(3), tumbling(3)}, 10).Image[1]
	if _, _, _, alpha := patch.At(0, 0).RGBA(); len(patch.Pix) != 1 || alpha != 0 {
		t.Errorf("it stores %v, with an alpha of %d", patch.Rect, alpha)
	}
}

func TestMoreColoursThanAPaletteHoldsEndExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	mosaic := image.NewRGBA(image.Rectangle{Max: size})
	for y := 0; y < size.Y; y += 4 {
		for x := 0; x < size.X; x += 4 {
			c := color.RGBA{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), 255}
			draw.Draw(mosaic, image.Rect(x, y, x+4, y+4), image.NewUniform(c), image.Point{}, draw.Src)
		}
	}
	frames := make([]*image.RGBA, 12)
	for i := range frames {
		frames[i] = mosaic
	}
	screen := image.NewRGBA(mosaic.Rect)
	for _, patch := range roundTrip(t, frames, 1).Image {
		draw.Draw(screen, patch.Rect, patch, patch.Rect.Min, draw.Over)
	}
	if !bytes.Equal(screen.Pix, mosaic.Pix) {
		t.Error("a still picture of 1,200 colours is not exact after 12 frames")
	}
}
