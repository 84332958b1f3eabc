package cli

import "context"

// No browser runs a server, but with these the whole module still builds for one.
var (
	runServe, runCopyWorld action
	untilHangup            = context.WithCancel
)
