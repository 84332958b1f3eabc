// Package folder writes a set of files into a directory without harming what
// is already there.
//
// A file is replaced only if an earlier run wrote it and nobody has changed it
// since, which a hidden list of checksums tells. New contents gather in files
// that have no name, and take their places only once all are complete, so
// that a run that fails or is killed leaves the directory as it was.
package folder

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Folder is a directory in which a fixed set of files is being written.
type Folder struct {
	dir    string
	names  []string
	drafts map[string]*os.File
}

// Open makes the directory if need be, and checks at once that each of the
// named files can be written, so that a long run does not fail at its end.
func Open(dir string, names ...string) (*Folder, error) {
	f := &Folder{dir: dir, names: names, drafts: make(map[string]*os.File)}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, f.unwritable(err)
	}
	if _, err := f.claim(); err != nil {
		return nil, err
	}
	for _, name := range names {
		draft, err := os.CreateTemp(dir, ".draft-*")
		if err != nil {
			f.Close()
			return nil, f.unwritable(err)
		}
		// An open file outlives its name, and then vanishes with the process.
		// Windows refuses this, and leaves the job to Close.
		_ = os.Remove(draft.Name())
		f.drafts[name] = draft
	}
	return f, nil
}

// Writer returns the writer for one of the files named to Open.
func (f *Folder) Writer(name string) io.Writer { return f.drafts[name] }

// Reader returns what has been written to one of the files so far.
func (f *Folder) Reader(name string) io.Reader {
	return io.NewSectionReader(f.drafts[name], 0, 1<<62)
}

// Commit puts every file in its place.
func (f *Folder) Commit() error {
	known, err := f.claim() // again: a file may have appeared since Open
	if err != nil {
		return err
	}
	fresh := make(ledger)
	for _, name := range f.names {
		sum, err := checksum(f.Reader(name))
		if err != nil {
			return f.unwritable(err)
		}
		fresh[name] = []string{sum}
		known[name] = append(known[name], sum)
	}
	// Until the last file is in place the ledger owns the old contents and the
	// new, so that the next run can replace whichever a crash leaves.
	if err := f.place(ledgerName, known.encode()); err != nil {
		return err
	}
	for _, name := range f.names {
		if err := f.place(name, f.Reader(name)); err != nil {
			return err
		}
		known[name] = fresh[name]
	}
	return f.place(ledgerName, known.encode())
}

// Close discards the drafts. Files that Commit has placed stay.
func (f *Folder) Close() {
	for _, draft := range f.drafts {
		_ = draft.Close()
		_ = os.Remove(draft.Name())
	}
}

// claim returns the ledger, or an error if a file in the way is not ours.
func (f *Folder) claim() (ledger, error) {
	known, err := readLedger(filepath.Join(f.dir, ledgerName))
	if err != nil {
		return nil, err
	}
	for _, name := range f.names {
		path := filepath.Join(f.dir, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, f.unwritable(err)
		case !info.Mode().IsRegular() || len(known[name]) == 0:
			return nil, inTheWay(path, "boxfall did not write it")
		default:
			if ours, err := known.matches(path); err != nil {
				return nil, err
			} else if !ours {
				return nil, inTheWay(path, "it has changed since boxfall wrote it")
			}
		}
	}
	return known, nil
}

// place writes a file beside its destination, then renames it in one step.
func (f *Folder) place(name string, contents io.Reader) error {
	temp, err := os.CreateTemp(f.dir, ".draft-*")
	if err != nil {
		return f.unwritable(err)
	}
	_, err = io.Copy(temp, contents)
	if err = errors.Join(err, temp.Chmod(0o644), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), filepath.Join(f.dir, name))
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return f.unwritable(err)
	}
	return nil
}

// unwritable names the directory and the cause, and not a draft's random name.
func (f *Folder) unwritable(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write to the folder %s: %w", f.dir, err)
}

func inTheWay(path, why string) error {
	return fmt.Errorf("will not overwrite %s: %s; move it, or choose another folder", path, why)
}

func checksum(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}
