// Package roomname gives each room one spelling. Clients and servers both use
// it, so that a proxy that hashes the path sends everyone who means the same
// room to the same server.
package roomname

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// Main is the room of an address that names none.
	Main = "main"
	// MaxLength is the longest name, in characters.
	MaxLength = 48
)

// Clean returns the name trimmed, in lower case and in composed form, or says
// why it cannot name a room. Any script will do. No name means Main.
func Clean(name string) (string, error) {
	if !utf8.ValidString(name) {
		return "", errors.New("a room's name must be UTF-8 text")
	}
	// Composing can bring out a capital, and lowering a new pair to compose.
	name = norm.NFC.String(strings.ToLower(norm.NFC.String(strings.TrimSpace(name))))
	if utf8.RuneCountInString(name) > MaxLength {
		return "", fmt.Errorf("a room's name may have at most %d characters", MaxLength)
	}
	for _, r := range name {
		if !allowed(r) {
			return "", fmt.Errorf("a room's name may not contain %q", r)
		}
	}
	switch name {
	case "":
		return Main, nil
	case ".", "..", "ws", "rooms", "healthz", "metrics":
		return "", fmt.Errorf("%q cannot name a room, because the server uses that path", name)
	}
	return name, nil
}

func allowed(r rune) bool {
	// Persian, Indic scripts and emoji need the two invisible joiners.
	const nonJoiner, joiner = '\u200c', '\u200d'
	return r != '/' && r != '\\' && (unicode.IsPrint(r) || r == nonJoiner || r == joiner)
}

// Fresh returns a name for a new room, such as "amber-crate-417": easy to say,
// and one of 90,000.
func Fresh() string {
	colours := [...]string{"amber", "blue", "coral", "gold", "green", "ivory", "jade", "lilac", "ruby", "teal"}
	things := [...]string{"ball", "block", "brick", "bridge", "crate", "domino", "plank", "ramp", "seesaw", "tower"}
	return fmt.Sprintf("%s-%s-%d", colours[rand.N(len(colours))], things[rand.N(len(things))], 100+rand.N(900))
}
