//go:build !windows

package cli

func alerter() func(text string) { return nil }
