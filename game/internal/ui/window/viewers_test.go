//go:build !js

package window

import (
	"bytes"
	"errors"
	"image/gif"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	"github.com/boxfall/boxfall/game/internal/ui/window/splitscreen"
	"github.com/boxfall/boxfall/game/internal/ui/window/viewer"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

func openLab(t *testing.T) *user {
	t.Helper()
	s, err := splitscreen.New(lab.DefaultSettings(), nil, saving.Recordings{})
	if err != nil {
		t.Fatal(err)
	}
	return newUser(t, s, false)
}

// recordGame plays for a moment with R on, and opens the file that the window names.
func recordGame(t *testing.T) *replay.File {
	t.Helper()
	_, address := serve(t, server.Config{})
	g, saved := game(address, "Alice"), make(chan string, 1)
	g.Record = func() (saving.Recorder, error) { return replay.Create(t.TempDir(), "test", time.Now()) }
	g.Saved = func(path string, _ error) { saved <- path }
	u := join(t, g)
	u.Keys(ebiten.KeyR, ebiten.KeyW)
	u.Reads("REC 0:01")
	u.Keys(ebiten.KeyR)
	path := <-saved
	u.Reads("Saved " + path)
	file, err := replay.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestRecordThenReplay(t *testing.T) {
	file := recordGame(t)
	v := viewer.New(file)
	u := newUser(t, v, true)
	u.Keys(ebiten.KeySpace)
	u.Down(picture.Point{X: 600, Y: u.Find("0:00.").Y})
	if at := v.Position(); at < file.Length()*4/10 || at > file.Length()*5/10 {
		t.Errorf("a press near the middle of %v went to %v", file.Length(), at)
	}
	u.Drag(0, picture.Point{X: 5000})
	u.Up()
	if last := v.Frame().Bodies[len(v.Frame().Bodies)-1]; v.Position() != file.Length() || last.Kind != rules.KindBox {
		t.Errorf("dragged to the end, it is at %v, and the last body is a %v", v.Position(), last.Kind)
	}
	u.Keys(ebiten.KeyS)
	u.Await("sync off has been computed", func() bool { return v.Frame().Mode == player.Off && u.Sees("its own physics") })
}

func TestTheMarkedPartIsExportedAtTheSpeedOnShow(t *testing.T) {
	v := viewer.New(recordGame(t))
	u := newUser(t, v, true)
	clips := make(chan []byte, 1)
	u.Save = func(label, extension string, data []byte) (string, error) {
		clips <- data
		return label + extension, nil
	}
	u.Keys(ebiten.KeySpace)
	v.Seek(300 * time.Millisecond)
	u.Keys(ebiten.KeyI)
	v.Seek(500 * time.Millisecond)
	u.Keys(ebiten.KeyO, ebiten.KeyBracketLeft, ebiten.KeyDigit3)
	u.Keys(ebiten.KeyE)
	u.Reads("Saved boxfall-smooth.gif")
	g, err := gif.DecodeAll(bytes.NewReader(<-clips))
	if err != nil {
		t.Fatal(err)
	}
	hundredths := 0
	for _, delay := range g.Delay {
		hundredths += delay
	}
	if hundredths != 40 || g.Config.Width != int(v.Camera.Area.W) {
		t.Errorf("the clip lasts %d hundredths of a second, and is %d wide", hundredths, g.Config.Width)
	}
}

func TestRecordingThatCannotStartSaysWhy(t *testing.T) {
	_, address := serve(t, server.Config{})
	g := game(address, "Alice")
	g.Record = func() (saving.Recorder, error) { return nil, errors.New("the disk is full") }
	u := join(t, g)
	u.Keys(ebiten.KeyR)
	if u.Reads("Cannot record: the disk is full"); u.Sees("REC ") {
		t.Error("the indicator is on")
	}
}

// A browser can make the window any size at all, and a cat can press anything.
func TestScreensSurviveAnySizeAndInput(t *testing.T) {
	const seed = 1
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	_, address := serve(t, server.Config{})
	for name, u := range map[string]*user{"lab": openLab(t), "game": join(t, game(address, "名前")), "replay": newUser(t, viewer.New(recordGame(t)), false)} {
		u.Save = func(string, string, []byte) (string, error) { return "nowhere", nil }
		for range 300 {
			scale := random.Float64()
			u.Size = picture.Rect{W: 1 + 1500*scale*random.Float64(), H: 1 + 1000*scale*random.Float64()}
			u.Touch, u.Wheel.Y = random.IntN(2) == 0, random.NormFloat64()
			u.Hit = []ebiten.Key{ebiten.Key(random.IntN(int(ebiten.KeyMax)))}
			u.Presses = u.Presses[:random.IntN(len(u.Presses)+1)]
			u.Down(picture.Point{X: u.Size.W * random.Float64(), Y: u.Size.H * random.Float64()})
			for _, l := range u.Layers() {
				for _, s := range l.Shapes {
					if sum := s.Center.X + s.Center.Y + s.W + s.H; math.IsNaN(sum) || math.IsInf(sum, 0) {
						t.Fatalf("%s at %v drew %+v", name, u.Size, s)
					}
				}
			}
		}
	}
}
