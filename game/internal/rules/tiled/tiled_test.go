package tiled

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

func load(t *testing.T, path string) *rules.Map {
	t.Helper()
	m, _, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func levelOf(m *rules.Map) rules.Level { return rules.Room{Map: m}.Level() }

// write puts a file beside copies of the samples.
func write(t *testing.T, name string, data []byte) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, name)
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// around returns a map of 640 × 480 px that has these objects.
func around(objects string) string {
	return `<map orientation="orthogonal" width="20" height="15" tilewidth="32" tileheight="32"><objectgroup name="a">` + objects + `</objectgroup></map>`
}

const moving = `<properties><property name="bodyType" value="dynamic"/></properties>`

func describe(bodies []rules.Body) (text string) {
	for _, b := range bodies {
		r := b.Bounds()
		text += fmt.Sprintf("%.0f,%.0f to %.0f,%.0f: mass %.1f, friction %g, bounce %g\n",
			r.Min.X+0.1, r.Min.Y+0.1, r.Max.X, r.Max.Y, b.Mass, b.Friction, b.Bounce)
	}
	return text
}

func TestBodiesAreWhereTiledDrawsThem(t *testing.T) {
	m, summary, err := Load("testdata/yard.tmx")
	if err != nil {
		t.Fatal(err)
	}
	l := levelOf(m)
	want := `100,500 to 300,520: mass 0.0, friction 0.25, bounce 0.8
680,550 to 700,650: mass 0.0, friction 1, bounce 0.8
350,800 to 550,960: mass 0.0, friction 1, bounce 0.8
420,700 to 480,760: mass 2.8, friction 0.7, bounce 0.5
20,800 to 100,840: mass 2.5, friction 0.7, bounce 0.2
86,400 to 150,464: mass 6.0, friction 0.7, bounce 0.2
150,800 to 214,864: mass 12.0, friction 0.7, bounce 0.2
700,864 to 764,960: mass 3.6, friction 0.8, bounce 0.2
500,190 to 620,210: mass 2.3, friction 0.7, bounce 0.2
620,190 to 720,210: mass 1.0, friction 0.9, bounce 0.2
`
	if got := describe(l.Solids) + describe(l.Props); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if l.Name != "yard" || l.Arena.Max != (rules.Vec{X: 800, Y: 960}) || l.Spout != (rules.Vec{X: 300, Y: 120}) {
		t.Errorf("%q is %v, with its spout at %v", l.Name, l.Arena, l.Spout)
	}
	if want := `800 × 960 px, with 3 static and 7 dynamic bodies; skipped 1 object of decoration ("props"), 1 marker ("sign")`; !strings.HasSuffix(summary, want) {
		t.Errorf("the summary is %q", summary)
	}
}

// play returns a map's room after some seconds.
func play(m *rules.Map, seconds int) *rules.Snapshot {
	w, err := world.New(world.Config{Settings: rules.Settings{Scene: rules.Custom, Map: m, Width: rules.DefaultWidth}})
	if err != nil {
		panic(err) // the map has loaded
	}
	room := new(rules.Snapshot)
	for now := time.Unix(0, 0); int(room.Tick) < seconds*rules.TickRate; w.Snapshot(room) {
		now = w.Update(now)
	}
	return room
}

func TestConcaveShapesAndHingesHold(t *testing.T) {
	room := play(load(t, "testdata/yard.tmx"), 6)
	level, wheel, arm, forearm := room.Room.Level(), room.Bodies[0], room.Bodies[5], room.Bodies[6]
	if math.Abs(wheel.Pose.Y-(940-30)) > 0.5 {
		t.Errorf("the wheel is at %v, and not at the bottom of the cup", wheel.Pose)
	}
	pin, elbow := arm.Pose.ToWorld(rules.Vec{X: -50}), arm.Pose.ToWorld(rules.Vec{X: 60})
	if pin.Sub(rules.Vec{X: 510, Y: 200}).Len() > 1 || elbow.Sub(forearm.Pose.ToWorld(rules.Vec{X: -50})).Len() > 1 || arm.Pose.Angle == 0 {
		t.Errorf("the arm is at %v, and the forearm at %v", arm.Pose, forearm.Pose)
	}
	for _, b := range room.Bodies {
		if out := level.Overlap(&b, nil); out.Len() > 0.5 {
			t.Errorf("prop %d is %v inside the scenery", b.Prop, out)
		}
	}
	corner := &room.Bodies[3]
	if notch := corner.Pose.ToWorld(rules.Vec{X: 20, Y: 20}); room.BodyAt(notch, 0) != nil || room.BodyAt(corner.Pose.Pos(), 0) != corner {
		t.Error("the corner is not picked by its outline")
	}
}

