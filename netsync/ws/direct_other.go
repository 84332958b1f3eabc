//go:build !unix && !js

package ws

import "net"

// directWriter returns nil: here every write goes through the spool's flusher.
func directWriter(net.Conn) func(p []byte) int { return nil }
