// Package web delivers the browser client: from a server, with [Handler], or as
// a folder of static files that holds the lab, with [Export].
//
// The client itself is game/internal/ui/browser, compiled to WebAssembly. That is
// too large to commit, so "go generate" builds it into the folder built, and a
// binary embeds whatever is there: perhaps nothing. The client does not import
// this package, and so cannot come to embed itself.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"path"
	"sync"

	"github.com/boxfall/boxfall/assets"
)

//go:generate go run ./generate built

//go:embed built
var built embed.FS

const (
	wasmName   = "boxfall.wasm"
	packedName = wasmName + ".gz"
	loaderName = "wasm_exec.js"
)

// A site is every file that the page refers to, by name.
type site map[string]file

type file struct {
	data    []byte
	version string // changes whenever the data does
}

func newFile(data []byte) file {
	sum := sha256.Sum256(data)
	return file{data, hex.EncodeToString(sum[:8])}
}

// embedded is loaded on first use, so a server that no browser visits does not
// pay for it.
var embedded = sync.OnceValue(func() site { return load(built, "built") })

// load gathers the page's own files, and the client if it has been built in dir.
func load(client fs.FS, dir string) site {
	s := site{"icon.png": newFile(assets.Icon)}
	add := func(from fs.FS, dir string, names ...string) {
		for _, name := range names {
			if data, err := fs.ReadFile(from, path.Join(dir, name)); err == nil {
				s[name] = newFile(data)
			}
		}
	}
	add(assets.Web, "web", "page.css", "page.js")
	add(client, dir, packedName, loaderName)
	return s
}

func (s site) hasClient() bool {
	return len(s[packedName].data) > gzipTrailer && len(s[loaderName].data) > 0
}
