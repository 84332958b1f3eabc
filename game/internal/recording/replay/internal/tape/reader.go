package tape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"time"
)

// A Tape is an open file with the index of its chunks. It does not change, so
// any number of cursors may read it at once.
type Tape struct {
	r      io.ReaderAt
	chunks []chunk
	cut    bool
}

type chunk struct {
	header
	offset int64 // of the packed bytes
}

// Open indexes a tape of the given size and verifies every checksum. A tape
// that was cut short opens with the chunks that are whole.
func Open(r io.ReaderAt, size int64) (*Tape, error) {
	file := io.NewSectionReader(r, 0, size)
	if err := readPreamble(file); err != nil {
		return nil, err
	}
	t := &Tape{r: r}
	switch err := t.index(file); {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		t.cut = true
	case err != nil:
		return nil, err
	}
	if len(t.chunks) == 0 {
		return nil, ErrEmpty
	}
	return t, nil
}

func readPreamble(file io.Reader) error {
	b, err := io.ReadAll(io.LimitReader(file, int64(preambleSize)))
	switch {
	case err != nil:
		return err
	case len(b) == 0:
		return fmt.Errorf("%w: it is empty", errForeign)
	case !strings.HasPrefix(magic, string(b[:min(len(b), len(magic))])):
		return errForeign
	case len(b) < preambleSize:
		return ErrEmpty
	}
	switch v := binary.LittleEndian.Uint32(b[len(magic):]); {
	case v > Version:
		return fmt.Errorf("%w: its format is version %d, and this one reads up to %d", errNewer, v, Version)
	case v == 0:
		return damaged(int64(len(magic)), "there is no version 0")
	}
	return nil
}

func (t *Tape) index(file *io.SectionReader) error {
	buffer := make([]byte, 32<<10)
	for offset := int64(preambleSize); ; {
		var b [headerSize]byte
		if _, err := io.ReadFull(file, b[:]); err != nil {
			return err
		}
		h, ok := parseHeader(b[:])
		switch {
		case !ok:
			return damaged(offset, "a header fails its checksum")
		case h.First < t.Length() || h.Last < h.First || h.Last > MaxLength:
			return damaged(offset, "its times are out of order")
		case h.Size > maxChunkSize || len(t.chunks) == maxChunks:
			return damaged(offset, "it is larger than the format allows")
		}
		offset += headerSize
		if h.Size == 0 {
			if offset < file.Size() {
				return damaged(offset, "there are bytes after its end")
			}
			return nil
		}
		if offset+int64(h.Size) > file.Size() {
			return io.ErrUnexpectedEOF
		}
		sum := crc32.NewIEEE()
		if _, err := io.CopyBuffer(sum, io.LimitReader(file, int64(h.Size)), buffer); err != nil {
			return err
		}
		if sum.Sum32() != h.Sum {
			return damaged(offset, "a chunk fails its checksum")
		}
		t.chunks = append(t.chunks, chunk{h, offset})
		offset += int64(h.Size)
	}
}

func damaged(offset int64, why string) error {
	return fmt.Errorf("%w at byte %d: %s", errDamaged, offset, why)
}

// Length returns the time of the last record.
func (t *Tape) Length() time.Duration {
	if len(t.chunks) == 0 {
		return 0
	}
	return t.chunks[len(t.chunks)-1].Last
}

// Cut reports whether the tape stops without its end mark, as after a crash.
func (t *Tape) Cut() bool { return t.cut }
