package tiled

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// These types are the parts of Tiled's XML and JSON formats that matter here.

type mapFile struct {
	Orientation string    `json:"orientation" xml:"orientation,attr"`
	Infinite    bool      `json:"infinite"    xml:"infinite,attr"`
	TileWidth   float64   `json:"tilewidth"   xml:"tilewidth,attr"`
	TileHeight  float64   `json:"tileheight"  xml:"tileheight,attr"`
	Tilesets    []tileset `json:"tilesets"    xml:"tileset"`
	layer
}

type layer struct {
	ID         int        `json:"id"         xml:"id,attr"`
	Name       string     `json:"name"       xml:"name,attr"`
	Class      string     `json:"class"      xml:"class,attr"`
	Visible    *bool      `json:"visible"    xml:"visible,attr"`
	OffsetX    float64    `json:"offsetx"    xml:"offsetx,attr"`
	OffsetY    float64    `json:"offsety"    xml:"offsety,attr"`
	ParallaxX  *float64   `json:"parallaxx"  xml:"parallaxx,attr"`
	ParallaxY  *float64   `json:"parallaxy"  xml:"parallaxy,attr"`
	Properties properties `json:"properties" xml:"properties>property"`
	Objects    []object   `json:"objects"    xml:"object"`

	// JSON has one list of typed layers, and XML an element for each type.
	Type         string  `json:"type"   xml:"-"`
	Layers       []layer `json:"layers" xml:"group"`
	ObjectLayers []layer `json:"-"      xml:"objectgroup"`
	TileLayers   []layer `json:"-"      xml:"layer"`
	ImageLayers  []layer `json:"-"      xml:"imagelayer"`

	// JSON has a tile layer's cells in the layer, and XML in an element.
	area
	cellData `xml:"-"`
	Data     *cellData `json:"-" xml:"data"`
}

// An area is a rectangle of cells.
type area struct {
	X      float64 `json:"x"      xml:"x,attr"`
	Y      float64 `json:"y"      xml:"y,attr"`
	Width  float64 `json:"width"  xml:"width,attr"`
	Height float64 `json:"height" xml:"height,attr"`
}

// cellData has the cells of a finite layer, or the chunks of an infinite one.
type cellData struct {
	Encoding    string  `json:"encoding"    xml:"encoding,attr"`
	Compression string  `json:"compression" xml:"compression,attr"`
	Chunks      []chunk `json:"chunks"      xml:"chunk"`
	encodedCells
}

type chunk struct {
	area
	encodedCells
}

type encodedCells struct {
	Text  cellText `json:"data" xml:",chardata"`
	Tiles []struct {
		GID gid `xml:"gid,attr"`
	} `json:"-" xml:"tile"`
}

// cellText is base64, or numbers with commas between them.
type cellText string

func (c *cellText) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		*c = cellText(data[1 : len(data)-1])
		return nil
	}
	return json.Unmarshal(data, (*string)(c))
}

// In an object, a nil field is one that its template may supply.
type object struct {
	ID         int        `json:"id"         xml:"id,attr"`
	Name       string     `json:"name"       xml:"name,attr"`
	Type       string     `json:"type"       xml:"type,attr"`
	Class      string     `json:"class"      xml:"class,attr"` // Type, as Tiled 1.9 wrote it
	Template   string     `json:"template"   xml:"template,attr"`
	GID        gid        `json:"gid"        xml:"gid,attr"`
	X          float64    `json:"x"          xml:"x,attr"`
	Y          float64    `json:"y"          xml:"y,attr"`
	Width      *float64   `json:"width"      xml:"width,attr"`
	Height     *float64   `json:"height"     xml:"height,attr"`
	Rotation   *float64   `json:"rotation"   xml:"rotation,attr"`
	Properties properties `json:"properties" xml:"properties>property"`

	Ellipse  mark    `json:"ellipse"  xml:"ellipse"`
	Capsule  mark    `json:"capsule"  xml:"capsule"`
	Point    mark    `json:"point"    xml:"point"`
	Text     mark    `json:"text"     xml:"text"`
	Polyline *points `json:"polyline" xml:"polyline"`
	Polygon  *points `json:"polygon"  xml:"polygon"`
}

// class returns the object's class, as it was typed.
func (o *object) class() string { return cmp.Or(o.Class, o.Type) }

// is reports whether the object has that name or class.
func (o *object) is(what string) bool { return fold(o.Name) == what || fold(o.class()) == what }

type template struct {
	Tileset *tileset `json:"tileset" xml:"tileset"`
	Object  *object  `json:"object"  xml:"object"`

	settings settings // of the object, once it has been used
}

type tileset struct {
	FirstGID   gid        `json:"firstgid"        xml:"firstgid,attr"`
	Source     string     `json:"source"          xml:"source,attr"`
	Class      string     `json:"class"           xml:"class,attr"`
	Alignment  string     `json:"objectalignment" xml:"objectalignment,attr"`
	RenderSize string     `json:"tilerendersize"  xml:"tilerendersize,attr"`
	FillMode   string     `json:"fillmode"        xml:"fillmode,attr"`
	TileWidth  float64    `json:"tilewidth"       xml:"tilewidth,attr"`
	TileHeight float64    `json:"tileheight"      xml:"tileheight,attr"`
	Offset     area       `json:"tileoffset"      xml:"tileoffset"`
	Properties properties `json:"properties"      xml:"properties>property"`
	Tiles      []tileFile `json:"tiles"           xml:"tile"`

	tiles map[gid]*tile // by ID, once it has been used
	plain *tile         // any tile that is not among them
	err   error         // why its Source cannot be read
}

type tileFile struct {
	ID         gid        `json:"id"          xml:"id,attr"`
	Type       string     `json:"type"        xml:"type,attr"`
	Class      string     `json:"class"       xml:"class,attr"`
	Properties properties `json:"properties"  xml:"properties>property"`
	Shapes     *layer     `json:"objectgroup" xml:"objectgroup"`

	// In a collection of images, a tile is as large as its own, or as a part of it.
	area
	Image       area    `json:"-"           xml:"image"`
	ImageWidth  float64 `json:"imagewidth"  xml:"-"`
	ImageHeight float64 `json:"imageheight" xml:"-"`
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

type points []rules.Vec

func (p *points) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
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
			return fmt.Errorf("a %s has the point %.40q", start.Name.Local, point)
		}
		if *p = append(*p, rules.Vec{X: x, Y: y}); len(*p) > maxElements {
			return fmt.Errorf("a %s has more than %d points", start.Name.Local, maxElements)
		}
	}
	return nil
}
