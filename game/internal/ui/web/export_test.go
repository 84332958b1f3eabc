package web

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAnExportWorksInAnyFolderOfASite(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "posts", "lab")
	must(t, siteWith(t, "old").export(dir, "seed=1"))
	must(t, siteWith(t, "new").export(dir, "seed=2")) // it may replace itself

	files := http.FileServer(http.Dir(root))
	page := get(files, "/posts/lab/").Body.String()
	if !strings.Contains(page, `data-lab="seed=2"`) || len(links(page)) < 5 {
		t.Fatalf("the index is not the second export's:\n%s", page)
	}
	for _, link := range links(page) {
		if w := get(files, "/posts/lab/"+link); w.Code != http.StatusOK {
			t.Errorf("%s: status %d", link, w.Code)
		}
	}
}

func TestAnExportOverwritesNoForeignFile(t *testing.T) {
	dir := t.TempDir()
	index := filepath.Join(dir, indexName)
	must(t, os.WriteFile(index, []byte("my blog"), 0o666))
	if err := siteWith(t, "program").export(dir, ""); err == nil || !strings.Contains(err.Error(), index) {
		t.Errorf("got %v, want an error that names %s", err, index)
	}
	entries, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(index); string(text) != "my blog" || len(entries) != 1 {
		t.Errorf("the folder now holds %v, and the index %q", entries, text)
	}
}

func TestAnExportWithoutTheClientSaysHowToGetIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "lab")
	if err := load(fstest.MapFS{}, ".").export(dir, ""); err == nil || !strings.Contains(err.Error(), "go generate ./...") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder was made all the same: %v", err)
	}
}
