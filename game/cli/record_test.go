//go:build !js

package cli

import (
	"bytes"
	"encoding/json"
	"html"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const sampleReplay = "../internal/recording/replay/testdata/player-v1.boxfall"

func readRecorded(t *testing.T, dir, name string) []byte {
	t.Helper()
	contents, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return contents
}

func TestTheCommandInAReportMakesItAgain(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	status, stdout, stderr := boxfall(t, "record", "--out", first, "--duration", "2s", "--size", "400", "--fps", "5",
		"--modes", "smooth,OFF", "--net", "mobile", "--loss", "0.03", "--seed", "9", "--lifetime", "1s")
	if status != exitOK || stderr != "" || !strings.Contains(stdout, filepath.Join(first, "index.html")) {
		t.Fatalf("status %d: %s%s", status, stdout, stderr)
	}
	var summary struct{ Command string }
	must(t, json.Unmarshal(readRecorded(t, first, "summary.json"), &summary))
	if status, _, stderr := boxfall(t, append(strings.Fields(summary.Command)[1:], "--out", second)...); status != exitOK {
		t.Fatalf("%s: %s", summary.Command, stderr)
	}
	page := readRecorded(t, first, "index.html")
	if !bytes.Equal(page, readRecorded(t, second, "index.html")) || !bytes.Contains(page, []byte(summary.Command)) {
		t.Errorf("%q is not in the report, or makes another", summary.Command)
	}
	for _, link := range regexp.MustCompile(`(?:src|href)="(.{5})`).FindAllSubmatch(page, -1) {
		if string(link[1]) != "data:" {
			t.Errorf("the report needs something outside itself: %s", link[0])
		}
	}
}

func TestRecordSyncComparesOneModeWithOff(t *testing.T) {
	dir := t.TempDir()
	if status, _, stderr := boxfall(t, "record", "--out", dir, "--sync", "snap", "--duration", "200ms", "--size", "400"); status != exitOK {
		t.Fatalf("status %d: %s", status, stderr)
	}
	var summary struct{ Modes map[string]json.RawMessage }
	must(t, json.Unmarshal(readRecorded(t, dir, "summary.json"), &summary))
	if m := summary.Modes; len(m) != 2 || m["off"] == nil || m["snap"] == nil {
		t.Errorf("it compared %s", m)
	}
}

func TestRecordFromAReplayThatWasCutShort(t *testing.T) {
	whole, err := os.ReadFile(sampleReplay)
	must(t, err)
	dir := t.TempDir()
	cut := filepath.Join(dir, "it's a & b.boxfall")
	must(t, os.WriteFile(cut, whole[:len(whole)/2], 0o600))
	status, _, stderr := boxfall(t, "record", "--out", dir, "--from", cut, "--size", "400", "--fps", "5")
	if status != exitOK || !strings.Contains(stderr, "cut short") {
		t.Fatalf("status %d: %s", status, stderr)
	}
	page := string(readRecorded(t, dir, "index.html"))
	if strings.Contains(page, "a & b") || !strings.Contains(html.UnescapeString(page), `it'\''s a & b.boxfall'`) {
		t.Error("the file's name is not quoted for a shell and escaped for the page")
	}
}

func TestAFileNameInOutGivesThatFile(t *testing.T) {
	still := filepath.Join(t.TempDir(), "slide.png")
	for range 2 { // the second replaces the first
		if status, _, stderr := boxfall(t, "record", "--out", still, "--start", "1.5s", "--sync", "snap", "--size", "400"); status != exitOK {
			t.Fatalf("status %d: %s", status, stderr)
		}
	}
	if picture, err := png.DecodeConfig(bytes.NewReader(readRecorded(t, filepath.Dir(still), "slide.png"))); err != nil || picture.Width != 400 {
		t.Errorf("got %+v, %v", picture, err)
	}
}

func TestRecordRefuses(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "index.html")
	must(t, os.WriteFile(mine, []byte("my own page"), 0o600))
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{exitUsage, "--out DIR", []string{"--out", ""}},
		{exitUsage, "--start and --duration", []string{"--duration", "1h"}},
		{exitUsage, `unknown sync mode "fast"`, []string{"--modes", "off,fast"}},
		{exitUsage, `unknown format "avi"`, []string{"--format", "gif,avi"}},
		{exitUsage, "one network or two", []string{"--net", "lan,wifi,awful"}},
		{exitUsage, "needs a replay", []string{"--modes", "recorded"}},
		{exitUsage, "is one mp4 file", []string{"--out", filepath.Join(dir, "clip.MP4"), "--format", "gif"}},
		{exitUsage, "the limit is", []string{"--scene", "rain", "--spawn-rate", "400"}},
		{exitUsage, "--size must be like", []string{"--size", "big"}},
		{exitUsage, "--scene does not go with --from", []string{"--from", sampleReplay, "--scene", "rain"}},
		{exitUsage, "too little to record from 1m on", []string{"--from", sampleReplay, "--start", "1m"}},
		{exitFailure, "not a Boxfall replay", []string{"--from", mine}},
		{exitFailure, "cannot write to the folder", []string{"--out", filepath.Join(mine, "out")}},
		{exitFailure, "will not overwrite " + mine, nil},
	} {
		status, _, stderr := boxfall(t, append([]string{"record", "--out", dir}, c.args...)...)
		if status != c.status || !strings.Contains(stderr, c.want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%q: status %d and %q, want %d and %q", c.args, status, stderr, c.status, c.want)
		}
	}
	if got := string(readRecorded(t, dir, "index.html")); got != "my own page" {
		t.Errorf("the page is now %q", got)
	}
}
