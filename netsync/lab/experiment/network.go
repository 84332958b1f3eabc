package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync/simnet"
)

// Networks is what a key steps through: the presets, and after them the last
// conditions that were not one.
type Networks struct{ custom simnet.Conditions }

// After returns the network that follows one.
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

// PresetIndex returns the place of a network among simnet's presets, or -1.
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
