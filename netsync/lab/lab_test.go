//go:build !js

package lab

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/gui/guitest"
	"github.com/boxfall/boxfall/netsync/lab/internal/pucks"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

type pucksScreen = Screen[pucks.State, pucks.Data, pucks.Input]

var config = Config[pucks.State, pucks.Data, pucks.Input]{Bot: pucks.Bot}

func open(t *testing.T, query string) (*guitest.User, *pucksScreen) {
	t.Helper()
	settings, err := config.table().Decode(query, config.start())
	if err != nil {
		t.Fatal(err)
	}
	s, err := config.screen(pucks.Game, settings)
	if err != nil {
		t.Fatal(err)
	}
	return guitest.New(t, s, false), s
}

func says(u *guitest.User, words ...string) {
	u.T.Helper()
	for _, text := range words {
		if !u.Sees(text) {
			u.T.Errorf("in %v nothing says %q, among %q", u.Bounds, text, u.Words())
		}
	}
}

func TestEveryPanelIsWholeOnEveryScreen(t *testing.T) {
	u, s := open(t, "net=lan&against-net=awful")
	s.Run(time.Second)
	for _, size := range guitest.Screens {
		for p, words := range map[panel][]string{
			timelines: {"playhead", "predicted head", "net: lan", "net: awful"},
			graphs:    {"round trip", "buffer"},
			sliders:   {"wifi", "reconcile", "rival", "Jitter", "Buffer"},
			server:    {"Server"},
		} {
			s.panel = p
			u.Resize(size.W, size.H, size.Touch)
			says(u, append(words, "smooth", "predict")...)
			u.CheckAllIsOnScreen()
			if l := arrange(picture.Rect{W: size.W, H: size.H - 48}, s.Aspect, p, size.Touch, false); l.panes[0].arena.H < 80 {
				t.Errorf("at %v, panel %d leaves an arena of %v", size, p, l.panes[0].arena)
			}
		}
	}
}

func TestAControlChangesOnlyItsOwnSetting(t *testing.T) {
	u, s := open(t, "net=lan&against-net=awful")
	want := s.Settings()
	for _, whose := range []string{"left", "right", "both"} {
		u.Click(u.Find(whose))
	}
	if s.Settings() != want {
		t.Errorf("choosing whom the controls are for changed the settings to %+v", s.Settings())
	}
	slider := u.Find("Jitter")
	u.Down(picture.Point{X: slider.X, Y: slider.Y + 17})
	u.Drag(0, picture.Point{X: 5000})
	u.Up()
	u.Click(u.Find("left"))
	u.Click(u.Find("ease"))
	want.Clients[0].Net.Jitter, want.Clients[1].Net.Jitter, want.Clients[0].NoEasing = 100*time.Millisecond, 100*time.Millisecond, true
	if s.Settings() != want {
		t.Errorf("the settings are %+v, want %+v", s.Settings(), want)
	}
}

func TestARollbackCanBeSteppedThrough(t *testing.T) {
	u, s := open(t, "rtt=200&autoplay=off")
	u.Reads("Bob's X changed")
	u.Click(u.Find("rollback"))
	tick := s.Server().Tick
	for _, part := range []string{"What was guessed", "What was true", "The replay", "The correction"} {
		u.Step()
		if says(u, part, "Right: a rollback"); s.Server().Tick != tick {
			t.Fatalf("the game went on during %q", part)
		}
		u.Keys(ebiten.KeyEnter)
	}
	if u.Step(); s.Server().Tick == tick || u.Sees("a rollback") {
		t.Errorf("the game does not go on: %q", u.Words())
	}
}

func TestTotalLossIsSaidInThePaneThatHasIt(t *testing.T) {
	u, s := open(t, "against-loss=100%")
	s.Run(15 * time.Second)
	if u.Step(); strings.Count(strings.Join(u.Words(), " "), "loses every packet") != 1 {
		t.Errorf("the screen says %q", u.Words())
	}
	u.Click(u.Find("wifi"))
	u.Await("the client is in", func() bool { return s.Probe(experiment.Right).Frame.Joined })
}

