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
	level.Props, level.Joints, level.Skipped, level.Build = nil, nil, nil, room.Build()
	level.SpawnRate, level.Lifetime = room.Room.SpawnRate, new(rules.Duration(room.Room.Lifetime))
	inside := func(p rules.Pose) rules.Pose {
		at := level.Arena.Grow(-1).Clamp(p.Pos())
		return rules.Pose{X: at.X, Y: at.Y, Angle: math.Remainder(p.Angle, 2*math.Pi)}
	}
	for i, p := range level.Build.Pieces {
		level.Build.Pieces[i].Pose = inside(p.Pose)
	}
	numbers := map[rules.ID]rules.PropNumber{}
	for _, b := range room.Bodies {
		if b.Placed || b.Kind == rules.KindBox && room.Room.Lifetime != 0 || !b.Kind.Valid() {
			continue
		}
		if b.Pose = inside(b.Pose); b.Kind == rules.KindBox { // a prop is never cleared with the boxes
			b.Def = new(*b.Def)
			b.Kind = rules.KindShape
		}
		level.Props = append(level.Props, b)
		numbers[b.ID] = rules.PropNumber(len(level.Props))
	}
	for _, j := range room.Joints {
		if a, b := numbers[j.A], numbers[j.B]; a != 0 && (b != 0 || j.B == 0) {
			level.Joints = append(level.Joints, rules.MapJoint{A: a, B: b, Joint: j.Joint})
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
	var pieces []rules.Body
	for _, p := range level.Build.Pieces {
		pieces = append(pieces, p.Body())
		w.body(new(p.Body()), p.Kind.String(), flag(editable, true), flag(still, p.Still), colour(p.Hue))
	}
	w.joints(level.Build.Joints, pieces)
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
	attributes := fmt.Sprintf(" rotation=%q", decimal(math.Remainder(degrees(b.Pose.Angle), 360)))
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
func (w *writer) joints(joints []rules.MapJoint, bodies []rules.Body) {
	before := w.id - len(bodies)
	reference := func(name string, p rules.PropNumber) string {
		return field(name, "object", strconv.Itoa(before+int(p)))
	}
	for _, j := range joints {
		fields, poseB := []string{reference(bodyA, j.A)}, rules.Pose{}
		if j.B != 0 {
			fields, poseB = append(fields, reference(bodyB, j.B)), bodies[j.B-1].Pose
		}
		// Limits are angles unless the joint has a length or an axis.
		slides, spans, limit := j.Kind == rules.Slider || j.Kind == rules.Suspension, j.Kind == rules.Rope || j.Kind == rules.Spring, degrees(1)
		if slides || spans {
			limit = 1
		}
		if slides {
			fields = append(fields, number(axis, degrees(j.Axis+poseB.Angle)))
		}
		usual := j.Kind.Usual()
		for _, n := range [...]struct {
			name   string
			value  float64
			needed bool
		}{
			{angle, degrees(j.Angle), j.Angle != 0 || slides || j.Kind == rules.Weld || j.Min != j.Max},
			{least, j.Min * limit, j.Min != usual.Min},
			{most, j.Max * limit, j.Max != usual.Max},
			{length, j.Length, j.Length != 0 || spans},
			{stiffness, j.Stiffness, j.Stiffness != 0 || usual.Stiffness != 0},
			{damping, j.Damping, j.Damping != 0 || usual.Damping != 0},
			{speed, j.Speed, j.Speed != 0 || usual.Speed != 0},
			{torque, j.Torque, j.Torque != 0 || usual.Torque != 0},
			{breakForce, j.Break, j.Break != 0},
		} {
			if n.needed {
				fields = append(fields, number(n.name, n.value))
			}
		}
		from, shape := bodies[j.A-1].Pose.ToWorld(j.AtA), "point"
		if to := poseB.ToWorld(j.AtB).Sub(from); spans || to.Len() > rules.Quantum/4 {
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
func degrees(radians float64) float64      { return radians * 180 / math.Pi }

func decimal(v float64) string { return strconv.FormatFloat(math.Round(v*1e6)/1e6+0, 'f', -1, 64) }
