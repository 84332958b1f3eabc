package rules

import (
	"errors"
	"fmt"
	"hash/fnv"
	"strings"
)

// A Map is a level that travels as bytes, since it does not follow from its
// scene's number: from the server to each client, in replays and in exported
// labs. It never changes. A nil Map is that of a scene that every release knows.
type Map struct {
	data  string
	sum   uint64
	level Level
	err   error
}

// NewMap checks a level, and rounds it to the precision of its encoding.
func NewMap(l Level) (*Map, error) {
	m := DecodeMap(string(encode(&l, (*coder).level)))
	return m, m.err
}

// DecodeMap is the inverse of Data, and takes any bytes. If they are not a valid
// level, Err says why, and the map is an empty arena.
func DecodeMap(data string) *Map {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(data)) // a hash never fails
	m := &Map{data: data, sum: hash.Sum64()}
	if len(data) > maxMapBytes {
		m.err = fmt.Errorf("it takes %d bytes, and the limit is %d", len(data), maxMapBytes)
	} else {
		m.level, m.err = decode([]byte(data), (*coder).level, (*Level).check)
	}
	if m.err != nil {
		m.level = NewLevel(Custom, DefaultWidth)
	}
	return m
}

// Data returns the map's bytes.
func (m *Map) Data() string { return m.data }

// MarshalBinary returns Data.
func (m *Map) MarshalBinary() ([]byte, error) { return []byte(m.data), nil }

// UnmarshalBinary is DecodeMap, for a new map.
func (m *Map) UnmarshalBinary(data []byte) error {
	*m = *DecodeMap(string(data))
	return nil
}

// Sum identifies the map's bytes. It is 0 for a nil map.
func (m *Map) Sum() uint64 {
	if m == nil {
		return 0
	}
	return m.sum
}

// Err returns what was wrong with the map's bytes, if anything.
func (m *Map) Err() error {
	if m == nil {
		return nil
	}
	return m.err
}

// A PropNumber is a place in a map's Props, from 1. Zero is for a body that has
// its kind's usual Def.
type PropNumber uint16

// Def returns the Def of a body in a room that has this map.
func (m *Map) Def(kind Kind, prop PropNumber) *Def {
	switch {
	case prop == 0:
		return kind.Def()
	case m == nil || int(prop) > len(m.level.Props):
		return &unknown
	}
	return m.level.Props[prop-1].Def
}

// AssembleMap decodes a map that came in parts. It has the given Sum even if the
// parts are wrong, so that they are not decoded again.
func AssembleMap(sum uint64, parts []string) *Map {
	m := DecodeMap(strings.Join(parts, ""))
	if m.sum != sum {
		m = &Map{sum: sum, level: NewLevel(Custom, DefaultWidth), err: errors.New("its checksum is wrong")}
	}
	return m
}
