package window

import "syscall/js"

// startsWithTouch reports whether to lay out for fingers before the first press.
func startsWithTouch() bool {
	return js.Global().Call("matchMedia", "(pointer: coarse)").Get("matches").Bool()
}
