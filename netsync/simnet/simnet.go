// Package simnet simulates networks in memory and on virtual time, so that a
// server and its clients can play an hour of bad network in seconds, and the
// same way every time for the same seed.
//
// A [Network] is a clock and a source of chance. Each [Path] on it joins one
// client to one server under some [Conditions]:
//
//	network := simnet.New(1)
//	path := network.Stream(simnet.WiFi.Conditions())
//	server.Accept(path.Server())
//	client := netsync.NewClient(schema, path.Client(), netsync.ClientConfig{})
//	for {
//		network.Advance(time.Second / 120)
//		server.Update(network.Now())
//		client.Update(network.Now())
//	}
//
// A [Network.Stream] behaves like TCP and a [Network.Datagram] like UDP with a
// reliable stream beside it. [Network.Wrap] makes a real link worse, and
// [Path.Trace] tells what becomes of each packet.
//
// Like netsync, the package starts no goroutine and reads no clock. A network
// and all its paths must be used by one goroutine at a time.
package simnet

import (
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// A Network is the virtual clock and the seed that its paths share.
type Network struct {
	seed    uint64
	streams uint64 // random streams handed out
	elapsed time.Duration
}

// New returns a network whose every loss and delay follows from the seed.
func New(seed uint64) *Network { return &Network{seed: seed} }

// Now returns the virtual time. Every network starts at the same instant.
func (n *Network) Now() time.Time { return epoch.Add(n.elapsed) }

var epoch = time.Unix(1e9, 0)

// Advance moves the virtual time on. It never moves back.
func (n *Network) Advance(d time.Duration) { n.elapsed += max(d, 0) }

// Stream returns a path that behaves like a WebSocket. Every packet arrives
// once and in order, so a lost one holds up those behind it for about a round
// trip, and then they all arrive in a burst. One that is lost again and again
// holds them up for ever longer: see [Conditions.Loss].
func (n *Network) Stream(c Conditions) *Path { return n.pair(c, true) }

// Datagram returns a path whose latest-wins packets are lost, duplicated and
// reordered. One of over 1,150 bytes is lost if any fragment of that size is. Its
// reliable packets travel as on a stream, and hold up only each other.
func (n *Network) Datagram(c Conditions) *Path { return n.pair(c, false) }

// Wrap returns a path that adds conditions to the client's end of a real link.
// Use [Path.Client] in the link's place, and advance the network by real time.
// Delayed packets move on during calls of Send and Receive. Under zero
// conditions packets pass straight through.
//
// Incoming packets are delayed as on a stream and never dropped, unless the link
// has a method LastWasDatagram() bool, as package rtc's does, and it reports true
// for the packet just received.
func (n *Network) Wrap(link netsync.Link, c Conditions) *Path {
	p := n.path(c, link.Ordered())
	p.client = &wrapped{end: end{path: p, out: &p.up, in: &p.down}, link: link}
	return p
}

func (n *Network) pair(c Conditions, ordered bool) *Path {
	p := n.path(c, ordered)
	p.client = &end{path: p, out: &p.up, in: &p.down}
	p.server = &end{path: p, out: &p.down, in: &p.up}
	return p
}

func (n *Network) path(c Conditions, ordered bool) *Path {
	p := &Path{network: n, ordered: ordered}
	p.up = pipe{chance: n.newChance(), masked: true}
	p.down = pipe{chance: n.newChance()}
	p.Set(c)
	return p
}

// newChance gives each direction of each path a generator of its own, so that
// one player's traffic never changes another's luck.
func (n *Network) newChance() *rand.Rand {
	n.streams++
	return rand.New(rand.NewPCG(n.seed, n.streams*0x9e3779b97f4a7c15))
}
