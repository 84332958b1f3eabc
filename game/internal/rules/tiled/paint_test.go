package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/physics"
)

// throw returns a box among a level's scenery, some seconds after it set off.
func throw(t *testing.T, l rules.Level, from rules.Vec, box physics.BodyDef, seconds int) *physics.Body {
	t.Helper()
	space, err := physics.NewSpace(physics.Config{StepRate: rules.TickRate, Gravity: rules.Vec{Y: rules.Gravity}, MaxSpeed: rules.MaxSpeed, Bounds: l.Arena})
	if err != nil {
		t.Fatal(err)
	}
	for _, def := range l.Scenery() {
		if _, err := space.Add(def); err != nil {
			t.Fatal(err)
		}
	}
	box.Shape, box.Mass, box.Pose.X, box.Pose.Y = physics.Box(rules.BoxSize, rules.BoxSize), 1, from.X, from.Y
	body, err := space.Add(box)
	if err != nil {
		t.Fatal(err)
	}
	for range seconds * rules.TickRate {
		space.Step()
	}
	return body
}

func TestABoxRestsOnTheGroundThatWasDrawn(t *testing.T) {
	for name, want := range map[string]float64{"painted": 240, "tile-shapes": 256, "tile-object": 240, "polyline": 240, "one-dynamic": 240, "marker": 240} {
		l := levelOf(load(t, filepath.Join("testdata", "cases", name+".tmx")))
		if got := throw(t, l, l.Spout, physics.BodyDef{}, 3).Pose().Y; math.Abs(got-want) > 0.5 || len(l.Solids) != 1 {
			t.Errorf("in %s it rests at %.2f on %d solids, want %g on 1", name, got, len(l.Solids), want)
		}
	}
}

// tiles has a plain tile, a slope, a half tile drawn by hand, ice, water, a crate and a ledge.
const tiles = `<tileset firstgid="1" name="t" tilewidth="32" tileheight="32" tilecount="7" columns="7">
	<image source="t.png" width="224" height="32"/>
	<tile id="1"><objectgroup><object id="1" x="0" y="0"><polygon points="0,0 32,32 0,32"/></object></objectgroup></tile>
	<tile id="2"><objectgroup><object id="1" x="0.25" y="16" width="31.5" height="16.25"/><object id="2" x="9" y="9"><point/></object></objectgroup></tile>
	<tile id="3"><properties><property name="collides" type="bool" value="true"/><property name="friction" value="0"/></properties></tile>
	<tile id="4" type="Water"/>
	<tile id="5"><properties><property name="bodyType" value="dynamic"/></properties></tile>
	<tile id="6"><objectgroup><object id="1" width="32" height="8"><properties><property name="oneWay" value="true"/></properties></object></objectgroup></tile>
</tileset>`

func mapOf(width, height int, content string) string {
	return fmt.Sprintf(`<map orientation="orthogonal" width="%d" height="%d" tilewidth="32" tileheight="32">%s%s</map>`, width, height, tiles, content)
}

// painted returns a layer of 5 × 5 cells, from the digits of its first ones.
func painted(attributes, properties, digits string) string {
	digits = strings.ReplaceAll(digits, " ", "")
	cells := strings.Split(digits+strings.Repeat("0", 25-len(digits)), "")
	return `<layer width="5" height="5" ` + attributes + `>` + properties + `<data encoding="csv">` + strings.Join(cells, ",") + `</data></layer>`
}

func has(name, value string) string {
	return `<properties><property name="` + name + `" value="` + value + `"/></properties>`
}

func outlines(bodies []rules.Body) string {
	var texts []string
	for _, b := range bodies {
		r := b.Bounds()
		texts = append(texts, fmt.Sprintf("%.0f,%.0f-%.0f,%.0f", r.Min.X+0.3, r.Min.Y+0.3, r.Max.X, r.Max.Y))
	}
	return strings.Join(texts, " ")
}

