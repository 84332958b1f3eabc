package web

import (
	"encoding/binary"
	"html/template"
	"io"

	"github.com/boxfall/boxfall/assets"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
)

// gzipTrailer is the size of what ends a gzip file: its length when unpacked.
const gzipTrailer = 4

// A page is what page.html is filled in with. The template escapes every field,
// which is what keeps a room's name text.
type page struct {
	site site
	base string // what comes before a file's name in a link
	Wasm string // the name under which to fetch the client

	Room     string
	BadRoom  string // why the path names no room
	Password bool   // ask for one

	Lab        bool
	Experiment string // the query that stands where a link says nothing
}

var pageTemplate = template.Must(template.ParseFS(assets.Web, "web/page.html"))

func (p page) write(w io.Writer) error { return pageTemplate.Execute(w, p) }

// Link returns a URL that changes with the file, and so can be cached for ever.
func (p page) Link(name string) string {
	return p.base + name + "?v=" + p.site[storedName(name)].version
}

// storedName returns the name of the file that answers for this one.
func storedName(name string) string {
	if name == wasmName {
		return packedName
	}
	return name
}

// Runs reports whether the page starts the client.
func (p page) Runs() bool { return p.site.hasClient() && p.BadRoom == "" }

// PackedSize and Size let the page show its progress, which the response's own
// length does not once it is compressed.
func (p page) PackedSize() int { return len(p.site[packedName].data) }

func (p page) Size() uint32 {
	return binary.LittleEndian.Uint32(p.site[packedName].data[p.PackedSize()-gzipTrailer:])
}

func (page) MaxName() int { return rules.MaxName }

// FreshRooms are the names that the New room button fills in, one after another.
func (page) FreshRooms() (names string) {
	for range 20 {
		names += " " + roomname.Fresh()
	}
	return names[1:]
}
