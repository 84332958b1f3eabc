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
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

func openLab(t *testing.T, changed func(lab.Settings)) *user {
	t.Helper()
	s, err := newLabScreen(lab.DefaultSettings(), changed)
	if err != nil {
		t.Fatal(err)
	}
	return newUser(t, s, false)
}

func TestLabReportsItsSettings(t *testing.T) {
	var told lab.Settings
	u := openLab(t, func(s lab.Settings) { told = s })
	u.keys(ebiten.KeyEnter)
	if second := lab.Lessons()[1]; !u.sees(second.Title) || told.Modes != second.Modes {
		t.Errorf("after Enter the modes are %v, and the screen says %q", told.Modes, u.words())
	}
	u.down(view.Point{X: 1000, Y: u.find("Round trip").Y})
	u.drag(0, view.Point{X: 5000})
	u.up()
	u.pointer = view.Point{X: 1000, Y: 600}
	u.step()
	u.keys(ebiten.KeyDigit3)
	if told.Links[lab.Right].Net.RTT != 500*time.Millisecond || told.Modes != [2]player.Mode{player.Off, player.Smooth} || !u.sees("Your own experiment") {
		t.Errorf("the settings are %+v, and the screen says %q", told, u.words())
	}
}

// recordGame plays for a moment with R on, and opens the file that the window names.
func recordGame(t *testing.T) *replay.File {
	t.Helper()
	_, address := serve(t, server.Config{})
	g, saved := game(address, "Alice"), make(chan string, 1)
	g.Record = func() (Recorder, error) { return replay.Create(t.TempDir(), "test", time.Now()) }
	g.Saved = func(path string, _ error) { saved <- path }
	u := join(t, g)
	u.keys(ebiten.KeyR, ebiten.KeyW)
	u.reads("REC 0:01")
	u.keys(ebiten.KeyR)
	path := <-saved
	u.reads("Saved " + path)
	file, err := replay.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestRecordThenReplay(t *testing.T) {
	file := recordGame(t)
	v := newViewer(file)
	u := newUser(t, v, true)
	u.keys(ebiten.KeySpace)
	u.down(view.Point{X: 600, Y: u.find("0:00.").Y})
	if at := v.Position(); at < file.Length()*4/10 || at > file.Length()*5/10 {
		t.Errorf("a press near the middle of %v went to %v", file.Length(), at)
	}
	u.drag(0, view.Point{X: 5000})
	u.up()
	if last := v.Frame().Bodies[len(v.Frame().Bodies)-1]; v.Position() != file.Length() || last.Kind != rules.KindBox {
		t.Errorf("dragged to the end, it is at %v, and the last body is a %v", v.Position(), last.Kind)
	}
	u.keys(ebiten.KeyS)
	u.await("sync off has been computed", func() bool { return v.Frame().Mode == player.Off && u.sees("its own physics") })
}

func TestTheMarkedPartIsExportedAtTheSpeedOnShow(t *testing.T) {
	v := newViewer(recordGame(t))
	u := newUser(t, v, true)
	clips := make(chan []byte, 1)
	u.save = func(label, extension string, data []byte) (string, error) {
		clips <- data
		return label + extension, nil
	}
	u.keys(ebiten.KeySpace)
	v.Seek(300 * time.Millisecond)
	u.keys(ebiten.KeyI)
	v.Seek(500 * time.Millisecond)
	u.keys(ebiten.KeyO, ebiten.KeyBracketLeft, ebiten.KeyDigit3)
	u.keys(ebiten.KeyE)
	u.reads("Saved boxfall-smooth.gif")
	g, err := gif.DecodeAll(bytes.NewReader(<-clips))
	if err != nil {
		t.Fatal(err)
	}
	hundredths := 0
	for _, delay := range g.Delay {
		hundredths += delay
	}
	if hundredths != 40 || g.Config.Width != int(v.camera.Area.W) {
		t.Errorf("the clip lasts %d hundredths of a second, and is %d wide", hundredths, g.Config.Width)
	}
}

func TestTheLabRecordsTheClientPointedAtWithItsNetwork(t *testing.T) {
	u, saved := openLab(t, nil), make(chan string, 1)
	s := u.screen.(*labScreen)
	s.capture.Record = func() (Recorder, error) { return replay.Create(t.TempDir(), "test", time.Now()) }
	s.capture.Saved = func(path string, _ error) { saved <- path }
	u.pointer = u.find("Right client")
	u.keys(ebiten.KeyDigit2, ebiten.KeyD, ebiten.KeyR)
	u.reads("REC 0:01")
	u.keys(ebiten.KeyBackspace) // a restart is another game
	file, err := replay.Open(<-saved)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	p := replay.NewPlayback(file)
	defer p.Close()
	if want := s.Settings().Links[lab.Right]; p.Frame().Mode != player.Snap || file.Network() != (replay.Network{Conditions: want.Net, Datagram: true}) {
		t.Errorf("it has %v over %+v, want snap over %+v", p.Frame().Mode, file.Network(), want)
	}
}

func TestRecordingThatCannotStartSaysWhy(t *testing.T) {
	_, address := serve(t, server.Config{})
	g := game(address, "Alice")
	g.Record = func() (Recorder, error) { return nil, errors.New("the disk is full") }
	u := join(t, g)
	u.keys(ebiten.KeyR)
	if u.reads("Cannot record: the disk is full"); u.sees("REC ") {
		t.Error("the indicator is on")
	}
}

// A browser can make the window any size at all, and a cat can press anything.
func TestScreensSurviveAnySizeAndInput(t *testing.T) {
	const seed = 1
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	_, address := serve(t, server.Config{})
	for name, u := range map[string]*user{"lab": openLab(t, nil), "game": join(t, game(address, "名前")), "replay": newUser(t, newViewer(recordGame(t)), false)} {
		u.save = func(string, string, []byte) (string, error) { return "nowhere", nil }
		for range 300 {
			scale := random.Float64()
			u.size = view.Rect{W: 1 + 1500*scale*random.Float64(), H: 1 + 1000*scale*random.Float64()}
			u.touch, u.wheel.Y = random.IntN(2) == 0, random.NormFloat64()
			u.hit = []ebiten.Key{ebiten.Key(random.IntN(int(ebiten.KeyMax)))}
			u.presses = u.presses[:random.IntN(len(u.presses)+1)]
			u.down(view.Point{X: u.size.W * random.Float64(), Y: u.size.H * random.Float64()})
			for _, l := range u.layers() {
				for _, s := range l.Shapes {
					if sum := s.Center.X + s.Center.Y + s.W + s.H; math.IsNaN(sum) || math.IsInf(sum, 0) {
						t.Fatalf("%s at %v drew %+v", name, u.size, s)
					}
				}
			}
		}
	}
}
