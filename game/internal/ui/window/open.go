// Package window is Boxfall on a screen, the same on a desktop and in a browser.
// This folder has the game and the Host / Join menu, and opens every window.
//
//	pointing/     the pointer on a room: grabbing, building, panning and zooming
//	hud/          what surrounds a room: the header, the roster, the instruments
//	saving/       recordings and maps
//	viewer/       the replay viewer
//	splitscreen/  the lab
//
// All are built on package gui, so every screen can be played in a test with no display.
package window

import (
	"bytes"
	"context"
	"fmt"
	"image/png"

	"github.com/boxfall/boxfall/assets"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	"github.com/boxfall/boxfall/game/internal/ui/window/splitscreen"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// run shows a screen until the window is closed or ctx ends.
func run(ctx context.Context, first gui.Screen, title string, place gui.Placement) error {
	icon, err := png.Decode(bytes.NewReader(assets.Icon))
	if err != nil {
		first.Close()
		return fmt.Errorf("load the icon: %w", err)
	}
	return gui.Window{Title: title, Class: "Boxfall", Icon: icon, Place: place, Save: save}.Run(ctx, first)
}

// Lab opens a window on the lab, and returns when it is closed or ctx ends.
// Changed, if not nil, is given the settings whenever they change.
func Lab(ctx context.Context, settings lab.Settings, changed func(lab.Settings), recordings saving.Recordings) error {
	s, err := splitscreen.New(settings, changed, recordings)
	if err != nil {
		return err
	}
	return run(ctx, s, "Boxfall lab", gui.Centred(1200, 820))
}
