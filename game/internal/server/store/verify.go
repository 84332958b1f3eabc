//go:build !js

package store

import (
	"cmp"
	"errors"
	"fmt"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// verify reads the whole file, read-only, and says why it cannot be used.
func verify(path string) error {
	// Opening takes the lock and reads only the two headers.
	db, openErr := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: lockWait})
	if openErr == nil {
		defer db.Close()
	} else if errors.Is(openErr, bolterrors.ErrTimeout) {
		return errLocked
	}
	file, err := openPages(path) // under the lock, so that no server is writing to it
	if err != nil {
		return err
	}
	defer file.Close()
	// The walk names a cause better than bbolt does.
	if err := cmp.Or(file.check(), openErr); err != nil {
		return err
	}
	return db.View(func(tx *bbolt.Tx) error {
		var first error
		for err := range tx.Check() {
			first = cmp.Or(first, err)
		}
		if first != nil {
			return damaged(fmt.Errorf("%.200w", first))
		}
		return checkContents(tx)
	})
}

func checkContents(tx *bbolt.Tx) error {
	header, rooms := tx.Bucket(headerBucket), tx.Bucket(roomsBucket)
	if header == nil && tx.ID() <= 1 {
		return nil // its creation was interrupted: nothing has ever been committed
	} else if header == nil {
		return errForeign
	}
	found, err := getNumber(header, versionKey)
	switch {
	case err != nil:
		return err
	case found > version:
		return newer(found)
	case found < 1 || rooms == nil:
		return damaged(errors.New("its version or its list of rooms is missing"))
	}

	want, err := getNumber(header, countKey)
	if err != nil {
		return err
	}
	count := 0
	err = rooms.ForEach(func(room, record []byte) error {
		count++
		if rooms.Get(room) == nil {
			return fmt.Errorf("room %.48q is missing from the index", room)
		}
		_, _, err := decodeRecord(string(room), record)
		return err
	})
	if err == nil && count != want {
		err = fmt.Errorf("it holds %d rooms and should hold %d", count, want)
	}
	if err != nil {
		return damaged(err)
	}
	return nil
}
