package tiled

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fogleman/gg"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// run runs one of Tiled's programs.
func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "true" {
		t.Skip("Tiled is not installed")
	}
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env = append(os.Environ(), "QT_QPA_PLATFORM=offscreen", "XDG_CONFIG_HOME="+t.TempDir())
	if text, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v: %s", command, err, text)
	}
}

// export returns the file that Tiled writes for a map.
func export(t *testing.T, path, format string, options ...string) string {
	t.Helper()
	out := strings.TrimSuffix(path, ".tmx") + ".exported"
	run(t, "tiled", append(options, "--export-map", format, path, out)...)
	return out
}

// lopsided writes the picture of a tile that is exactly its collision shapes, and returns those.
func lopsided(t *testing.T, path string, w, h float64) string {
	t.Helper()
	c := gg.NewContext(int(w), int(h))
	c.MoveTo(0, h/2)
	c.LineTo(w, h)
	c.LineTo(0, h)
	c.ClosePath()
	c.DrawEllipse(w*0.75, h*0.25, w/4, h/4)
	c.RotateAbout(gg.Radians(20), w/4, 0)
	c.DrawRectangle(w/4, 0, w/4, h/3)
	c.SetRGB(0, 0, 0)
	c.Fill()
	if err := c.SavePNG(path); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`<objectgroup><object id="1" x="0" y="%g"><polygon points="0,0 %g,%[1]g 0,%[1]g"/></object>
		<object id="2" x="%[3]g" y="0" width="%[3]g" height="%[1]g"><ellipse/></object>
		<object id="3" x="%[4]g" y="0" width="%[4]g" height="%g" rotation="20"/></objectgroup>`, h/2, w, w/2, w/4, h/3)
}

func TestWhatCollidesIsWhatTiledDraws(t *testing.T) {
	const seed = 1
	random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
	whole := gg.NewContext(48, 48)
	whole.SetRGB(0, 0, 0)
	whole.Clear()
	if err := whole.SavePNG(filepath.Join(dir, "whole.png")); err != nil {
		t.Fatal(err)
	}
	// The tiles are as large as a cell; taller, and offset; in a collection; and without shapes.
	text := `<map orientation="orthogonal" width="16" height="20" tilewidth="48" tileheight="48">
		<tileset firstgid="1" name="a" tilewidth="48" tileheight="48"><image source="a.png" width="48" height="48"/>
			<tile id="0">` + lopsided(t, filepath.Join(dir, "a.png"), 48, 48) + `</tile></tileset>
		<tileset firstgid="2" name="b" tilewidth="40" tileheight="80" objectalignment="center"><tileoffset x="7" y="-11"/>
			<image source="b.png" width="40" height="80"/><tile id="0">` + lopsided(t, filepath.Join(dir, "b.png"), 40, 80) + `</tile></tileset>
		<tileset firstgid="3" name="c" tilewidth="99" tileheight="99" columns="0" objectalignment="topright">
			<tile id="0"><image source="c.png" width="72" height="36"/>` + lopsided(t, filepath.Join(dir, "c.png"), 72, 36) + `</tile>
			<tile id="1"><image source="whole.png" width="48" height="48"/></tile></tileset>
		<group offsetx="5" offsety="9">` + has(bodyType, "static")
	cells := make([]gid, 16*20)
	for i := range 32 {
		cells[(1+i/8*2)*16+i%8*2] = gid(1+i/8) | gid(i%8)<<29
	}
	text += layerOf("csv", 16, cells) + `<objectgroup offsetx="20" offsety="3">`
	for i := range 16 {
		size := fmt.Sprintf(`width="%d" height="%d"`, 40+random.IntN(50), 40+random.IntN(50))
		if i%4 == 0 {
			size = ""
		}
		text += fmt.Sprintf(`<object id="%d" gid="%d" x="%d" y="%d" %s rotation="%d"/>`,
			i+1, gid(1+i/4)|gid(i%4)<<30, 70+i%6*115, 480+i/6*130, size, random.IntN(360))
	}
	text += `<object id="20" x="60" y="840" width="90" height="40" rotation="25"/>
		<object id="21" x="260" y="850" width="90" height="50" rotation="-15"><ellipse/></object>
		<object id="22" x="460" y="840" rotation="10"><polygon points="0,0 90,0 90,70 45,25 0,70"/></object></objectgroup></group></map>`
	path, png := filepath.Join(dir, "a.tmx"), filepath.Join(dir, "drawn.png")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, "tmxrasterizer", path, png)
	drawn, err := gg.LoadPNG(png)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{path, export(t, path, "json")} {
		l, inside := levelOf(load(t, path)), 0
		for y := 0; y < int(l.Arena.Max.Y); y += 3 {
			for x := 0; x < int(l.Arena.Max.X); x += 3 {
				p := rules.Vec{X: float64(x) + 0.5, Y: float64(y) + 0.5}
				within := func(gap float64) bool {
					return slices.ContainsFunc(l.Solids, func(b rules.Body) bool { return p.Sub(b.Pose.Pos()).Len() < b.Radius+3 && b.Distance(p) < gap })
				}
				// Tiled strokes its shapes, and a stretched picture's edge is blurred.
				_, _, _, alpha := drawn.At(x, y).RGBA()
				if solid := within(-1); solid && alpha == 0 || alpha > 0x2000 && !within(3) {
					t.Fatalf("seed %d, %s: at %v Tiled draws with an opacity of %d, and solid is %v", seed, filepath.Base(path), p, alpha, solid)
				} else if solid {
					inside++
				}
			}
		}
		if inside < 5000 {
			t.Errorf("only %d points are solid", inside)
		}
	}
}
