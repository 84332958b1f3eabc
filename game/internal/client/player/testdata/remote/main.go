// Remote is a player in lockstep, for builds_test.go to build for another processor.
// Its link and its clock are a line of JSON each way for every update.
package main

import (
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
)

type link struct{ in, out [][]byte }

func (l *link) Send(packet []byte, _ bool) error {
	l.out = append(l.out, append([]byte(nil), packet...))
	return nil
}

func (l *link) Receive() (packet []byte, _ error) {
	if len(l.in) > 0 {
		packet, l.in = l.in[0], l.in[1:]
	}
	return packet, nil
}

func (*link) Ordered() bool { return true }
func (*link) Close() error  { return nil }

func main() {
	l := new(link)
	p := player.New(l, player.Config{Mode: player.Lockstep})
	var update struct {
		Now     time.Time
		Packets [][]byte
		Frame   player.Frame
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.Decode(&update) == nil; {
		l.in, l.out = update.Packets, nil
		if err := p.Update(update.Now, player.Input{}); err != nil {
			log.Fatal(err)
		}
		f := p.Frame()
		update.Packets, update.Frame = l.out, player.Frame{Mode: f.Mode, Status: f.Status, Stats: f.Stats}
		if err := out.Encode(update); err != nil {
			log.Fatal(err)
		}
		update.Packets = nil
	}
}
