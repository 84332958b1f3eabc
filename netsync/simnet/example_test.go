package simnet_test

import (
	"fmt"
	"time"

	"github.com/boxfall/boxfall/netsync/simnet"
)

func Example() {
	network := simnet.New(1)
	path := network.Stream(simnet.Conditions{RTT: 80 * time.Millisecond})
	start := network.Now()

	_ = path.Client().Send([]byte("hello"), true)
	var packet []byte
	for packet == nil {
		network.Advance(time.Millisecond)
		packet, _ = path.Server().Receive()
	}
	fmt.Printf("%s after %v, %d bytes on the wire\n", packet, network.Now().Sub(start), path.Up().Bytes)
	// Output: hello after 40ms, 11 bytes on the wire
}
