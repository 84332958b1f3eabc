//go:build unix

package ws

import (
	"net"
	"syscall"
)

// directWriter returns a function that gives the kernel as much as it takes
// without waiting, and reports how much that was. It returns nil for anything
// but plain TCP. The function is not safe for concurrent use.
func directWriter(conn net.Conn) func(p []byte) int {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return nil
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil
	}
	var (
		pending []byte
		written int
	)
	// Errors are left for the ordinary write of the remainder to meet again.
	once := func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), pending)
		return true
	}
	return func(p []byte) int {
		pending, written = p, 0
		_ = raw.Write(once)
		return max(written, 0)
	}
}
