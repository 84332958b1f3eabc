// Package flipbook writes an animated GIF one frame at a time.
//
// The standard library's encoder wants every frame in memory, already reduced
// to a palette. This one holds a single picture, what a viewer sees so far,
// and stores only the pixels that differ from it; the rest are transparent.
//
// It is made for flat drawings with antialiased edges. Each frame has its own
// palette, in which flat areas keep their exact colour and only edges are
// rounded, so there is no dithering and a moving shape leaves no trail.
package flipbook

import (
	"bytes"
	"compress/lzw"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"math/bits"
	"slices"
	"time"
)

// MaxFPS is the highest frame rate that plays at true speed. A GIF counts time
// in hundredths of a second, and browsers stretch a delay of one to ten.
const MaxFPS = 50

const (
	centisecond = 10 * time.Millisecond
	minDelay    = time.Second / MaxFPS
	maxDelay    = math.MaxUint16 * centisecond
)

// A Writer encodes frames of one size as a GIF that loops for ever.
type Writer struct {
	w    io.Writer
	size image.Point

	wanted  []rgb    // the frame being added
	shown   []rgb    // what a viewer has on screen
	changes []change // the pixels in which the two differ visibly
	palette palette
	indexes []byte
	lzw     lzw.Writer
	packed  bytes.Buffer

	// A frame's delay comes before its pixels in the file, and grows with
	// every identical frame that follows, so the newest frame is held back.
	held    []byte
	elapsed time.Duration // the exact length of all frames added
	written time.Duration // the rounded length of those before the held one
}

// A change is a pixel to repaint, with its entry in the palette's census.
type change struct{ x, y, entry int32 }

// NewWriter starts a GIF of the given size on w.
func NewWriter(w io.Writer, size image.Point) (*Writer, error) {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > math.MaxUint16 {
		return nil, fmt.Errorf("a GIF cannot be %d by %d pixels", size.X, size.Y)
	}
	head := appendWords([]byte("GIF89a"), size.X, size.Y)
	head = append(head, 0x70, 0, 0) // 8 bits a channel, no global palette
	head = append(head, "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"...)
	if _, err := w.Write(head); err != nil {
		return nil, err
	}
	pixels := size.X * size.Y
	return &Writer{w: w, size: size, wanted: make([]rgb, pixels), shown: slices.Repeat([]rgb{unpainted}, pixels)}, nil
}

// Add appends an opaque frame that stays on screen for d. Rounding to the
// GIF's clock is carried from frame to frame, so the animation never drifts.
func (g *Writer) Add(frame *image.RGBA, d time.Duration) error {
	if got := frame.Rect.Size(); got != g.size {
		return fmt.Errorf("a frame of size %v in a GIF of size %v", got, g.size)
	}
	if d < minDelay {
		return fmt.Errorf("a frame of %v is shorter than the %v that a GIF can show", d, minDelay)
	}
	g.load(frame)
	if box := g.compare(); !box.Empty() {
		if err := g.flush(); err != nil {
			return err
		}
		if err := g.encode(box); err != nil {
			return err
		}
	}
	g.elapsed += d
	return nil
}

// Close writes the last frame and ends the GIF. It leaves the io.Writer open.
func (g *Writer) Close() error {
	if err := g.flush(); err != nil {
		return err
	}
	_, err := g.w.Write([]byte{0x3b})
	return err
}

func (g *Writer) load(frame *image.RGBA) {
	for y := range g.size.Y {
		row := frame.Pix[y*frame.Stride:]
		out := g.wanted[y*g.size.X:][:g.size.X]
		for x := range out {
			out[x] = rgb(binary.LittleEndian.Uint32(row[4*x:])) & 0xffffff
		}
	}
}

