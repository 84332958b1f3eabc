//go:build !js

package store

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"net"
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
func sampleRooms() map[string]rules.SavedRoom {
	rooms := map[string][]rules.Block{
		"main": {{Cell: rules.Cell{X: 3, Y: 16}, Health: 3}, {Cell: rules.Cell{X: 4, Y: 16}, Health: 1}},
		"箱":    {{Cell: rules.Cell{X: 700}, Health: 2}},
	}
	for i := range 6 {
		name := fmt.Sprint("wall ", i)
		for x := range int16(200) {
			rooms[name] = append(rooms[name], rules.Block{Cell: rules.Cell{X: x, Y: int16(i)}, Health: 3})
		}
	}
	saved := map[string]rules.SavedRoom{}
	for name, blocks := range rooms {
		saved[name] = rules.SavedRoom{Builds: map[string]rules.Build{rules.NoScene: {Blocks: blocks}}}
	}
	return saved
}

// workshop is the room "den" of the sample of format 2, which is the other with that added.
func workshop() rules.SavedRoom {
	return rules.SavedRoom{Home: "sandbox", Playing: "empty", Builds: map[string]rules.Build{
		"sandbox": {Blocks: []rules.Block{{Cell: rules.Cell{X: 1, Y: 2}, Health: 2}}},
		"empty": {
			Pieces: []rules.Body{{Def: rules.KindPlank.Def(), Hue: 9, Pose: rules.Pose{X: 300.5, Y: 600}, Still: true}, {Def: rules.KindWheel.Def(), Pose: rules.Pose{X: 220, Y: 600}}},
			Joints: []rules.BodyJoint{
				{A: 2, B: 1, Joint: rules.Joint{Kind: rules.Motor, AtB: rules.Vec{X: -80.5}, Speed: 12, Torque: 50000}},
				{A: 1, Joint: rules.Joint{Kind: rules.Rope, AtB: rules.Vec{X: 300, Y: 100}, Length: 500}},
			},
		},
	}}
}

