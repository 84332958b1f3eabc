package window

import (
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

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
	pointer, moved view.Point
	presses        []press
	touch          bool // the last press was a finger's
	rightClick     bool
	rightHeld      bool
	middleHeld     bool
	wheel          view.Point

	hit, held []ebiten.Key // went down on this frame; are down
	repeat    []ebiten.Key // hit, or held long enough to count again
	typed     []rune

	repeatKey ebiten.Key
	repeatAt  time.Time
}

func (in *input) wasHit(k ebiten.Key) bool  { return slices.Contains(in.hit, k) }
func (in *input) isHeld(k ebiten.Key) bool  { return slices.Contains(in.held, k) }
func (in *input) repeats(k ebiten.Key) bool { return slices.Contains(in.repeat, k) }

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

// spend hides the presses that began in r from everything underneath.
func (in *input) spend(r view.Rect) {
	for i, p := range in.presses {
		in.presses[i].spent = p.spent || r.Contains(p.from)
	}
}

// poll reads the devices. Scale is the number of device pixels to a screen unit.
func (in *input) poll(now time.Time, scale float64) {
	point := func(x, y float64) view.Point { return view.Point{X: x / scale, Y: y / scale} }
	before := in.presses
	in.presses = nil
	track := func(id ebiten.TouchID, at view.Point, fresh bool) {
		p := press{id: id, from: at, at: at, fresh: true}
		if i := slices.IndexFunc(before, func(p press) bool { return p.id == id }); i >= 0 && !fresh {
			p = before[i]
			p.fresh, p.at, p.moved = false, at, minus(at, p.at)
		}
		in.presses = append(in.presses, p)
		in.touch = id != mouseID
	}

	for _, id := range ebiten.AppendTouchIDs(nil) {
		track(id, point(ebiten.TouchPositionF(id)), false)
	}
	cursor := point(ebiten.CursorPositionF())
	if click := inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft); click || ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft) {
		track(mouseID, cursor, click)
	}
	last := in.pointer
	if len(in.presses) > 0 {
		in.pointer = in.presses[0].at
	} else if !in.touch {
		in.pointer = cursor
	}
	in.moved = minus(in.pointer, last)
	in.rightClick = inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonRight)
	in.rightHeld = in.rightClick || ebiten.IsMouseButtonPressed(ebiten.MouseButtonRight)
	in.middleHeld = ebiten.IsMouseButtonPressed(ebiten.MouseButtonMiddle)
	in.wheel.X, in.wheel.Y = ebiten.Wheel()
	in.pollKeys(now)
}

func (in *input) pollKeys(now time.Time) {
	const repeatAfter, repeatEvery = 400 * time.Millisecond, 40 * time.Millisecond

	in.typed = ebiten.AppendInputChars(in.typed[:0])
	in.hit = asPrinted(inpututil.AppendJustPressedKeys(in.hit[:0]))
	// A tap shorter than a frame still counts as held for that frame.
	in.held = append(asPrinted(inpututil.AppendPressedKeys(in.held[:0])), in.hit...)
	if in.isHeld(ebiten.KeyMeta) || in.isHeld(ebiten.KeyControl) {
		// Ctrl-R and Cmd-W are meant for the browser or the desktop.
		in.hit, in.held = in.hit[:0], in.held[:0]
	}

	in.repeat = append(in.repeat[:0], in.hit...)
	if len(in.hit) > 0 {
		in.repeatKey, in.repeatAt = in.hit[0], now.Add(repeatAfter)
	} else if in.isHeld(in.repeatKey) && now.After(in.repeatAt) {
		in.repeat, in.repeatAt = append(in.repeat, in.repeatKey), now.Add(repeatEvery)
	}
}

// asPrinted renames keys by the Latin letter, comma or stop that the layout gives
// them. Ebitengine names keys by their place, but a hint that says W means the
// key with a W on it, on AZERTY too.
func asPrinted(keys []ebiten.Key) []ebiten.Key {
	for i, k := range keys {
		switch name := ebiten.KeyName(k); {
		case len(name) == 1 && name[0] >= 'a' && name[0] <= 'z':
			keys[i] = ebiten.KeyA + ebiten.Key(name[0]-'a')
		case name == ",":
			keys[i] = ebiten.KeyComma
		case name == ".":
			keys[i] = ebiten.KeyPeriod
		}
	}
	return keys
}

func minus(a, b view.Point) view.Point { return view.Point{X: a.X - b.X, Y: a.Y - b.Y} }