// compare lists the pixels to repaint, and returns the rectangle around them.
func (g *Writer) compare() image.Rectangle {
	g.changes = g.changes[:0]
	g.palette.reset()
	box := image.Rectangle{Min: g.size}
	for y := range g.size.Y {
		shown := g.shown[y*g.size.X:][:g.size.X]
		for x, c := range g.wanted[y*g.size.X:][:g.size.X] {
			if c == shown[x] {
				continue
			}
			flat := g.flat(x, y)
			if !flat && shown[x] != unpainted && distance(c, shown[x]) <= g.slack(x, y) {
				continue
			}
			g.changes = append(g.changes, change{int32(x), int32(y), g.palette.count(c, flat)})
			box.Min.X, box.Max.X = min(box.Min.X, x), max(box.Max.X, x+1)
			box.Min.Y, box.Max.Y = min(box.Min.Y, y), y+1
		}
	}
	return box
}

// flat reports whether a pixel has the colour of a neighbour in its row and of
// one in its column, which is rare on an antialiased edge.
func (g *Writer) flat(x, y int) bool {
	w := g.size.X
	i := y*w + x
	c := g.wanted[i]
	return (x > 0 && g.wanted[i-1] == c || x+1 < w && g.wanted[i+1] == c) &&
		(y > 0 && g.wanted[i-w] == c || y+1 < g.size.Y && g.wanted[i+w] == c)
}

// slack returns how far a pixel on an edge may be off before it is repainted:
// a third of the edge's contrast, which is the edge creeping by that much of a
// pixel. A pile that is settling then costs little.
func (g *Writer) slack(x, y int) int {
	w := g.size.X
	i, contrast := y*w+x, 0
	if x > 0 && x+1 < w && y > 0 && y+1 < g.size.Y {
		contrast = max(distance(g.wanted[i-1], g.wanted[i+1]), distance(g.wanted[i-w], g.wanted[i+w]))
	}
	return max(contrast/(3*3), edgeTolerance/2) // distances are squares
}

// encode makes the changed pixels the held frame.
func (g *Writer) encode(box image.Rectangle) error {
	colours := g.palette.choose()
	g.indexes = slices.Grow(g.indexes[:0], box.Dx()*box.Dy())[:box.Dx()*box.Dy()]
	clear(g.indexes) // to transparent
	for _, c := range g.changes {
		x, y := int(c.x), int(c.y)
		index := g.palette.census[c.entry].index
		if shown := &g.shown[y*g.size.X+x]; *shown != colours[index] {
			*shown = colours[index]
			g.indexes[(y-box.Min.Y)*box.Dx()+x-box.Min.X] = index
		}
	}

	depth := max(2, bits.Len(uint(len(colours)-1)))
	g.packed.Reset()
	g.lzw.Reset(&g.packed, lzw.LSB, depth)
	if _, err := g.lzw.Write(g.indexes); err != nil {
		return err
	}
	if err := g.lzw.Close(); err != nil {
		return err
	}

	b := appendWords(append(g.held[:0], 0x2c), box.Min.X, box.Min.Y, box.Dx(), box.Dy())
	b = append(b, 0x80|byte(depth-1)) // a local palette follows
	for _, c := range colours {
		b = append(b, byte(c), byte(c>>8), byte(c>>16))
	}
	b = append(b, make([]byte, 3*(1<<depth-len(colours)))...)
	b = append(b, byte(depth))
	for block := range slices.Chunk(g.packed.Bytes(), 255) {
		b = append(append(b, byte(len(block))), block...)
	}
	b = append(b, 0)
	g.held = b
	return nil
}

// flush writes the held frame, now that its delay is known. A delay too long
// for the format repeats the frame, which paints the same pixels again.
func (g *Writer) flush() error {
	for end := g.elapsed.Round(centisecond); g.written < end; {
		delay := min(end-g.written, maxDelay)
		g.written += delay
		// 0x05: leave the frame in place, and treat one index as transparent.
		control := appendWords([]byte{0x21, 0xf9, 4, 0x05}, int(delay/centisecond))
		for _, part := range [][]byte{control, {transparent, 0}, g.held} {
			if _, err := g.w.Write(part); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendWords(b []byte, words ...int) []byte {
	for _, w := range words {
		b = binary.LittleEndian.AppendUint16(b, uint16(w))
	}
	return b
}
