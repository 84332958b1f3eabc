package typed

import (
	"strings"
	"testing"
	"time"
)

func TestTimesAsPeopleTypeThem(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	for text, want := range map[string]time.Duration{
		"10": 10 * s, "0": 0, "1.5": 1500 * ms, "1,5": 1500 * ms, "5 s": 5 * s, " 5\u00a0S ": 5 * s, "5 seconds": 5 * s,
		"2 min": 120 * s, "1m30s": 90 * s, "1 m 30 s": 90 * s, "250MS": 250 * ms, "700µs": 700 * time.Microsecond, "-5": -5 * s,
		"0:10": 10 * s, "00:10.5": 10500 * ms, "90:00": 90 * time.Minute, "1:02:03": 3723 * s,
	} {
		if got, err := Duration(text); got != want || err != nil {
			t.Errorf("Duration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "s", "soon", "1 0", "1m30", "0:75", "1:5", "1,000", "NaN", "99999999999 h"} {
		if got, err := Duration(text); err == nil {
			t.Errorf("Duration(%q) = %v, want an error", text, got)
		}
	}
	for text, want := range map[string]time.Duration{"200": 200 * ms, "200 ms": 200 * ms, "0.2s": 200 * ms, "0,200 s": 200 * ms, "0": 0} {
		if got, err := Delay(text); got != want || err != nil {
			t.Errorf("Delay(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	if _, err := Delay("0.2"); err == nil || !strings.Contains(err.Error(), "0.2s or 0.2ms") {
		t.Errorf("a delay that could be in either unit got %v", err)
	}
}

func TestLossAsPeopleTypeIt(t *testing.T) {
	for text, want := range map[string]float64{"5%": 0.05, "5 %": 0.05, "0.05": 0.05, "0,7%": 0.007, "0": 0, "1%": 0.01, "100%": 1, "1": 1, "1.0": 1} {
		got, warning, err := Loss(text)
		if bareOne := want == 1 && text != "100%"; got != want || err != nil || (warning != "") != bareOne {
			t.Errorf("Loss(%q) = %v, %q, %v; want %v", text, got, warning, err, want)
		}
	}
	for text, want := range map[string]string{"5": "did you mean 5%?", "101%": "0 to 100%", "-1": "0 to 100%", "NaN": "0 to 100%", "%": "0 to 100%"} {
		if _, _, err := Loss(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Loss(%q) = %v, want an error with %q", text, err, want)
		}
	}
}
