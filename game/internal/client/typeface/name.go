// Package typeface says what a player is called in the font of the windows.
package typeface

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture/font"
)

// Name returns what a player of the room is called, wherever they are named. The
// player's number is added if the name alone would not tell them apart: when
// another has it too, or when the font has only part of it.
func Name(room *rules.Snapshot, player rules.PlayerID) string {
	var hand rules.Hand
	if h := room.Hand(player); h != nil {
		hand = *h
	}
	name := font.Legible(hand.Name)
	// A computed replay has a double of the player, in the same colour.
	namesake := func(h rules.Hand) bool { return h.Hue != hand.Hue && strings.EqualFold(norm.NFC.String(h.Name), name) }
	if name != "" && !strings.ContainsAny(name, "#"+string(font.Missing)) && !slices.ContainsFunc(room.Hands, namesake) {
		return name
	}
	kept := strings.Join(strings.Fields(strings.ReplaceAll(name, string(font.Missing), "")), " ")
	if !strings.ContainsFunc(kept, unicode.IsLetter) {
		return fmt.Sprintf("Player %d", player)
	}
	return fmt.Sprintf("%s #%d", kept, player)
}
