package tiled

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// Save returns a room as a .tmx file: its level, its blocks as static squares,
// and its bodies where they are now, but for boxes that will expire. It is an
// error if there are more bodies than a map may have.
func Save(room *rules.Snapshot) ([]byte, error) {
	level := room.Room.Level()
	var w writer
	w.layer(1, "scenery")
	for _, b := range level.Solids {
		w.body(&b, false)
	}
	for _, block := range room.Blocks {
		if b := block.Cell.Solid(); level.Arena.Contains(b.Pose.Pos()) { // others are from a larger scene
			w.body(&b, false)
		}
	}
	w.WriteString(" </objectgroup>\n")

	solids := w.id
	w.layer(2, "props")
	ids, poses := map[rules.PropNumber]int{}, map[rules.PropNumber]rules.Pose{}
	for _, b := range room.Bodies {
		if b.Expires == 0 && !b.Pending && b.Kind.Valid() {
			w.body(&b, true)
			if b.Prop != 0 {
				ids[b.Prop], poses[b.Prop] = w.id, b.Pose
			}
		}
	}
	if props := w.id - solids; solids > rules.MaxSolids || props > rules.MaxProps {
		return nil, fmt.Errorf("the room has %d static and %d dynamic bodies, and a map may have %d and %d", solids, props, rules.MaxSolids, rules.MaxProps)
	}
	for _, h := range level.Joints {
		switch a, b := ids[h.A], ids[h.B]; {
		case a != 0 && h.B == 0:
			w.point("pin", h.AtB, field(bodyA, "object", strconv.Itoa(a)))
		case a != 0 && b != 0:
			w.point("hinge", poses[h.A].ToWorld(h.AtA), field(bodyA, "object", strconv.Itoa(a)), field(bodyB, "object", strconv.Itoa(b)))
		}
	}
	w.point("spout", level.Spout)
	w.WriteString(" </objectgroup>\n</map>\n")

	// The tiles are the building grid, if a whole number of them fits.
	width, height, tile := int(level.Arena.Max.X), int(level.Arena.Max.Y), int(rules.BlockSize)
	for width%tile != 0 || height%tile != 0 {
		tile--
	}
	return fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" renderorder="right-down" width="%d" height="%d" tilewidth="%d" tileheight="%d" infinite="0" nextlayerid="3" nextobjectid="%d">
%s`, width/tile, height/tile, tile, tile, w.id+1, w.Bytes()), nil
}

// A writer writes only numbers and our own words, so nothing needs escaping.
type writer struct {
	bytes.Buffer
	id int // of the last object
}

func (w *writer) layer(id int, name string) {
	fmt.Fprintf(w, " <objectgroup id=\"%d\" name=%q>\n", id, name)
}

func (w *writer) object(attributes string, at rules.Vec, shape string, fields []string) {
	w.id++
	fmt.Fprintf(w, "  <object id=\"%d\" x=%q y=%q%s>\n", w.id, decimal(at.X), decimal(at.Y), attributes)
	if len(fields) > 0 {
		fmt.Fprintf(w, "   <properties>\n%s   </properties>\n", strings.Join(fields, ""))
	}
	if shape != "" {
		fmt.Fprintf(w, "   <%s/>\n", shape)
	}
	w.WriteString("  </object>\n")
}

func (w *writer) point(name string, at rules.Vec, fields ...string) {
	w.object(fmt.Sprintf(" name=%q", name), at, "point", fields)
}

func (w *writer) body(b *rules.Body, dynamic bool) {
	number := func(name string, v float64) string { return field(name, "float", decimal(v)) }
	attributes := fmt.Sprintf(" rotation=%q", decimal(math.Remainder(b.Pose.Angle*180/math.Pi, 360)))
	fields := []string{field(bodyType, "string", "static"), number(friction, b.Friction), number(bounce, b.Bounce)}
	if dynamic {
		attributes += fmt.Sprintf(" type=%q", b.Kind)
		fields[0] = field(bodyType, "string", "dynamic")
		fields = append(fields, number(density, densityOf(b.Def)), number(brake, b.Brake), number(drag, b.Drag),
			number(hue, math.Round(float64(b.Hue)*360/256)), field(pinned, "bool", strconv.FormatBool(b.Pinned)),
			field(ownerSimulated, "bool", strconv.FormatBool(b.OwnerSimulated)))
	}
	if b.Form == rules.FormPolygon {
		points := make([]string, len(b.Outline))
		for i, c := range b.Outline {
			points[i] = decimal(c.X) + "," + decimal(c.Y)
		}
		w.object(attributes, b.Pose.Pos(), fmt.Sprintf("polygon points=%q", strings.Join(points, " ")), fields)
		return
	}
	shape := ""
	if b.Form == rules.FormCircle {
		shape = "ellipse"
	}
	attributes += fmt.Sprintf(" width=%q height=%q", decimal(b.Size.X), decimal(b.Size.Y))
	w.object(attributes, b.Pose.ToWorld(b.Size.Scale(-0.5)), shape, fields)
}

func field(name, kind, value string) string {
	return fmt.Sprintf("    <property name=%q type=%q value=%q/>\n", name, kind, value)
}

func decimal(v float64) string { return strconv.FormatFloat(math.Round(v*1e6)/1e6+0, 'f', -1, 64) }
