// Generate builds the browser client into the folder that its argument names:
// the program, gzipped, and the script with which the same Go release starts it.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/boxfall/boxfall/netsync/lab/wasm"
)

const (
	module = "github.com/boxfall/boxfall"
	client = module + "/game/internal/ui/browser"
)

// Inlining everywhere makes the download a tenth larger, so it is kept for the
// packages with the innermost loops.
var inlined = []string{
	"runtime", "internal/...", "math", "math/bits", "sync/...", "encoding/binary", "github.com/jakecoffman/cp/...",
	module + "/physics/...", module + "/netsync/internal/wire", module + "/netsync/lab/picture",
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate DIR")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "cannot build the browser client:", err)
		os.Exit(1)
	}
}

func generate(dir string) error {
	flags := []string{"-gcflags=all=-l"}
	for _, pattern := range inlined {
		flags = append(flags, "-gcflags="+pattern+"=")
	}
	program, loader, err := wasm.Build(client, flags...)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "boxfall.wasm.gz"), program, 0o666),
		os.WriteFile(filepath.Join(dir, "wasm_exec.js"), loader, 0o666),
	)
}
