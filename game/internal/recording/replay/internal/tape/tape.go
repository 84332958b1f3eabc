// Package tape is the container of a replay file. It knows nothing of the game.
//
// A tape is a run of timed records on a few tracks. A record is a handful of
// tables of integers, stored as its difference from the track's last record.
// Records are compressed in chunks that each begin with the whole value of
// every track, so a reader can start at any chunk, and a crash loses only the
// chunk that was being filled. docs/reference/replay-format.md specifies the bytes.
package tape

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"time"
)

const (
	magic = "\x89BOXFALL-REPLAY\n"

	// Version is the newest format that this package reads, and the one that
	// it writes. Added tracks, tables and columns do not change it.
	Version = 1

	preambleSize = len(magic) + 4
	headerSize   = 28
)

// These limits bound the memory and time that a file can ask of its reader.
const (
	maxTracks  = 8
	maxRows    = 1 << 16 // in a table
	MaxColumns = 24
	MaxText    = 1 << 10 // bytes in a row's text
	MaxLength  = 30 * 24 * time.Hour

	maxTables    = 8 // in a record
	maxChunks    = 1 << 22
	maxChunkSize = 16 << 20 // packed or not
)

// A writer ends a chunk once it is this long or this large.
const (
	chunkSpan = time.Second
	chunkFill = 1 << 20
)

// The reasons for which a file is refused. Errors wrap them with the details.
var (
	errForeign = errors.New("not a Boxfall replay")
	errNewer   = errors.New("made by a newer Boxfall")
	errDamaged = errors.New("damaged")
	ErrEmpty   = errors.New("it ends before its first frame")
)

// A Track numbers one series of records, from 0 to maxTracks-1.
type Track uint8

// repeated marks the track of a record that opens a chunk with an old value.
const repeated = 0x80

// A Row is one thing in a table. Columns that a file lacks read as zero.
type Row struct {
	ID   uint64
	Cols [MaxColumns]int64
	Text string
}

// A Table lists rows by rising ID, which starts at 1.
type Table []Row

// A Record is the value of one track at one time.
type Record [maxTables]Table

// Reset empties every table and keeps its memory.
func (r *Record) Reset() {
	for i := range r {
		r[i] = r[i][:0]
	}
}

// A header precedes each chunk. It has a checksum of its own, so that a wrong
// size is known for damage and is not mistaken for a file cut short. A header
// with no chunk after it ends the file.
type header struct {
	First, Last time.Duration // the times of the chunk's first and last records
	Size, Sum   uint32        // of the packed chunk
}

func (h header) bytes() []byte {
	b, _ := binary.Append(nil, binary.LittleEndian, h) // every field has a fixed size
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func parseHeader(b []byte) (h header, ok bool) {
	_, err := binary.Decode(b, binary.LittleEndian, &h)
	return h, err == nil && bytes.Equal(b, h.bytes())
}
