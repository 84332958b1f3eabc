//go:build !js

package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const samplePath = "testdata/world-v1.db"

// sampleRooms is what the sample file holds: enough rooms to need a branch page.
func sampleRooms() map[string][]rules.BlockState {
	rooms := map[string][]rules.BlockState{
		"main": {{Cell: rules.Cell{X: 3, Y: 16}, Health: 3}, {Cell: rules.Cell{X: 4, Y: 16}, Health: 1}},
		"箱":    {{Cell: rules.Cell{X: 700}, Health: 2}},
	}
	for i := range 6 {
		name := fmt.Sprint("wall ", i)
		for x := range int16(200) {
			rooms[name] = append(rooms[name], rules.BlockState{Cell: rules.Cell{X: x, Y: int16(i)}, Health: 3})
		}
	}
	return rooms
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(samplePath)
	must(t, err)
	return data
}

func write(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "world.db")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func checkRooms(t *testing.T, s *Store, want map[string][]rules.BlockState) {
	t.Helper()
	for room, blocks := range want {
		if got, err := s.Load(room); err != nil || !slices.Equal(got, blocks) {
			t.Fatalf("room %q: got %v, %v; want %v", room, got, err, blocks)
		}
	}
}

func TestRoomsComeBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.db")
	s, err := Open(path)
	must(t, err)
	rooms := sampleRooms()
	for _, room := range slices.Sorted(maps.Keys(rooms)) {
		must(t, s.Save(room, rooms[room]))
	}
	rooms["wall 0"], rooms["never built"], rooms["main"] = nil, nil, rooms["main"][:1]
	for _, room := range []string{"wall 0", "never built", "main"} {
		must(t, s.Save(room, rooms[room]))
	}
	must(t, s.Close())

	s, err = Open(path)
	must(t, err)
	defer s.Close()
	checkRooms(t, s, rooms)
}

func TestTheSampleOfFormat1Opens(t *testing.T) {
	s, err := Open(write(t, sample(t)))
	must(t, err)
	defer s.Close()
	checkRooms(t, s, sampleRooms())
}

func TestAnEmptyFileBecomesAWorld(t *testing.T) {
	s, err := Open(write(t, nil))
	must(t, err)
	defer s.Close()
	must(t, s.Save("main", sampleRooms()["main"]))
}

// edited returns the sample after a change made through bbolt itself.
func edited(t *testing.T, change func(*bbolt.Tx) error) []byte {
	t.Helper()
	path := write(t, sample(t))
	db, err := bbolt.Open(path, 0, nil)
	must(t, err)
	must(t, errors.Join(db.Update(change), db.Close()))
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func TestBadFilesAreRefusedAndLeftAlone(t *testing.T) {
	flipped := func(offset int) []byte {
		data := sample(t)
		data[offset] ^= 1
		return data
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"text":          {[]byte("my notes\n"), "not a Boxfall world"},
		"long text":     {bytes.Repeat([]byte("my notes\n"), 5000), "not a Boxfall world"},
		"another bbolt": {edited(t, func(tx *bbolt.Tx) error { return tx.DeleteBucket(headerBucket) }), "not a Boxfall world"},
		"newer":         {edited(t, func(tx *bbolt.Tx) error { return putNumber(tx.Bucket(headerBucket), versionKey, 2) }), "newer Boxfall"},
		"lost room":     {edited(t, func(tx *bbolt.Tx) error { return tx.Bucket(roomsBucket).Delete([]byte("main")) }), "should hold"},
		"bad record":    {edited(t, func(tx *bbolt.Tx) error { return tx.Bucket(roomsBucket).Put([]byte("main"), make([]byte, 9)) }), "checksum"},
		"cut short":     {sample(t)[:3*4096], "cut short"},
		"first header":  {flipped(64), "damaged"},
		"second header": {flipped(4096 + 64), "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := write(t, c.data)
			if _, err := Open(path); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("Open: %v; want it to say %q", err, c.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(after, c.data) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestALockedFileIsRefused(t *testing.T) {
	path := write(t, sample(t))
	s, err := Open(path)
	must(t, err)
	defer s.Close()
	if _, err := Open(path); !errors.Is(err, errLocked) {
		t.Errorf("second Open: %v", err)
	}
}

func TestAFailedSaveChangesNothing(t *testing.T) {
	s, err := Open(write(t, sample(t)))
	must(t, err)
	defer s.Close()
	s.db.MaxSize = len(sample(t))
	var huge []rules.BlockState
	for x := range int16(30000) {
		huge = append(huge, rules.BlockState{Cell: rules.Cell{X: x}, Health: 1})
	}
	if s.Save("main", huge) == nil {
		t.Fatal("the file grew past its limit")
	}
	checkRooms(t, s, sampleRooms())
	s.db.MaxSize = 0
	must(t, s.Save("main", huge))
}

func TestTheNumberOfRoomsIsBounded(t *testing.T) {
	s, err := Open(write(t, sample(t)))
	must(t, err)
	defer s.Close()
	must(t, s.db.Update(func(tx *bbolt.Tx) error { return putNumber(tx.Bucket(headerBucket), countKey, MaxRooms) }))
	blocks := sampleRooms()["main"]
	if err := s.Save("one more", blocks); !errors.Is(err, ErrTooManyRooms) {
		t.Errorf("a new room: %v", err)
	}
	must(t, s.Save("main", blocks[:1]))
}

// Whatever is written over the sample, it is refused or still holds the truth.
func FuzzDamagedFile(f *testing.F) {
	original := sample(f)
	for page := 0; page < len(original); page += 4096 {
		for _, offset := range []int{0, 8, 10, 12, 16, 20, 24, 28, 100} {
			f.Add(uint32(page+offset), []byte{3})
			f.Add(uint32(page+offset), []byte{0xff, 0xff})
		}
	}
	path := write(f, nil)
	f.Fuzz(func(t *testing.T, offset uint32, patch []byte) {
		data := slices.Clone(original)
		copy(data[int(offset)%len(data):], patch)
		must(t, os.WriteFile(path, data, 0o600))
		if s, err := Open(path); err == nil {
			defer s.Close()
			checkRooms(t, s, sampleRooms())
		}
	})
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte{0, 3, 0, 16, 3})
	f.Add([]byte{0, 3, 0, 16, 3, 0, 3, 0, 16, 1})
	f.Add([]byte{0, 3, 0, 16, 0})
	f.Fuzz(func(t *testing.T, body []byte) {
		// A fuzzer would never guess the checksum, so try with it as well.
		for _, record := range [][]byte{body, binary.BigEndian.AppendUint32(slices.Clone(body), checksum("main", body))} {
			if blocks, err := decodeRecord("main", record); err == nil && !bytes.Equal(encodeRecord("main", blocks), record) {
				t.Errorf("%x decoded to %v, which encodes differently", record, blocks)
			}
		}
	})
}

func TestAFileWhoseCreationWasInterruptedBecomesAWorld(t *testing.T) {
	path := write(t, nil)
	db, err := bbolt.Open(path, 0, nil)
	must(t, err)
	must(t, db.Close())
	s, err := Open(path)
	must(t, err)
	defer s.Close()
	must(t, s.Save("main", sampleRooms()["main"]))
}
