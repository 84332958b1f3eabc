package tiled

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// These bound a map and the files that it refers to, together. An element of
// three bytes takes hundreds once decoded, so bytes alone bound too little.
const (
	maxBytes    = 16 << 20
	maxElements = 250_000 // of XML or of JSON's arrays, but for painted cells
	maxDepth    = 200
)

// read decodes a file of either format, whatever its name ends in.
func read[T any](l *loader, path string) (*T, error) {
	data, err := l.readText(path)
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	if err != nil {
		return nil, err
	}
	into := new(T)
	var line int
	switch start := bytes.TrimSpace(data); {
	case bytes.HasPrefix(start, []byte("<")):
		d := xml.NewDecoder(bytes.NewReader(data))
		d.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // it is decoded already
		err = xml.NewTokenDecoder(&countedXML{l: l, from: d}).Decode(into)
		line, _ = d.InputPos()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg)
		} else if number, ok := errors.AsType[*strconv.NumError](err); ok {
			err = fmt.Errorf("%.40q is not the number that belongs there", number.Num)
		}
	case bytes.HasPrefix(start, []byte("{")), bytes.HasPrefix(start, []byte("[")):
		if err := l.countJSON(data); err != nil {
			return nil, err
		}
		var offset int64
		err = json.Unmarshal(data, into)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = syntax.Offset
		} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset, err = wrong.Offset, fmt.Errorf("%q cannot be a JSON %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
		}
		line = 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
	default:
		return nil, errors.New("it is neither XML nor JSON: save it from Tiled as .tmx or .tmj")
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	return into, nil
}

// countElement counts one element, which is inside depth others.
func (l *loader) countElement(depth int) error {
	if l.elements++; l.elements > maxElements || depth > maxDepth {
		return fmt.Errorf("a map and its files may have %d elements together, nested %d deep", maxElements, maxDepth)
	}
	return nil
}

// countedXML passes tokens on until there are too many.
type countedXML struct {
	l    *loader
	from *xml.Decoder
	open []string
}

func (c *countedXML) Token() (xml.Token, error) {
	token, err := c.from.Token()
	switch t := token.(type) {
	case xml.StartElement:
		cell := t.Name.Local == "tile" && len(c.open) > 1 && slices.Contains([]string{"data", "chunk"}, c.open[len(c.open)-1])
		if c.open = append(c.open, t.Name.Local); !cell {
			if err := c.l.countElement(len(c.open)); err != nil {
				return nil, err
			}
		}
	case xml.EndElement:
		c.open = c.open[:len(c.open)-1]
	}
	return token, err
}

// countJSON counts the elements of arrays. It leaves bad syntax for the decoder to report.
func (l *loader) countJSON(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	var open []json.Delim
	key := false // whether the next token in an object is a key
	for token, end := d.Token(); end == nil; token, end = d.Token() {
		delim, _ := token.(json.Delim)
		inArray := len(open) > 0 && open[len(open)-1] == '['
		switch {
		case delim == '}' || delim == ']':
			open, key = open[:len(open)-1], true
			continue
		case key && !inArray:
			key = token == "data" && d.Decode(new(json.RawMessage)) == nil
			continue
		case inArray || delim == '{':
			if err := l.countElement(len(open)); err != nil {
				return err
			}
		}
		if key = true; delim != 0 {
			open = append(open, delim)
		}
	}
	return nil
}

func (l *loader) readText(path string) ([]byte, error) {
	info, err := os.Stat(path) // first, because opening a pipe would block
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	if l.bytes += info.Size(); l.bytes > maxBytes {
		return nil, fmt.Errorf("a map, its templates and its tilesets may take %d MB together", maxBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	return data, err
}

// readOnce is read for a file that many objects may refer to.
func readOnce[T any](l *loader, cache map[string]*T, path string) (file *T, err error) {
	if file = cache[path]; file == nil {
		file, err = read[T](l, path)
		cache[path] = file
	}
	return file, err
}

// beside resolves a reference that is in a file.
func beside(file, reference string) string {
	if reference = filepath.FromSlash(reference); filepath.IsAbs(reference) {
		return reference
	}
	return filepath.Join(filepath.Dir(file), reference)
}
