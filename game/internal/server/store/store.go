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

const (
	version = 1

	// lockWait covers a restart in which the old process has not quite gone.
	lockWait = 500 * time.Millisecond
)

var (
	headerBucket = []byte("boxfall")
	versionKey   = []byte("version")
	countKey     = []byte("rooms")
	roomsBucket  = []byte("rooms")
)

var (
	errForeign = errors.New("it is not a Boxfall world")
	errLocked  = errors.New("it is locked by another process, such as a running server")
)

func damaged(cause error) error { return fmt.Errorf("it is damaged: %w", cause) }

// A Store is an open world file. It is safe for concurrent use.
type Store struct{ db *bbolt.DB }

// Open opens a world file, and creates it if it is missing or empty. A file that
// is damaged, foreign, newer or locked is refused without being written to.
func Open(path string) (*Store, error) {
	s, err := open(path)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errLocked
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the world file %s: %w", path, err)
	}
	return s, nil
}

func open(path string) (*Store, error) {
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
			return &Store{db}, nil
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

// Load returns a room's blocks; none, if it has never been saved.
func (s *Store) Load(room string) (blocks []rules.BlockState, err error) {
	err = s.db.View(func(tx *bbolt.Tx) error {
		if record := tx.Bucket(roomsBucket).Get([]byte(room)); record != nil {
			blocks, err = decodeRecord(room, record)
		}
		return err
	})
	return blocks, err
}

// Save replaces a room's blocks. Once it returns nil they are on the disk. If it
// fails, the room is as it was.
func (s *Store) Save(room string, blocks []rules.BlockState) error {
	return s.db.Update(func(tx *bbolt.Tx) error {
		header, rooms, key := tx.Bucket(headerBucket), tx.Bucket(roomsBucket), []byte(room)
		count, err := getNumber(header, countKey)
		if err != nil {
			return err
		}
		if rooms.Get(key) != nil {
			count--
		}
		if len(blocks) == 0 {
			return errors.Join(rooms.Delete(key), putNumber(header, countKey, count))
		}
		if count >= MaxRooms {
			return ErrTooManyRooms
		}
		return errors.Join(rooms.Put(key, encodeRecord(room, blocks)), putNumber(header, countKey, count+1))
	})
}

// Close releases the file and its lock.
func (s *Store) Close() error { return s.db.Close() }
