//go:build !js

package window

func startsWithTouch() bool { return false }
