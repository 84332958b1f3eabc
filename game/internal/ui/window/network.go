package window

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// networks is what N steps through: the presets, and after them the last
// conditions that were not one.
type networks struct{ custom simnet.Conditions }

func (n *networks) after(net simnet.Conditions) simnet.Conditions {
	presets := simnet.Presets()
	switch i := presetIndex(net); {
	case i < 0:
		n.custom = net
		return presets[0].Conditions()
	case i == len(presets)-1:
		return n.custom // the zero value is the first preset
	default:
		return presets[i+1].Conditions()
	}
}

func presetIndex(net simnet.Conditions) int {
	return slices.IndexFunc(simnet.Presets(), func(p simnet.Preset) bool { return p.Conditions() == net })
}

// networkName labels a button with the conditions that are being simulated.
func networkName(net simnet.Conditions) string {
	name := "net: custom"
	if i := presetIndex(net); i >= 0 {
		name = "net: " + simnet.Presets()[i].String()
	}
	if net.RTT > 0 {
		name += ", " + milliseconds(net.RTT)
	}
	return name
}

// networkWords spells the conditions out.
func networkWords(net simnet.Conditions) string {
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

// networkButton puts N, with the transport in force, at the right of a header's
// row, and reports a click. It says as much as leaves room for the modes.
func (c *canvas) networkButton(row *view.Rect, net simnet.Conditions, transport session.Transport) bool {
	brief, _, _ := strings.Cut(networkName(net), ",")
	texts := []string{networkName(net), brief}
	if presetIndex(net) < 0 {
		texts = slices.Insert(texts, 0, "net: "+networkWords(net))
	}
	b := button{key: "N"}
	for _, text := range texts {
		if b.text = text + " · " + transport.String(); c.width(b)+c.modesWidth() <= row.W {
			break
		}
	}
	return c.lastButton(row, b)
}
