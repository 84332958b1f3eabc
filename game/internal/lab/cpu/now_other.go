//go:build !linux && !js

package cpu

import "time"

var start = time.Now()

func now() time.Duration { return time.Since(start) }
