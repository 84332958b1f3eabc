package tiled

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// maxCells bounds the cells of all tile layers together, painted or not. A
// chunk costs a decompressor, so a small one counts as a usual one.
const (
	maxCells   = 4 << 20
	usualChunk = 16 * 16
)

// A patch is a rectangle of decoded cells, row by row.
type patch struct {
	area
	cells []gid
}

// patches decodes a tile layer.
func (l *loader) patches(in *layer) ([]patch, error) {
	data := cmp.Or(in.Data, &in.cellData)
	chunks := data.Chunks
	if len(chunks) == 0 {
		if len(data.Tiles) == 0 && strings.TrimSpace(string(data.Text)) == "" {
			return nil, nil
		}
		chunks = []chunk{{in.area, data.encodedCells}}
	}
	patches := make([]patch, len(chunks))
	for i, c := range chunks {
		count := c.Width * c.Height
		if !(c.Width >= 1 && c.Height >= 1) || c.Width != math.Trunc(c.Width) {
			return nil, fmt.Errorf("it cannot be %g × %g cells", c.Width, c.Height)
		}
		if l.cells += max(count, usualChunk); l.cells > maxCells {
			return nil, fmt.Errorf("a map's tile layers may have %d cells together", maxCells)
		}
		cells, err := data.decode(c.encodedCells, int(count))
		if err != nil {
			return nil, err
		}
		if len(cells) != int(count) {
			return nil, fmt.Errorf("its data does not have the %g × %g cells that it should", c.Width, c.Height)
		}
		patches[i] = patch{c.area, cells}
	}
	return patches, nil
}

// decode stops soon after the cells that are expected, however many there are.
func (d *cellData) decode(from encodedCells, expected int) (cells []gid, err error) {
	text := string(from.Text)
	switch {
	case len(from.Tiles) > 0:
		for _, t := range from.Tiles {
			cells = append(cells, t.GID)
		}
	case d.Encoding == "csv" || d.Encoding == "":
		for number := range strings.SplitSeq(strings.TrimRight(text, ", \t\r\n"), ",") {
			n, err := strconv.ParseUint(strings.TrimSpace(number), 10, 32)
			if err != nil {
				return nil, fmt.Errorf("its cell %d is %.40q, which is not the number of a tile", len(cells)+1, strings.TrimSpace(number))
			}
			if cells = append(cells, gid(n)); len(cells) > expected {
				break
			}
		}
	case d.Encoding == "base64":
		data, err := base64.StdEncoding.DecodeString(strings.NewReplacer(" ", "", "\t", "").Replace(text))
		if err == nil && d.Compression != "" {
			data, err = decompress(d.Compression, data, 4*int64(expected+1))
		}
		if err != nil {
			return nil, fmt.Errorf("its data cannot be read: %w", err)
		}
		for ; len(data) >= 4; data = data[4:] {
			cells = append(cells, gid(binary.LittleEndian.Uint32(data)))
		}
	default:
		return nil, fmt.Errorf("its encoding is %.40q, and not csv or base64", d.Encoding)
	}
	return cells, nil
}

// decompress returns at most limit bytes.
func decompress(method string, data []byte, limit int64) ([]byte, error) {
	var r io.Reader
	var err error
	switch method {
	case "zlib":
		r, err = zlib.NewReader(bytes.NewReader(data))
	case "gzip":
		r, err = gzip.NewReader(bytes.NewReader(data))
	case "zstd": // as a stream, it would allocate whatever window the data asks for
		d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return nil, err
		}
		defer d.Close()
		return d.DecodeAll(data, make([]byte, 0, limit))
	default:
		err = fmt.Errorf("its compression is %.40q, and not zlib, gzip or zstd", method)
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, limit))
}
