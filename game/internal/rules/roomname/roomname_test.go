package roomname

import (
	"strings"
	"testing"
)

func TestOneSpellingForEachRoom(t *testing.T) {
	for name, want := range map[string]string{
		"":           Main,
		"  Lobby  ":  "lobby",
		"CAFE\u0301": "café",
		"Комната":    "комната",
		"箱の部屋":       "箱の部屋",
		"<b>&\"":     "<b>&\"",
	} {
		if got, err := Clean(name); got != want || err != nil {
			t.Errorf("Clean(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	for _, name := range []string{"a/b", `a\b`, "a\nb", "\xff", "a\u202eb", "..", "Metrics", strings.Repeat("é", MaxLength+1)} {
		if got, err := Clean(name); err == nil {
			t.Errorf("Clean(%q) = %q", name, got)
		}
	}
}

// A client cleans a name and the server cleans it again; they must agree.
func FuzzCleanIsStable(f *testing.F) {
	f.Add(" İstanbul ")
	f.Add("CAFE\u0301")
	f.Fuzz(func(t *testing.T, name string) {
		once, err := Clean(name)
		if err != nil {
			return
		}
		if twice, err := Clean(once); twice != once || err != nil {
			t.Errorf("%q became %q, then %q, %v", name, once, twice, err)
		}
	})
}
