package folder

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// draft opens dir and writes text to a.txt, without committing it.
func draft(t *testing.T, dir, text string) *Folder {
	t.Helper()
	f, err := Open(dir, "a.txt")
	must(t, err)
	t.Cleanup(f.Close)
	_, err = io.WriteString(f.Writer("a.txt"), text)
	must(t, err)
	return f
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := make(map[string]string)
	for _, e := range entries {
		text, err := os.ReadFile(filepath.Join(dir, e.Name()))
		must(t, err)
		files[e.Name()] = string(text)
	}
	return files
}

func TestOwnFilesAreReplacedAndOthersLeftAlone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	must(t, draft(t, dir, "first").Commit())
	must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("mine"), 0o600))
	must(t, draft(t, dir, "second").Commit())
	if got := contents(t, dir); got["a.txt"] != "second" || got["notes.txt"] != "mine" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestFilesOfOthersAreRefused(t *testing.T) {
	for _, c := range []struct {
		name, file, want string
		written          bool
	}{
		{"foreign", "a.txt", "did not write it", false},
		{"edited", "a.txt", "has changed", true},
		{"foreign ledger", ledgerName, "did not write it", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			if c.written {
				must(t, draft(t, dir, "ours").Commit())
			}
			must(t, os.WriteFile(filepath.Join(dir, c.file), []byte("precious"), 0o600))
			before := contents(t, dir)
			_, err := Open(dir, "a.txt")
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.file) {
				t.Errorf("got %v, want the file's name and %q", err, c.want)
			}
			if !maps.Equal(before, contents(t, dir)) {
				t.Error("the folder changed")
			}
		})
	}
}

func TestAFileThatAppearsDuringTheRunIsKept(t *testing.T) {
	dir := t.TempDir()
	f := draft(t, dir, "ours")
	must(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("precious"), 0o600))
	if err := f.Commit(); err == nil || contents(t, dir)["a.txt"] != "precious" {
		t.Errorf("Commit returned %v and left %q", err, contents(t, dir))
	}
}

func TestNothingShowsBeforeCommit(t *testing.T) {
	dir := t.TempDir()
	f := draft(t, dir, "half")
	if runtime.GOOS == "windows" {
		f.Close()
	}
	if got := contents(t, dir); len(got) != 0 {
		t.Errorf("a run killed now would leave %q", got)
	}
}

func TestAnUnwritableFolderIsNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	_, err := Open(filepath.Join(file, "out"), "a.txt")
	if err == nil || !strings.Contains(err.Error(), "cannot write to the folder "+file) {
		t.Errorf("got %v", err)
	}
}

func TestAFolderOfVersion1IsRecognised(t *testing.T) {
	dir := t.TempDir()
	sample, err := os.ReadFile("testdata/ledger-v1")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, ledgerName), sample, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("old"), 0o600))
	must(t, draft(t, dir, "new").Commit())
	if got := contents(t, dir)["a.txt"]; got != "new" {
		t.Errorf("a.txt holds %q", got)
	}
}
