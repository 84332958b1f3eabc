// Package permalink writes a lab experiment as the query of a URL, and reads it
// back. The parameters are the flags of "boxfall lab", so
//
//	?scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms
//
// is what those flags would run.
package permalink

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A parameter is one setting, as text.
type parameter struct {
	name string
	get  func() string
	set  func(string) error
	// A detail refines the scene or the network. Those reset it, so a link needs
	// to name it only where it is unusual.
	detail bool
}

// parameters lists the settings in s, each before its details.
func parameters(s *lab.Settings) []parameter {
	left, right := &s.Modes[lab.Left], &s.Modes[lab.Right]
	return []parameter{
		{name: "scene", get: s.Room.Scene.String, set: func(text string) error {
			scene, err := rules.ParseScene(text)
			seed := s.Room.Seed
			s.Room = rules.DefaultSettings(scene)
			s.Room.Seed = seed
			return err
		}},
		value("seed", &s.Room.Seed, "a whole number", parseSeed),
		detail(value("spawn-rate", &s.Room.SpawnRate, "a number", parseFloat)),
		detail(value("lifetime", &s.Room.Lifetime, "a duration, such as 5s", time.ParseDuration)),
		detail(value("width", &s.Room.Width, "a whole number", strconv.Atoi)),
		{name: "sync", get: left.String, set: left.Set},
		{name: "against", get: right.String, set: right.Set},
		{name: "net", get: nearestPreset(s.Net).String, set: func(text string) error {
			var preset simnet.Preset
			err := preset.Set(text)
			s.Net = preset.Conditions()
			return err
		}},
		detail(value("rtt", &s.Net.RTT, "a duration, such as 200ms", time.ParseDuration)),
		detail(value("jitter", &s.Net.Jitter, "a duration, such as 20ms", time.ParseDuration)),
		detail(value("loss", &s.Net.Loss, "a fraction, such as 0.05", parseFloat)),
	}
}

func value[T int | uint64 | float64 | time.Duration](name string, field *T, kind string, parse func(string) (T, error)) parameter {
	return parameter{
		name: name,
		get:  func() string { return fmt.Sprint(*field) },
		set: func(text string) (err error) {
			if *field, err = parse(strings.TrimSpace(text)); err != nil {
				return fmt.Errorf("%s must be %s, not %q", name, kind, text)
			}
			return nil
		},
	}
}

func detail(p parameter) parameter {
	p.detail = true
	return p
}

func parseSeed(text string) (uint64, error)   { return strconv.ParseUint(text, 10, 64) }
func parseFloat(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

// nearestPreset returns the preset that takes the fewest details to become c.
// Duplication has no parameter, so it outweighs the rest.
func nearestPreset(c simnet.Conditions) simnet.Preset {
	distance := func(preset simnet.Preset) (n int) {
		p := preset.Conditions()
		for i, same := range []bool{p.Loss == c.Loss, p.Jitter == c.Jitter, p.RTT == c.RTT, p.Duplicate == c.Duplicate} {
			if !same {
				n += 1 << i
			}
		}
		return n
	}
	return slices.MinFunc(simnet.Presets(), func(a, b simnet.Preset) int { return cmp.Compare(distance(a), distance(b)) })
}

// Encode returns a query that Decode turns into s, whatever base it is given.
func Encode(s lab.Settings) string {
	usual := lab.Settings{Room: rules.DefaultSettings(s.Room.Scene), Net: nearestPreset(s.Net).Conditions()}
	implied := parameters(&usual)
	var pairs []string
	for i, p := range parameters(&s) {
		if !p.detail || p.get() != implied[i].get() {
			pairs = append(pairs, p.name+"="+url.QueryEscape(p.get()))
		}
	}
	return strings.Join(pairs, "&")
}

// Decode returns base, changed as the query says. It passes over parameters that
// it does not know, since sites add their own to the links that people share.
func Decode(query string, base lab.Settings) (lab.Settings, error) {
	values, err := url.ParseQuery(strings.TrimPrefix(query, "?"))
	if err != nil {
		return base, err
	}
	s := base
	for _, p := range parameters(&s) {
		if !values.Has(p.name) {
			continue
		}
		if err := p.set(values.Get(p.name)); err != nil {
			return base, err
		}
	}
	if err := s.Validate(); err != nil {
		return base, err
	}
	return s, nil
}
