package store

import (
	"errors"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// bbolt needs a memory map and does not compile for a browser. No browser runs a
// server, but with this file the whole module still builds and vets for one.

var errBrowser = errors.New("a browser cannot keep a world file")

// A Store cannot be opened in a browser.
type Store struct{}

// Open always fails.
func Open(string) (*Store, error) { return nil, errBrowser }

// Load always fails.
func (*Store) Load(string) ([]rules.BlockState, error) { return nil, errBrowser }

// Save always fails.
func (*Store) Save(string, []rules.BlockState) error { return errBrowser }

// Close always fails.
func (*Store) Close() error { return errBrowser }
