package tiled

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// The custom properties that an object may have.
const (
	bodyType       = "bodyType"
	density        = "density"
	friction       = "friction"
	bounce         = "bounce"
	brake          = "brake"
	drag           = "drag"
	hue            = "hue"
	pinned         = "pinned"
	ownerSimulated = "ownerSimulated"
	bodyA, bodyB   = "bodyA", "bodyB"
)

type properties []property

type property struct {
	Name  string `json:"name"  xml:"name,attr"`
	Value value  `json:"value" xml:"value,attr"`
}

// A value is a property's, of any type, as text.
type value string

func (v *value) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = value(data)
	return nil
}

// fold makes words compare equal however they were typed.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// letterOnly makes "body_type" and "Body Type" the same name as "bodyType".
func letterOnly(r rune) rune {
	if unicode.IsLetter(r) {
		return r
	}
	return -1
}

// settings are the properties in force for an object, by the names above.
// The first value that could not be read is kept as err.
type settings struct {
	values map[string]string
	err    error
}

// with returns the settings with those of the properties that mean something
// here laid over them. An empty value counts as none.
func (s settings) with(over properties) settings {
	next := settings{values: map[string]string{}}
	for _, name := range [...]string{bodyType, density, friction, bounce, brake, drag, hue, pinned, ownerSimulated, bodyA, bodyB} {
		text := s.values[name]
		for _, p := range over {
			if strings.EqualFold(strings.Map(letterOnly, p.Name), name) {
				text = cmp.Or(fold(string(p.Value)), text)
			}
		}
		if text != "" {
			next.values[name] = text
		}
	}
	return next
}

// number sets v if the property is there.
func (s *settings) number(name string, v *float64) {
	if text, ok := s.values[name]; ok {
		var err error
		if *v, err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(*v) || math.IsInf(*v, 0) {
			s.err = cmp.Or(s.err, fmt.Errorf("%s must be a number such as 0.5, not %.40q", name, text))
		}
	}
}

// flag sets v if the property is there.
func (s *settings) flag(name string, v *bool) {
	if text, ok := s.values[name]; ok {
		var err error
		if *v, err = strconv.ParseBool(text); err != nil {
			s.err = cmp.Or(s.err, fmt.Errorf("%s must be true or false, not %.40q", name, text))
		}
	}
}
