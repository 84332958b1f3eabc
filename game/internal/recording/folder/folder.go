// Package folder writes a set of files into a directory without harming what
// is already there.
//
// A file is replaced only if an earlier run wrote it and nobody has changed it
// since. The ledger tells: a hidden file with a heading, then lines in the format
// of sha256sum. New contents gather in drafts that have no name, and take their
// places only once all are complete, so a run that is killed leaves nothing.
package folder

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	ledgerName    = ".boxfall-record"
	ledgerHeading = "# Files written by boxfall record, version 1"
	maxLedgerSize = 1 << 20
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
	if _, err := f.check(); err != nil {
		return nil, err
	}
	for _, name := range names {
		draft, err := os.CreateTemp(dir, ".draft-*")
		if err != nil {
			f.Close()
			return nil, f.unwritable(err)
		}
		_ = os.Remove(draft.Name()) // Windows refuses while it is open, so Close tries again
		f.drafts[name] = draft
	}
	return f, nil
}

// Writer returns the writer for one of the files named to Open.
func (f *Folder) Writer(name string) io.Writer { return f.drafts[name] }

// Reader returns what has been written to one of the files so far.
func (f *Folder) Reader(name string) io.Reader { return io.NewSectionReader(f.drafts[name], 0, 1<<62) }

// Size returns how many bytes that is.
func (f *Folder) Size(name string) int64 {
	size, _ := f.drafts[name].Seek(0, io.SeekCurrent) // a draft that fails here fails Commit too
	return size
}

// Commit puts every file in its place. The ledger goes first, and lists the old
// contents and the new, so that the next run can replace whichever a crash leaves.
func (f *Folder) Commit() error {
	ledger, err := f.check() // again: a file may have appeared since Open
	for _, name := range f.names {
		line, unread := entry(name, f.Reader(name))
		ledger, err = append(ledger, line), errors.Join(err, unread)
	}
	if err == nil {
		slices.Sort(ledger[1:])
		err = f.place(ledgerName, strings.NewReader(strings.Join(slices.Compact(ledger), "\n")+"\n"))
	}
	for i := 0; err == nil && i < len(f.names); i++ {
		err = f.place(f.names[i], f.Reader(f.names[i]))
	}
	return err
}

// Close discards the drafts. Files that Commit has placed stay.
func (f *Folder) Close() {
	for _, draft := range f.drafts {
		_ = draft.Close()
		_ = os.Remove(draft.Name())
	}
}

// check returns the ledger's lines that still hold, or an error if a file in the
// way is not ours.
func (f *Folder) check() ([]string, error) {
	ledger := []string{ledgerHeading}
	err := f.read(ledgerName, func(r io.Reader) string {
		text, err := io.ReadAll(io.LimitReader(r, maxLedgerSize))
		if ledger = strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n"); err != nil || ledger[0] != ledgerHeading {
			return "this version of boxfall did not write it"
		}
		return ""
	})
	for i := 0; err == nil && i < len(f.names); i++ {
		name, present := f.names[i], ""
		listed := func(line string) bool { return strings.HasSuffix(line, "  "+name) }
		err = f.read(name, func(r io.Reader) string {
			if !slices.ContainsFunc(ledger, listed) {
				return "boxfall did not write it"
			} else if present, _ = entry(name, r); !slices.Contains(ledger, present) {
				return "it has changed since boxfall wrote it"
			}
			return ""
		})
		ledger = slices.DeleteFunc(ledger, func(line string) bool { return listed(line) && line != present })
	}
	return ledger, err
}

// read shows a file, if there is one, to object, which says why it is not ours.
func (f *Folder) read(name string, object func(io.Reader) string) error {
	path, why := filepath.Join(f.dir, name), "boxfall did not write it"
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return f.unwritable(err)
	} else if info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if why = object(file); why == "" {
			return nil
		}
	}
	return fmt.Errorf("will not overwrite %s: %s; move it, or choose another folder", path, why)
}

// entry returns a file's line in the ledger.
func entry(name string, contents io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, contents)
	return fmt.Sprintf("%x  %s", hash.Sum(nil), name), err
}

// place writes a file beside its destination, then renames it in one step.
func (f *Folder) place(name string, contents io.Reader) error {
	// Not CreateTemp, whose files are private whatever the umask says.
	temp, err := os.OpenFile(filepath.Join(f.dir, ".draft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return f.unwritable(err)
	}
	_, err = io.Copy(temp, contents)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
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
