package picture

import "image/color"

// The scenery is dark and nearly grey, so that all the colour on screen belongs
// to things that move.
var (
	Background = rgb(0x141827) // inside the arena
	Grid       = rgb(0x1b2033)
	Surround   = rgb(0x0c0f1a) // outside the arena, and behind text
	Surface    = rgb(0x232a42) // buttons and fields
	Ground     = rgb(0x343d5c) // floor, walls and ramp
	Steel      = rgb(0x66739e) // spout, pivot and blocks
	Wood       = rgb(0xd3a673) // crates and planks

	Text  = rgb(0xf1f4fc)
	Muted = rgb(0x9ba6c7)
	Ghost = rgb(0xffffff)

	Accent = rgb(0x5cb8ff)
	Good   = rgb(0x4ade9b)
	Warn   = rgb(0xffc247)
	Bad    = rgb(0xff6b7a)
)

// Vivid is the wheel that boxes and players take their colours from. A short
// list, rather than any hue, leaves out the muddy ones and fits a GIF's palette.
var Vivid = [...]color.NRGBA{
	rgb(0xff5d6c), rgb(0xff8a4c), rgb(0xffb833), rgb(0xf7e04a),
	rgb(0xa5e549), rgb(0x3fdd85), rgb(0x2adfcb), rgb(0x3cc4ff),
	rgb(0x5f95ff), rgb(0x9a85ff), rgb(0xd070ff), rgb(0xff6ec7),
}

// BorderShade is how bright a solid shape's border is, beside its middle.
const BorderShade = 0.72

// Shade returns the colour of the border of a solid shape of colour c.
func Shade(c color.NRGBA) color.NRGBA {
	return Mix(color.NRGBA{A: c.A}, c, BorderShade)
}

// Mix returns the colour that is the share t of the way from a to b.
func Mix(a, b color.NRGBA, t float64) color.NRGBA {
	t = unit(t)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*t + 0.5) }
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), mix(a.A, b.A)}
}

// Fade returns c with its opacity multiplied by t.
func Fade(c color.NRGBA, t float64) color.NRGBA {
	c.A = uint8(float64(c.A)*unit(t) + 0.5)
	return c
}

func unit(t float64) float64 { return min(max(t, 0), 1) }

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16 & 0xff), uint8(hex >> 8 & 0xff), uint8(hex & 0xff), 0xff}
}