func TestTheKeysAreTheGamesUntilEsc(t *testing.T) {
	u, s := open(t, "")
	before := s.Settings()
	if u.Keys(ebiten.KeyD, ebiten.KeySpace); s.Settings() != before || s.Paused {
		t.Error("the lab took the game's keys")
	}
	if u.Keys(ebiten.KeyEscape, ebiten.KeyD); !s.Paused || !s.Settings().Clients[0].Datagram {
		t.Error("the paused lab ignored its keys")
	}
}

func TestFlagsAndAnAddressAgree(t *testing.T) {
	table := config.table()
	flags, _, err := parseFlags(table, config.start(), strings.Fields("-against-buffer 80 -loss 5% -net wifi -against smooth -rival off"), io.Discard)
	address, err2 := table.Decode("?against=smooth&net=wifi&loss=0.05&against-buffer=80ms&rival=off", config.start())
	if flags != address || flags.Clients[1].Buffer != 80*time.Millisecond || err != nil || err2 != nil {
		t.Errorf("flags give %+v, %v, and the address %+v, %v", flags, err, address, err2)
	}
	if _, _, err := parseFlags(table, config.start(), []string{"-rtt", "far"}, io.Discard); err == nil || !strings.Contains(err.Error(), "rtt takes") {
		t.Errorf("a bad flag gives %v", err)
	}
}

func TestExportLeavesAnothersFolderAlone(t *testing.T) {
	index := filepath.Join(t.TempDir(), "index.html")
	if err := os.WriteFile(index, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := exportSite(filepath.Dir(index), "", []string{"game"}, "")
	if page, _ := os.ReadFile(index); err == nil || string(page) != "mine" {
		t.Errorf("the page is now %q, with error %v", page, err)
	}
}

func TestLargerTextLeavesRoomForTheArenas(t *testing.T) {
	for _, p := range []panel{timelines, graphs} {
		projector := picture.Rect{W: 640, H: 360 - gui.FooterHeight}
		if arena := arrange(projector, 16.0/9, p, false, false).panes[0].arena; arena.H < projector.H/3 {
			t.Errorf("panel %d leaves an arena of %v", p, arena)
		}
	}
}

func TestAGameCanSendForEachClient(t *testing.T) {
	c, players := config, map[netsync.PlayerID]bool{}
	c.Send = func(client *rollback.Client[pucks.State, pucks.Data, pucks.Input], f *pucks.Frame, _ Pointer) {
		players[f.Me] = client.Net().Player() == f.Me
	}
	s, err := c.screen(pucks.Game, c.start())
	if err != nil {
		t.Fatal(err)
	}
	if guitest.New(t, s, false); !slices.Equal(slices.Collect(maps.Values(players)), []bool{true, true}) {
		t.Errorf("it was called for %v", players)
	}
}

func TestTwoWindowsPlayOnARealServerAndAreToldWhenThereIsNone(t *testing.T) {
	c := config
	c.Input = func(_ *pucks.Frame, p Pointer) (in pucks.Input) {
		if p.Down {
			in.Y = -1
		}
		return in
	}
	c.Sketch = func(pen picture.Pen, f *pucks.Frame) {
		pen.Text(physics.Vec{}, 20, picture.Text, fmt.Sprint(len(f.Bodies), " bodies"))
	}
	server := httptest.NewServer(c.handler(pucks.Game, http.NotFoundHandler()))
	defer server.Close()
	first, second := c.join(pucks.Game, server.URL+"/den"), c.join(pucks.Game, server.Listener.Addr().String()+"/den")
	a, b := guitest.New(t, first, true), guitest.New(t, second, true)
	a.Down(a.Bounds.Center())
	b.Await("the other's puck has moved", func() bool {
		a.Step()
		return b.Sees("8 bodies") && slices.ContainsFunc(second.frame.Bodies, func(b rollback.Shown[pucks.Data]) bool { return b.Pose.Y < 80 })
	})

	gone := httptest.NewServer(nil)
	gone.Close()
	guitest.New(t, c.join(pucks.Game, gone.URL), true).Reads("refused")
}
