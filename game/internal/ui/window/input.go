package window

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
)

// A press is a finger on the glass, or the left button held down. It belongs to
// whatever it began on, so controls need no identity and no focus: each asks
// whether a press began inside it.
type press struct {
	id       ebiten.TouchID
	from, at view.Point
	moved    view.Point // since the last frame
	fresh    bool       // it began on this frame
	spent    bool       // something on top has used it
}

const mouseID ebiten.TouchID = -1

// input is one frame of mouse, touch and keyboard, as plain data in screen
// units. Screens see nothing else of the devices, so tests can play them.
type input struct {
	buttons
	pointer, moved view.Point
	presses        []press
	touch          bool // the last press was a finger's

	repeat    []ebiten.Key // hit, or held long enough to count again
	repeatKey ebiten.Key
	repeatAt  time.Time
}

// buttons is the part of a frame's input that has no place.
type buttons struct {
	rightClick, rightHeld, middleHeld bool
	wheel                             view.Point // in notches

	hit, held []ebiten.Key // went down on this frame; are down
	typed     []rune
	paste     bool // the system's shortcut for it was pressed
}

func (in *input) wasHit(k ebiten.Key) bool  { return slices.Contains(in.hit, k) }
func (in *input) isHeld(k ebiten.Key) bool  { return slices.Contains(in.held, k) }
func (in *input) repeats(k ebiten.Key) bool { return slices.Contains(in.repeat, k) }

// take is wasHit for a key with several uses, such as Esc: the first to ask has it.
func (in *input) take(k ebiten.Key) bool {
	hit := in.wasHit(k)
	in.hit = slices.DeleteFunc(in.hit, func(other ebiten.Key) bool { return other == k })
	return hit
}

// pressesIn returns the presses that began in r.
func (in *input) pressesIn(r view.Rect) []press {
	var found []press
	for _, p := range in.presses {
		if !p.spent && r.Contains(p.from) {
			found = append(found, p)
		}
	}
	return found
}

// clicked reports whether a press began in r on this frame.
func (in *input) clicked(r view.Rect) bool {
	return slices.ContainsFunc(in.pressesIn(r), func(p press) bool { return p.fresh })
}

// withhold hides the presses and keys from a screen, until the function that it
// returns gives them to a dialog on top.
func (in *input) withhold() (restore func()) {
	presses, pressed := in.presses, in.buttons
	in.presses, in.buttons = nil, buttons{}
	return func() { in.presses, in.buttons = presses, pressed }
}

// spend hides the presses that began in r from everything underneath.
func (in *input) spend(r view.Rect) {
	for i, p := range in.presses {
		in.presses[i].spent = p.spent || r.Contains(p.from)
	}
}

// A contact is a finger or the left button, as a device reports it.
type contact struct {
	id    ebiten.TouchID
	at    view.Point
	fresh bool // it went down since the last frame
}

// A sample is what the devices did since the last frame. Places are in the
// window's own units, before text is enlarged.
type sample struct {
	buttons
	contacts []contact
	cursor   view.Point
}

// read takes in a frame's sample. Scale is the window's units to a screen unit.
func (in *input) read(s sample, now time.Time, scale float64) {
	const repeatAfter, repeatEvery = 400 * time.Millisecond, 40 * time.Millisecond
	point := func(p view.Point) view.Point { return view.Point{X: p.X / scale, Y: p.Y / scale} }

	before := in.presses
	in.buttons, in.presses = s.buttons, nil
	for _, c := range s.contacts {
		at := point(c.at)
		p := press{id: c.id, from: at, at: at, fresh: true}
		if i := slices.IndexFunc(before, func(p press) bool { return p.id == c.id }); i >= 0 && !c.fresh {
			p = before[i]
			p.fresh, p.at, p.moved = false, at, minus(at, p.at)
		}
		in.presses, in.touch = append(in.presses, p), c.id != mouseID
	}
	last := in.pointer
	if len(in.presses) > 0 {
		in.pointer = in.presses[0].at
	} else if !in.touch {
		in.pointer = point(s.cursor)
	}
	in.moved = minus(in.pointer, last)

	// A click or a keystroke shorter than a frame counts as held for that frame.
	in.rightHeld = in.rightHeld || in.rightClick
	in.held = append(in.held, in.hit...)
	in.repeat = append(in.repeat[:0], in.hit...)
	if len(in.hit) > 0 {
		in.repeatKey, in.repeatAt = in.hit[0], now.Add(repeatAfter)
	} else if in.isHeld(in.repeatKey) && now.After(in.repeatAt) {
		in.repeat, in.repeatAt = append(in.repeat, in.repeatKey), now.Add(repeatEvery)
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

func minus(a, b view.Point) view.Point { return view.Point{X: a.X - b.X, Y: a.Y - b.Y} }
