package gui

import (
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
)

func TestKeysGoByWhatIsPrintedOnThem(t *testing.T) {
	for _, key := range []struct {
		layout, character string
		place, want       ebiten.Key
	}{
		{"AZERTY", "w", ebiten.KeyZ, ebiten.KeyW},
		{"AZERTY", ",", ebiten.KeyM, ebiten.KeyComma},
		{"AZERTY", "?", ebiten.KeyM, noKey},
		{"AZERTY", "M", ebiten.KeySemicolon, ebiten.KeyM},
		{"AZERTY", "é", ebiten.KeyDigit2, ebiten.KeyDigit2},
		{"AZERTY", "-", ebiten.KeyDigit6, ebiten.KeyMinus},
		{"German", "+", ebiten.KeyBracketRight, ebiten.KeyEqual},
		{"German", "-", ebiten.KeySlash, ebiten.KeyMinus},
		{"Czech", "+", ebiten.KeyDigit1, ebiten.KeyDigit1},
		{"Russian", "ц", ebiten.KeyW, ebiten.KeyW},
		{"any", "3", ebiten.KeyNumpad3, ebiten.KeyDigit3},
		{"any", "Escape", ebiten.KeyEscape, ebiten.KeyEscape},
		{"unknown", "", ebiten.KeyW, ebiten.KeyW},
	} {
		if got := asPrinted(key.place, key.character); got != key.want {
			t.Errorf("%s: %q at %v is %v, want %v", key.layout, key.character, key.place, got, key.want)
		}
	}
}
