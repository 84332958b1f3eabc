package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"
)

func versionCommand() command {
	return command{
		name:    "version",
		summary: "print which build this is",
		setup: func(*pflag.FlagSet) action {
			return func(_ context.Context, call call) error {
				_, err := fmt.Fprintf(call.stdout, "boxfall %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
				return err
			}
		},
	}
}

// version is what the go command stamped on the binary: the tag, or a
// pseudo-version that names the commit. "go run" stamps nothing.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
