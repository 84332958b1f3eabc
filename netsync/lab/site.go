//go:build !js

package lab

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/boxfall/boxfall/netsync/lab/wasm"
)

func address() (exported, query string) { return "", "" }
func setAddress(string)                 {}

// exportSite compiles the running program for a browser, and writes a page that starts
// it with those arguments. It needs the go command, and to be run in the program's module.
func exportSite(dir, title string, args []string, experiment string) error {
	index := filepath.Join(dir, "index.html")
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		if page, _ := os.ReadFile(index); !bytes.Contains(page, []byte(wasm.Mark)) {
			return fmt.Errorf("export: %s holds files that are no lab's; choose a new or an empty folder", dir)
		}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("export: %w", err)
	}
	files, err := wasm.Self()
	if err != nil {
		return fmt.Errorf("export: %w", err)
	}
	files["index.html"] = wasm.Page{Title: title, Args: args[1:], Env: map[string]string{"EXPERIMENT": experiment}}.HTML()
	err = os.MkdirAll(dir, 0o777)
	for name, content := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	return err
}
