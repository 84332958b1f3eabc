package record

import (
	"bufio"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"slices"
	"strconv"

	"github.com/boxfall/boxfall/assets"
	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/record/folder"
)

// A page is what the report's template is given.
type page struct {
	*Summary
	Options     *Options
	Conditions  string
	Best, Worst player.Mode
	HasOff      bool
	Hands       bool

	Errors []figure
	// These are against the rate of loss, if there was a sweep.
	LossDelay, LossFrozen []figure
}

func writeReport(out *folder.Folder, o *Options, s *Summary, trials []*trial) error {
	p := page{
		Summary: s, Options: o, Conditions: describe(o.Network),
		Worst: o.Modes[0], Best: o.Modes[len(o.Modes)-1], HasOff: slices.Contains(o.Modes, player.Off),
		Hands: o.hands != nil,
	}
	var errs [3]error
	p.Errors, errs[0] = errorFigures(o, trials)
	if s.Sweep != nil {
		p.LossDelay, errs[1] = lossFigures(o.Modes, s.Sweep.Loss, "delay (ms)", func(r Result) float64 { return r.DelayMs })
		p.LossFrozen, errs[2] = lossFigures(o.Modes, s.Sweep.Loss, "frozen frames (%)", func(r Result) float64 { return r.FrozenFramesPct })
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}

	w := bufio.NewWriter(out.Writer(ReportFile))
	report := template.Must(template.New("report").Funcs(template.FuncMap{
		// A GIF may be tens of megabytes, so it goes straight to the file, at
		// the point that the template has reached, and not through a string.
		"base64": func(file string) (string, error) {
			encoder := base64.NewEncoder(base64.StdEncoding, w)
			_, err := io.Copy(encoder, out.Reader(file))
			return "", errors.Join(err, encoder.Close())
		},
		"number": Number,
		"modes":  player.Modes,
		"does":   func(m player.Mode) string { does, _ := m.Explain(); return does },
	}).Parse(assets.Report))
	return errors.Join(report.Execute(w, p), w.Flush())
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
