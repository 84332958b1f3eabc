package tiled

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// Save returns a room as a .tmx file that loads as the same room: its scenery,
// its props and its build as they are now, and how it spawns boxes. Boxes that
// will expire are left out. It is an error if no map may hold that much.
func Save(room *rules.Snapshot) ([]byte, error) {
	m, err := rules.NewMap(asLevel(room))
	if err != nil {
		return nil, fmt.Errorf("the room is more than a map may hold: %w", err)
	}
	return format(rules.Room{Map: m}.Level()), nil
}

// asLevel returns the level that starts as the room is now.
func asLevel(room *rules.Snapshot) rules.Level {
	level := room.Room.Level()
	level.SpawnRate, level.Lifetime, level.Skipped = room.Room.SpawnRate, new(rules.Duration(room.Room.Lifetime)), nil
	level.Build = room.Build()
	level.Props, level.Joints = rules.Extract(room.Bodies, room.Joints, func(b *rules.Body) bool {
		return !b.Placed && b.Kind.Valid() && (b.Kind != rules.KindBox || room.Room.Lifetime == 0)
	})
	for _, bodies := range [...][]rules.Body{level.Props, level.Build.Pieces} {
		for i := range bodies {
			b := &bodies[i]
			inside := level.Arena.Grow(-1).Clamp(b.Pose.Pos())
			b.Pose.X, b.Pose.Y = inside.X, inside.Y
			if b.Kind == rules.KindBox { // a prop is never cleared with the boxes
				b.Def = new(*b.Def)
				b.Kind = rules.KindShape
			}
		}
	}
	return level
}

