//go:build !linux && !js

package web

import "os/exec"

func endWithTest(*exec.Cmd) {}