func TestWhatIsSolidAndWhatIsSkipped(t *testing.T) {
	sky, row := painted(`name="far"`, "", strings.Repeat("1", 25)), painted(`name="a"`, "", "00000 11100")
	objects := func(attributes string, each ...string) string {
		return `<objectgroup ` + attributes + `>` + strings.Join(each, "") + `</objectgroup>`
	}
	shape := func(attributes, inside string) string {
		return `<object x="10" y="130" width="20" height="20" ` + attributes + `>` + inside + `</object>`
	}
	const square, floor = "10,130-30,150", "0,32-96,64"
	marked := has(bodyType, "static")
	for name, c := range map[string]struct{ content, solids, skipped string }{
		"a backdrop":            {sky + row, floor, `1 tile layer ("far")`},
		"a named backdrop":      {row + painted(`name="Background 2"`, "", "1"), floor, `1 tile layer ("Background 2")`},
		"parallax":              {row + painted(`name="b" parallaxx="0.5"`, "", "2"), floor, `1 tile layer ("b")`},
		"a hidden draft":        {row + painted(`name="b" visible="0"`, "", "1"), floor, `1 tile layer ("b")`},
		"only a hidden layer":   {painted(`visible="0"`, "", "1"), "0,0-32,32", ""},
		"a marked layer":        {row + painted(`visible="0"`, marked, "1"), "0,0-32,32", `1 tile layer ("a")`},
		"a collision layer":     {row + painted(`name="Collisions"`, "", "1"), "0,0-32,32", `1 tile layer ("a")`},
		"two layers":            {row + painted("", "", "00000 00111"), "0,32-160,64", ""},
		"a marked tile":         {painted(`name="a"`, "", "14410"), "32,0-96,32", `2 cells that are not solid ("a")`},
		"two materials":         {painted("", marked, "1144"), "0,0-64,32 64,0-128,32", ""},
		"water":                 {painted(`name="a"`, marked, "155"), "0,0-32,32", `2 cells that are not solid ("a")`},
		"shapes drawn by hand":  {painted("", "", "333"), "0,16-96,32", ""},
		"art over shapes":       {row + objects("", shape("", "")), square, `1 tile layer ("a")`},
		"a crate on paint":      {painted("", "", "06000 11100"), floor, ""},
		"triggers":              {row + objects("", shape(`type="Trigger"`, ""), shape(`class="LevelExit"`, ""), shape(`name="kill zone"`, "")), floor, `3 game objects ("LevelExit", "Trigger", "kill zone")`},
		"on a static layer":     {objects("", marked, shape("", ""), shape(`type="exit"`, ""), shape(`name="hi"`, "<text/>")), square, `1 game object ("exit"), 1 marker ("hi")`},
		"a layer of triggers":   {row + objects(`name="Triggers"`, shape("", "")), floor, `1 game object ("Triggers")`},
		"a sensor":              {row + objects(`name="o"`, shape("", has("isSensor", "true"))), floor, `1 game object ("o")`},
		"a solid exit":          {objects("", shape(`type="exit"`, marked)), square, ""},
		"an exit ramp":          {objects("", shape(`type="exit ramp"`, "")), square, ""},
		"a class among shapes":  {objects("", shape(`type="ice"`, "")), square, ""},
		"a class among tiles":   {row + objects("", shape(`type="shop"`, "")), floor, `1 game object ("shop")`},
		"a wall among tiles":    {sky + objects("", shape(`type="Wall"`, "")), square, `1 tile layer ("far")`},
		"one marked floor":      {objects("", shape("", marked), shape("", "")), square + " " + square, ""},
		"a shaped tile object":  {objects(`name="o"`, shape(`gid="3"`, ""), shape(`gid="1"`, "")), "10,120-30,130", `1 object of decoration ("o")`},
		"a rope to climb":       {row + objects("", `<object name="rope"><polyline points="0,0 0,50"/></object>`), floor, `1 joint on no dynamic body ("rope")`},
		"a picture and a spout": {row + `<imagelayer name="i"/>` + objects("", `<object name="spout" x="40" y="40"><point/></object>`), floor, `1 image layer ("i"), the spout's place, which is inside a static body`},
		"art that is not there": {`<tileset firstgid="9" source="gone.tsx"/>` + painted(`name="a"`, "", "9") + objects("", shape("", "")), square, `1 tile layer ("a"), the tiles of a tileset that cannot be read ("a")`},
	} {
		l := levelOf(load(t, write(t, "a.tmx", []byte(mapOf(5, 5, c.content)))))
		if solids, skipped := outlines(l.Solids), strings.Join(l.Skipped, ", "); solids != c.solids || skipped != c.skipped {
			t.Errorf("%s: solid %s; skipped %s\nwant solid %s; skipped %s", name, solids, skipped, c.solids, c.skipped)
		}
	}
}

