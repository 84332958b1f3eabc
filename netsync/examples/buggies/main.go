// Buggies is a game for two to four on package rollback: shell the others off the islands.
// rules.go is the whole game, and has no netcode. docs/writing-a-game.md builds it step by step.
//
//	buggies [FLAGS]              play against a bot, in the netcode lab
//	buggies serve HOST:PORT      host it; browsers open http://HOST:PORT/ROOM
//	buggies join HOST:PORT/ROOM  play from a window
package main

import (
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab"
)

func main() {
	config := lab.Config[State, Part, Input]{Title: "Buggies", Size: Vec{X: width, Y: height}, Input: read, Sketch: draw, Bot: bot, Args: os.Args[1:]}
	if err := lab.Run(game, config); err != nil {
		log.Fatal(err)
	}
}

func read(f *Frame, pointer lab.Pointer) Input {
	me, _ := buggies(f)
	down, to := ebiten.IsKeyPressed, pointer.At.Sub(me)
	return Input{Left: down(ebiten.KeyA), Right: down(ebiten.KeyD), Jump: down(ebiten.KeyW), Fire: pointer.Down, Aim: math.Atan2(to.Y, to.X)}
}

// bot is the lab's rival. It only makes input, so it need not be deterministic.
func bot(f *Frame, r *rand.Rand) Input {
	me, foe := buggies(f)
	goal, to := width/2+270*math.Sin(f.Moment/110+2.5*float64(f.Me)), foe.Sub(me)
	aim := math.Round(8*math.Atan2(to.Y-0.0008*to.X*to.X, to.X)) / 8 // allowing for the shell's fall
	return Input{Left: me.X > goal+30, Right: me.X < goal-30, Jump: r.IntN(90) == 0, Fire: r.IntN(20) == 0 && foe != Vec{}, Aim: aim}
}

// buggies returns where the player's own is and where another is, or zero for one that is missing.
func buggies(f *Frame) (me, foe Vec) {
	for _, seat := range f.State.Seats {
		if b := f.Body(seat.Buggy); b != nil && seat.Player == f.Me {
			me = b.Pose.Pos()
		} else if b != nil {
			foe = b.Pose.Pos()
		}
	}
	return me, foe
}
