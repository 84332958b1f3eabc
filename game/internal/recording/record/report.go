package record

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/boxfall/boxfall/assets"
	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
)

// A page is what the report's template is given.
type page struct {
	*Summary
	Options            *Options
	Computed           []replay.Source // the modes that a sweep has
	HasOff, HasPredict bool
	Hands              bool

	Format film.Format // of the pictures on the page
	Linked bool

	CloseUps []closeUp
	Errors   []figure
	// These are against the rate of loss, if there was a sweep.
	LossDelay, LossFrozen []figure
}

// A pageImage is one of the pictures, on the page.
type pageImage struct {
	page
	File, Alt string
	Size      image.Point
	// Cells are its parts, each as x, y, width and height, for a phone to stack.
	Cells string
}

func (r *recording) writeReport() error {
	o, s, out := r.Options, r.summary, r.out
	p := page{
		Summary: s, Options: o, Computed: o.computed(),
		HasOff: slices.Contains(o.Modes, replay.Source(player.Off)), Hands: o.scripted(),
		HasPredict: slices.Contains(o.Modes, replay.Source(player.Predict)),
	}
	for _, f := range []film.Format{film.PNG, film.WebM, film.MP4, film.GIF} { // the last is preferred
		if slices.Contains(o.Formats, f) {
			p.Format = f
		}
	}
	var size int64
	for _, m := range r.movies {
		size += out.Size(m.layout.file(p.Format))
	}
	p.Linked = size > o.maxEmbedded || p.Format.Video()

	var errs [4]error
	if s.FirstDivergence != nil {
		p.CloseUps, errs[3] = r.trials[0].diagnosis.closeUps(s.FirstDivergence)
	}
	p.Errors, errs[0] = errorFigures(o, r.trials)
	if s.Sweep != nil {
		p.LossDelay, errs[1] = lossFigures(p.Computed, s.Sweep.Loss, "delay (ms)", func(r Result) float64 { return r.DelayMs })
		p.LossFrozen, errs[2] = lossFigures(p.Computed, s.Sweep.Loss, "frozen frames (%)", func(r Result) float64 { return r.FrozenFramesPct })
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}

	w := bufio.NewWriter(out.Writer(ReportFile))
	report := template.Must(template.New("report").Funcs(template.FuncMap{
		// A picture goes straight to the file, at the point that the template
		// has reached, and not through a string.
		"base64": func(file string) (string, error) {
			encoder := base64.NewEncoder(base64.StdEncoding, w)
			_, err := io.Copy(encoder, out.Reader(file))
			return "", errors.Join(err, encoder.Close())
		},
		"image": func(name layout, alt string) pageImage {
			var cells []string
			m := r.movies[slices.IndexFunc(r.movies, func(m *movie) bool { return m.layout == name })]
			for _, c := range m.places {
				cells = append(cells, fmt.Sprint(c.Min.X, c.Min.Y, c.Dx(), c.Dy()))
			}
			return pageImage{p, name.file(p.Format), alt, m.Image.Rect.Size(), strings.Join(cells, ",")}
		},
		"number":   Number,
		"optional": Optional,
		"percent":  func(share float64) float64 { return round(100*share, 3) },
		"describe": describe,
	}).Parse(assets.Report))
	return errors.Join(report.Execute(w, p), w.Flush())
}

func dataURL(kind string, data []byte) template.URL {
	return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data))
}

// Optional is Number, or a dash for a figure that was not measured.
func Optional(v *float64) string {
	if v == nil {
		return "-"
	}
	return Number(*v)
}

// Number formats a measurement with no more digits than are worth reading.
func Number(v float64) string {
	decimals := 0
	switch {
	case v == 0:
	case v < 1 && v > -1:
		decimals = 2
	case v < 10 && v > -10:
		decimals = 1
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}
