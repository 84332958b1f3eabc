package web

import (
	"errors"
	"maps"
	"slices"

	"github.com/boxfall/boxfall/game/internal/recording/folder"
)

const indexName = "index.html"

var errNoClient = errors.New("this binary was built without the browser client; use a release archive, or run 'go generate ./...' in a checkout and build again")

// Export writes the lab into dir as a static site. The experiment, a permalink's
// query, is what the page runs where its link says nothing else. Export replaces
// no file but those that an earlier export wrote.
func Export(dir, experiment string) error { return embedded().export(dir, experiment) }

func (s site) export(dir, experiment string) error {
	if !s.hasClient() {
		return errNoClient
	}
	// The index is placed last, once all that it links to is there.
	out, err := folder.Open(dir, append(slices.Sorted(maps.Keys(s)), indexName)...)
	if err != nil {
		return err
	}
	defer out.Close()
	for name, f := range s {
		if _, err := out.Writer(name).Write(f.data); err != nil {
			return err
		}
	}
	// A plain file server compresses nothing, so the page unpacks the client itself.
	index := page{site: s, Wasm: packedName, Lab: true, Experiment: experiment}
	if err := index.write(out.Writer(indexName)); err != nil {
		return err
	}
	return out.Commit()
}
