package experiment

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A Setting is one row of a [Table]: a flag, and a parameter of the lab's address.
type Setting struct {
	Name string
	Help string // a word in back quotes names the value, as in package flag
	Get  func() string
	Set  func(text string) error
	// A detail is reset by an earlier row, as the round trip is by the network's name.
	// So an address needs to name it only where it is unusual.
	Detail bool
}

// Value returns the row of a detail that is kept in a field. An error of parse must
// complete a sentence that starts with the name, as those of package typed do.
func Value[T int | uint64 | float64 | time.Duration](name, help string, field *T, parse func(string) (T, error)) Setting {
	return Setting{
		Name: name, Help: help, Detail: true,
		Get: func() string { return fmt.Sprint(*field) },
		Set: func(text string) (err error) {
			if *field, err = parse(text); err != nil {
				return fmt.Errorf("%s %w", name, err)
			}
			return nil
		},
	}
}

// A Table lists the settings in a T, each before its details. Flags and addresses
// are both made from it, so
//
//	?sync=smooth&against=predict&net=mobile&rtt=200ms
//
// is what those four flags would run.
type Table[T interface{ Validate() error }] func(*T) []Setting

// A Problem is a value that was not used or, if it is a Warning, may not mean what it seems to.
type Problem struct {
	Name    string
	Err     error
	Warning bool
}

// A warning is about a value that is used nonetheless.
type warning struct{ error }

// Apply returns base, changed by every value that can be used. The values are by name.
func (t Table[T]) Apply(base T, values map[string]string) (s T, problems []Problem) {
	s = base
	var known []string
	for _, row := range t(&s) {
		known = append(known, row.Name)
		text, given := values[row.Name]
		if !given {
			continue
		}
		before := s
		err := row.Set(strings.TrimSpace(text))
		if err == nil {
			err = s.Validate()
		}
		if err == nil {
			continue
		}
		used := errors.As(err, new(warning))
		if !used {
			s = before
		}
		problems = append(problems, Problem{row.Name, err, used})
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			problems = append(problems, Problem{Name: name, Err: fmt.Errorf("unknown parameter %q: the nearest is %s", name, nearest(name, known))})
		}
	}
	return s, problems
}

// nearest returns the name that differs from a typed one in the fewest letters, in any order.
func nearest(typed string, names []string) string {
	distance := func(name string) (n int) {
		for r := 'a'; r <= 'z'; r++ {
			d := strings.Count(name, string(r)) - strings.Count(typed, string(r))
			n += max(d, -d)
		}
		return n
	}
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}

// Encode returns a query that Decode turns into s, on any base.
func (t Table[T]) Encode(s T) string {
	var pairs []string
	implied := s // by the parameters so far, which reset every detail
	soFar := t(&implied)
	for i, row := range t(&s) {
		if text := row.Get(); text != "" && (!row.Detail || text != soFar[i].Get()) {
			pairs = append(pairs, row.Name+"="+url.QueryEscape(text))
			_ = soFar[i].Set(text) // it takes what it gives
		}
	}
	return strings.Join(pairs, "&")
}

// Decode applies the query of a URL. The error has a line for each problem.
func (t Table[T]) Decode(query string, base T) (T, error) {
	values, errs := parseQuery(query)
	s, problems := t.Apply(base, values)
	for _, p := range problems {
		errs = append(errs, p.Err)
	}
	return s, errors.Join(errs...)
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
		if isTracker(name) {
			continue
		}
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
