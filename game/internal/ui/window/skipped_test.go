//go:build !js

package window

import (
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/game/internal/server"
)

func TestAPlayerIsToldWhatTheServerSkippedFromItsMap(t *testing.T) {
	settings := rules.DefaultSettings(rules.Custom)
	var err error
	if settings.Map, _, err = tiled.Load("../../rules/tiled/testdata/cases/marker.tmx"); err != nil {
		t.Fatal(err)
	}
	_, address := serve(t, server.Config{Settings: settings})
	join(t, game(address, "Alice")).Reads(`Skipped from marker: 1 marker ("player")`)
}
