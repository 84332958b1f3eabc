package tape

import (
	"bytes"
	"compress/flate"
	"io"
	"sort"
	"time"
)

// A Cursor moves along a tape, and holds the value of every track at its place.
// It keeps one chunk in memory, however long the tape is.
type Cursor struct {
	tape   *Tape
	chunk  int // the one that is loaded, or -1
	raw    bytes.Buffer
	scan   scanner
	at     time.Duration
	tracks [maxTracks]Record
	spare  Table
	err    error
}

// Cursor returns a cursor that stands before the first record.
func (t *Tape) Cursor() *Cursor { return &Cursor{tape: t, chunk: -1} }

// Record returns a track's value. It is valid until the cursor moves.
func (c *Cursor) Record(track Track) *Record { return &c.tracks[track] }

// Time returns the time of the last record read.
func (c *Cursor) Time() time.Duration { return c.at }

// Err returns the damage that stopped the cursor, if any has.
func (c *Cursor) Err() error { return c.err }

// Next reads one more record, unless it is later than limit, and returns its
// track.
func (c *Cursor) Next(limit time.Duration) (track Track, ok bool) {
	for c.err == nil {
		if len(c.scan.rest) == 0 {
			if next := c.chunk + 1; next == len(c.tape.chunks) || c.tape.chunks[next].First > limit {
				break
			}
			c.load(c.chunk + 1)
			continue
		}
		s, current := c.scan, c.tape.chunks[c.chunk]
		tag, wait := s.byte(), s.unsigned()
		if track = Track(tag &^ repeated); track >= maxTracks || wait > uint64(current.Last-c.at) {
			s.fail()
		} else if c.at+time.Duration(wait) > limit {
			break
		} else {
			c.at += time.Duration(wait)
			c.apply(&s, &c.tracks[track])
		}
		if c.scan = s; s.err != nil {
			c.err = damaged(current.offset, s.err.Error())
		} else if tag&repeated == 0 {
			return track, true
		}
	}
	return 0, false
}

// Seek moves to just after the last record that is no later than at.
func (c *Cursor) Seek(at time.Duration) {
	chunks := c.tape.chunks
	i := sort.Search(len(chunks), func(i int) bool { return chunks[i].First > at }) - 1
	if c.err == nil && (i != c.chunk || at < c.at) {
		c.load(i)
	}
	for ok := true; ok; {
		_, ok = c.Next(at)
	}
}

func (c *Cursor) apply(s *scanner, r *Record) {
	present := s.byte()
	for i := range r {
		if present&(1<<i) != 0 {
			r[i], c.spare = s.table(c.spare[:0], r[i]), r[i]
		}
	}
}

// load unpacks a chunk and stands before its first record. Chunk -1 is empty.
func (c *Cursor) load(i int) {
	c.chunk, c.scan, c.at = i, scanner{}, 0
	for t := range c.tracks {
		c.tracks[t].Reset()
	}
	if i < 0 {
		return
	}
	next := c.tape.chunks[i]
	c.raw.Reset()
	packed := flate.NewReader(io.NewSectionReader(c.tape.r, next.offset, int64(next.Size)))
	if n, err := c.raw.ReadFrom(io.LimitReader(packed, maxChunkSize+1)); err != nil {
		c.err = damaged(next.offset, "a chunk cannot be unpacked: "+err.Error())
	} else if n > maxChunkSize {
		c.err = damaged(next.offset, "a chunk is larger than the format allows")
	}
	c.scan.rest, c.at = c.raw.Bytes(), next.First
}
