package gui

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Press is a finger on the glass, or the left button held down. It belongs to
// whatever it began on, so controls need no identity and no focus: each asks
// whether a press began inside it.
type Press struct {
	id       ebiten.TouchID
	From, At picture.Point
	Moved    picture.Point // since the last frame
	Fresh    bool          // it began on this frame
	spent    bool          // something on top has used it
}

const mouseID ebiten.TouchID = -1

// Input is one frame of mouse, touch and keyboard, as plain data in screen
// units. Screens see nothing else of the devices, so tests can play them.
type Input struct {
	Buttons
	Pointer, Moved picture.Point
	Presses        []Press
	Touch          bool // the last press was a finger's

	Repeat    []ebiten.Key // hit, or held long enough to count again
	repeatKey ebiten.Key
	repeatAt  time.Time
}

// Buttons is the part of a frame's input that has no place.
type Buttons struct {
	RightClick, RightHeld, MiddleHeld bool
	Wheel                             picture.Point // in notches

	Hit, Held   []ebiten.Key // went down on this frame; are down
	Typed       []rune
	Paste, Undo bool // the system's shortcut for it was pressed
}

// WasHit reports whether a key went down on this frame.
func (in *Input) WasHit(k ebiten.Key) bool { return slices.Contains(in.Hit, k) }

// IsHeld reports whether a key is down.
func (in *Input) IsHeld(k ebiten.Key) bool  { return slices.Contains(in.Held, k) }
func (in *Input) repeats(k ebiten.Key) bool { return slices.Contains(in.Repeat, k) }

// Take is WasHit for a key with several uses, such as Esc: the first to ask has it.
func (in *Input) Take(k ebiten.Key) bool {
	hit := in.WasHit(k)
	in.Hit = slices.DeleteFunc(in.Hit, func(other ebiten.Key) bool { return other == k })
	return hit
}

// PressesIn returns the presses that began in r.
func (in *Input) PressesIn(r picture.Rect) []Press {
	var found []Press
	for _, p := range in.Presses {
		if !p.spent && r.Contains(p.From) {
			found = append(found, p)
		}
	}
	return found
}

// Clicked reports whether a press began in r on this frame.
func (in *Input) Clicked(r picture.Rect) bool {
	return slices.ContainsFunc(in.PressesIn(r), func(p Press) bool { return p.Fresh })
}

// Withhold hides the presses and keys from a screen, until the function that it
// returns gives them to a dialog on top.
func (in *Input) Withhold() (restore func()) {
	presses, pressed := in.Presses, in.Buttons
	in.Presses, in.Buttons = nil, Buttons{}
	return func() { in.Presses, in.Buttons = presses, pressed }
}

// spend hides the presses that began in r from everything underneath.
func (in *Input) spend(r picture.Rect) {
	for i, p := range in.Presses {
		in.Presses[i].spent = p.spent || r.Contains(p.From)
	}
}

// A contact is a finger or the left button, as a device reports it.
type contact struct {
	id    ebiten.TouchID
	at    picture.Point
	fresh bool // it went down since the last frame
}

// A sample is what the devices did since the last frame. Places are in the
// window's own units, before text is enlarged.
type sample struct {
	Buttons
	contacts []contact
	cursor   picture.Point
}

// read takes in a frame's sample. Scale is the window's units to a screen unit.
func (in *Input) read(s sample, now time.Time, scale float64) {
	const repeatAfter, repeatEvery = 400 * time.Millisecond, 40 * time.Millisecond
	point := func(p picture.Point) picture.Point { return picture.Point{X: p.X / scale, Y: p.Y / scale} }

	before := in.Presses
	in.Buttons, in.Presses = s.Buttons, nil
	for _, c := range s.contacts {
		at := point(c.at)
		p := Press{id: c.id, From: at, At: at, Fresh: true}
		if i := slices.IndexFunc(before, func(p Press) bool { return p.id == c.id }); i >= 0 && !c.fresh {
			p = before[i]
			p.Fresh, p.At, p.Moved = false, at, at.Sub(p.At)
		}
		in.Presses, in.Touch = append(in.Presses, p), c.id != mouseID
	}
	last := in.Pointer
	if len(in.Presses) > 0 {
		in.Pointer = in.Presses[0].At
	} else if !in.Touch {
		in.Pointer = point(s.cursor)
	}
	in.Moved = in.Pointer.Sub(last)

	// A click or a keystroke shorter than a frame counts as held for that frame.
	in.RightHeld = in.RightHeld || in.RightClick
	in.Held = append(in.Held, in.Hit...)
	in.Repeat = append(in.Repeat[:0], in.Hit...)
	if len(in.Hit) > 0 {
		in.repeatKey, in.repeatAt = in.Hit[0], now.Add(repeatAfter)
	} else if in.IsHeld(in.repeatKey) && now.After(in.repeatAt) {
		in.Repeat, in.repeatAt = append(in.Repeat, in.repeatKey), now.Add(repeatEvery)
	}
}

// noKey stands for a key that must do nothing.
const noKey ebiten.Key = -1

var signKeys = map[rune]ebiten.Key{
	'+': ebiten.KeyEqual, '=': ebiten.KeyEqual, '-': ebiten.KeyMinus, ',': ebiten.KeyComma, '.': ebiten.KeyPeriod,
	'[': ebiten.KeyBracketLeft, ']': ebiten.KeyBracketRight, '\\': ebiten.KeyBackslash,
}

// asPrinted names a key by the character that the layout gives it. Ebitengine
// and browsers name keys by their place on a US keyboard, but a hint that says W
// means the key with a W on it. A character with no command of its own, such as
// a Cyrillic letter, goes by its place.
func asPrinted(place ebiten.Key, character string) ebiten.Key {
	r, size := utf8.DecodeRuneInString(strings.ToLower(character))
	sign, isSign := signKeys[r]
	switch {
	case place == ebiten.KeyNumpadEnter:
		return ebiten.KeyEnter
	case size != len(character), place >= ebiten.KeyDigit0 && place <= ebiten.KeyDigit5: // some layouts need Shift for digits
		return place
	case r >= 'a' && r <= 'z':
		return ebiten.KeyA + ebiten.Key(r-'a')
	case r >= '0' && r <= '9':
		return ebiten.KeyDigit0 + ebiten.Key(r-'0')
	case isSign:
		return sign
	case unicode.IsPunct(r) && place >= ebiten.KeyA && place <= ebiten.KeyZ: // that letter is elsewhere
		return noKey
	}
	return place
}
