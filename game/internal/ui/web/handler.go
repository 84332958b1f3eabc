package web

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules/roomname"
)

// filesPath has a slash inside it, as no room's name has, so that a room may be
// called anything: "client" and "page.js" too.
const filesPath = "/client/"

// The system's own table is not asked: on Windows it often calls scripts text.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".gz":   "application/gzip",
	".js":   "text/javascript; charset=utf-8",
	".png":  "image/png",
	".wasm": "application/wasm",
}

// Handler serves the game's page at / and /ROOM, and the files that it needs.
// The page shows its password field from the start if askPassword is set.
func Handler(askPassword bool) http.Handler { return handler{embedded, askPassword} }

type handler struct {
	site        func() site
	askPassword bool
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if name, ok := strings.CutPrefix(r.URL.Path, filesPath); ok && name != "" {
		h.serveFile(w, r, name)
	} else {
		h.servePage(w, r)
	}
}

func (h handler) servePage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache") // it is what names the current files
	p := page{site: h.site(), base: filesPath, Wasm: wasmName, Password: h.askPassword}
	var err error
	if p.Room, err = roomname.Clean(strings.Trim(r.URL.Path, "/")); err != nil {
		p.BadRoom = err.Error()
		w.WriteHeader(http.StatusNotFound)
	}
	_ = p.write(w) // it fails only if the visitor has left
}

func (h handler) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	f, ok := h.site()[storedName(name)]
	if !ok {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Cache-Control", "no-cache")
	if r.URL.Query().Get("v") == f.version {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	header.Add("Vary", "Accept-Encoding")
	isScript := path.Ext(name) == ".js"
	if name == wasmName && !acceptsGzip(r) {
		serveUnpacked(w, f)
		return
	}
	if acceptsGzip(r) && (name == wasmName || isScript) {
		if isScript {
			f = f.packed()
		}
		header.Set("Content-Encoding", "gzip")
		header.Set("Content-Length", strconv.Itoa(len(f.data))) // ServeContent omits it once encoded
	}
	header.Set("ETag", strconv.Quote(f.version))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(f.data))
}

// packed returns a small file, gzipped. The program is stored so.
func (f file) packed() file {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	_, _ = packer.Write(f.data) // to memory, which cannot fail
	_ = packer.Close()
	return newFile(out.Bytes())
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(strings.ToLower(r.Header.Get("Accept-Encoding")), ",") {
		coding, weight, weighted := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if coding == "gzip" {
			q, _ := strconv.ParseFloat(weight, 64)
			return !weighted || q > 0
		}
	}
	return false
}

// serveUnpacked is for tools such as curl. Every browser takes gzip.
func serveUnpacked(w http.ResponseWriter, f file) {
	unpacked, err := gzip.NewReader(bytes.NewReader(f.data))
	if err != nil {
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, "the browser client in this build is damaged", http.StatusInternalServerError)
		return
	}
	_, _ = io.Copy(w, unpacked) // it fails only if the visitor has left
}
