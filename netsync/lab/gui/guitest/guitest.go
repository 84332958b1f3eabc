// Package guitest plays a [gui.Screen] in a test, with no display.
package guitest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// FrameTime is how long each of a user's frames takes.
const FrameTime = time.Second / 60

// A User plays a screen with no display, and knows only what it shows.
type User struct {
	gui.Canvas
	T      *testing.T
	Screen gui.Screen
	Size   picture.Rect
	live   bool // there is a real server, so time is real too
}

// New opens a screen, which is closed when the test ends. Time is virtual unless live is set.
func New(t *testing.T, s gui.Screen, live bool) *User {
	u := &User{T: t, Screen: s, live: live, Size: picture.Rect{W: 1280, H: 818}}
	t.Cleanup(func() { u.Screen.Close() })
	u.Now = time.Now()
	u.Step()
	return u
}

// Step draws a frame.
func (u *User) Step() {
	now := u.Now.Add(FrameTime)
	if u.live {
		time.Sleep(FrameTime / 4)
		now = time.Now()
	}
	u.Begin(now, u.Size, 1)
	u.Screen = u.Screen.Draw(&u.Canvas)
	u.Buttons, u.Repeat = gui.Buttons{}, nil
	for i := range u.Presses {
		u.Presses[i].Fresh, u.Presses[i].Moved = false, picture.Point{}
	}
}

// Await draws frames until done, and fails the test after a minute of them.
func (u *User) Await(what string, done func() bool) {
	u.T.Helper()
	for deadline := u.Now.Add(time.Minute); !done(); u.Step() {
		if u.Now.After(deadline) {
			u.T.Fatalf("gave up waiting until %s; the screen says %q", what, u.Words())
		}
	}
}

// Words returns the text of every label.
func (u *User) Words() (all []string) {
	for _, l := range u.Layers() {
		for _, label := range l.Labels {
			all = append(all, label.Text)
		}
	}
	return all
}

// Sees reports whether the screen says the text, on one line or several.
func (u *User) Sees(text string) bool { return strings.Contains(strings.Join(u.Words(), " "), text) }

// Reads waits until the screen says the text.
func (u *User) Reads(text string) {
	u.T.Helper()
	u.Await("it says "+text, func() bool { return u.Sees(text) })
}

// Keys presses each key in turn.
func (u *User) Keys(keys ...ebiten.Key) {
	for _, k := range keys {
		u.Hit, u.Repeat = []ebiten.Key{k}, []ebiten.Key{k}
		u.Step()
		u.Step()
	}
}

// Types enters text.
func (u *User) Types(text string) {
	u.Typed = []rune(text)
	u.Step()
}

// Pastes enters text from the clipboard.
func (u *User) Pastes(text string) {
	u.Paste, u.Pasted = true, func() (string, error) { return text, nil }
	u.Step()
}

// Resize also waits for what floats over the arena to settle.
func (u *User) Resize(w, h float64, touch bool) {
	u.Size, u.Touch = picture.Rect{W: w, H: h}, touch
	u.Step()
	u.Step()
}

// Down begins a press.
func (u *User) Down(at picture.Point) {
	u.Pointer, u.Presses = at, append(u.Presses, gui.Press{From: at, At: at, Fresh: true})
	u.Step()
}

// Drag moves one of the presses, counted from 0.
func (u *User) Drag(finger int, to picture.Point) {
	p := &u.Presses[finger]
	u.Pointer, p.Moved, p.At = to, to.Sub(p.At), to
	u.Step()
}

// Up ends every press.
func (u *User) Up() {
	u.Presses = nil
	u.Step()
}

// Click presses for one frame.
func (u *User) Click(at picture.Point) {
	u.Down(at)
	u.Up()
}

// Find returns the middle of the topmost label that starts with text.
func (u *User) Find(text string) picture.Point {
	u.T.Helper()
	for _, l := range slices.Backward(u.Layers()) {
		for _, label := range l.Labels {
			if strings.HasPrefix(label.Text, text) {
				return picture.Point{X: label.At.X + label.Width()*(1-float64(label.Align))/2, Y: label.At.Y}
			}
		}
	}
	u.T.Fatalf("nothing says %q among %q", text, u.Words())
	return picture.Point{}
}

// Screens are sizes that people really have, less a browser's own bars.
var Screens = []struct {
	W, H  float64
	Touch bool
}{{390, 664, true}, {360, 640, true}, {390, 844, true}, {844, 340, true}, {820, 1100, true}, {1280, 593, false}, {1200, 820, false}, {600, 410, false}}

// CheckAllIsOnScreen fails the test for each label that is not.
func (u *User) CheckAllIsOnScreen() {
	u.T.Helper()
	for _, l := range u.Layers() {
		for _, label := range l.Labels {
			left := label.At.X - label.Width()*float64(label.Align)/2
			if label.Text != "" && (left < 0 || left+label.Width() > u.Bounds.W || label.At.Y < label.Size/2 || label.At.Y > u.Bounds.H-label.Size/2) {
				u.T.Errorf("at %v, %q is off the screen, at %v", u.Size, label.Text, label.At)
			}
		}
	}
}
