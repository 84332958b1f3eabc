package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	ledgerName    = ".boxfall-record"
	ledgerHeading = "# Files written by boxfall record, version 1\n"
	maxLedgerSize = 1 << 20
)

// A ledger holds, for each file's name, the checksums that mark it as ours. On
// disk it is a heading, then lines in the format of sha256sum.
type ledger map[string][]string

func readLedger(path string) (ledger, error) {
	known := make(ledger)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return known, nil
	} else if err != nil {
		return nil, err
	}
	var text []byte
	if info.Mode().IsRegular() && info.Size() <= maxLedgerSize {
		if text, err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	lines, ok := strings.CutPrefix(string(text), ledgerHeading)
	if !ok {
		return nil, inTheWay(path, "this version of boxfall did not write it")
	}
	for line := range strings.Lines(lines) {
		if sum, name, ok := strings.Cut(strings.TrimSpace(line), "  "); ok {
			known[name] = append(known[name], sum)
		}
	}
	return known, nil
}

// matches reports whether the file at path is as it was written.
func (l ledger) matches(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	sum, err := checksum(file)
	return slices.Contains(l[filepath.Base(path)], sum), errors.Join(err, file.Close())
}

func (l ledger) encode() io.Reader {
	text := bytes.NewBufferString(ledgerHeading)
	for _, name := range slices.Sorted(maps.Keys(l)) {
		for _, sum := range l[name] {
			fmt.Fprintf(text, "%s  %s\n", sum, name)
		}
	}
	return text
}
