// Package view draws a room on a picture: its level, bodies, hands and effects,
// as a camera sees them. It needs no display.
package view

import (
	"image/color"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Picture is one that knows how to draw a room.
type Picture picture.Picture

// On returns the means to draw a room on p.
func On(p *picture.Picture) *Picture { return (*Picture)(p) }

// Plain is the inverse of On.
func (p *Picture) Plain() *picture.Picture { return (*picture.Picture)(p) }

// Reset empties the picture and keeps its memory for the next frame.
func (p *Picture) Reset() { p.Plain().Reset() }

// Add appends shapes.
func (p *Picture) Add(shapes ...Shape) { p.Plain().Add(shapes...) }

// Write appends a label.
func (p *Picture) Write(l Label) { p.Plain().Write(l) }

// Fill paints a rectangle, under all shapes.
func (p *Picture) Fill(r Rect, c color.NRGBA) { p.Plain().Fill(r, c) }

// What a room is drawn with.
type (
	Point   = picture.Point
	Rect    = picture.Rect
	Polygon = picture.Polygon
	Shape   = picture.Shape
	Label   = picture.Label
	Align   = picture.Align
)

// The alignments of a label.
const (
	Left   = picture.Left
	Center = picture.Center
	Right  = picture.Right
)

// The colours, and the ways to make shapes and other colours.
var (
	Background = picture.Background
	Grid       = picture.Grid
	Surround   = picture.Surround
	Surface    = picture.Surface
	Ground     = picture.Ground
	Steel      = picture.Steel
	Wood       = picture.Wood
	Text       = picture.Text
	Muted      = picture.Muted
	Ghost      = picture.Ghost
	Accent     = picture.Accent
	Good       = picture.Good
	Warn       = picture.Warn
	Bad        = picture.Bad
	Vivid      = picture.Vivid
	Panel      = picture.Panel
	Disc       = picture.Disc
	Line       = picture.Line
	Shade      = picture.Shade
	Mix        = picture.Mix
	Fade       = picture.Fade
)

func unit(t float64) float64 { return min(max(t, 0), 1) }
