// Boxfall is a multiplayer falling-boxes sandbox that shows how networked
// physics works. Run it with no arguments to play, or with "help".
package main

import (
	"os"

	"github.com/boxfall/boxfall/game/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
