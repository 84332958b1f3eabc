package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/boxfall/boxfall/"

// imports returns every package of the module with all that it depends on.
func imports(t *testing.T, goos, goarch string) map[string][]string {
	t.Helper()
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	out, err := list.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	deps := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		fields := strings.Fields(line)
		deps[fields[0]] = fields[1:]
	}
	return deps
}

func within(path, root string) bool { return path == root || strings.HasPrefix(path, root+"/") }

func isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return !strings.Contains(first, ".")
}

// Data goes one way, from input through the network and the physics to the
// screen. A package may reach, even indirectly, only the layers listed for it.
func TestImportsGoOneWay(t *testing.T) {
	const game = "./game/internal/"
	core := []string{"./netsync", "./netsync/internal/wire"}
	rules := append([]string{"./physics", game + "rules"}, core...)
	player := append([]string{game + "player"}, rules...)
	rig := append([]string{game + "rig", game + "world", "./netsync/simnet"}, player...)
	layers := map[string][]string{
		"./physics":        nil,
		"./netsync":        core,
		"./netsync/ws":     core,
		"./netsync/simnet": core,
		game + "rules":     rules,
		game + "world":     rules,
		game + "player":    rules,
		game + "bot":       player,
		game + "view":      player,
		game + "rig":       rig,
	}
	deps := imports(t, "linux", "amd64")
	for name, allowed := range layers {
		if deps[name] == nil {
			t.Errorf("there is no package %s", name)
		}
		for _, dep := range deps[name] {
			if strings.HasPrefix(dep, "./") && !slices.Contains(allowed, dep) {
				t.Errorf("%s depends on %s", name, dep)
			}
		}
	}
	for _, name := range []string{"./netsync", "./netsync/simnet"} {
		for _, dep := range deps[name] {
			if !isStandard(dep) && !slices.Contains(core, dep) {
				t.Errorf("%s depends on %s, which is not in the standard library", name, dep)
			}
		}
	}
}

func TestEachLibraryHasOneImporter(t *testing.T) {
	homes := map[string][]string{
		"github.com/hajimehoshi/ebiten": {"./game/internal/ui/window"},
		"github.com/jakecoffman/cp":     {"./physics"},
		"go.etcd.io/bbolt":              {"./game/internal/server/store"},
		// The benchmark's floor is bare writes, with nothing of ours in between.
		"github.com/gorilla/websocket": {"./netsync/ws", "./game/internal/lab/bench"},
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		fields := strings.Fields(line)
		for library, allowed := range homes {
			uses := slices.ContainsFunc(fields[1:], func(path string) bool { return within(path, library) })
			if uses && !slices.ContainsFunc(allowed, func(home string) bool { return within(fields[0], home) }) {
				t.Errorf("%s imports %s, which belongs to %s", fields[0], library, allowed[0])
			}
		}
	}
}
