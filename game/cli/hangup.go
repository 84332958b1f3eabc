//go:build !js

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilHangup returns a context that also ends when the terminal closes, unless
// that is ignored, as under nohup. Neither a second SIGHUP, which a closing shell
// sends, nor output to a closed pipe kills the program before it has saved.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}
