package assets

import "embed"

// Web holds the page around the browser client, in the folder "web".
//
//go:embed web
var Web embed.FS
