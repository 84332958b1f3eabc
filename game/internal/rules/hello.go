package rules

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// MaxName is the most characters that a player's name may have.
const MaxName = 24

// A Hello is what a player says on joining.
type Hello struct {
	Name string
	// HostKey, if it is the server's, makes the player the master.
	HostKey string
}

// Encode returns the bytes for netsync's handshake: a line with the key, and then the name.
func (h Hello) Encode() []byte { return []byte(h.HostKey + "\n" + h.Name) }

// DecodeHello is the inverse of Encode. It takes any bytes, and cleans the name.
func DecodeHello(b []byte) (Hello, error) {
	key, name, _ := strings.Cut(string(b), "\n")
	name, err := CleanName(name)
	return Hello{Name: name, HostKey: key}, err
}

// NameOf returns what the others see as the name of the player who said this.
func (h Hello) NameOf(player PlayerID) string {
	return cmp.Or(h.Name, fmt.Sprintf("Player %d", player))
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
