package window

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"strconv"
	"syscall"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/game/internal/ui/window/pointing"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// CompareFrames is the process behind BenchmarkFrame. It draws that many frames
// of each kind, and prints the nanoseconds of CPU and of wall time they took.
func CompareFrames(count string, out io.Writer) error {
	frames, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	// The screen needs a session, but only drawing is timed, so nobody answers it.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	full := &crowded{play: newPlay(Game{Session: session.Config{Address: session.Address{Host: listener.Addr().String(), Room: "main"}}}, nil)}
	full.room.Room, full.room.Mode = rules.Room{Scene: rules.Rain, Width: rules.DefaultWidth}, player.Predict
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1000 {
		pose := rules.Pose{X: 23 + random.Float64()*1234, Y: 23 + random.Float64()*634, Angle: random.Float64() * 2 * math.Pi}
		full.room.Bodies = append(full.room.Bodies, rules.Body{ID: rules.ID(i + 1), Def: rules.KindBox.Def(), Hue: rules.Hue(i), Pose: pose})
	}

	c := &contest{Game: gui.Window{}.Game(context.Background(), full), bodies: full.room.Bodies, frames: frames, sprite: ebiten.NewImage(rules.BoxSize, rules.BoxSize)}
	c.sprite.Fill(color.White)
	ebiten.SetWindowSize(rules.DefaultWidth, rules.Height+hud.HeaderHeight+gui.FooterHeight)
	ebiten.SetTPS(ebiten.SyncWithFPS)
	ebiten.SetVsyncEnabled(false)
	ebiten.SetScreenClearedEveryFrame(false)
	if err := ebiten.RunGame(c); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, int64(c.cpu[0]), int64(c.cpu[1]), int64(c.wall[0]), int64(c.wall[1]))
	return err
}

// crowded is the game's screen with a room that stands still.
type crowded struct {
	*play
	room player.Frame
}

func (s *crowded) Draw(c *gui.Canvas) gui.Screen {
	arena := c.Bounds
	footer := s.keyboard.Cut(c, &arena)
	commands := s.keyboard.Run(c, s.commands())
	s.header(c, hud.CutHeader(c, &arena, hud.Explain(s.room.Mode, 0)))
	s.drawRoom(c, view.Home(arena, pointing.LevelOf(&s.room.Snapshot)), &s.room)
	s.keyboard.Draw(c, footer, commands)
	return s
}

// A contest draws the game and the bare loop by turns.
type contest struct {
	ebiten.Game
	bodies []rules.Body
	sprite *ebiten.Image

	frames, drawn int
	timed         [2]int
	cpu, wall     [2]time.Duration
	lastCPU       time.Duration
	lastWall      time.Time
}

// The renderer runs a frame behind, so the first few of a turn are not counted.
const turnFrames, settleFrames = 24, 4

func (c *contest) turn() int { return c.drawn / turnFrames % 2 }

func (c *contest) Update() error {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return err
	}
	cpu, now := time.Duration(usage.Utime.Nano()+usage.Stime.Nano()), time.Now()
	if turn := c.turn(); c.drawn >= 2*turnFrames && c.drawn%turnFrames >= settleFrames && c.timed[turn] < c.frames {
		c.cpu[turn] += cpu - c.lastCPU
		c.wall[turn] += now.Sub(c.lastWall)
		c.timed[turn]++
	}
	c.lastCPU, c.lastWall = cpu, now
	switch {
	case c.timed[1] == c.frames:
		return ebiten.Termination
	case c.turn() == 0:
		return c.Game.Update()
	}
	return nil
}

func (c *contest) Draw(screen *ebiten.Image) {
	defer func() { c.drawn++ }()
	if c.turn() == 0 {
		c.Game.Draw(screen)
		return
	}
	screen.Clear()
	for _, b := range c.bodies {
		var options ebiten.DrawImageOptions
		options.GeoM.Translate(-rules.BoxSize/2, -rules.BoxSize/2)
		options.GeoM.Rotate(b.Pose.Angle)
		options.GeoM.Translate(b.Pose.X, b.Pose.Y+hud.HeaderHeight)
		options.ColorScale.ScaleWithColor(view.Color(b.Hue))
		screen.DrawImage(c.sprite, &options)
	}
}