func TestEveryWayOfSavingGivesOneLevel(t *testing.T) {
	tmx, tmj := sample(t, "yard.tmx"), sample(t, "yard.tmj")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.Replace(tmx, []byte("UTF-8"), []byte("UTF-16"), 1))
	typed := strings.NewReplacer("bodyType", "Body_Type ", `"dynamic"`, `" Dynamic"`, `"spout"`, `"Spout"`, ` type="plank"`, ` class="plank"`)
	want := load(t, "testdata/yard.tmx")
	for name, data := range map[string][]byte{
		"JSON": tmj, "JSON with a BOM": append([]byte("\ufeff"), tmj...), "UTF-16": utf16,
		"CRLF": bytes.ReplaceAll(tmx, []byte("\n"), []byte("\r\n")), "as typed": []byte(typed.Replace(string(tmx))),
	} {
		if got := load(t, write(t, "yard.map", data)); got.Data() != want.Data() {
			t.Errorf("%s gives\n%s", name, describe(levelOf(got).Props))
		}
	}
}

func TestWhatTiledExportsIsTheSameLevel(t *testing.T) {
	path := write(t, "yard.tmx", sample(t, "yard.tmx"))
	want := levelOf(load(t, path))
	for _, args := range [][]string{{"json"}, {"tmx", "--embed-tilesets", "--detach-templates"}} {
		got := levelOf(load(t, export(t, path, args[0], args[1:]...)))
		if describe(got.Solids)+describe(got.Props) != describe(want.Solids)+describe(want.Props) || len(got.Joints) != 2 {
			t.Errorf("%v gives\n%s%s", args, describe(got.Solids), describe(got.Props))
		}
	}
}

func TestATilesetSaysWhereItsObjectsAreAnchored(t *testing.T) {
	for alignment, want := range map[string]rules.Pose{"": {X: 120, Y: 90}, "center": {X: 100, Y: 100}, "top": {X: 100, Y: 110}, "bottomright": {X: 80, Y: 90}} {
		text := strings.Replace(around(`<object id="1" gid="1" x="100" y="100">`+moving+`</object>`), "<objectgroup",
			`<tileset firstgid="1" tilewidth="40" tileheight="20" objectalignment="`+alignment+`"/><objectgroup`, 1)
		if got := levelOf(load(t, write(t, "a.tmx", []byte(text)))).Props[0].Pose; got != want {
			t.Errorf("aligned %q, the centre is %v, want %v", alignment, got, want)
		}
	}
}

func TestAnInfiniteMapHoldsAllItsBodies(t *testing.T) {
	text := strings.Replace(around(`<object id="1" x="-100" y="900" width="50" height="50"/>`), "<map", `<map infinite="1"`, 1)
	if l := levelOf(load(t, write(t, "a.tmx", []byte(text)))); l.Arena.Max != (rules.Vec{X: 740, Y: 950}) || l.Solids[0].Pose.X != 25 {
		t.Errorf("the arena is %v, and the body at %v", l.Arena, l.Solids[0].Pose)
	}
}

