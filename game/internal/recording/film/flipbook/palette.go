package flipbook

import (
	"cmp"
	"math"
	"slices"
)

// An rgb holds red in its low byte, then green, then blue.
type rgb uint32

const (
	unpainted   rgb = 1 << 24 // equal to no colour
	transparent     = 0       // the palette index that leaves a pixel as it is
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

// A palette counts the colours that one frame needs, then picks those to keep.
type palette struct {
	census  []entry
	entries map[rgb]int32 // positions in census
	order   []*entry
	colours []rgb
}

type entry struct {
	colour      rgb
	flat, total int  // pixels of this colour in flat areas, and in all
	index       byte // the nearest colour kept
}

func (p *palette) reset() {
	if p.entries == nil {
		p.entries = make(map[rgb]int32)
	}
	clear(p.entries)
	p.census = p.census[:0]
}

// count notes one pixel, and returns its colour's position in the census.
func (p *palette) count(c rgb, flat bool) int32 {
	i, ok := p.entries[c]
	if !ok {
		i = int32(len(p.census))
		p.entries[c] = i
		p.census = append(p.census, entry{colour: c})
	}
	p.census[i].total++
	if flat {
		p.census[i].flat++
	}
	return i
}

// choose returns the frame's colours and sets the index of every entry. Flat
// colours are exact if they fit. If not, a later frame corrects what remains.
func (p *palette) choose() []rgb {
	p.order = p.order[:0]
	for i := range p.census {
		p.order = append(p.order, &p.census[i])
	}
	slices.SortFunc(p.order, func(a, b *entry) int {
		return cmp.Or(b.flat-a.flat, b.total-a.total, int(a.colour)-int(b.colour))
	})
	for flat, edge := 0, edgeTolerance; !p.fit(flat, edge); {
		edge *= 2
		if edge > 4*edgeTolerance {
			flat = 3*flat + 36
		}
	}
	return p.colours
}

// fit keeps, most important first, each colour that has none kept within its
// tolerance. It reports whether they fit in a palette.
func (p *palette) fit(flatTolerance, edgeTolerance int) bool {
	p.colours = append(p.colours[:0], unpainted)
	for _, e := range p.order {
		nearest, least := 0, math.MaxInt
		for i, c := range p.colours[1:] {
			if d := distance(c, e.colour); d < least {
				nearest, least = i+1, d
			}
		}
		if e.flat > 0 && least > flatTolerance || least > edgeTolerance {
			if nearest = len(p.colours); nearest == paletteSize {
				return false
			}
			p.colours = append(p.colours, e.colour)
		}
		e.index = byte(nearest)
	}
	return true
}
