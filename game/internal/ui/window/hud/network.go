package hud

import (
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// NetworkButton puts N, with the transport in force, at the right of a header's
// row, and reports a click. It says as much as leaves room for the modes.
func NetworkButton(c *gui.Canvas, row *picture.Rect, net simnet.Conditions, transport session.Transport) bool {
	brief, _, _ := strings.Cut(experiment.NetworkName(net), ",")
	texts := []string{experiment.NetworkName(net), brief}
	if experiment.PresetIndex(net) < 0 {
		texts = slices.Insert(texts, 0, "net: "+experiment.NetworkWords(net))
	}
	b := gui.Button{Key: "N"}
	for _, text := range texts {
		if b.Text = text + " · " + transport.String(); c.Width(b)+modesWidth(c) <= row.W {
			break
		}
	}
	return c.LastButton(row, b)
}
