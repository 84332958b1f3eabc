package simnet

import (
	"fmt"
	"strings"
	"time"
)

// maxDelay bounds RTT and Jitter. No game is playable anywhere near it.
const maxDelay = 10 * time.Second

// Conditions describe a network, the same in both directions. The zero value
// is a perfect one, on which a packet can be received as soon as it is sent.
// A path clamps values that are out of range.
type Conditions struct {
	// RTT is the mean round trip, up to 10 s. Each direction takes half.
	RTT time.Duration
	// Jitter, up to 10 s, is the width of the range from which each packet's
	// delay is drawn, uniformly. The range is centred on half the round trip,
	// or starts at zero if it is too wide for that.
	Jitter time.Duration
	// Loss is the chance, from 0 to 1, that a packet is lost. A reliable one is
	// sent again a round trip later, twice, and then after a timeout that starts
	// at the round trip plus 200 ms and doubles. At 1 nothing ever arrives.
	Loss float64
	// Duplicate is the chance that a latest-wins datagram arrives twice.
	Duplicate float64
	// Kbps limits each direction to this many kilobits a second, framing
	// included. Zero means no limit.
	Kbps int
}

// Validate names the first field that is out of range, if any is.
func (c Conditions) Validate() error {
	switch valid := c.clamped(); {
	case c.RTT != valid.RTT:
		return fmt.Errorf("round trip %v is not between 0 and %v", c.RTT, maxDelay)
	case c.Jitter != valid.Jitter:
		return fmt.Errorf("jitter %v is not between 0 and %v", c.Jitter, maxDelay)
	case c.Loss != valid.Loss:
		return fmt.Errorf("loss %v is not between 0 and 1 (0.05 is 5%%)", c.Loss)
	case c.Duplicate != valid.Duplicate:
		return fmt.Errorf("duplication %v is not between 0 and 1 (0.05 is 5%%)", c.Duplicate)
	case c.Kbps != valid.Kbps:
		return fmt.Errorf("bandwidth %d kbit/s is negative", c.Kbps)
	}
	return nil
}

func (c Conditions) clamped() Conditions {
	return Conditions{
		RTT:       min(max(c.RTT, 0), maxDelay),
		Jitter:    min(max(c.Jitter, 0), maxDelay),
		Loss:      probability(c.Loss),
		Duplicate: probability(c.Duplicate),
		Kbps:      max(c.Kbps, 0),
	}
}

func probability(p float64) float64 {
	if p > 0 { // false for NaN
		return min(p, 1)
	}
	return 0
}

// A Preset is a named set of conditions. A *Preset is a command-line flag
// value, for package flag and for pflag.
type Preset uint8

// The presets, from best to worst.
const (
	Perfect Preset = iota // no delay and no loss
	LAN                   // 2 ms round trip, 1 ms jitter
	WiFi                  // 30 ms, 8 ms jitter, 0.2% loss
	Mobile                // 100 ms, 25 ms jitter, 1% loss
	Awful                 // 250 ms, 60 ms jitter, 5% loss
)

var presets = [...]struct {
	name       string
	conditions Conditions
}{
	Perfect: {"perfect", Conditions{}},
	LAN:     {"lan", Conditions{RTT: 2 * time.Millisecond, Jitter: time.Millisecond}},
	WiFi:    {"wifi", Conditions{RTT: 30 * time.Millisecond, Jitter: 8 * time.Millisecond, Loss: 0.002}},
	Mobile:  {"mobile", Conditions{RTT: 100 * time.Millisecond, Jitter: 25 * time.Millisecond, Loss: 0.01, Duplicate: 0.002}},
	Awful:   {"awful", Conditions{RTT: 250 * time.Millisecond, Jitter: 60 * time.Millisecond, Loss: 0.05, Duplicate: 0.02}},
}

// Presets lists the presets from best to worst.
func Presets() []Preset { return []Preset{Perfect, LAN, WiFi, Mobile, Awful} }

// Conditions returns what the preset stands for.
func (p Preset) Conditions() Conditions {
	if int(p) >= len(presets) {
		return Conditions{}
	}
	return presets[p].conditions
}

// String returns the preset's name, such as "wifi".
func (p Preset) String() string {
	if int(p) >= len(presets) {
		return fmt.Sprintf("Preset(%d)", uint8(p))
	}
	return presets[p].name
}

// Set chooses the preset with the given name, in any letter case.
func (p *Preset) Set(name string) error {
	var names []string
	for _, known := range Presets() {
		if strings.EqualFold(strings.TrimSpace(name), known.String()) {
			*p = known
			return nil
		}
		names = append(names, known.String())
	}
	return fmt.Errorf("unknown network %q: choose from %s", name, strings.Join(names, ", "))
}

// Type names the kind of value in pflag's help text.
func (*Preset) Type() string { return "preset" }
