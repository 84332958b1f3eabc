package assets

import "embed"

// Levels holds the built-in maps, in the folder "levels": each as Tiled saves
// it, and compiled for the game, which then needs no XML parser to play it.
//
//go:embed levels
var Levels embed.FS
