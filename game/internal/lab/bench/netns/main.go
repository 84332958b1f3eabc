// Netns is the meter of the script beside it. Two unscripted players join a real
// server over a bad link. A third only watches, over a perfect one, and so tells
// which tick the server is on while they draw.
//
//	netns [-sync MODE] [-duration D] TRANSPORT ADDRESS DIRECT_ADDRESS
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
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
	witness := session.New(session.Config{Address: direct, Transport: session.WS, Player: player.Config{Mode: player.Snap}})
	var players [2]struct {
		*session.Session
		hand bot.Behaviour
		feel.Picture
	}
	for i := range players {
		config.Address, config.Player.Seed = bad, uint64(i+1)
		players[i].Session, players[i].hand = session.New(config), bot.Unscripted(config.Player.Seed)
	}

	var behind, bodies float64
	start := time.Now()
	for range time.Tick(time.Second / 60) {
		now := time.Now()
		if now.Sub(start) > warmUp+*length {
			break
		}
		witness.Update(now, player.Input{})
		for i := range players {
			p := &players[i]
			var in player.Input
			if p.Status().State == session.Playing {
				in = p.hand.Next(now.Sub(start), p.Player().Frame())
			}
			if p.Update(now, in); now.Sub(start) < warmUp {
				continue
			}
			if p.Status().State == session.Failed {
				log.Fatal(p.Status())
			}
			p.Watch(p.Player().Frame())
			for _, b := range p.Player().Frame().Bodies {
				behind, bodies = behind+float64(witness.Player().Frame().Tick)-b.At, bodies+1
			}
		}
	}
	f, status := players[0].Flaws, players[0].Status()
	f.Add(players[1].Flaws)
	fmt.Printf("%v over %v: round trip %.0f ms, delay %.0f ms, frozen %.1f%%, overlap %.1f%%, jolts %.1f%%, %d reconnections\n",
		config.Player.Mode, status.Transport, players[0].Player().Frame().Stats.RTT.Seconds()*1000, behind/bodies/rules.TickRate*1000,
		f.Frozen.Percent(), f.Overlap.Percent(), f.Jolts.Percent(), status.Reconnects+players[1].Status().Reconnects)
}
