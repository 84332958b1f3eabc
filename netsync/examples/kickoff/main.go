//go:build !js

// Kickoff is football with stun guns, on the public API alone: predicted avatars,
// a ball and goal sensors, a lag-compensated shot, rooms and reconnecting.
//
//	kickoff serve 127.0.0.1:7000
//	kickoff join 127.0.0.1:7000/ROOM    (once for each player)
package main

import (
	"bytes"
	"fmt"
	"image/color"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"golang.org/x/image/font/gofont/gobold"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
)

func main() {
	switch {
	case len(os.Args) == 3 && os.Args[1] == "serve":
		handler := rooms.NewHandler(rooms.Config{Open: func(string) (rooms.Room, error) { return newRoom(), nil }})
		log.Fatal((&http.Server{Addr: os.Args[2], Handler: handler, ReadHeaderTimeout: 5 * time.Second}).ListenAndServe())
	case len(os.Args) == 3 && os.Args[1] == "join":
		w := &window{session: rooms.Dial(rooms.DialConfig{URL: "ws://" + os.Args[2]}, newClient)}
		ebiten.SetWindowTitle("Kickoff: " + os.Args[2])
		ebiten.SetWindowSize(width, height)
		ebiten.SetTPS(ebiten.SyncWithFPS)
		check(ebiten.RunGame(w))
		w.session.Close()
	default:
		log.Fatal("usage: kickoff serve HOST:PORT, or kickoff join HOST:PORT/ROOM")
	}
}

type window struct {
	session *rooms.Session[*netsync.Client]
	control control
}

func (w *window) Layout(int, int) (int, int) { return width, height }

func (w *window) Update() error {
	c, down := &w.control, ebiten.IsKeyPressed
	c.Up, c.Down = down(ebiten.KeyW) || down(ebiten.KeyUp), down(ebiten.KeyS) || down(ebiten.KeyDown)
	c.Left, c.Right = down(ebiten.KeyA) || down(ebiten.KeyLeft), down(ebiten.KeyD) || down(ebiten.KeyRight)
	if c.Fire = ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft); c.Fire {
		x, y := ebiten.CursorPosition()
		c.Aim, c.Seen = vec{X: float64(x), Y: float64(y)}, w.session.Client().ViewClock()
	}
	w.session.Update(time.Now())
	if client := w.session.Client(); controls.Set(client, *c) == nil { // it fails while there is no connection
		client.Flush()
	}
	return nil
}

var (
	teams = [2]color.RGBA{{255, 140, 60, 255}, {90, 170, 255, 255}}
	chalk = color.RGBA{80, 130, 100, 255}
	font  = must(text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF)))
)

func (w *window) Draw(screen *ebiten.Image) {
	disc := func(at vec, radius float32, c color.Color) {
		vector.FillCircle(screen, float32(at.X), float32(at.Y), radius, c, true)
	}
	write := func(y, size float64, line string) {
		options := &text.DrawOptions{LayoutOptions: text.LayoutOptions{PrimaryAlign: text.AlignCenter}}
		options.GeoM.Translate(centre.X, y)
		text.Draw(screen, line, &text.GoTextFace{Source: font, Size: size}, options)
	}
	screen.Fill(color.RGBA{28, 72, 48, 255})
	vector.StrokeLine(screen, width/2, 60, width/2, height-40, 2, chalk, true)
	vector.StrokeCircle(screen, width/2, height/2, 70, 2, chalk, true)
	for team, c := range teams {
		vector.FillRect(screen, float32(goal(team).X)-goalDepth/2, (height-goalWidth)/2, goalDepth, goalWidth, c, true)
	}
	client := w.session.Client()
	for o := range avatars.InView(client) {
		a := o.View()
		if a.Reload > reloadTicks-10 {
			vector.StrokeLine(screen, float32(a.Pos.X), float32(a.Pos.Y), float32(a.Beam.X), float32(a.Beam.Y), 3, teams[a.Team], true)
		}
		if o.Owner() == client.Player() {
			disc(a.Pos, avatarRadius+3, color.White)
		}
		disc(a.Pos, avatarRadius, teams[a.Team])
		disc(a.Pos, avatarRadius*float32(a.Stun)/stunTicks, color.Black)
	}
	for o := range matches.InView(client) {
		m := o.View()
		disc(m.Ball, ballRadius, color.White)
		write(10, 36, fmt.Sprint(m.Goals[0], " : ", m.Goals[1]))
	}
	line := fmt.Sprintf("WASD or arrows to run, click to shoot. Round trip %d ms", client.Stats().RTT.Milliseconds())
	if status := w.session.Status(); status.State != rooms.Playing {
		line = status.String()
	}
	write(height-30, 16, line)
}
