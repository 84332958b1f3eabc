package gui

import (
	_ "embed"
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/lab/picture/font"
)

//go:embed shape.kage
var shapeShader []byte

// A painter puts pictures on the screen. Every shape is one quad, and all the
// quads of a picture go to the GPU in one call. Antialiased vector paths would
// look the same at several times the cost, and a sprite sheet blurs when zoomed.
type painter struct {
	shader  *ebiten.Shader
	options ebiten.DrawTrianglesShaderOptions
	glyphs  glyphs

	scale    float64 // device pixels to a screen unit
	vertices []ebiten.Vertex
	indices  []uint32
}

func newPainter() *painter {
	shader, err := ebiten.NewShader(shapeShader)
	if err != nil {
		panic(err) // its source is compiled in
	}
	p := &painter{shader: shader, glyphs: glyphs{}}
	p.options.Uniforms = map[string]any{"Shade": float32(picture.BorderShade)}
	return p
}

// paint replaces the whole screen with the layers.
func (p *painter) paint(screen *ebiten.Image, layers []*Layer, scale float64) {
	p.scale = scale
	screen.Fill(picture.Background)
	for _, l := range layers {
		dst := screen.RecyclableSubImage(p.pixels(l.clip))
		if l.paint != nil {
			l.paint(dst)
		}
		p.vertices, p.indices = p.vertices[:0], p.indices[:0]
		for _, polygon := range l.Polygons {
			p.polygon(polygon)
		}
		for i := range l.Shapes {
			p.shape(&l.Shapes[i])
		}
		dst.DrawTrianglesShader32(p.vertices, p.indices, p.shader, &p.options)
		for _, label := range l.Labels {
			p.label(dst, label)
		}
		dst.Recycle()
	}
}

func (p *painter) pixels(r picture.Rect) image.Rectangle {
	round := func(v float64) int { return int(math.Round(v * p.scale)) }
	return image.Rect(round(r.X), round(r.Y), round(r.X+r.W), round(r.Y+r.H))
}

func (p *painter) shape(s *picture.Shape) {
	x, y, w, h := s.Center.X*p.scale, s.Center.Y*p.scale, s.W*p.scale/2, s.H*p.scale/2
	radius, border := min(s.Radius*p.scale, w, h), s.Border*p.scale
	if s.Hollow {
		border = -border
	}
	v := vertex(s.Color)
	v.Custom0, v.Custom1, v.Custom2, v.Custom3 = float32(w-radius), float32(h-radius), float32(radius), float32(border)

	w, h = w+0.5, h+0.5 // room for the soft edge
	sin, cos := math.Sincos(s.Angle)
	first := p.next()
	for _, corner := range [...]picture.Point{{X: -w, Y: -h}, {X: w, Y: -h}, {X: w, Y: h}, {X: -w, Y: h}} {
		v.SrcX, v.SrcY = float32(corner.X), float32(corner.Y)
		v.DstX, v.DstY = float32(x+corner.X*cos-corner.Y*sin), float32(y+corner.X*sin+corner.Y*cos)
		p.vertices = append(p.vertices, v)
	}
	p.indices = append(p.indices, first, first+1, first+2, first, first+2, first+3)
}

// polygon paints each convex part as a fan of triangles that the shader takes for
// the inside of a shape, then softens the outline with thin lines if any edge slants.
func (p *painter) polygon(polygon picture.Polygon) {
	v := vertex(polygon.Color)
	v.Custom2 = 1
	parts := polygon.Parts
	if len(parts) == 0 {
		parts = [][]picture.Point{polygon.Points}
	}
	for _, part := range parts {
		first := p.next()
		for i, point := range part {
			v.DstX, v.DstY = float32(point.X*p.scale), float32(point.Y*p.scale)
			if last := p.next(); i >= 2 {
				p.indices = append(p.indices, first, last-1, last)
			}
			p.vertices = append(p.vertices, v)
		}
	}
	slants := false
	after := func(i int) picture.Point { return polygon.Points[(i+1)%len(polygon.Points)] }
	for i, point := range polygon.Points {
		slants = slants || point.X != after(i).X && point.Y != after(i).Y
	}
	for i := 0; slants && i < len(polygon.Points); i++ {
		edge := picture.Line(polygon.Points[i], after(i), 1/p.scale, polygon.Color)
		p.shape(&edge)
	}
}

// next returns the index that the next vertex will have.
func (p *painter) next() uint32 { return uint32(len(p.vertices) & math.MaxInt32) }

// vertex returns a vertex of colour c, with its alpha multiplied in.
func vertex(c color.NRGBA) ebiten.Vertex {
	a := float32(c.A) / 255
	return ebiten.Vertex{ColorR: float32(c.R) / 255 * a, ColorG: float32(c.G) / 255 * a, ColorB: float32(c.B) / 255 * a, ColorA: a}
}

// label rasterises text at the device's own resolution.
func (p *painter) label(dst *ebiten.Image, l picture.Label) {
	const halfCapital = 0.36 // in ems: from the middle of a line to its baseline
	x := math.Round((l.At.X - l.Width()*float64(l.Align)/2) * p.scale)
	baseline, pixels := math.Round((l.At.Y+halfCapital*l.Size)*p.scale), l.Size*p.scale
	var options ebiten.DrawImageOptions
	options.ColorScale.ScaleWithColor(l.Color)
	for _, r := range font.Legible(l.Text) {
		if g, left := p.glyphs.get(r, pixels, l.Bold, x); g.image != nil {
			options.GeoM.Reset()
			options.GeoM.Translate(left, baseline+float64(g.corner.Y))
			dst.DrawImage(g.image, &options)
		}
		x += font.Advance(r, l.Bold) * pixels
	}
}
