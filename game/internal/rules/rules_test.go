package rules_test

import (
	"math"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestCleanName(t *testing.T) {
	for name, want := range map[string]string{
		"  Ada \t\n Lovelace ":  "Ada Lovelace",
		"小明 Ζωή नमस्ते":         "小明 Ζωή नमस्ते",
		"علی\u200cرضا":          "علی\u200cرضا",
		"<b>&\"x\"":             "<b>&\"x\"",
		"a\x00\x1b[2Jb\xff":     "a[2Jb",
		"\u202egnp.exe":         "gnp.exe",
		"\u200d \u200b":         "",
		strings.Repeat("界", 24): strings.Repeat("界", 24),
	} {
		if got, err := rules.CleanName(name); got != want || err != nil {
			t.Errorf("CleanName(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	if _, err := rules.CleanName(strings.Repeat("a", 25)); err == nil || !strings.Contains(err.Error(), "24") {
		t.Errorf("a long name gave %v", err)
	}
}

func FuzzHello(f *testing.F) {
	f.Add(rules.Hello{Name: "Zoë", HostKey: "\x00\xff"}.Encode())
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1})
	f.Add([]byte{5, 'a'})
	f.Fuzz(func(t *testing.T, b []byte) {
		hello, err := rules.DecodeHello(b)
		if err != nil {
			return
		}
		if again, err := rules.DecodeHello(hello.Encode()); again != hello || err != nil {
			t.Fatalf("%q came back as %q, %v", hello, again, err)
		}
		name, _ := rules.CleanName(hello.Name)
		if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || utf8.RuneCountInString(name) > rules.MaxName {
			t.Fatalf("%q was cleaned to %q", hello.Name, name)
		}
	})
}

func TestValidateNamesTheSetting(t *testing.T) {
	for _, c := range []struct {
		want  string
		spoil func(*rules.Settings)
	}{
		{"scene", func(s *rules.Settings) { s.Scene = 9 }},
		{"spawn rate", func(s *rules.Settings) { s.SpawnRate = math.NaN() }},
		{"spawn rate", func(s *rules.Settings) { s.SpawnRate = -1 }},
		{"lifetime", func(s *rules.Settings) { s.Lifetime = time.Microsecond }},
		{"width", func(s *rules.Settings) { s.Width = 0 }},
	} {
		s := rules.DefaultSettings(rules.Rain)
		c.spoil(&s)
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v, want a word about the %s", s, err, c.want)
		}
	}
}

func TestSceneNames(t *testing.T) {
	for s := rules.Sandbox; s.Valid(); s++ {
		if got, err := rules.ParseScene(strings.ToUpper(s.String())); got != s || err != nil {
			t.Errorf("%v parsed as %v, %v", s, got, err)
		}
	}
	if _, err := rules.ParseScene("snow"); err == nil || !strings.Contains(err.Error(), "sandbox, pour, rain") {
		t.Errorf("an unknown scene gave %v", err)
	}
}

func TestTheGridStopsAtTheArena(t *testing.T) {
	level := rules.NewLevel(rules.Pour, rules.DefaultWidth)
	for _, p := range []rules.Vec{{X: -1, Y: 300}, {X: 1281, Y: 300}, {X: 50, Y: 681}, {X: math.NaN()}, {X: 40 << 16, Y: 300}, level.Spout} {
		if level.Buildable(rules.CellAt(p)) {
			t.Errorf("a block may go at %v", p)
		}
	}
	for _, p := range []rules.Vec{{}, {X: 1279, Y: 679}} {
		if c := rules.CellAt(p); !level.Buildable(c) || !c.Rect().Contains(p) {
			t.Errorf("no block may go at %v", p)
		}
	}
}

func TestBodyAtFollowsTheOutline(t *testing.T) {
	snap := rules.Snapshot{Bodies: []rules.Body{
		{ID: 1, Def: rules.KindSeesaw.Def(), Pose: rules.Pose{Angle: math.Pi / 2}},
		{ID: 2, Def: rules.KindBall.Def(), Pose: rules.Pose{X: 40}},
	}}
	for p, want := range map[rules.Vec]rules.ID{{Y: 150}: 1, {X: 9}: 1, {X: 11}: 2, {X: 150}: 0, {X: 66, Y: 26}: 0} {
		var got rules.ID
		if b := snap.BodyAt(p, 4); b != nil {
			got = b.ID
		}
		if got != want {
			t.Errorf("at %v: body %d, want %d", p, got, want)
		}
	}
}
