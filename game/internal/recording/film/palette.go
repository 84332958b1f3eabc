package film

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// An rgb holds red in its low byte, then green, then blue.
type rgb uint32

const (
	unpainted   rgb = 1 << 24 // equal to no colour
	paletteSize     = 256

	// edgeTolerance is the distance by which a pixel on an edge may be rounded:
	// about 16 of 255 in each channel. Fewer shades compress much better, and
	// the eye cannot judge the colour of a lone pixel.
	edgeTolerance = 9 * 16 * 16
)

// distance is the squared difference of two colours, weighted as the eye does.
func distance(a, b rgb) int {
	red := int(a&0xff) - int(b&0xff)
	green := int(a>>8&0xff) - int(b>>8&0xff)
	blue := int(a>>16&0xff) - int(b>>16&0xff)
	return 3*red*red + 4*green*green + 2*blue*blue
}

// A swatch is a colour that a frame needs.
type swatch struct {
	colour      rgb
	flat, total int  // pixels of this colour in flat areas, and in all
	index       byte // of the nearest colour in the palette
}

// choosePalette returns a frame's colours and sets the index of every swatch. Flat
// colours are exact if they fit. If not, a later frame corrects what remains.
func choosePalette(needed map[rgb]*swatch) []rgb {
	order := slices.SortedFunc(maps.Values(needed), func(a, b *swatch) int {
		return cmp.Or(b.flat-a.flat, b.total-a.total, int(a.colour)-int(b.colour))
	})
	for flat, edge := 0, edgeTolerance; ; {
		if palette := fit(order, flat, edge); palette != nil {
			return palette
		}
		if edge *= 2; edge > 4*edgeTolerance {
			flat = 3*flat + 36
		}
	}
}

// fit keeps, most important first, each colour that has none kept within its
// tolerance. It returns nil if they are too many. The first is the transparent one.
func fit(order []*swatch, flatTolerance, edgeTolerance int) []rgb {
	palette := []rgb{unpainted}
	for _, s := range order {
		nearest, least := 0, math.MaxInt
		for i, c := range palette[1:] {
			if d := distance(c, s.colour); d < least {
				nearest, least = i+1, d
			}
		}
		if s.flat > 0 && least > flatTolerance || least > edgeTolerance {
			if nearest = len(palette); nearest == paletteSize {
				return nil
			}
			palette = append(palette, s.colour)
		}
		s.index = byte(nearest)
	}
	return palette
}
