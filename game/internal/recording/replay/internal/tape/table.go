package tape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// Each change to a table is the step from the last changed ID, then a mask of
// what differs, then the differences. Rows that are as before cost nothing.
const (
	rowRemoved  = 1 << 0
	textChanged = 1 << 1
	firstColumn = 2 // the bit of column 0
)

// appendRecord encodes the difference between two records.
func appendRecord(b []byte, old, now *Record) ([]byte, error) {
	present := len(b)
	b = append(b, 0)
	for i := range now {
		if err := now[i].check(); err != nil {
			return nil, err
		}
		start := len(b)
		if b = appendTable(b, old[i], now[i]); len(b) > start {
			b[present] |= 1 << i
			b = append(b, 0) // a step of zero ends the table
		}
	}
	return b, nil
}

func (t Table) check() error {
	if len(t) > maxRows {
		return fmt.Errorf("%d things of one kind are more than the %d that a replay holds", len(t), maxRows)
	}
	var last uint64
	for i := range t {
		if t[i].ID <= last || len(t[i].Text) > MaxText {
			return fmt.Errorf("row %d is out of order, or its text is too long", t[i].ID)
		}
		last = t[i].ID
	}
	return nil
}

// appendTable merges two sorted tables, which gives every addition, change and
// removal. An addition is a change from a row of zeros.
func appendTable(b []byte, old, now Table) []byte {
	var last uint64
	var blank Row
	begin := func(id, mask uint64) {
		b = binary.AppendUvarint(binary.AppendUvarint(b, id-last), mask)
		last = id
	}
	for len(old) > 0 || len(now) > 0 {
		if len(now) == 0 || len(old) > 0 && old[0].ID < now[0].ID {
			begin(old[0].ID, rowRemoved)
			old = old[1:]
			continue
		}
		from, to := &blank, &now[0]
		now = now[1:]
		if len(old) > 0 && old[0].ID == to.ID {
			from, old = &old[0], old[1:]
		}
		if *from == *to {
			continue
		}
		var mask uint64
		for c := range to.Cols {
			if to.Cols[c] != from.Cols[c] {
				mask |= 1 << (firstColumn + c)
			}
		}
		if to.Text != from.Text {
			begin(to.ID, mask|textChanged)
			b = append(binary.AppendUvarint(b, uint64(len(to.Text))), to.Text...)
		} else {
			begin(to.ID, mask)
		}
		for c := range to.Cols {
			if d := to.Cols[c] - from.Cols[c]; d != 0 {
				b = binary.AppendVarint(b, d)
			}
		}
	}
	return b
}

var errMalformed = errors.New("a record is malformed")

// A scanner reads the values of an unpacked chunk. After a failure it returns
// zeros, so its user need check only once in a while.
type scanner struct {
	rest []byte
	err  error
}

func (s *scanner) fail() { s.rest, s.err = nil, errMalformed }

func (s *scanner) bytes(n uint64) []byte {
	if n > uint64(len(s.rest)) {
		s.fail()
		return nil
	}
	b := s.rest[:n]
	s.rest = s.rest[n:]
	return b
}

func (s *scanner) byte() byte {
	if b := s.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (s *scanner) unsigned() uint64 {
	v, n := binary.Uvarint(s.rest)
	if n <= 0 {
		s.fail()
		return 0
	}
	s.rest = s.rest[n:]
	return v
}

func (s *scanner) signed() int64 {
	v := s.unsigned()
	return int64(v>>1) ^ -int64(v&1)
}

// table appends to out the table that the next changes make of old.
func (s *scanner) table(out, old Table) Table {
	var id uint64
	for step := s.unsigned(); step != 0; step = s.unsigned() {
		if id += step; id < step || len(out) > maxRows {
			s.fail()
			break
		}
		for len(old) > 0 && old[0].ID < id {
			out, old = append(out, old[0]), old[1:]
		}
		row := Row{ID: id}
		if len(old) > 0 && old[0].ID == id {
			row, old = old[0], old[1:]
		}
		if mask := s.unsigned(); mask&rowRemoved == 0 {
			s.change(&row, mask)
			out = append(out, row)
		}
	}
	if out = append(out, old...); len(out) > maxRows {
		s.fail()
	}
	return out
}

func (s *scanner) change(row *Row, mask uint64) {
	if mask&textChanged != 0 {
		if row.Text = string(s.bytes(s.unsigned())); len(row.Text) > MaxText {
			s.fail()
		}
	}
	for mask >>= firstColumn; mask != 0; mask &= mask - 1 {
		// A column beyond those known was added by a later release.
		if c, d := bits.TrailingZeros64(mask), s.signed(); c < MaxColumns {
			row.Cols[c] += d
		}
	}
}
