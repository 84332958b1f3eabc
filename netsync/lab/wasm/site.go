package wasm

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"path"
	"runtime/debug"
	"time"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

// Self compiles the running program for a browser, and returns by name the files that a
// [Page] loads. It needs the go command, and to be run in the program's module.
func Self() (map[string][]byte, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Path == "command-line-arguments" {
		return nil, errors.New("run the program by its package, as in 'go run .', and not by its files")
	}
	program, loader, err := Build(info.Path)
	if err != nil {
		return nil, fmt.Errorf("compile %s for a browser, which needs Go and this module's source: %w", info.Path, err)
	}
	return map[string][]byte{"program.wasm.gz": program, "wasm_exec.js": loader}, nil
}

// A Page starts the program in a browser.
type Page struct {
	Title string
	Args  []string          // for os.Args[1:]
	Env   map[string]string // for os.Getenv
}

// Mark is in every Page, so that a program can tell a folder that it has written.
const Mark = `<meta name="generator" content="netsync/lab">`

// HTML returns the page, which goes beside the files from [Self].
func (p Page) HTML() []byte {
	var html bytes.Buffer
	_ = page.Execute(&html, p) // strings cannot fail it
	return html.Bytes()
}

// Handler compiles the running program as [Self] does, and serves it. Any path but those
// of its files gets the page for that request.
func Handler(pageFor func(*http.Request) Page) (http.Handler, error) {
	files, err := Self()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		content, isFile := files[name]
		if !isFile {
			name, content = "index.html", pageFor(r).HTML()
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	}), err
}
