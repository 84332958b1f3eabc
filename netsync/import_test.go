//go:build !js

package netsync_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The library shares its module with the game. A program that wants only the
// library must not pay for the game's engine, its physics, or WebRTC.
func TestAnotherModuleCompilesOnlyTheLibrary(t *testing.T) {
	const module = "github.com/boxfall/boxfall"
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	// The other module starts from our versions, so that it needs no network.
	ours := func(name string) string {
		text, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": strings.Replace(ours("go.mod"), module, "example.com/other", 1) +
			fmt.Sprintf("require %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", module, root),
		"go.sum": ours("go.sum"),
		"main.go": fmt.Sprintf(`package main
			import ("%[1]s/netsync"; _ "%[1]s/netsync/rooms"; "%[1]s/netsync/simnet"; "%[1]s/netsync/ws")
			var _ = []netsync.Link{simnet.New(1).Stream(simnet.Conditions{}).Client(), new(ws.Conn)}
			func main() {}`, module),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}

	// With -export, list compiles every package that it names.
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}")
	list.Dir, list.Env, list.Stderr = dir, append(os.Environ(), "GOWORK=off"), t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
	if want := []string{"example.com/other", "github.com/gorilla/websocket", module}; !slices.Equal(got, want) {
		t.Errorf("it compiled packages of %q, want %q", got, want)
	}
}
