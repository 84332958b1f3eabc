// Generate builds the browser client into the folder that its argument names:
// the program, gzipped, and the script with which the same Go release starts it.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const client = "github.com/boxfall/boxfall/game/internal/ui/browser"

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
	program, err := compile()
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	_, err = packer.Write(program)
	if err := errors.Join(err, packer.Close()); err != nil {
		return err
	}

	root, err := goCommand("env", "GOROOT").Output()
	if err != nil {
		return err
	}
	script, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "boxfall.wasm.gz"), packed.Bytes(), 0o666),
		os.WriteFile(filepath.Join(dir, "wasm_exec.js"), script, 0o666),
	)
}

// compile stamps no path and no commit, so that the program, and with it every
// browser's cached copy, stays the same until its source changes.
func compile() ([]byte, error) {
	scratch, err := os.MkdirTemp("", "boxfall-wasm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	out := filepath.Join(scratch, "boxfall.wasm")
	build := goCommand("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, client)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

func goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Stderr = os.Stderr
	return cmd
}
