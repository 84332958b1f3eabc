// Compile writes, beside each .tmx map in the folder that its argument names,
// the bytes that the game embeds for it.
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: compile DIR")
	}
	paths, err := filepath.Glob(filepath.Join(os.Args[1], "*.tmx"))
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range paths {
		m, _, err := tiled.Load(path)
		if err == nil {
			err = os.WriteFile(strings.TrimSuffix(path, ".tmx")+rules.CompiledExtension, []byte(m.Data()), 0o666)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
