// Package permalink writes a lab experiment as the query of a URL, and reads it
// back. The parameters are the flags of "boxfall lab", so
//
//	?scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms
//
// is what those flags would run.
package permalink

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/typed"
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
	return slices.Concat([]parameter{
		{name: "scene", get: s.Room.Scene.String, set: func(text string) error {
			scene, err := rules.ParseScene(text)
			if s.Room.Map != nil && strings.EqualFold(text, rules.Custom.String()) {
				scene, err = rules.Custom, nil
			}
			usual := rules.DefaultSettings(scene)
			usual.Seed, usual.Map = s.Room.Seed, s.Room.Map
			s.Room = usual
			return err
		}},
		value("seed", &s.Room.Seed, parseSeed),
		detail(value("spawn-rate", &s.Room.SpawnRate, typed.Number)),
		detail(value("lifetime", &s.Room.Lifetime, typed.Duration)),
		detail(value("width", &s.Room.Width, parseWidth)),
		{name: "sync", get: left.String, set: left.Set},
		{name: "against", get: right.String, set: right.Set},
	}, bothLinks(s), linkParameters("against-", &s.Links[lab.Right]))
}

// bothLinks lists the parameters that set both clients' links. They show the left one's.
func bothLinks(s *lab.Settings) []parameter {
	both, right := linkParameters("", &s.Links[lab.Left]), linkParameters("", &s.Links[lab.Right])
	for i, left := range both {
		both[i].set = func(text string) error { return cmp.Or(left.set(text), right[i].set(text)) }
	}
	both[0].detail = false
	return both
}

func linkParameters(prefix string, link *lab.Link) []parameter {
	return []parameter{
		detail(parameter{name: prefix + "net", get: nearestPreset(link.Net).String, set: func(text string) error {
			var preset simnet.Preset
			err := preset.Set(text)
			*link = lab.Link{Net: preset.Conditions(), Datagram: link.Datagram && prefix != ""}
			return err
		}}),
		detail(value(prefix+"rtt", &link.Net.RTT, typed.Delay)),
		detail(value(prefix+"jitter", &link.Net.Jitter, typed.Delay)),
		detail(loss(prefix+"loss", &link.Net.Loss)),
		detail(parameter{name: prefix + "transport", get: link.Transport().String, set: func(text string) error {
			var transport session.Transport
			err := transport.Set(text)
			link.Datagram = transport == session.UDP
			return err
		}}),
	}
}

func value[T int | uint64 | float64 | time.Duration](name string, field *T, parse func(string) (T, error)) parameter {
	return parameter{
		name: name,
		get:  func() string { return fmt.Sprint(*field) },
		set: func(text string) (err error) {
			if *field, err = parse(strings.TrimSpace(text)); err != nil {
				return fmt.Errorf("%s %w", name, err)
			}
			return nil
		},
	}
}

func detail(p parameter) parameter {
	p.detail = true
	return p
}

// A warning is about a value that is used nonetheless.
type warning struct{ error }

func loss(name string, field *float64) parameter {
	return parameter{
		name: name,
		get: func() string {
			if *field == 1 {
				return "100%" // a bare 1 would be queried
			}
			return fmt.Sprint(*field)
		},
		set: func(text string) (err error) {
			var doubt string
			if *field, doubt, err = typed.Loss(text); err != nil {
				return fmt.Errorf("%s %w", name, err)
			} else if doubt != "" {
				return warning{fmt.Errorf("%s %s", name, doubt)}
			}
			return nil
		},
	}
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("takes a whole number from 0 up, not %q", text)
	}
	return seed, nil
}

func parseWidth(text string) (int, error) {
	width, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("takes a whole number, not %q", text)
	}
	return width, nil
}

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

// Encode returns a query that Decode turns into s, on any base that has its map.
func Encode(s lab.Settings) string {
	var (
		pairs   []string
		implied lab.Settings // by the parameters so far
	)
	for i, p := range parameters(&s) {
		if soFar := parameters(&implied)[i]; !p.detail || p.get() != soFar.get() {
			pairs = append(pairs, p.name+"="+url.QueryEscape(p.get()))
			_ = soFar.set(p.get()) // it takes what it gives
		}
	}
	return strings.Join(pairs, "&")
}

// EncodeWithMap is Encode with the custom map, which is too long for an address
// bar. An exported page holds this query, and its links then say scene=map.
func EncodeWithMap(s lab.Settings) string {
	if s.Room.Map == nil {
		return Encode(s)
	}
	return Encode(s) + "&map=" + base64.RawURLEncoding.EncodeToString([]byte(s.Room.Map.Data()))
}

// Decode returns base, changed by every parameter that can be used. The error
// has a line for each that was not understood, or may not mean what it seems to.
func Decode(query string, base lab.Settings) (lab.Settings, error) {
	values, problems := parseQuery(query)
	s := base
	if text, given := values["map"]; given {
		data, _ := base64.RawURLEncoding.DecodeString(text) // what is cut short is no map
		if m := rules.DecodeMap(string(data)); m.Err() != nil {
			problems = append(problems, fmt.Errorf("the map cannot be played: %w", m.Err()))
		} else {
			s.Room.Map = m
		}
		delete(values, "map")
	}
	var known []string
	for _, p := range parameters(&s) {
		known = append(known, p.name)
		text, given := values[p.name]
		if !given {
			continue
		}
		before := s
		err := p.set(text)
		if err == nil {
			err = s.Validate()
		}
		if err != nil && !errors.As(err, new(warning)) {
			s = before
		}
		problems = append(problems, err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) && !isTracker(name) {
			problems = append(problems, fmt.Errorf("unknown parameter %q: choose from %s", name, strings.Join(known, ", ")))
		}
	}
	return s, errors.Join(problems...)
}

// parseQuery differs from url.ParseQuery in taking names in any letter case, and
// a percent sign that starts no escape, as in loss=5%, as itself.
func parseQuery(query string) (values map[string]string, problems []error) {
	unescape := func(text string) string {
		if plain, err := url.QueryUnescape(text); err == nil {
			return plain
		}
		return strings.NewReplacer("%20", " ", "+", " ").Replace(text)
	}
	values = map[string]string{}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '?' || r == '&' }) {
		name, text, _ := strings.Cut(pair, "=")
		name, text = strings.ToLower(strings.TrimSpace(unescape(name))), unescape(text)
		if earlier, ok := values[name]; ok && earlier != text {
			problems = append(problems, fmt.Errorf("%s is given twice: %q replaces %q", name, text, earlier))
		}
		values[name] = text
	}
	return values, problems
}

// isTracker reports whether a parameter is one that sites add to shared links.
func isTracker(name string) bool {
	return strings.HasPrefix(name, "utm_") || strings.HasSuffix(name, "clid") || name == "ref"
}
