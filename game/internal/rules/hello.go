package rules

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// MaxName is the most characters that a player's name may have.
const MaxName = 24

// maxHelloField bounds each field of a Hello, in bytes.
const maxHelloField = 1024

// A Hello is what a player says on joining.
type Hello struct {
	Name string
	// HostKey, if it is the server's, makes the player the master.
	HostKey string
}

// Encode returns the bytes for netsync's handshake: each field after its length.
func (h Hello) Encode() []byte {
	var b []byte
	for _, field := range []string{h.Name, h.HostKey} {
		b = append(binary.AppendUvarint(b, uint64(len(field))), field...)
	}
	return b
}

// DecodeHello is the inverse of Encode. No bytes at all are an empty Hello.
func DecodeHello(b []byte) (Hello, error) {
	var h Hello
	if len(b) == 0 {
		return h, nil
	}
	for _, field := range []*string{&h.Name, &h.HostKey} {
		size, n := binary.Uvarint(b)
		if n <= 0 || size > uint64(len(b)-n) {
			return Hello{}, errors.New("the greeting is cut short")
		}
		if size > maxHelloField {
			return Hello{}, fmt.Errorf("the name or host key is longer than %d bytes", maxHelloField)
		}
		*field, b = string(b[n:n+int(size)]), b[n+int(size):]
	}
	if len(b) > 0 {
		return Hello{}, errors.New("the greeting has bytes left over")
	}
	return h, nil
}

// CleanName returns a name that is safe to show: valid UTF-8 on one line, with
// single spaces and nothing that is invisible or reorders the text around it.
// It is an error if more than MaxName characters remain.
func CleanName(name string) (string, error) {
	name = oneLine(name)
	if n := len([]rune(name)); n > MaxName {
		return "", fmt.Errorf("the name has %d characters, and the limit is %d", n, MaxName)
	}
	if !strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && unicode.IsGraphic(r) }) {
		return "", nil
	}
	return name, nil
}

func oneLine(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r == unicode.ReplacementChar:
			return -1
		case unicode.IsGraphic(r), unicode.Is(unicode.Join_Control, r): // Persian and emoji need the joiners
			return r
		}
		return -1
	}, text)
	return strings.Join(strings.Fields(text), " ")
}
