package typeface

import (
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture/font"
)

func TestEveryPlayerHasALegibleNameOfTheirOwn(t *testing.T) {
	players := []struct{ given, shown string }{
		{"Zoë", "Zoë"},
		{"Nguyễn Thị Hường", "Nguyễn Thị Hường"},
		{"Vie\u0323\u0302t", "Việt"},
		{"Əli Ștefan Ғали Ζωή", "Əli Ștefan Ғали Ζωή"},
		{"Kim 김", "Kim #5"},
		{"名前", "Player 6"},
		{"", "Player 7"},
		{"Sam", "Sam #8"},
		{"sam", "sam #9"},
		{"Sam #8", "Sam #8 #10"},
	}
	var room rules.Snapshot
	for i, p := range players {
		room.Hands = append(room.Hands, rules.Hand{Player: rules.PlayerID(i + 1), Name: p.given, Hue: rules.Hue(i)})
	}
	for i, p := range players {
		if got := Name(&room, rules.PlayerID(i+1)); got != p.shown || !font.Spells(got) {
			t.Errorf("%q is shown as %q, want %q", p.given, got, p.shown)
		}
	}
}
