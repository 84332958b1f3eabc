package tiled

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A fuzzer's bytes seldom stay XML, so this changes only the numbers.
func TestAMapWithWildNumbersIsRefusedOrCanBeSavedAndLoaded(t *testing.T) {
	const maps = 300
	wild := []string{"0", "-1", "1", "2", "7", "0.01", "0.04", "90", "-720", "31999", "63999", "1e9", "1e308", "-1e308", "NaN", "Inf", "4294967295", "2684354562", ""}
	sources := []string{
		string(sample(t, "yard.tmx")), string(sample(t, "yard.tmj")), string(sample(t, "joints.tmx")), string(sample(t, "cases/tile-object.tmx")),
		mapOf(5, 5, painted(`offsetx="1"`, "", "00000 06000 77000 00233 14451")),
		`<map infinite="1"` + mapOf(5, 5, `<layer><data encoding="csv"><chunk x="-2" y="3" width="3" height="2">1,2,3,4,6,7</chunk></data></layer>`)[len("<map"):],
	}
	number, path := regexp.MustCompile(`-?\d+(\.\d+)?`), write(t, "wild.tmx", nil)
	loadText := func(text []byte) (*rules.Map, error) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		m, _, err := Load(path)
		return m, err
	}
	for seed := range uint64(maps) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := sources[random.IntN(len(sources))]
		for range 1 + random.IntN(3) {
			all := number.FindAllStringIndex(text, -1)
			at := all[random.IntN(len(all))]
			text = text[:at[0]] + wild[random.IntN(len(wild))] + text[at[1]:]
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if m, err := loadText([]byte(text)); err == nil {
				if _, err := loadText(save(t, start(rules.Settings{Scene: rules.Custom, Map: m}))); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
