package tiled

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The custom properties that mean something here.
const (
	// Of a body.
	bodyType       = "bodyType"
	solid, sensor  = "solid", "sensor"
	density        = "density"
	friction       = "friction"
	bounce         = "bounce"
	brake          = "brake"
	drag           = "drag"
	hue            = "hue"
	pinned         = "pinned"
	oneWay         = "oneWay"
	ownerSimulated = "ownerSimulated"

	// Of a part of the build.
	editable, still, health = "editable", "still", "health"

	// Of a joint.
	bodyA, bodyB       = "bodyA", "bodyB"
	angle, axis        = "angle", "axis"
	least, most        = "min", "max"
	length             = "length"
	stiffness, damping = "stiffness", "damping"
	speed, torque      = "speed", "torque"
	breakForce         = "breakForce"

	// Of the map.
	spawnRate, lifetime, rain = "spawnRate", "lifetime", "rain"
)

// known has the names above by their keys, and what other engines call two of them.
var known = func() map[string]string {
	names := map[string]string{"collides": solid, "collision": solid, "collidable": solid, "issolid": solid, "issensor": sensor, "istrigger": sensor}
	for _, name := range [...]string{
		bodyType, solid, sensor, density, friction, bounce, brake, drag, hue, pinned, oneWay, ownerSimulated, editable, still, health,
		bodyA, bodyB, angle, axis, least, most, length, stiffness, damping, speed, torque, breakForce, spawnRate, lifetime, rain,
	} {
		names[key(name)] = name
	}
	return names
}()

// fold makes words compare equal however they were typed. It cuts a long text
// short, since thousands of objects may inherit one.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name[:min(len(name), 200)])) }

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

// key makes "body_type" and "Body Type" the same name as "bodyType".
func key(name string) string { return separators.Replace(fold(name)) }

type properties []property

type property struct {
	Name    string `json:"name"         xml:"name,attr"`
	Type    string `json:"type"         xml:"type,attr"`
	Custom  string `json:"propertytype" xml:"propertytype,attr"` // the name of its class or enum
	Value   value  `json:"value"        xml:"value,attr"`
	Default value  `json:"-"            xml:"default,attr"` // Value, in a file of object types

	Members properties `json:"-" xml:"properties>property"`
}

// members returns those that a property of a class has set.
func (p *property) members() properties {
	var values map[string]value
	if !strings.HasPrefix(string(p.Value), "{") || p.Type != "class" && p.Type != "" || json.Unmarshal([]byte(p.Value), &values) != nil {
		return p.Members
	}
	var members properties
	for _, name := range slices.Sorted(maps.Keys(values)) {
		members = append(members, property{Name: name, Value: values[name]})
	}
	return members
}

// A value is a property's, of any type, as text.
type value string

func (v *value) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = value(bytes.TrimPrefix(data, []byte("null")))
	return nil
}

// settings are the values of known properties, in lower case. They are shared,
// and never change.
type settings map[string]string

// with returns the settings with others laid over them.
func (s settings) with(over settings) settings {
	if len(over) == 0 {
		return s
	}
	both := make(settings, len(s)+len(over))
	maps.Copy(both, s)
	maps.Copy(both, over)
	return both
}

// A reader gives settings their types, and keeps the first error.
type reader struct {
	settings
	err error
}

// number sets v if the property is there.
func (r *reader) number(name string, v *float64) {
	if text, ok := r.settings[name]; ok {
		var err error
		if *v, err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(*v) || math.IsInf(*v, 0) {
			r.err = cmp.Or(r.err, fmt.Errorf("%s must be a number such as 0.5, not %.40q", name, text))
		}
	}
}

// scaled is number for a property that is in another unit.
func (r *reader) scaled(name string, v *float64, unit float64) {
	if r.number(name, v); r.settings[name] != "" {
		*v *= unit
	}
}

// flag sets v if the property is there.
func (r *reader) flag(name string, v *bool) {
	if text, ok := r.settings[name]; ok {
		var err error
		if *v, err = strconv.ParseBool(text); err != nil {
			r.err = cmp.Or(r.err, fmt.Errorf("%s must be true or false, not %.40q", name, text))
		}
	}
}
