package replay

import (
	"fmt"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Network is what lies between a player and the server.
type Network struct {
	simnet.Conditions
	Datagram bool // a lost packet is gone, and does not stall those behind it
}

// Name returns that of the preset with these conditions, or "custom".
func (n Network) Name() string {
	if i := experiment.PresetIndex(n.Conditions); i >= 0 {
		return simnet.Presets()[i].String()
	}
	return "custom"
}

// Describe spells the network out.
func (n Network) Describe() string {
	text := fmt.Sprintf("%.4g ms round trip, %.4g ms jitter, %.3g%% loss", n.RTT.Seconds()*1000, n.Jitter.Seconds()*1000, 100*n.Loss)
	if n.Datagram {
		text += ", datagrams"
	}
	return text
}

// Network returns the one that a player's recording was played on for most of its
// length, and wifi for a server's.
func (f *File) Network() Network {
	if !f.byPlayer {
		return Network{Conditions: simnet.WiFi.Conditions()}
	}
	const samples = 15
	var usual Network
	var frame player.Frame
	c, roundTrips := f.tape.Cursor(), map[Network][]time.Duration{}
	for i := range time.Duration(samples) {
		var n Network
		f.frame(c, f.Length()/samples*i+f.Length()/samples/2, &frame)
		network(c.Record(inputTrack), &n, true)
		if roundTrips[n] = append(roundTrips[n], frame.Stats.RTT); len(roundTrips[n]) > len(roundTrips[usual]) {
			usual = n
		}
	}
	slices.Sort(roundTrips[usual])
	return usual.measured(roundTrips[usual][len(roundTrips[usual])/2])
}

// measured returns a simulated network with what a real one added to its round
// trip. A file of the first release has only that figure to go by.
func (n Network) measured(roundTrip time.Duration) Network {
	// A packet waits for a frame or a tick at each end.
	const waiting = 25 * time.Millisecond
	explains := func(c simnet.Conditions) bool { return roundTrip <= c.RTT+c.Jitter+waiting }
	if explains(n.Conditions) {
		return n
	}
	for _, preset := range simnet.Presets() {
		if c := preset.Conditions(); n.Conditions == (simnet.Conditions{}) && roundTrip >= c.RTT && explains(c) {
			return Network{c, n.Datagram}
		}
	}
	n.RTT = min((roundTrip - waiting/2).Round(10*time.Millisecond), 10*time.Second)
	return n
}
