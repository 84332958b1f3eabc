package record

import (
	"bytes"
	"fmt"
	"html/template"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A figure is a chart for the report. Each is small, and has one mode, so that
// a row of them can wrap on a phone and no line hides another.
type figure struct {
	Mode    replay.Source
	Network string // if the row has more than one
	SVG     template.URL
}

// leastError is the foot of the error axis, which is logarithmic so that a
// hundredth of a pixel and a hundred fit on one scale.
const leastError = 0.01

// errorFigures plots each trial's error over time, all on the same axes.
func errorFigures(o *Options, trials []*trial) ([]figure, error) {
	const maxPoints = 400
	stride := (int(o.ticks()) + maxPoints - 1) / maxPoints
	top := rules.BoxSize
	for _, t := range trials {
		top = max(top, t.spread.Quantile(1))
	}
	var figures []figure
	for _, t := range trials {
		var largest, mean plotter.XYs
		for i := 0; i < len(t.errors); i += stride {
			var sum tickError
			span := t.errors[i:min(i+stride, len(t.errors))]
			for _, e := range span {
				sum = tickError{sum.mean + e.mean/float64(len(span)), max(sum.largest, e.largest)}
			}
			if x := o.Start.Seconds() + seconds(rules.Tick(i)); !math.IsNaN(sum.mean) {
				largest = append(largest, plotter.XY{X: x, Y: max(sum.largest, leastError)})
				mean = append(mean, plotter.XY{X: x, Y: max(sum.mean, leastError)})
			}
		}
		p := newPlot("seconds", "error (px)")
		p.X.Min, p.X.Max = o.Start.Seconds(), (o.Start + o.Duration).Seconds()
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decades)
		p.Y.Min, p.Y.Max = leastError, math.Pow(10, math.Ceil(math.Log10(top)))
		f, err := finish(p, t.source, largest, mean)
		if err != nil {
			return nil, err
		}
		if len(o.Networks) > 1 {
			f.Network = describe(t.network)
		}
		figures = append(figures, f)
	}
	return figures, nil
}

// lossFigures plots one measure of each mode against the rate of loss, for a
// stream and for datagrams, all on the same axes.
func lossFigures(modes []replay.Source, runs []Comparison, name string, measure func(Result) float64) ([]figure, error) {
	least, top := 0.0, 1.0
	for _, run := range runs {
		for _, result := range run.Modes {
			least, top = min(least, measure(result)), max(top, measure(result))
		}
	}
	var figures []figure
	for _, mode := range modes {
		var lines [2]plotter.XYs
		for i, run := range runs { // which alternate, as in sweptNetworks
			lines[i%2] = append(lines[i%2], plotter.XY{X: 100 * run.Network.Loss, Y: measure(run.Modes[mode])})
		}
		p := newPlot("packets lost (%)", name)
		p.Y.Min, p.Y.Max = least, top
		f, err := finish(p, mode, lines[0], lines[1])
		if err != nil {
			return nil, err
		}
		figures = append(figures, f)
	}
	return figures, nil
}

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = color.Transparent
	p.X.Label.Text, p.Y.Label.Text = x, y
	var styles []*draw.TextStyle
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color = picture.Steel, picture.Steel
		styles = append(styles, &axis.Label.TextStyle, &axis.Tick.Label)
	}
	for _, style := range styles {
		style.Color, style.Font.Variant, style.Font.Size = picture.Muted, "Sans", 10
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, picture.Surface
	p.Add(grid)
	return p
}

// finish draws a solid line in the mode's colour and a dashed one. The page has
// their legend, where it can cover neither.
func finish(p *plot.Plot, mode replay.Source, solid, dashed plotter.XYs) (figure, error) {
	for i, s := range []plotter.XYs{solid, dashed} {
		line, err := plotter.NewLine(s)
		if err != nil {
			return figure{}, err
		}
		line.Color, line.Width = mode.Color(), 1.5
		if i > 0 {
			line.Color, line.Width, line.Dashes = picture.Text, 1, []vg.Length{3, 2}
		}
		p.Add(line)
	}
	// The margin keeps the outermost labels whole in whatever font a browser has.
	const margin = 8
	canvas := vgsvg.New(300, 170)
	p.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin/2, -margin/2))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	return figure{Mode: mode, SVG: dataURL("image/svg+xml", svg.Bytes())}, err
}

// decades marks the powers of ten.
func decades(least, most float64) []plot.Tick {
	var ticks []plot.Tick
	for power := int(math.Round(math.Log10(least))); math.Pow10(power) <= most; power++ {
		ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: fmt.Sprint(math.Pow10(power))})
	}
	ticks[0].Label = "≤" + ticks[0].Label
	return ticks
}
