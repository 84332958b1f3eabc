package session

import (
	"fmt"
	"slices"
	"strings"
)

// A Transport is how state travels. A *Transport is a command-line flag value.
type Transport uint8

// The transports.
const (
	Auto Transport = iota // UDP while it works, except on loopback, which loses nothing
	WS                    // the WebSocket alone
	UDP                   // a datagram lane beside it, without which joining fails
)

var transportNames = []string{Auto: "auto", WS: "ws", UDP: "udp"}

func (t Transport) String() string { return transportNames[t] }

// Set chooses the transport with the given name, in any letter case.
func (t *Transport) Set(name string) error {
	i := slices.Index(transportNames, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return fmt.Errorf("unknown transport %q: choose from %s", name, strings.Join(transportNames, ", "))
	}
	*t = Transport(i)
	return nil
}

// Type names the kind of value in pflag's help text.
func (*Transport) Type() string { return "transport" }
