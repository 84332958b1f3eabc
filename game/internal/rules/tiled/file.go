package tiled

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// These types are the parts of Tiled's XML and JSON formats that matter here.

type mapFile struct {
	Orientation string    `json:"orientation" xml:"orientation,attr"`
	Infinite    bool      `json:"infinite"    xml:"infinite,attr"`
	Width       float64   `json:"width"       xml:"width,attr"`
	Height      float64   `json:"height"      xml:"height,attr"`
	TileWidth   float64   `json:"tilewidth"   xml:"tilewidth,attr"`
	TileHeight  float64   `json:"tileheight"  xml:"tileheight,attr"`
	Tilesets    []tileset `json:"tilesets"    xml:"tileset"`
	layer
}

type layer struct {
	Name       string     `json:"name"       xml:"name,attr"`
	OffsetX    float64    `json:"offsetx"    xml:"offsetx,attr"`
	OffsetY    float64    `json:"offsety"    xml:"offsety,attr"`
	Properties properties `json:"properties" xml:"properties>property"`
	Objects    []object   `json:"objects"    xml:"object"`

	// JSON has one list of typed layers, and XML an element for each type.
	Type         string     `json:"type"   xml:"-"`
	Layers       []layer    `json:"layers" xml:"group"`
	ObjectLayers []layer    `json:"-"      xml:"objectgroup"`
	TileLayers   []struct{} `json:"-"      xml:"layer"`
	ImageLayers  []struct{} `json:"-"      xml:"imagelayer"`
}

// In an object, a nil field is one that its template may supply.
type object struct {
	ID         int        `json:"id"         xml:"id,attr"`
	Name       string     `json:"name"       xml:"name,attr"`
	Type       string     `json:"type"       xml:"type,attr"`
	Class      string     `json:"class"      xml:"class,attr"` // Type, as Tiled 1.9 wrote it
	Template   string     `json:"template"   xml:"template,attr"`
	GID        uint32     `json:"gid"        xml:"gid,attr"`
	X          float64    `json:"x"          xml:"x,attr"`
	Y          float64    `json:"y"          xml:"y,attr"`
	Width      *float64   `json:"width"      xml:"width,attr"`
	Height     *float64   `json:"height"     xml:"height,attr"`
	Rotation   *float64   `json:"rotation"   xml:"rotation,attr"`
	Properties properties `json:"properties" xml:"properties>property"`

	Ellipse  mark     `json:"ellipse"  xml:"ellipse"`
	Capsule  mark     `json:"capsule"  xml:"capsule"`
	Point    mark     `json:"point"    xml:"point"`
	Text     mark     `json:"text"     xml:"text"`
	Polyline mark     `json:"polyline" xml:"polyline"`
	Polygon  *polygon `json:"polygon"  xml:"polygon"`
}

type template struct {
	Tileset *tileset `json:"tileset" xml:"tileset"`
	Object  *object  `json:"object"  xml:"object"`
}

type tileset struct {
	FirstGID   uint32  `json:"firstgid"        xml:"firstgid,attr"`
	Source     string  `json:"source"          xml:"source,attr"`
	Alignment  string  `json:"objectalignment" xml:"objectalignment,attr"`
	TileWidth  float64 `json:"tilewidth"       xml:"tilewidth,attr"`
	TileHeight float64 `json:"tileheight"      xml:"tileheight,attr"`
	Tiles      []tile  `json:"tiles"           xml:"tile"`
}

type tile struct {
	ID         uint32     `json:"id"         xml:"id,attr"`
	Type       string     `json:"type"       xml:"type,attr"`
	Class      string     `json:"class"      xml:"class,attr"`
	Properties properties `json:"properties" xml:"properties>property"`
}

// A mark says that an element is present, or that a member is and is not false.
type mark bool

func (m *mark) UnmarshalXML(d *xml.Decoder, _ xml.StartElement) error {
	*m = true
	return d.Skip()
}

func (m *mark) UnmarshalJSON(data []byte) error {
	*m = string(data) != "false" && string(data) != "null"
	return nil
}

type polygon []rules.Vec

func (p *polygon) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var element struct {
		Points string `xml:"points,attr"`
	}
	if err := d.DecodeElement(&element, &start); err != nil {
		return err
	}
	for point := range strings.FieldsSeq(element.Points) {
		left, right, _ := strings.Cut(point, ",")
		x, errX := strconv.ParseFloat(left, 64)
		y, errY := strconv.ParseFloat(right, 64)
		if errX != nil || errY != nil {
			return fmt.Errorf("a polygon has the point %.40q", point)
		}
		*p = append(*p, rules.Vec{X: x, Y: y})
	}
	return nil
}

// maxBytes bounds a map, its templates and its tilesets together.
const maxBytes = 16 << 20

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
		err = d.Decode(into)
		line, _ = d.InputPos()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg)
		} else if number, ok := errors.AsType[*strconv.NumError](err); ok {
			err = fmt.Errorf("%.40q is not the number that belongs there", number.Num)
		}
	case bytes.HasPrefix(start, []byte("{")):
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

// class returns the object's class, in lower case.
func (o *object) class() string { return fold(cmp.Or(o.Class, o.Type)) }

// is reports whether the object has that name or class.
func (o *object) is(what string) bool { return fold(o.Name) == what || o.class() == what }
