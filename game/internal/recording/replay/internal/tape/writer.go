package tape

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"time"
)

// A Writer appends records to a tape. Each chunk is one call of Write. After a
// failure it writes no more, and Err has the cause.
type Writer struct {
	w       io.Writer
	size    int64
	err     error
	tracks  [maxTracks]*Record // the last record of each; nil before the first
	spare   *Record
	first   time.Duration // of the open chunk
	last    time.Duration
	raw     []byte // the open chunk; empty if there is none
	packed  bytes.Buffer
	deflate *flate.Writer
}

// NewWriter starts a tape on w.
func NewWriter(w io.Writer) *Writer {
	deflate, err := flate.NewWriter(nil, flate.BestSpeed)
	t := &Writer{w: w, err: err, deflate: deflate, spare: new(Record)}
	t.write(binary.LittleEndian.AppendUint32([]byte(magic), Version))
	return t
}

// Size returns how many bytes have been written.
func (w *Writer) Size() int64 { return w.size }

// Err returns the first failure, if there has been one.
func (w *Writer) Err() error { return w.err }

// Append adds the record that fill makes of an empty one. A time before the last
// record's counts as the same.
func (w *Writer) Append(track Track, at time.Duration, fill func(*Record)) {
	if at = max(at, w.last); at > MaxLength {
		w.err = cmp.Or(w.err, fmt.Errorf("a replay cannot be longer than %v", MaxLength))
	}
	if at-w.first >= chunkSpan || len(w.raw) >= chunkFill {
		w.Flush()
	}
	if len(w.raw) == 0 {
		w.first, w.last = at, at
		for t, old := range w.tracks {
			if old != nil {
				w.encode(byte(t)|repeated, at, new(Record), old)
			}
		}
	}
	old, now := w.tracks[track], w.spare
	if old == nil {
		old = new(Record)
	}
	now.Reset()
	fill(now)
	w.encode(byte(track), at, old, now)
	w.tracks[track], w.spare = now, old
}

func (w *Writer) encode(tag byte, at time.Duration, old, now *Record) {
	if w.err != nil {
		return
	}
	w.raw, w.err = appendRecord(binary.AppendUvarint(append(w.raw, tag), uint64(at-w.last)), old, now)
	if w.last = at; len(w.raw) > maxChunkSize {
		w.err = fmt.Errorf("a frame is larger than the %d MB that a replay allows", maxChunkSize>>20)
	}
}

// Flush ends the open chunk and writes it.
func (w *Writer) Flush() {
	if len(w.raw) == 0 {
		return
	}
	w.packed.Reset()
	w.deflate.Reset(&w.packed)
	_, _ = w.deflate.Write(w.raw) // to memory, which cannot fail
	_ = w.deflate.Close()
	w.raw = w.raw[:0]
	body := w.packed.Bytes()
	w.write(append(header{w.first, w.last, uint32(len(body)), crc32.ChecksumIEEE(body)}.bytes(), body...))
}

// Close writes the open chunk and marks the tape complete. It leaves the io.Writer open.
func (w *Writer) Close() error {
	w.Flush()
	w.write(header{First: w.last, Last: w.last}.bytes())
	return w.err
}

func (w *Writer) write(b []byte) {
	if w.err == nil {
		var n int
		n, w.err = w.w.Write(b)
		w.size += int64(n)
	}
}
