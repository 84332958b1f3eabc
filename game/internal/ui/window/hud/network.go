package hud

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Networks is what N steps through: the presets, and after them the last
// conditions that were not one.
type Networks struct{ custom simnet.Conditions }

func (n *Networks) After(net simnet.Conditions) simnet.Conditions {
	presets := simnet.Presets()
	switch i := PresetIndex(net); {
	case i < 0:
		n.custom = net
		return presets[0].Conditions()
	case i == len(presets)-1:
		return n.custom // the zero value is the first preset
	default:
		return presets[i+1].Conditions()
	}
}

func PresetIndex(net simnet.Conditions) int {
	return slices.IndexFunc(simnet.Presets(), func(p simnet.Preset) bool { return p.Conditions() == net })
}

// NetworkName labels a button with the conditions that are being simulated.
func NetworkName(net simnet.Conditions) string {
	name := "net: custom"
	if i := PresetIndex(net); i >= 0 {
		name = "net: " + simnet.Presets()[i].String()
	}
	if net.RTT > 0 {
		name += ", " + milliseconds(net.RTT)
	}
	return name
}

// NetworkWords spells the conditions out.
func NetworkWords(net simnet.Conditions) string {
	var parts []string
	if net.RTT > 0 {
		parts = append(parts, milliseconds(net.RTT)+" round trip")
	}
	if net.Jitter > 0 {
		parts = append(parts, milliseconds(net.Jitter)+" jitter")
	}
	if net.Loss > 0 {
		parts = append(parts, fmt.Sprintf("%.3g%% loss", 100*net.Loss))
	}
	return cmp.Or(strings.Join(parts, ", "), "no delay or loss")
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.5g ms", d.Seconds()*1000) }

// NetworkButton puts N, with the transport in force, at the right of a header's
// row, and reports a click. It says as much as leaves room for the modes.
func NetworkButton(c *gui.Canvas, row *picture.Rect, net simnet.Conditions, transport session.Transport) bool {
	brief, _, _ := strings.Cut(NetworkName(net), ",")
	texts := []string{NetworkName(net), brief}
	if PresetIndex(net) < 0 {
		texts = slices.Insert(texts, 0, "net: "+NetworkWords(net))
	}
	b := gui.Button{Key: "N"}
	for _, text := range texts {
		if b.Text = text + " · " + transport.String(); c.Width(b)+modesWidth(c) <= row.W {
			break
		}
	}
	return c.LastButton(row, b)
}
