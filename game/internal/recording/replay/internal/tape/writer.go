package tape

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"time"
)

// A Writer appends records to a tape. Each chunk is one call of Write.
type Writer struct {
	w       io.Writer
	tracks  [MaxTracks]*Record // the last record of each; nil before the first
	first   time.Duration      // of the open chunk
	last    time.Duration
	raw     []byte // the open chunk; empty if there is none
	packed  bytes.Buffer
	deflate *flate.Writer
}

// NewWriter starts a tape on w.
func NewWriter(w io.Writer) (*Writer, error) {
	deflate, err := flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(binary.LittleEndian.AppendUint32([]byte(magic), Version))
	return &Writer{w: w, deflate: deflate}, err
}

// Append adds a record. A time before the last record's counts as the same.
func (w *Writer) Append(track Track, at time.Duration, r *Record) error {
	at = max(at, w.last)
	if at > MaxLength {
		return fmt.Errorf("a replay cannot be longer than %v", MaxLength)
	}
	if at-w.first >= chunkSpan || len(w.raw) >= chunkFill {
		if err := w.Flush(); err != nil {
			return err
		}
	}
	if len(w.raw) == 0 {
		w.first, w.last = at, at
		for t, old := range w.tracks {
			if old != nil {
				if err := w.encode(byte(t)|repeated, at, new(Record), old); err != nil {
					return err
				}
			}
		}
	}
	if w.tracks[track] == nil {
		w.tracks[track] = new(Record)
	}
	old := w.tracks[track]
	if err := w.encode(byte(track), at, old, r); err != nil {
		return err
	}
	for i := range r {
		old[i] = append(old[i][:0], r[i]...)
	}
	return nil
}

func (w *Writer) encode(tag byte, at time.Duration, old, now *Record) error {
	raw := binary.AppendUvarint(append(w.raw, tag), uint64(at-w.last))
	raw, err := appendRecord(raw, old, now)
	if err != nil {
		return err
	}
	if len(raw) > maxChunkSize {
		return fmt.Errorf("a frame is larger than the %d MB that a replay allows", maxChunkSize>>20)
	}
	w.raw, w.last = raw, at
	return nil
}

// Flush ends the open chunk and writes it.
func (w *Writer) Flush() error {
	if len(w.raw) == 0 {
		return nil
	}
	w.packed.Reset()
	w.packed.Write(make([]byte, headerSize))
	w.deflate.Reset(&w.packed)
	if _, err := w.deflate.Write(w.raw); err != nil {
		return err
	}
	if err := w.deflate.Close(); err != nil {
		return err
	}
	w.raw = w.raw[:0]
	chunk := w.packed.Bytes()
	body := chunk[headerSize:]
	header{w.first, w.last, uint32(len(body)), crc32.ChecksumIEEE(body)}.append(chunk[:0])
	_, err := w.w.Write(chunk)
	return err
}

// Close writes the open chunk and marks the tape complete. It leaves the
// io.Writer open.
func (w *Writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := w.w.Write(header{first: w.last, last: w.last}.append(nil))
	return err
}
