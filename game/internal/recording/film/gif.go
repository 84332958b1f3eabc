package film

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
	"time"
)

// A GIF counts time in hundredths of a second, and browsers stretch a delay of one to ten.
const (
	centisecond = 10 * time.Millisecond
	maxGIFRate  = 50
)

// A gifEncoder writes an animation that loops for ever, one frame at a time.
//
// The standard library wants every frame in memory, already reduced to a palette. This
// holds a single picture, what a viewer sees so far, and has the library encode only
// the pixels that differ from it; the rest are transparent.
//
// It is made for flat drawings with antialiased edges. Each frame has its own
// palette, in which flat areas keep their exact colour and only edges are
// rounded, so there is no dithering and a moving shape leaves no trail.
type gifEncoder struct {
	w       io.Writer
	size    image.Point
	wanted  []byte   // the frame being added, as RGBA
	shown   []rgb    // what a viewer has on screen
	changes []change // the pixels in which the two differ visibly
}

type change struct {
	x, y   int32
	swatch *swatch
}

// A GIF is a header, its frames and a trailer.
const (
	gifHeaderSize = 13
	gifLoop       = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	gifTrailer    = "\x3b"
)

func startGIF(w io.Writer, size image.Point) (*gifEncoder, error) {
	head := binary.LittleEndian.AppendUint16([]byte("GIF89a"), uint16(size.X))
	head = binary.LittleEndian.AppendUint16(head, uint16(size.Y))
	head = append(head, 0x70, 0, 0) // 8 bits a channel, no global palette
	_, err := w.Write(append(head, gifLoop...))
	return &gifEncoder{w: w, size: size, shown: slices.Repeat([]rgb{unpainted}, size.X*size.Y)}, err
}

func (g *gifEncoder) add(frame *image.RGBA, lasts time.Duration) error {
	g.wanted = frame.Pix
	box, needed := g.compare()
	palette := choosePalette(needed)
	patch := image.NewPaletted(box, color.Palette{color.Transparent})
	for _, c := range palette[1:] {
		patch.Palette = append(patch.Palette, color.RGBA{byte(c), byte(c >> 8), byte(c >> 16), 0xff})
	}
	for _, c := range g.changes {
		x, y, index := int(c.x), int(c.y), c.swatch.index
		if shown := &g.shown[y*g.size.X+x]; *shown != palette[index] {
			*shown = palette[index]
			patch.SetColorIndex(x, y, index)
		}
	}

	// The patch is encoded as a GIF of its own, of which only the frame is kept.
	var file bytes.Buffer
	delay := int(max(lasts, time.Second/maxGIFRate) / centisecond)
	err := gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{patch}, Delay: []int{delay}, Disposal: []byte{gif.DisposalNone}})
	if err == nil {
		_, err = g.w.Write(file.Bytes()[gifHeaderSize : file.Len()-len(gifTrailer)])
	}
	return err
}

func (g *gifEncoder) close(*image.RGBA) error {
	_, err := io.WriteString(g.w, gifTrailer)
	return err
}

func (g *gifEncoder) at(i int) rgb { return rgb(binary.LittleEndian.Uint32(g.wanted[4*i:])) & 0xffffff }

// compare lists the pixels to repaint, and returns the rectangle around them and their colours.
func (g *gifEncoder) compare() (box image.Rectangle, needed map[rgb]*swatch) {
	g.changes, needed = g.changes[:0], map[rgb]*swatch{}
	for i, shown := range g.shown {
		c := g.at(i)
		if c == shown {
			continue
		}
		x, y := i%g.size.X, i/g.size.X
		flat := g.flat(x, y)
		if !flat && shown != unpainted && distance(c, shown) <= g.slack(x, y) {
			continue
		}
		s := needed[c]
		if s == nil {
			s = &swatch{colour: c}
			needed[c] = s
		}
		if s.total++; flat {
			s.flat++
		}
		g.changes, box = append(g.changes, change{int32(x), int32(y), s}), box.Union(image.Rect(x, y, x+1, y+1))
	}
	return cmp.Or(box, image.Rect(0, 0, 1, 1)), needed // a frame must have a pixel
}

// flat reports whether a pixel has the colour of a neighbour in its row and of
// one in its column, which is rare on an antialiased edge.
func (g *gifEncoder) flat(x, y int) bool {
	w := g.size.X
	i := y*w + x
	c := g.at(i)
	return (x > 0 && g.at(i-1) == c || x+1 < w && g.at(i+1) == c) &&
		(y > 0 && g.at(i-w) == c || y+1 < g.size.Y && g.at(i+w) == c)
}

// slack returns how far a pixel on an edge may be off before it is repainted:
// a third of the edge's contrast, which is the edge creeping by that much of a
// pixel. A pile that is settling then costs little.
func (g *gifEncoder) slack(x, y int) int {
	w := g.size.X
	i, contrast := y*w+x, 0
	if x > 0 && x+1 < w && y > 0 && y+1 < g.size.Y {
		contrast = max(distance(g.at(i-1), g.at(i+1)), distance(g.at(i-w), g.at(i+w)))
	}
	return max(contrast/(3*3), edgeTolerance/2) // distances are squares
}
