package cpu

import (
	"syscall/js"
	"time"
)

// now works only in Node. It counts the compiler's and the collector's threads too.
func now() time.Duration {
	used := js.Global().Get("process").Call("cpuUsage")
	return time.Duration(used.Get("user").Float()+used.Get("system").Float()) * time.Microsecond
}
