package tape

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

const (
	seed = 7
	beat = 100 * time.Millisecond
)

// history makes n records in which rows come, change, rest and go.
func history(n int) []Record {
	random := rand.New(rand.NewPCG(seed, 0))
	records := make([]Record, n)
	var table Table
	for i := range records {
		table = slices.DeleteFunc(slices.Clone(table), func(Row) bool { return random.IntN(12) == 0 })
		table = append(table, Row{ID: uint64(i+1) << 33})
		for r := range table {
			switch random.IntN(4) {
			case 0:
				table[r].Cols[random.IntN(MaxColumns)] = int64(random.Uint64())
			case 1:
				table[r].Text = strconv.Itoa(i)
			}
		}
		records[i][0], records[i][maxTables-1] = table, table[:len(table)/2]
	}
	return records
}

// write puts record i on track 1 at i beats, and the first also on track 0.
func write(t testing.TB, records []Record) []byte {
	t.Helper()
	var file bytes.Buffer
	w := NewWriter(&file)
	w.Append(0, 0, copyOf(&records[0]))
	for i := range records {
		w.Append(1, time.Duration(i)*beat, copyOf(&records[i]))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func open(file []byte) (*Tape, error) { return Open(bytes.NewReader(file), int64(len(file))) }

func equal(a, b *Record) bool { return slices.EqualFunc(a[:], b[:], slices.Equal) }

func TestSeekingAnywhereGivesWhatWasWritten(t *testing.T) {
	records := history(95)
	tape, err := open(write(t, records))
	if err != nil || tape.Cut() || tape.Length() != 94*beat {
		t.Fatalf("got %+v, %v", tape, err)
	}
	c := tape.Cursor()
	for _, i := range rand.New(rand.NewPCG(seed, 1)).Perm(len(records)) {
		c.Seek(time.Duration(i)*beat + beat/2)
		if c.Err() != nil || !equal(c.Record(1), &records[i]) || !equal(c.Record(0), &records[0]) {
			t.Fatalf("seed %d: record %d differs (%v)", seed, i, c.Err())
		}
	}
}

func TestNextGivesEachRecordOnce(t *testing.T) {
	tape, err := open(write(t, history(35)))
	if err != nil {
		t.Fatal(err)
	}
	var counts [maxTracks]int
	c := tape.Cursor()
	for track, ok := c.Next(MaxLength); ok; track, ok = c.Next(MaxLength) {
		counts[track]++
	}
	if counts != [maxTracks]int{1, 35} {
		t.Errorf("read %v records on each track", counts)
	}
}

func TestEveryCutPlaysUpToTheCut(t *testing.T) {
	records := history(35)
	file := write(t, records)
	longest := time.Duration(-1)
	for n := 1; n < len(file); n++ {
		tape, err := open(file[:n])
		if errors.Is(err, ErrEmpty) && longest < 0 {
			continue
		}
		if err != nil || !tape.Cut() || tape.Length() < longest {
			t.Fatalf("cut at %d: got %+v, %v", n, tape, err)
		}
		if tape.Length() > longest {
			longest = tape.Length()
			c := tape.Cursor()
			if c.Seek(MaxLength); !equal(c.Record(1), &records[longest/beat]) {
				t.Fatalf("cut at %d: the last record differs", n)
			}
		}
	}
	if longest != 34*beat {
		t.Errorf("without its end mark the tape lasts %v", longest)
	}
}

func TestEveryChangedByteIsRefusedWithItsCause(t *testing.T) {
	file := write(t, history(25))
	for i := range file {
		want := errDamaged
		if i < len(magic) {
			want = errForeign
		} else if i < preambleSize {
			want = errNewer
		}
		file[i] ^= 0x10
		if _, err := open(file); !errors.Is(err, want) {
			t.Fatalf("byte %d: got %v, want %v", i, err, want)
		}
		file[i] ^= 0x10
	}
	if _, err := open(append(file, 0)); !errors.Is(err, errDamaged) {
		t.Errorf("with a byte after the end: got %v", err)
	}
}

func copyOf(from *Record) func(*Record) {
	return func(to *Record) {
		for i := range from {
			to[i] = append(to[i], from[i]...)
		}
	}
}

// deflate is shared, because making one costs more than a run of the fuzzer.
var deflate, _ = flate.NewWriter(nil, flate.HuffmanOnly)

// wrap makes a tape with true checksums around any unpacked chunk.
func wrap(t testing.TB, raw []byte) *Tape {
	t.Helper()
	var packed bytes.Buffer
	deflate.Reset(&packed)
	_, _ = deflate.Write(raw)
	_ = deflate.Close()
	file := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	file = append(file, header{0, time.Second, uint32(packed.Len()), crc32.ChecksumIEEE(packed.Bytes())}.bytes()...)
	tape, err := open(append(file, packed.Bytes()...))
	if err != nil {
		t.Fatal(err)
	}
	return tape
}

func TestBombsAreRefused(t *testing.T) {
	for name, raw := range map[string][]byte{
		"a huge chunk":  make([]byte, maxChunkSize+1),
		"too many rows": slices.Concat([]byte{0, 0, 1}, bytes.Repeat([]byte{1, 0}, maxRows+1), []byte{0}),
	} {
		c := wrap(t, raw).Cursor()
		if c.Seek(MaxLength); !errors.Is(c.Err(), errDamaged) {
			t.Errorf("%s: got %v", name, c.Err())
		}
	}
}

func TestColumnsOfLaterReleasesAreSkipped(t *testing.T) {
	raw := binary.AppendUvarint([]byte{0, 0, 1, 5}, 1<<firstColumn|1<<50)
	c := wrap(t, append(raw, 6, 8, 0)).Cursor()
	c.Seek(0)
	if want := (Table{{ID: 5, Cols: [MaxColumns]int64{3}}}); c.Err() != nil || !slices.Equal(c.Record(0)[0], want) {
		t.Errorf("got %v, %v", c.Record(0)[0], c.Err())
	}
}

// FuzzTape reads its input as a file, and as a chunk behind true checksums,
// which a fuzzer would never get past.
func FuzzTape(f *testing.F) {
	records := history(3)
	f.Add(write(f, records))
	raw, _ := appendRecord([]byte{1, 0}, new(Record), &records[1])
	raw, _ = appendRecord(append(raw, 1, 9), &records[1], &records[2])
	f.Add(raw)
	f.Fuzz(func(t *testing.T, b []byte) {
		tapes := []*Tape{wrap(t, b)}
		if tape, err := open(b); err == nil {
			tapes = append(tapes, tape)
		}
		for _, tape := range tapes {
			c := tape.Cursor()
			for track, ok := c.Next(MaxLength); ok; track, ok = c.Next(MaxLength) {
				for _, table := range c.Record(track) {
					if err := table.check(); err != nil {
						t.Fatal(err)
					}
				}
			}
			c.Seek(tape.Length() / 2)
		}
	})
}
