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
	"os"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/rooms"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "serve":
		err = serve(args[1])
	case len(args) == 2 && args[0] == "join":
		err = join(args[1])
	default:
		err = lab.Run(game, lab.Config[State, Part, Input]{Title: "Buggies", Size: Vec{X: width, Y: height}, Input: read, Draw: draw, Bot: bot, Args: args})
	}
	if err != nil {
		log.Fatal(err)
	}
}

func join(room string) error {
	client := game.NewClient(rollback.ClientConfig{Stopwatch: time.Now})
	session := rooms.Dial(rooms.DialConfig{URL: "ws://" + room}, client.Connect)
	defer session.Close()
	ebiten.SetWindowTitle("Buggies: " + room)
	ebiten.SetWindowSize(width, height)
	ebiten.SetTPS(ebiten.SyncWithFPS)
	return ebiten.RunGame(&window{client, session, new(Frame)})
}

type window struct {
	client  *rollback.Client[State, Part, Input]
	session *rooms.Session[*netsync.Client]
	frame   *Frame
}

func (w *window) Layout(int, int) (int, int) { return width, height }

func (w *window) Update() error {
	x, y := ebiten.CursorPosition()
	pointer := lab.Pointer{At: Vec{X: float64(x), Y: float64(y)}, Down: ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft)}
	w.session.Update(time.Now())
	w.frame, _ = w.client.Update(time.Now(), read(w.frame, pointer)) // the session dials again if the link is lost
	return nil
}

func (w *window) Draw(screen *ebiten.Image) {
	draw(screen, w.frame)
	status := w.frame.Status
	if s := w.session.Status(); s.State != rooms.Playing {
		status = s.String()
	}
	write(screen, Vec{X: width / 2, Y: height - 28}, 16, paints[0], status)
}

func read(f *Frame, pointer lab.Pointer) Input {
	down := ebiten.IsKeyPressed
	in := Input{Left: down(ebiten.KeyA), Right: down(ebiten.KeyD), Jump: down(ebiten.KeyW), Fire: pointer.Down}
	for _, seat := range f.State.Seats {
		if b := f.Body(seat.Buggy); b != nil && seat.Player == f.Me {
			in.Aim = math.Atan2(pointer.At.Y-b.Pose.Y, pointer.At.X-b.Pose.X)
		}
	}
	return in
}
