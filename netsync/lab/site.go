//go:build !js

package lab

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/boxfall/boxfall/netsync/lab/wasm"
)

func address() (exported, query string) { return "", "" }
func setAddress(string)                 {}

//go:embed site.html
var pageSource string

// mark is in every page that exportSite writes, which is how it knows its own.
const mark = `<meta name="generator" content="netsync/lab">`

// exportSite compiles the running program for a browser, and writes a page that starts
// it with those arguments. It needs the go command, and to be run in the program's module.
func exportSite(dir, title string, args []string, experiment string) error {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Path == "command-line-arguments" {
		return errors.New("export: run the program by its package, as in 'go run .', and not by its files")
	}
	index := filepath.Join(dir, "index.html")
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		if page, _ := os.ReadFile(index); !bytes.Contains(page, []byte(mark)) {
			return fmt.Errorf("export: %s holds files that are no lab's; choose a new or an empty folder", dir)
		}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("export: %w", err)
	}
	program, loader, err := wasm.Build(info.Path)
	if err != nil {
		return fmt.Errorf("export: compile %s for a browser, which needs Go and this module's source: %w", info.Path, err)
	}
	var page bytes.Buffer
	err = template.Must(template.New("page").Parse(pageSource)).Execute(&page, struct {
		Title, Experiment string
		Args              []string
	}{title, experiment, args[1:]})
	return cmp.Or(err, os.MkdirAll(dir, 0o777),
		os.WriteFile(index, page.Bytes(), 0o666),
		os.WriteFile(filepath.Join(dir, "lab.wasm.gz"), program, 0o666),
		os.WriteFile(filepath.Join(dir, "wasm_exec.js"), loader, 0o666))
}
