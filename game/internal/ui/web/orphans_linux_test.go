package web

import (
	"os/exec"
	"syscall"
)

// endWithTest ends a program even if the test is killed, or times out.
func endWithTest(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
