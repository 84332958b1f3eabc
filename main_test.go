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

const game = "./game/internal/"

// layers lists the source from the bottom up. Folders that share a layer do not
// know each other.
var layers = [][]string{
	{"./physics", "./assets"},
	{"./netsync"},
	{game + "rules"},
	{game + "server", game + "client"},
	{game + "lab"},
	{game + "recording"},
	{game + "ui"},
	{"./game/cli"},
}

// place returns a package's folder and that folder's layer, or -1.
func place(path string) (folder string, layer int) {
	for layer, folders := range layers {
		if i := slices.IndexFunc(folders, func(f string) bool { return within(path, f) }); i >= 0 {
			return folders[i], layer
		}
	}
	return "", -1
}

func TestAFolderImportsOnlyThoseBelowIt(t *testing.T) {
	for _, target := range [][2]string{{"linux", "amd64"}, {"js", "wasm"}} {
		for name, deps := range imports(t, target[0], target[1]) {
			folder, layer := place(name)
			if layer < 0 && name+"/" != module {
				t.Errorf("%s is in none of the folders", name)
			}
			for _, dep := range deps {
				other, below := place(dep)
				if layer >= 0 && other != folder && below >= layer {
					t.Errorf("%s depends on %s, which is not below it", name, dep)
				}
			}
		}
	}
}

// What runs on virtual time must not reach a socket, a file or a window, even
// indirectly. These are the only packages of ours that each may depend on.
func TestThePassiveCoreDependsOnNothingActive(t *testing.T) {
	core := []string{"./netsync", "./netsync/internal/..."}
	rules := append([]string{"./physics/...", "./netsync/rollback/...", "./assets", game + "rules/..."}, core...)
	player := append([]string{game + "client/player/...", game + "client/typeface", "./netsync/lab/picture/...", "./netsync/lab/meter"}, rules...)
	allowed := map[string][]string{
		"./netsync":            core,
		"./netsync/ws":         core,
		"./netsync/simnet":     core,
		game + "rules":         rules,
		game + "server/world":  rules,
		game + "client/player": player,
		game + "client/view":   player,
		"./netsync/lab/experiment": append([]string{
			"./physics/...", "./netsync/rollback/...", "./netsync/simnet",
			"./netsync/lab/instrument", "./netsync/lab/meter", "./netsync/lab/picture/...", "./netsync/lab/typed",
		}, core...),
		game + "lab/bot": player,
		game + "lab/rig": append([]string{game + "server/world", "./netsync/simnet"}, player...),
	}
	deps := imports(t, "linux", "amd64")
	for name, patterns := range allowed {
		if deps[name] == nil {
			t.Errorf("there is no package %s", name)
		}
		standalone := name == "./netsync" || name == "./netsync/simnet"
		for _, dep := range deps[name] {
			listed := slices.ContainsFunc(patterns, func(pattern string) bool {
				root, tree := strings.CutSuffix(pattern, "/...")
				return dep == root || tree && within(dep, root)
			})
			if !listed && (strings.HasPrefix(dep, "./") || standalone && !isStandard(dep)) {
				t.Errorf("%s depends on %s", name, dep)
			}
		}
	}
}

func TestEachLibraryHasOneImporter(t *testing.T) {
	homes := map[string][]string{
		"github.com/hajimehoshi/ebiten": {game + "ui", "./netsync/lab", "./netsync/examples"},
		"github.com/jakecoffman/cp":     {"./physics"},
		"go.etcd.io/bbolt":              {game + "server/store"},
		// The benchmark's floor is bare writes, with nothing of ours in between.
		"github.com/gorilla/websocket": {"./netsync/ws", game + "lab/bench"},
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		fields := strings.Fields(line)
		for _, path := range fields[1:] {
			if within(fields[0], "./netsync/examples") && strings.HasPrefix(path, "./") && strings.Contains(path+"/", "/internal/") {
				t.Errorf("%s imports %s, which a game cannot", fields[0], path)
			}
		}
		for library, allowed := range homes {
			uses := slices.ContainsFunc(fields[1:], func(path string) bool { return within(path, library) })
			if uses && !slices.ContainsFunc(allowed, func(home string) bool { return within(fields[0], home) }) {
				t.Errorf("%s imports %s, which belongs to %s", fields[0], library, allowed[0])
			}
		}
	}
}

func TestAHeadlessBuildHasNoEbitengine(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-tags", "headless", ".", "./netsync/lab/experiment").Output()
	if err != nil || strings.Contains(string(out), "ebiten") {
		t.Errorf("it depends on Ebitengine, or go list failed: %v", err)
	}
}
