package cli

import "context"

// No browser runs a server, but with this the whole module still builds for one.
func serveCommand() command { return command{name: "serve"} }

var untilHangup = context.WithCancel

func copyWorldCommand() command { return command{name: "copy-world"} }
