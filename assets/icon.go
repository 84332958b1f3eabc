package assets

import _ "embed"

// Icon is the window's icon, a PNG.
//
//go:embed icon.png
var Icon []byte
