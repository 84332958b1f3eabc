package gui

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// devices are a browser's, read from the page's own events. Ebitengine's reading
// misses a release outside the canvas and a tap between two frames, takes every
// wheel to count pixels, and knows the layout only in Chromium on a secure origin.
type devices struct {
	document, canvas js.Value

	pointers []pointerEvent // not yet given to a frame
	contacts []contact
	dragged  bool // a frame has seen the newest contact move
	next     sample
	keys     map[string]ebiten.Key // those that are down, by place

	touching  bool
	onRelease func() // waits for the finger to lift
}

type pointerEvent struct {
	id   ebiten.TouchID
	at   picture.Point
	down bool // after the event
}

func openDevices() *devices {
	d := &devices{document: js.Global().Get("document"), keys: map[string]ebiten.Key{}}
	d.canvas = d.document.Call("querySelector", "canvas")
	listen(d.canvas, d.pointer, "pointerdown", "pointermove", "pointerup", "pointercancel")
	listen(d.canvas, d.wheel, "wheel")
	listen(d.canvas, d.keyDown, "keydown")
	listen(d.canvas, func(e js.Value) { delete(d.keys, e.Get("code").String()) }, "keyup")
	listen(d.canvas, func(js.Value) { d.releaseAll() }, "blur")
	return d
}

// listen has handle called for events of those types, for as long as the page lasts.
func listen(target js.Value, handle func(event js.Value), types ...string) {
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	for _, name := range types {
		target.Call("addEventListener", name, callback)
	}
}

func (*devices) startsWithTouch() bool {
	return js.Global().Call("matchMedia", "(pointer: coarse)").Get("matches").Bool()
}

func (d *devices) pointer(e js.Value) {
	const left, right, middle = 1, 2, 4
	kind, pressed := e.Get("type").String(), e.Get("buttons").Int()
	if kind == "pointerup" || kind == "pointercancel" {
		pressed = 0
	}
	event := pointerEvent{mouseID, picture.Point{X: e.Get("clientX").Float(), Y: e.Get("clientY").Float()}, pressed&left != 0}
	if e.Get("pointerType").String() == "mouse" {
		if kind == "pointerdown" && e.Get("isTrusted").Bool() {
			d.canvas.Call("setPointerCapture", e.Get("pointerId")) // to hear of it outside the page too
		}
		d.next.RightClick = d.next.RightClick || pressed&right != 0 && !d.next.RightHeld
		d.next.cursor, d.next.RightHeld, d.next.MiddleHeld = event.at, pressed&right != 0, pressed&middle != 0
	} else {
		event.id, d.touching = ebiten.TouchID(e.Get("pointerId").Int()), event.down
	}
	d.pointers = append(d.pointers, event)
	if act := d.onRelease; act != nil && !d.touching {
		d.onRelease = nil
		act()
	}
}

func (d *devices) wheel(e js.Value) {
	perNotch := [...]float64{100, 3, 1}[e.Get("deltaMode").Int()] // pixels, lines, pages
	if e.Get("ctrlKey").Bool() {
		perNotch /= 8 // a pinch on a trackpad, whose steps are small
	}
	d.next.Wheel.X -= e.Get("deltaX").Float() / perNotch
	d.next.Wheel.Y -= e.Get("deltaY").Float() / perNotch
}

func (d *devices) keyDown(e js.Value) {
	code, place := e.Get("code").String(), noKey
	if e.Get("repeat").Bool() {
		return
	}
	if place.UnmarshalText([]byte(strings.TrimPrefix(code, "Key"))) != nil {
		place = noKey
	}
	key := asPrinted(place, e.Get("key").String())
	if key == ebiten.KeyZ && (e.Get("ctrlKey").Bool() || e.Get("metaKey").Bool()) {
		d.next.Undo = true
		return
	}
	d.keys[code], d.next.Hit = key, append(d.next.Hit, key)
}

func (d *devices) releaseAll() {
	clear(d.keys)
	d.pointers, d.contacts, d.next.RightHeld, d.next.MiddleHeld = nil, nil, false, false
}

// sample gives a frame the events so far, but at most one press or release, so
// that screens see each of them however slowly they are drawn.
func (d *devices) sample(float64) sample {
	for i := range d.contacts {
		d.contacts[i].fresh = false
	}
	moved := false
	for changed := false; len(d.pointers) > 0 && !changed; d.pointers = d.pointers[1:] {
		e := d.pointers[0]
		i := slices.IndexFunc(d.contacts, func(c contact) bool { return c.id == e.id })
		if i >= 0 && !e.down && moved && !d.dragged {
			break // or a flick would be taken for a tap
		}
		switch changed = e.down != (i >= 0); {
		case changed && e.down:
			d.contacts, d.dragged = append(d.contacts, contact{e.id, e.at, true}), false
		case changed:
			d.contacts = slices.Delete(d.contacts, i, i+1)
		case e.down:
			d.contacts[i].at, moved = e.at, true
		}
	}
	d.dragged = d.dragged || moved

	s := d.next
	s.contacts, s.Held = d.contacts, slices.Collect(maps.Values(d.keys))
	d.next.RightClick, d.next.Wheel, d.next.Hit = false, picture.Point{}, nil
	return s
}

// withConsent runs what a browser allows only after a click or a key. A touch
// does not count as one until the finger lifts.
func (d *devices) withConsent(act func()) {
	if d.touching {
		d.onRelease = act
	} else {
		act()
	}
}

func (d *devices) system(Window) System {
	s := System{Copy: d.copy, Save: d.download}
	if d.document.Get("fullscreenEnabled").Truthy() && d.canvas.Get("requestFullscreen").Truthy() {
		s.toggleFullScreen = func() { d.withConsent(func() { ebiten.SetFullscreen(!ebiten.IsFullscreen()) }) }
	}
	return s
}

func (d *devices) download(label, extension string, data []byte) (string, error) {
	bytes := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(bytes, data)
	urls, name := js.Global().Get("URL"), label+time.Now().Format("-20060102-150405")+extension
	url := urls.Call("createObjectURL", js.Global().Get("Blob").New(js.Global().Get("Array").Call("of", bytes)))
	time.AfterFunc(time.Minute, func() { urls.Call("revokeObjectURL", url) }) // once the browser has surely read it
	link := d.document.Call("createElement", "a")
	link.Set("href", url)
	link.Set("download", name)
	link.Call("click")
	return name + " among your downloads", nil
}

// copy uses execCommand, because navigator.clipboard is absent from a page served
// over plain http, as a game on a LAN is.
func (d *devices) copy(text string) <-chan error {
	result := make(chan error, 1)
	d.withConsent(func() {
		field := d.document.Call("createElement", "textarea")
		field.Set("value", text)
		field.Set("readOnly", true) // or a phone shows its keyboard
		field.Set("style", "position: fixed; top: 0; opacity: 0")
		d.document.Get("body").Call("append", field)
		field.Call("select")
		if d.document.Call("execCommand", "copy").Bool() {
			result <- nil
		} else {
			result <- errors.New("the browser refused; the address bar has the same link")
		}
		field.Call("remove")
		d.canvas.Call("focus")
	})
	return result
}
