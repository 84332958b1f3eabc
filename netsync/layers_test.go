//go:build !js

package netsync_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The package is one so that its API is, but its files are in layers: see doc.go.
func TestEachHalfRefersOnlyToItselfAndToWhatIsShared(t *testing.T) {
	// An object and a table have room for each half's part, and never look inside.
	parts := []string{"serverObject", "clientObject", "serverTable", "clientTable"}
	half := func(file string) string {
		for _, name := range []string{"server", "client", "offline"} {
			if strings.HasPrefix(file, name) {
				return name
			}
		}
		return "shared"
	}
	files := token.NewFileSet()
	pkg, uses := resolve(t, files)
	for name, object := range uses {
		if object.Pkg() != pkg || slices.Contains(parts, name.Name) {
			continue
		}
		use, declaration := files.Position(name.Pos()), files.Position(object.Pos())
		if from, to := half(use.Filename), half(declaration.Filename); from != to && from != "offline" && to != "shared" {
			t.Errorf("%v: %s is in %s", use, name.Name, declaration.Filename)
		}
	}
}

// resolve type-checks the package, and returns what each name in it refers to.
func resolve(t *testing.T, files *token.FileSet) (*types.Package, map[*ast.Ident]types.Object) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = export
	}
	var sources []*ast.File
	names, _ := filepath.Glob("*.go")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		source, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	config := types.Config{Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	pkg, err := config.Check("netsync", files, sources, info)
	if err != nil {
		t.Fatal(err)
	}
	return pkg, info.Uses
}