func compress(method string, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch method {
	case "zlib":
		w = zlib.NewWriter(&out)
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	default:
		return data
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

var encodings = []string{"xml", "csv", "base64", "zlib", "gzip", "zstd"}

// encode returns the attributes and the content of a data element.
func encode(encoding string, cells []gid) (attributes, content string) {
	var data []byte
	switch encoding {
	case "xml":
		for _, g := range cells {
			data = fmt.Appendf(data, `<tile gid="%d"/>`, g)
		}
		return "", strings.ReplaceAll(string(data), ` gid="0"`, "")
	case "csv":
		return `encoding="csv"`, strings.ReplaceAll(strings.Trim(fmt.Sprint(cells), "[]"), " ", ",\n")
	case "base64":
		attributes = `encoding="base64"`
	default:
		attributes = `encoding="base64" compression="` + encoding + `"`
	}
	data, _ = binary.Append(nil, binary.LittleEndian, cells)
	return attributes, "\n  " + base64.StdEncoding.EncodeToString(compress(encoding, data)) + "\n "
}

func layerOf(encoding string, width int, cells []gid) string {
	attributes, content := encode(encoding, cells)
	return fmt.Sprintf(`<layer id="1" name="collision" width="%d" height="%d"><data %s>%s</data></layer>`, width, len(cells)/width, attributes, content)
}

func TestEveryEncodingGivesOneLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	cells := make([]gid, 16*32)
	for i := range cells {
		if tile := gid(random.IntN(4)); tile != 0 {
			cells[i] = tile | gid(random.IntN(8))<<29
		}
	}
	want := load(t, write(t, "a.tmx", []byte(mapOf(16, 32, layerOf("csv", 16, cells)))))
	for _, encoding := range encodings {
		attributes, top := encode(encoding, cells[:256])
		_, bottom := encode(encoding, cells[256:])
		chunks := fmt.Sprintf(`<layer id="1" name="collision" width="16" height="16"><data %s><chunk x="0" y="-16" width="16" height="16">%s</chunk>
			<chunk x="0" y="0" width="16" height="16">%s</chunk></data></layer>`, attributes, top, bottom)
		for form, text := range map[string]string{
			"finite":   mapOf(16, 32, layerOf(encoding, 16, cells)),
			"infinite": strings.Replace(mapOf(16, 16, chunks), "<map", `<map infinite="1"`, 1),
		} {
			t.Run(form+" "+encoding, func(t *testing.T) {
				path := write(t, "a.tmx", []byte(text))
				if load(t, path).Data() != want.Data() {
					t.Error("it is another level")
				}
				if load(t, export(t, path, "json")).Data() != want.Data() { // which keeps the encoding
					t.Error("as Tiled writes it in JSON, it is another level")
				}
			})
		}
	}
}

func TestAnyPaintingOf200By200IsWithinTheLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, c := range map[string]struct {
		paint func(x, y int) bool
		most  int
	}{
		"hills":        {func(x, y int) bool { return float64(y) > 100+30*math.Sin(float64(x)/9) }, 250},
		"noise":        {func(int, int) bool { return random.IntN(2) == 0 }, 10_000},
		"a chessboard": {func(x, y int) bool { return (x+y)%2 == 0 }, 20_000},
	} {
		cells, count := make([]gid, 200*200), 0.0
		for i := range cells {
			if c.paint(i%200, i/200) {
				cells[i] = 1
				count++
			}
		}
		l := levelOf(load(t, write(t, "a.tmx", []byte(mapOf(200, 200, layerOf("zlib", 200, cells))))))
		area := 0.0
		for _, b := range l.Solids {
			area += b.Area()
		}
		if len(l.Solids) > c.most || area != count*32*32 {
			t.Errorf("%s is %d solids of %g cells, and %g were painted", name, len(l.Solids), area/32/32, count)
		}
	}
}

