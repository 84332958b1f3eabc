// Package wasm compiles a program for browsers, with the go command.
package wasm

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Build returns a main package as gzipped WebAssembly, and the script with which the same
// Go release starts it. The flags are added to those of "go build", which writes its
// complaints to standard error.
func Build(pkg string, flags ...string) (gzipped, loader []byte, err error) {
	program, err := compile(pkg, flags)
	if err != nil {
		return nil, nil, err
	}
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return nil, nil, err
	}
	_, err = packer.Write(program)
	if err := errors.Join(err, packer.Close()); err != nil {
		return nil, nil, err
	}

	root, err := goCommand("env", "GOROOT").Output()
	if err != nil {
		return nil, nil, err
	}
	loader, err = os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	return packed.Bytes(), loader, err
}

// compile stamps no path and no commit, so that the program, and with it every
// browser's cached copy, stays the same until its source changes.
func compile(pkg string, flags []string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "wasm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	out := filepath.Join(scratch, "main.wasm")
	args := append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out}, flags...)
	build := goCommand(append(args, pkg)...)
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
