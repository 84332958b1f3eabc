package window_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// run runs one of X's tools on the desktop, with that input.
func (d *desktop) run(input, tool string, args ...string) {
	d.tb.Helper()
	cmd := exec.Command(tool, args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), "DISPLAY="+d.display), strings.NewReader(input)
	if err := cmd.Run(); err != nil {
		d.tb.Fatalf("%s: %v", tool, err)
	}
}

func (d *desktop) clipboard() string {
	cmd := exec.Command("xclip", "-selection", "clipboard", "-out")
	cmd.Env = append(os.Environ(), "DISPLAY="+d.display)
	out, _ := cmd.Output() // it fails while nobody owns the clipboard
	return string(out)
}

type room struct {
	Name           string
	Players, Boxes int
}

// grenier returns the room of that name.
func grenier(t *testing.T, s *server.Server) room {
	t.Helper()
	response, err := http.Get(s.URLs()[0] + "/rooms")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var rooms []room
	if err := json.NewDecoder(response.Body).Decode(&rooms); err != nil {
		t.Fatal(err)
	}
	if i := slices.IndexFunc(rooms, func(r room) bool { return r.Name == "grenier" }); i >= 0 {
		return rooms[i]
	}
	return room{}
}

func TestALinkIsPastedAndCopiedOnAFrenchDesktop(t *testing.T) {
	d := newDesktop(t, 800, 600, "xclip", "setxkbmap")
	s, err := server.Start(server.Config{Addr: "127.0.0.1:0", Settings: rules.DefaultSettings(rules.Sandbox)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	link := s.URLs()[0] + "/grenier"
	d.run("", "setxkbmap", "fr")
	d.run("Viens jouer : "+link+"\n", "xclip", "-selection", "clipboard")

	game := d.command("boxfall", "join")
	if err := game.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = game.Wait() }) // the test's context has killed it by then
	shows := func(ink color.NRGBA) func() bool {
		return func() bool {
			return bytes.Contains(d.screen().Pix, bytes.Repeat([]byte{ink.R, ink.G, ink.B, ink.A}, 40))
		}
	}
	d.await("the menu is up", shows(picture.Accent))
	menu := d.screen()
	d.do("search --onlyvisible --name ^Boxfall windowfocus --sync key ctrl+v")
	d.await("the link is in the fields", func() bool { return whiteness(d.screen()) > whiteness(menu)+50 })
	d.do("key Return")
	d.await("the arena is up", shows(picture.Good))
	d.await("it has joined that room", func() bool { return grenier(t, s).Players == 1 })

	before := grenier(t, s).Boxes
	d.do("key w")
	d.await("the key marked W has poured", func() bool { return grenier(t, s).Boxes > before })
	d.do("key l")
	d.await("the QR code is up", shows(picture.Text))
	d.do("key Return")
	d.await("the link has been copied", func() bool { return d.clipboard() == link })
	d.do("key Escape")
	d.await("the card has closed", func() bool { return !shows(picture.Text)() })
	d.do("key Escape")
	d.await("it has left for the menu", func() bool { return grenier(t, s).Players == 0 })
}

// whiteness counts the pixels of text that was typed, which is lighter than a hint.
func whiteness(shot *image.NRGBA) (n int) {
	for i := 0; i < len(shot.Pix); i += 4 {
		if min(shot.Pix[i], shot.Pix[i+1]) > 0xb0 {
			n++
		}
	}
	return n
}