func TestAHostileFileCostsLittle(t *testing.T) {
	bomb := func(method string) string { // a gigabyte: both formats may be joined end to end
		return mapOf(5, 5, `<layer width="5" height="5"><data encoding="base64" compression="`+method+`">`+
			base64.StdEncoding.EncodeToString(bytes.Repeat(compress(method, make([]byte, 4<<20)), 256))+`</data></layer>`)
	}
	const json = `{"orientation":"orthogonal","width":5,"height":5,"tilewidth":32,"tileheight":32,"layers":[`
	for name, c := range map[string][2]string{
		"gzip":         {bomb("gzip"), "5 × 5 cells"},
		"zstd":         {bomb("zstd"), "cannot be read"},
		"a vast layer": {mapOf(5, 5, `<layer width="1e9" height="1e9"><data encoding="csv">1</data></layer>`), "cells together"},
		"many layers":  {json + strings.Repeat("0,", 1<<20) + "0]}", "elements together"},
		"deep groups":  {mapOf(5, 5, strings.Repeat("<group>", 9000)), "nested"},
	} {
		path := write(t, "a.tmx", []byte(c[0]))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := Load(path)
		runtime.ReadMemStats(&after)
		if spent := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), c[1]) || spent > 100 {
			t.Errorf("%s took %d MB, and gave %v", name, spent, err)
		}
	}
}

func TestNothingSnagsOnASeam(t *testing.T) {
	const width, height = 40, 20
	floor, slope := make([]gid, width*height), make([]gid, width*height)
	for x := range width {
		floor[10*width+x] = []gid{1, 1, 4, 2 | flipY, 3 | flipY}[x%5] // all level on top, and no two alike
		if x < height-1 {
			slope[x*width+x], slope[(x+1)*width+x] = 2, 1
		}
	}
	line := `<objectgroup><object y="320"><polyline points="0,0 200,0 400,0.5 600,0 1280,0"/></object></objectgroup>`
	for name, c := range map[string]struct {
		content string
		box     physics.BodyDef
		from    rules.Vec
		speed   float64
	}{
		"a floor": {layerOf("csv", width, floor), physics.BodyDef{Motion: rules.Motion{Velocity: rules.Vec{X: 600}}}, rules.Vec{X: 50, Y: 304}, 600},
		"a line":  {line, physics.BodyDef{Motion: rules.Motion{Velocity: rules.Vec{X: 600}}}, rules.Vec{X: 50, Y: 303.75}, 600},
		"a slope": {layerOf("csv", width, slope), physics.BodyDef{Pose: rules.Pose{Angle: math.Pi / 4}}, rules.Vec{X: 71.3, Y: 48.7}, rules.Gravity / math.Sqrt2},
	} {
		box := throw(t, levelOf(load(t, write(t, "a.tmx", []byte(mapOf(width, height, c.content))))), c.from, c.box, 1)
		if m := box.Motion(); math.Abs(m.Velocity.Len()/c.speed-1) > 0.01 || math.Abs(box.Pose().Angle-c.box.Pose.Angle) > 0.02 {
			t.Errorf("after a second on %s, a box with no friction is at %v with %v", name, box.Pose(), m)
		}
	}
}

func TestALineStopsTheFastestBoxAndAOneWayPlatformOnlyOneFromAbove(t *testing.T) {
	for name, c := range map[string]struct {
		content     string
		from, speed float64
	}{
		"a line":            {`<objectgroup><object y="320"><polyline points="0,0 320,0"/></object></objectgroup>`, 50, rules.MaxSpeed},
		"a one-way line":    {`<objectgroup><object y="320">` + has(oneWay, "true") + `<polyline points="320,0 0,0"/></object></objectgroup>`, 400, -600},
		"one upside down":   {`<objectgroup><object x="320" y="330" width="320" height="10" rotation="180">` + has("one_way", "true") + `</object></objectgroup>`, 400, -600},
		"two one-way tiles": {painted(`offsety="320"`, "", "77777 77777"), 450, -600},
	} {
		l := levelOf(load(t, write(t, "a.tmx", []byte(mapOf(10, 20, c.content)))))
		box := throw(t, l, rules.Vec{X: 80, Y: c.from}, physics.BodyDef{Motion: rules.Motion{Velocity: rules.Vec{Y: c.speed}}}, 3)
		if math.Abs(box.Pose().Y-304) > 0.5 {
			t.Errorf("the box is at %v, and not on %s", box.Pose(), name)
		}
	}
}