func format(level rules.Level) []byte {
	var w writer
	w.properties(" ", []string{number(spawnRate, level.SpawnRate), number(lifetime, level.Lifetime.Seconds()), flag(rain, level.Rain)})

	w.openLayer("scenery")
	for _, b := range level.Solids {
		fields := []string{field(bodyType, "string", "static"), number(friction, b.Friction), number(bounce, b.Bounce)}
		if b.OneWay {
			fields = append(fields, flag(oneWay, true))
		}
		w.body(&b, "", fields...)
	}
	w.object(` name="spout"`, level.Spout, "point", nil)
	w.closeLayer()

	w.openLayer("props")
	for _, b := range level.Props {
		w.body(&b, b.Kind.String(), field(bodyType, "string", "dynamic"), number(friction, b.Friction), number(bounce, b.Bounce),
			field(density, "float", strconv.FormatFloat(densityOf(b.Def), 'g', 12, 64)), number(brake, b.Brake), number(drag, b.Drag),
			colour(b.Hue), flag(pinned, b.Pinned), flag(ownerSimulated, b.OwnerSimulated))
	}
	w.joints(level.Joints, level.Props)
	w.closeLayer()

	w.openLayer("build")
	for _, block := range level.Build.Blocks {
		w.body(new(block.Cell.Solid()), blockClass, flag(editable, true), field(health, "int", strconv.Itoa(int(block.Health))))
	}
	for _, p := range level.Build.Pieces {
		w.body(&p, p.Kind.String(), flag(editable, true), flag(still, p.Still), colour(p.Hue))
	}
	w.joints(level.Build.Joints, level.Build.Pieces)
	w.closeLayer()

	// The tiles are the building grid, if a whole number of them fits.
	width, height, tile := int(math.Ceil(level.Arena.Max.X)), int(math.Ceil(level.Arena.Max.Y)), int(rules.BlockSize)
	for width%tile != 0 || height%tile != 0 {
		tile--
	}
	return fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" renderorder="right-down" width="%d" height="%d" tilewidth="%d" tileheight="%d" infinite="0" nextlayerid="%d" nextobjectid="%d">
%s</map>
`, width/tile, height/tile, tile, tile, w.layer+1, w.id+1, w.Bytes())
}

// A writer writes only numbers and our own words, so nothing needs escaping.
type writer struct {
	bytes.Buffer
	layer, id int // the last of each
}

func (w *writer) openLayer(name string) {
	w.layer++
	fmt.Fprintf(w, " <objectgroup id=\"%d\" name=%q>\n", w.layer, name)
}

func (w *writer) closeLayer() { w.WriteString(" </objectgroup>\n") }

func (w *writer) properties(indent string, fields []string) {
	if len(fields) > 0 {
		between := "\n " + indent
		w.WriteString(indent + "<properties>" + between + strings.Join(fields, between) + "\n" + indent + "</properties>\n")
	}
}

func (w *writer) object(attributes string, at rules.Vec, shape string, fields []string) {
	w.id++
	fmt.Fprintf(w, "  <object id=\"%d\" x=%q y=%q%s>\n", w.id, decimal(at.X), decimal(at.Y), attributes)
	w.properties("   ", fields)
	if shape != "" {
		fmt.Fprintf(w, "   <%s/>\n", shape)
	}
	w.WriteString("  </object>\n")
}

func (w *writer) body(b *rules.Body, class string, fields ...string) {
	attributes := fmt.Sprintf(" rotation=%q", decimal(math.Remainder(b.Pose.Angle/degree, 360)))
	if class != "" {
		attributes += fmt.Sprintf(" type=%q", class)
	}
	if b.Form == rules.FormPolygon {
		w.object(attributes, b.Pose.Pos(), "polygon "+list(b.Outline...), fields)
		return
	}
	shape := ""
	if b.Form == rules.FormCircle {
		shape = "ellipse"
	}
	attributes += fmt.Sprintf(" width=%q height=%q", decimal(b.Size.X), decimal(b.Size.Y))
	w.object(attributes, b.Pose.ToWorld(b.Size.Scale(-0.5)), shape, fields)
}

// joints writes the joints of the bodies that were written last.
func (w *writer) joints(joints []rules.BodyJoint, bodies []rules.Body) {
	before := w.id - len(bodies)
	reference := func(name string, p rules.ID) string {
		return field(name, "object", strconv.Itoa(before+int(p)))
	}
	for _, j := range joints {
		fields, poseB := []string{reference(bodyA, j.A)}, rules.Pose{}
		if j.B != 0 {
			fields, poseB = append(fields, reference(bodyB, j.B)), bodies[j.B-1].Pose
		}
		// A 0 is left out, unless a reader would then take something else.
		usual := numbersOf(new(j.Kind.Usual()))
		for i, n := range numbersOf(&j.Joint) {
			if *n.value != 0 || *usual[i].value != 0 || n.name == length && spans(j.Kind) || n.name == angle && keepsAngle(j.Joint) {
				fields = append(fields, number(n.name, *n.value/n.unit))
			}
		}
		if slides(j.Kind) {
			fields = append(fields, number(axis, (j.Axis+poseB.Angle)/degree))
		}
		from, shape := bodies[j.A-1].Pose.ToWorld(j.AtA), "point"
		if to := poseB.ToWorld(j.AtB).Sub(from); spans(j.Kind) || to.Len() > rules.Quantum/4 {
			shape = "polyline " + list(rules.Vec{}, to)
		}
		w.object(fmt.Sprintf(" name=%q", j.Kind), from, shape, fields)
	}
}

func list(points ...rules.Vec) string {
	texts := make([]string, len(points))
	for i, p := range points {
		texts[i] = decimal(p.X) + "," + decimal(p.Y)
	}
	return fmt.Sprintf("points=%q", strings.Join(texts, " "))
}

func field(name, kind, value string) string {
	return fmt.Sprintf("<property name=%q type=%q value=%q/>", name, kind, value)
}

func number(name string, v float64) string { return field(name, "float", decimal(v)) }
func flag(name string, v bool) string      { return field(name, "bool", strconv.FormatBool(v)) }
func colour(h rules.Hue) string            { return number(hue, math.Round(float64(h)*360/256)) }

func decimal(v float64) string { return strconv.FormatFloat(math.Round(v*1e6)/1e6+0, 'f', -1, 64) }
