package tiled

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPropertiesComeFromClassesToo(t *testing.T) {
	const project = `{"folders": ["maps"], "objectTypesFile": "types.xml", "propertyTypes": [
		{"name": "BodyType", "type": "enum", "storageType": "int", "values": ["Static", "Dynamic"]},
		{"name": "Material", "type": "class", "members": [{"name": "friction", "type": "float", "value": 0.1}, {"name": "bounce", "type": "float", "value": 0.3}]},
		{"name": "Loop", "type": "class", "members": [{"name": "self", "type": "class", "propertyType": "Loop", "value": {}}]},
		{"name": "Barrel", "type": "class", "members": [{"name": "bodyType", "type": "int", "propertyType": "BodyType", "value": 1},
			{"name": "material", "type": "class", "propertyType": "Material", "value": {"bounce": 0.5}}]}]}`
	const types = `<objecttypes><objecttype name="Ice"><property name="friction" type="float" default="0.02"/></objecttype></objecttypes>`
	square := func(x string) string { return `<object x="` + x + `" y="0" width="32" height="32" ` }
	tmx := around(square("0") + `type="Ice"/>` +
		square("100") + `><properties><property name="m" type="class" propertytype="Material">` + has(bounce, "0.6") + `</property></properties></object>` +
		square("200") + `type="Loop"><properties><property name="friction" value="0.4"/><property name="friction2" value="9"/></properties></object>` +
		square("300") + `class="Barrel"/>` +
		square("400") + `class="Barrel">` + has(friction, "0.9") + `</object>`)
	const tmj = `{"orientation": "orthogonal", "width": 20, "height": 15, "tilewidth": 32, "tileheight": 32, "layers": [{"type": "objectgroup", "objects": [
		{"x": 0, "width": 32, "height": 32, "type": "Ice"},
		{"x": 100, "width": 32, "height": 32, "properties": [{"name": "m", "type": "class", "propertytype": "Material", "value": {"bounce": 0.6}}]},
		{"x": 200, "width": 32, "height": 32, "properties": [{"name": "friction", "value": 0.4}, {"name": "friction2", "value": 9}]},
		{"x": 300, "width": 32, "height": 32, "properties": [{"name": "b", "type": "class", "propertytype": "Barrel", "value": {}}]},
		{"x": 400, "width": 32, "height": 32, "properties": [{"name": "b", "type": "class", "propertytype": "Barrel", "value": {"bodyType": 1, "material": {"friction": 0.9}}}]}]}]}`
	dir := t.TempDir()
	for name, text := range map[string]string{"game.tiled-project": project, "types.xml": types, "maps/a.tmx": tmx, "maps/a.tmj": tmj, "other/a.tmx": tmx} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const want = `0,0 to 32,32: mass 0.0, friction 0.02, bounce 0.8
100,0 to 132,32: mass 0.0, friction 0.1, bounce 0.6
200,0 to 232,32: mass 0.0, friction 0.4, bounce 0.8
300,0 to 332,32: mass 1.0, friction 0.1, bounce 0.5
400,0 to 432,32: mass 1.0, friction 0.9, bounce 0.5
`
	for _, name := range []string{"maps/a.tmx", "maps/a.tmj"} {
		l := levelOf(load(t, filepath.Join(dir, name)))
		if got := describe(slices.Concat(l.Solids, l.Props)); got != want {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
	if l := levelOf(load(t, filepath.Join(dir, "other/a.tmx"))); len(l.Props) > 0 || !strings.Contains(l.Skipped[0], `no project file ("Material")`) {
		t.Errorf("outside the project it has %d props, and skipped %q", len(l.Props), l.Skipped)
	}
}
