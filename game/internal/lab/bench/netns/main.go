// Netns is the meter of the script beside it. Two unscripted players join a real
// server over a bad link. A third only watches, over a perfect one, and so tells
// which tick the server is on while they draw.
//
//	netns [-sync MODE] [-duration D] TRANSPORT ADDRESS DIRECT_ADDRESS
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/crowd"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const warmUp = 6 * time.Second

func main() {
	config := session.Config{Player: player.Config{Mode: player.Smooth}}
	flag.Var(&config.Player.Mode, "sync", "the players' mode")
	length := flag.Duration("duration", 40*time.Second, "how long to measure")
	flag.Parse()
	bad, err := session.ParseAddress(flag.Arg(1))
	direct, directErr := session.ParseAddress(flag.Arg(2))
	if err := errors.Join(config.Transport.Set(flag.Arg(0)), err, directErr); err != nil {
		log.Fatal(err)
	}
	var bots crowd.Crowd
	for seed := range uint64(2) {
		config.Address, config.Player.Seed = bad, seed+1
		bots.Add(config, bot.Unscripted(seed+1))
	}
	bots.Add(session.Config{Address: direct, Transport: session.WS, Player: player.Config{Mode: player.Snap}}, bot.NewScript())

	var pictures [2]feel.Picture
	var behind, bodies float64
	start, witness := time.Now(), bots[2].Player().Frame()
	bots.Play(context.Background(), func(failed int, _ error) bool {
		if failed > 0 {
			log.Fatal(bots[0].Status(), "; ", bots[1].Status(), "; ", bots[2].Status())
		}
		for i := 0; i < len(pictures) && time.Since(start) > warmUp; i++ {
			pictures[i].Watch(bots[i].Player().Frame())
			for _, b := range bots[i].Player().Frame().Bodies {
				behind, bodies = behind+float64(witness.Tick)-b.At, bodies+1
			}
		}
		return time.Since(start) > warmUp+*length
	})
	f, status := pictures[0].Flaws, bots[0].Status()
	f.Add(pictures[1].Flaws)
	fmt.Printf("%v over %v: round trip %.0f ms, delay %.0f ms, frozen %.1f%%, overlap %.1f%%, jolts %.1f%%, %d reconnections\n",
		config.Player.Mode, status.Transport, bots[0].Player().Frame().Stats.RTT.Seconds()*1000, behind/bodies/rules.TickRate*1000,
		f.Frozen.Percent(), f.Overlap.Percent(), f.Jolts.Percent(), status.Reconnects+bots[1].Status().Reconnects)
}