func TestABadMapIsRefusedByName(t *testing.T) {
	with := func(name, value string) string {
		return around(`<object id="7" x="9" y="9" width="50" height="50"><properties><property name="bodyType" value="dynamic"/>
			<property name="` + name + `" value="` + value + `"/></properties></object>`)
	}
	shape := `<object id="7" name="it" x="99" y="99" width="30" height="30">` + moving + `</object>`
	for _, c := range [][2]string{
		{"", "neither XML nor JSON"},
		{around("\n<object>"), "line 2"},
		{around(`<object x="1,5"/>`), `"1,5"`},
		{"{\n\"width\": \"wide\"}", `line 2: "width"`},
		{string(sample(t, "things.tsx")), "not a map"},
		{strings.Replace(around(""), "orthogonal", "isometric", 1), "isometric"},
		{strings.Replace(around(""), `"20"`, `"2000"`, 1), "64000 × 480 px, and each side must be from 160 to 32000"},
		{around(`<object id="7" template="gone.tx"/>`), `object 7 on layer "a": its template`},
		{around(`<object id="7" template="."/>`), "not a file"},
		{around(`<object id="7" name="flat" width="30" height="-1"/>`), `object 7 "flat" on layer "a": it has no area`},
		{around(`<object id="7"><polygon points="0,0 9,9 18,18"/></object>`), `object 7 on layer "a": it has no area`},
		{around(`<object id="7"><polygon points="0,0 90,90 90,0 0,60"/></object>`), `object 7 on layer "a": the outline crosses`},
		{around(`<object id="7">` + moving + `<polyline points="0,0 9,9"/></object>`), "has no area"},
		{around(`<object id="7" x="NaN" width="9" height="9"/>`), "object 7"},
		{around(strings.Replace(shape, "99", "999", 1)), `"it" on layer "a": it is dynamic, and its centre`},
		{with("bodyType", "kinematic"), `static, dynamic or none, not "kinematic"`},
		{with("density", "0,5"), `density must be a number such as 0.5, not "0,5"`},
		{with("density", "0"), "density"},
		{with("bounce", "2"), "bounce must be from 0 to 1"},
		{with("pinned", "maybe"), "pinned must be true or false"},
		{around(shape + `<object id="8" name="hinge" x="99" y="99"><point/></object>`), `object 8 "hinge" on layer "a": there is only one body`},
		{around(shape + `<object id="8" name="pin" x="400" y="99"><point/></object>`), "no dynamic body"},
		{around(`<object id="8" name="spout" x="-9"><point/></object>`), "the spout must be inside"},
		{mapOf(5, 5, painted(`name="a"`, "", strings.Repeat("1", 25))), `all that is in it was skipped: 1 tile layer ("a"). A layer that is painted all over`},
		{around(`<object type="exit" width="9" height="9"/>`), "the property bodyType = static"},
		{mapOf(5, 5, `<tileset firstgid="9" source="gone.tsx"/>`+painted("", "", "9")), "gone.tsx: no such file"},
		{mapOf(5, 5, painted(`name="a"`, "", "1x")), `tile layer "a": its cell 2 is "x"`},
		{mapOf(5, 5, painted(`name="a"`, has(friction, "-1"), "01")), `cell 1, 0 of tile layer "a": friction must be`},
		{with("editable", "true"), "its class must be block or one of [plank"},
		{around(`<object type="plank" width="99" height="16">` + has(editable, "true") + `</object>`), "a rectangle of 200 × 16 px"},
		{around(strings.Repeat(shape, 300)), "lie in each other"},
		{around(strings.Repeat(shape, 1001)), "over the limit"},
	} {
		path := write(t, "bad.tmx", []byte(c[0]))
		if _, _, err := Load(path); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), path) {
			t.Errorf("%.200s\ngave %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestTheBuiltInMapsAreCompiledAndStand(t *testing.T) {
	for scene := rules.Empty; scene.Valid(); scene++ {
		m := load(t, "../../../../assets/levels/"+scene.String()+".tmx")
		if m.Data() != rules.DefaultSettings(scene).Room().Map.Data() {
			t.Errorf("%v has changed: run go generate ./game/internal/rules/...", scene)
		}
		first := start(rules.DefaultSettings(scene)).Bodies
		for i, b := range play(m, 10).Bodies {
			if start := first[i].Pose; b.Pose.Pos().Sub(start.Pos()).Len() > 12 {
				t.Errorf("in %v, %v %d went from %v to %v by itself", scene, b.Kind, b.Prop, start, b.Pose)
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"yard.tmx", "yard.tmj", "joints.tmx", "cases/tile-object.tmx"} {
		data, _ := os.ReadFile(filepath.Join("testdata", name))
		f.Add(data)
	}
	for _, encoding := range encodings {
		f.Add([]byte(mapOf(5, 5, layerOf(encoding, 4, []gid{1, 2 | flipDiagonal, 3, 4, 5, 6, 7, 0}))))
	}
	dir := f.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(dir, "fuzz.tmx")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if m, _, err := Load(path); err == nil {
			load(t, write(t, "saved.tmx", save(t, play(m, 1))))
		}
	})
}
