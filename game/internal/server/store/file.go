//go:build !js

package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// lockWait covers a restart in which the old process has not quite gone.
const lockWait = 500 * time.Millisecond

// The file has two buckets. "boxfall" holds the format's version and the number
// of saved rooms, and "rooms" holds their records.
var (
	headerBucket = []byte("boxfall")
	versionKey   = []byte("version")
	countKey     = []byte("rooms")
	roomsBucket  = []byte("rooms")
)

var (
	errForeign = errors.New("it is not a Boxfall world")
	errDamaged = errors.New("it is damaged")
	errLocked  = errors.New("it is locked by another process, such as a running server")
)

func damaged(cause error) error { return fmt.Errorf("%w: %w", errDamaged, cause) }

// A boltFile is a world in a file. Its lock holds every room.
type boltFile struct{ db *bbolt.DB }

// openFile opens a world file, and creates it if it is missing or empty. A file that
// is damaged, foreign, newer or locked is refused without being written to.
func openFile(path string) (Store, error) {
	s, err := open(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errLocked
	}
	if errors.Is(err, errDamaged) {
		err = fmt.Errorf("%w; 'boxfall copy-world %s --to NEW-FILE' recovers the rooms that are whole", err, path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the world file %s: %w", path, err)
	}
	return s, nil
}

func open(path string) (*boltFile, error) {
	_, absent := os.Lstat(path)
	info, err := os.Stat(path)
	fresh := errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if !fresh {
		if err := verify(path); err != nil {
			return nil, err
		}
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockWait})
	if err == nil {
		if err = initialise(db); err == nil {
			return &boltFile{db}, nil
		}
		_ = db.Close()
	}
	// Half a new file would be refused as damaged from then on, so the path is put
	// back as it was. A file that is locked is another server's.
	if fresh && !errors.Is(err, bolterrors.ErrTimeout) {
		if _ = os.Truncate(path, 0); absent != nil {
			_ = os.Remove(path)
		}
	}
	return nil, err
}

// initialise gives a new file its buckets. It does not write to an old one, which
// must open on a full disk too.
func initialise(db *bbolt.DB) error {
	fresh := false
	err := db.View(func(tx *bbolt.Tx) error {
		fresh = tx.Bucket(headerBucket) == nil
		return nil
	})
	if err != nil || !fresh {
		return err
	}
	return db.Update(func(tx *bbolt.Tx) error {
		header, err := tx.CreateBucket(headerBucket)
		if err != nil {
			return err
		}
		_, err = tx.CreateBucket(roomsBucket)
		return errors.Join(err, putNumber(header, versionKey, version), putNumber(header, countKey, 0))
	})
}

func putNumber(b *bbolt.Bucket, key []byte, n int) error {
	return b.Put(key, []byte(strconv.Itoa(n)))
}

func getNumber(b *bbolt.Bucket, key []byte) (int, error) {
	n, err := strconv.Atoi(string(b.Get(key)))
	if err != nil {
		return 0, damaged(fmt.Errorf("its %q entry is unreadable", key))
	}
	return n, nil
}

func (f *boltFile) Hold(room string) (saved rules.SavedRoom, err error) {
	err = f.db.View(func(tx *bbolt.Tx) error {
		saved, _, err = decodeRecord(room, tx.Bucket(roomsBucket).Get([]byte(room)))
		return err
	})
	return saved, err
}

func (f *boltFile) Save(room string, saved rules.SavedRoom) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // bbolt panics on a file that is damaged under it
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	record, err := encodeRecord(room, saved)
	if err != nil {
		return err
	}
	return f.db.Update(func(tx *bbolt.Tx) error {
		header, rooms, key := tx.Bucket(headerBucket), tx.Bucket(roomsBucket), []byte(room)
		count, err := getNumber(header, countKey)
		if err != nil {
			return err
		}
		if rooms.Get(key) != nil {
			count--
		}
		if record == nil {
			return errors.Join(rooms.Delete(key), putNumber(header, countKey, count))
		}
		if count >= MaxRooms {
			return ErrTooManyRooms
		}
		return errors.Join(rooms.Put(key, record), putNumber(header, countKey, count+1), putNumber(header, versionKey, version))
	})
}

func (f *boltFile) Check(string) error        { return nil }
func (f *boltFile) Release(string)            {}
func (f *boltFile) HeldElsewhere(string) bool { return false }
func (f *boltFile) Close() error              { return f.db.Close() }