// same compares what is kept of two rooms.
func same(a, b rules.SavedRoom) bool {
	return a.Home == b.Home && a.Playing == b.Playing &&
		maps.EqualFunc(a.Builds, b.Builds, func(a, b rules.Build) bool { return bytes.Equal(a.Encode(), b.Encode()) })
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

func checkRooms(t *testing.T, s Store, want map[string]rules.SavedRoom) {
	t.Helper()
	for room, saved := range want {
		if got, err := s.Hold(room); err != nil || !same(got, saved) {
			t.Fatalf("room %q: got %v, %v; want %v", room, got, err, saved)
		}
		s.Release(room)
	}
}

func TestAFileOfFormat1IsMigratedARoomAtATime(t *testing.T) {
	path := write(t, sample(t))
	s, err := Open(path)
	must(t, err)
	rooms := sampleRooms()
	rooms["wall 0"], rooms["never built"], rooms["main"] = rules.SavedRoom{}, rules.SavedRoom{}, workshop()
	for _, room := range []string{"wall 0", "never built", "main"} {
		must(t, s.Save(room, rooms[room]))
	}
	must(t, s.Close())

	file, err := open(path)
	must(t, err)
	defer file.Close()
	checkRooms(t, file, rooms)
	must(t, file.db.View(func(tx *bbolt.Tx) error {
		if found, _ := getNumber(tx.Bucket(headerBucket), versionKey); found != 2 {
			t.Errorf("the file says that it is of format %d", found)
		}
		return nil
	}))
}

func secondSample(t testing.TB) (data []byte, rooms map[string]rules.SavedRoom) {
	t.Helper()
	data, err := os.ReadFile("testdata/world-v2.db")
	must(t, err)
	rooms = sampleRooms()
	rooms["den"] = workshop()
	return data, rooms
}

func TestTheSampleOfFormat2Opens(t *testing.T) {
	data, rooms := secondSample(t)
	s, err := Open(write(t, data))
	must(t, err)
	defer s.Close()
	checkRooms(t, s, rooms)
}

func TestEveryRoomIsRecoveredFromUnderDamagedHeaders(t *testing.T) {
	second, secondRooms := secondSample(t)
	for _, c := range []struct {
		data  []byte
		rooms map[string]rules.SavedRoom
	}{{sample(t), sampleRooms()}, {second, secondRooms}} {
		for _, lost := range [][2]int{{64, 65}, {4096 + 64, 4096 + 65}, {0, 4096}, {4096, 8192}, {0, 8192}} {
			data := slices.Clone(c.data)
			copy(data[lost[0]:lost[1]], bytes.Repeat([]byte{0xaa}, 8192))
			from, to := write(t, data), write(t, nil)
			if copied, err := Copy(from, to); err != nil || copied.Damage == nil || copied.Rooms != len(c.rooms) {
				t.Fatalf("without bytes %v: %+v, %v", lost, copied, err)
			}
			s, err := Open(to)
			must(t, err)
			checkRooms(t, s, c.rooms)
			must(t, s.Close())
			if after, _ := os.ReadFile(from); !bytes.Equal(after, data) {
				t.Error("the damaged file was changed")
			}
		}
	}
}

func TestRecoveryFindsTheLastSaveWithNoHeaderAtAll(t *testing.T) {
	path := write(t, nil)
	s, err := Open(path)
	must(t, err)
	room := workshop()
	for i := range 7 {
		room.Playing = fmt.Sprint("save ", i)
		must(t, s.Save("den", room))
	}
	must(t, s.Close())
	data, err := os.ReadFile(path)
	must(t, err)
	clear(data[:2*os.Getpagesize()])
	if rooms, _, err := salvage(write(t, data)); err != nil || !same(rooms["den"], room) {
		t.Errorf("got %v, %v", rooms, err)
	}
}

func TestCopyingReplacesNoRoom(t *testing.T) {
	to := write(t, nil)
	s, err := Open(to)
	must(t, err)
	must(t, errors.Join(s.Save("main", workshop()), s.Close()))
	rooms := sampleRooms()
	if copied, err := Copy(write(t, sample(t)), to); err != nil || copied.Rooms != len(rooms)-1 || !slices.Equal(copied.Skipped, []string{"main"}) {
		t.Fatalf("%+v, %v", copied, err)
	}
	s, err = Open(to)
	must(t, err)
	defer s.Close()
	rooms["main"] = workshop()
	checkRooms(t, s, rooms)
}

func TestNoErrorQuotesAPassword(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	t.Chdir(t.TempDir())
	for _, address := range []string{
		"postgres://u:hunter2@DEAD/db", " PostgreSQL://u@DEAD/db?password=hunter2", "postgres://u:hunter2@DEAD/db?sslmode=no",
		"postgres://u:12/hunter2@DEAD/db", "postgres://u:a@hunter2@DEAD/db", "postgres://u:%hunter2@DEAD/db", "postgres://u:1#hunter2@DEAD/db",
		"postgress://u:hunter2@DEAD/db", "postgres:/u:hunter2@DEAD/db", "user=u password=hunter2",
	} {
		address = strings.Replace(address, "DEAD", listener.Addr().String(), 1)
		_, opening := Open(address)
		_, copying := Copy(address, "new.db")
		if opening == nil || copying == nil || strings.Contains(opening.Error()+copying.Error(), "hunter2") {
			t.Errorf("%s: %v; %v", address, opening, copying)
		}
	}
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
		"newer":         {edited(t, func(tx *bbolt.Tx) error { return putNumber(tx.Bucket(headerBucket), versionKey, 3) }), "newer Boxfall"},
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
	s, err := open(write(t, sample(t)))
	must(t, err)
	defer s.Close()
	s.db.MaxSize = len(sample(t))
	var blocks []rules.Block
	for x := range int16(30000) {
		blocks = append(blocks, rules.Block{Cell: rules.Cell{X: x}, Health: 1})
	}
	huge := rules.SavedRoom{Builds: map[string]rules.Build{"empty": {Blocks: blocks}}}
	if s.Save("main", huge) == nil {
		t.Fatal("the file grew past its limit")
	}
	checkRooms(t, s, sampleRooms())
	s.db.MaxSize = 0
	must(t, s.Save("main", huge))
}

func TestTheNumberOfRoomsIsBounded(t *testing.T) {
	s, err := open(write(t, sample(t)))
	must(t, err)
	defer s.Close()
	must(t, s.db.Update(func(tx *bbolt.Tx) error { return putNumber(tx.Bucket(headerBucket), countKey, MaxRooms) }))
	blocks := sampleRooms()["main"]
	if err := s.Save("one more", blocks); !errors.Is(err, ErrTooManyRooms) {
		t.Errorf("a new room: %v", err)
	}
	must(t, s.Save("main", blocks))
}

// Whatever is written over the sample, which has records of both formats, it is refused or
// still holds the truth.
func FuzzDamagedFile(f *testing.F) {
	original, want := secondSample(f)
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
			checkRooms(t, s, want)
			return
		}
		rooms, _, _ := salvage(path)
		for name, room := range rooms {
			if !same(room, want[name]) {
				t.Errorf("room %q was recovered as %v", name, room)
			}
		}
	})
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte{0, 3, 0, 16, 3})
	f.Add([]byte{0, 3, 0, 16, 3, 0, 3, 0, 16, 1})
	f.Add([]byte{0, 3, 0, 16, 0})
	record, err := encodeRecord("main", workshop())
	must(f, err)
	f.Add(record[:len(record)-sumSize])
	f.Add(workshop().Builds["empty"].Encode())
	f.Fuzz(func(t *testing.T, body []byte) {
		wrapped := fmt.Appendf(nil, `{"builds":{"empty":%q}}`, base64.StdEncoding.EncodeToString(body))
		for _, body := range [][]byte{body, wrapped} {
			// A fuzzer would never guess the checksum.
			for _, table := range []*crc32.Table{crc32.IEEETable, castagnoli} {
				room, _, err := decodeRecord("main", binary.BigEndian.AppendUint32(slices.Clone(body), checksum(table, "main", body)))
				if err != nil || len(room.Builds) == 0 {
					continue
				}
				record, err := encodeRecord("main", room)
				if again, _, _ := decodeRecord("main", record); err != nil || !same(again, room) {
					t.Errorf("%x decoded to %v, and came back as %v, %v", body, room, again, err)
				}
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
