//go:build !js

// Package viewer is the screen that plays a recording, and exports clips of it.
package viewer

import (
	"fmt"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/game/internal/ui/window/pointing"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

const TimelineHeight = 30

// A Screen is the screen that plays a recording.
type Screen struct {
	*replay.Playback
	file   *replay.File
	synced player.Mode // what S goes back to

	keyboard gui.Keyboard
	lens     pointing.Lens
	Camera   picture.Camera // of the last frame
	ghosts   hud.Ghosts
	networks experiment.Networks
	export   export
	toast    gui.Toast
	skipped  hud.Skipped
}

func New(file *replay.File) *Screen {
	v := &Screen{Playback: replay.NewPlayback(file), file: file, synced: player.Predict, export: export{out: file.Length(), format: film.GIF}}
	if warning := file.Warning(); warning != "" {
		v.toast = gui.Say("Warning: " + warning)
	}
	return v
}

func (v *Screen) Close() {
	v.export.close()
	v.Playback.Close()
}

func (v *Screen) Draw(c *gui.Canvas) gui.Screen {
	arena := c.Bounds
	footer := v.keyboard.Cut(c, &arena)
	commands := v.keyboard.Run(c, v.commands(c))
	if c.Bare || !v.timeline(c, arena.CutBottom(TimelineHeight)) {
		v.Advance(min(c.Elapsed, time.Second/4))
	}
	v.header(c, &arena)

	f := v.Frame()
	level := pointing.LevelOf(&f.Snapshot)
	v.lens.Steer(c, arena, level, true)
	v.Camera = v.lens.Camera(arena, level)
	c.Layer(arena)
	view.On(c.Picture, v.Camera).Frame(f, view.Style{Ghosts: v.ghosts.Of(f)})
	c.Layer(arena)
	hud.Roster(c, arena, f)
	pointing.ScrollBar(c, v.Camera, level)
	if v.Source() != replay.Recorded || v.file.ByPlayer() {
		hud.ErrorReadout(c, arena, f)
		if f.Mode == player.Off {
			hud.FrameInWarning(c, arena)
		}
	}
	if v.export.Announce(&v.toast) {
		v.export.cancel = nil
	}
	v.skipped.Update(f.Room, &v.toast)
	c.Messages(arena, &v.toast, hud.Notices(f.Notices))
	if err := v.Err(); err != nil {
		c.Banner(arena, "This part cannot be shown", err.Error(), false)
	} else if done, waiting := v.Waiting(); waiting {
		c.Banner(arena, "Computing…", fmt.Sprintf("The recording is being played to a client in this mode, which has got to %s.", saving.Clock(done)), false)
	}
	v.keyboard.Draw(c, footer, commands)
	return v
}

func (v *Screen) header(c *gui.Canvas, area *picture.Rect) {
	mode, computed := v.Source().Mode(), v.Source() != replay.Recorded
	text := hud.Explain(mode, lab.Trouble(v.Network().Conditions))
	if !computed {
		text = "The server's own view, as recorded. Choose a mode to see it as a client would have."
		if v.file.ByPlayer() {
			text = fmt.Sprintf("What the player saw, in %q. Choose a mode to see the same game computed another way.", v.Frame().Mode)
		}
	}
	row := hud.CutHeader(c, area, text)
	if c.NextButton(&row, gui.Button{Key: "A", Text: "as recorded", On: !computed}) {
		v.SetSource(replay.Recorded)
	}
	row.CutLeft(2 * gui.ButtonGap)
	if computed && hud.NetworkButton(c, &row, v.Network().Conditions, v.Network().Datagram) {
		v.cycleNetwork()
	}
	hud.ModeButtons(c, &row, mode, v.show)
}

// timeline reports whether it is being scrubbed.
func (v *Screen) timeline(c *gui.Canvas, row picture.Rect) bool {
	c.Layer(row)
	c.Fill(row, picture.Surround)
	row = row.Pad(gui.Margin, 0)
	row.CutTop(6)
	length, y := v.file.Length(), row.Center().Y
	hundredths := v.Position() % time.Second / (10 * time.Millisecond)
	c.Write(picture.NewLabel(fmt.Sprintf("%s.%02d", saving.Clock(v.Position()), int(hundredths)), row.CutLeft(62).X, y, picture.Text).Strong())
	c.Write(picture.NewLabel(saving.Clock(length.Round(time.Second)), row.X+row.W, y, picture.Muted).Aligned(picture.Right))
	row.CutRight(42)
	v.export.drawMarks(c, row, length)
	share, scrubbing := c.Slider(row, v.Position().Seconds()/max(length.Seconds(), 1e-3))
	if scrubbing {
		v.Seek(time.Duration(share * float64(length)))
	}
	return scrubbing
}

func (v *Screen) commands(c *gui.Canvas) []gui.Command {
	const leap = 5 * time.Second
	return slices.Concat([]gui.Command{
		{Key: ebiten.KeySpace, Button: "pause", Help: "pause, or play", On: v.Paused(), Do: func() { v.SetPaused(!v.Paused()) }},
		{Key: ebiten.KeyComma, Cap: ",", Button: "back", Help: "step back a frame", Do: func() { v.Step(-1) }},
		{Key: ebiten.KeyPeriod, Cap: ".", Button: "step", Help: "step on a frame", Do: func() { v.Step(1) }},
		{Key: ebiten.KeyBracketLeft, Cap: "[", Button: "slower", Help: "half the speed", On: v.Speed() < 1, Do: func() { v.SetSpeed(v.Speed() / 2) }},
		{Key: ebiten.KeyBackslash, Cap: `\`, Button: fmt.Sprintf("%g×", v.Speed()), Help: "true speed", Do: func() { v.SetSpeed(1) }},
		{Key: ebiten.KeyBracketRight, Cap: "]", Button: "faster", Help: "twice the speed", On: v.Speed() > 1, Do: func() { v.SetSpeed(v.Speed() * 2) }},
		{Key: ebiten.KeyJ, Help: "back five seconds", Do: func() { v.Seek(v.Position() - leap) }},
		{Key: ebiten.KeyL, Help: "on five seconds", Do: func() { v.Seek(v.Position() + leap) }},
		{Key: ebiten.KeyHome, Help: "go to the start", Do: func() { v.Seek(0) }},
		{Key: ebiten.KeyA, Help: "show the game as recorded", Do: func() { v.SetSource(replay.Recorded) }},
	}, v.exportCommands(c), hud.ModeCommands("compute "+player.ModeNames(", "), v.show), []gui.Command{
		{Key: ebiten.KeyS, Help: "switch sync off, or back on", Do: v.toggleSync},
		{Key: ebiten.KeyN, Help: "next network for the computed modes", Do: v.cycleNetwork},
		v.ghosts.Command(v.Frame().Mode),
	}, pointing.LensHelp)
}

func (v *Screen) show(mode player.Mode) {
	if v.SetSource(replay.Source(mode)); mode != player.Off {
		v.synced = mode
	}
}

func (v *Screen) toggleSync() {
	if v.Source().Mode() == player.Off {
		v.show(v.synced)
	} else {
		v.show(player.Off)
	}
}

func (v *Screen) cycleNetwork() {
	n := v.Network()
	n.Conditions = v.networks.After(n.Conditions)
	v.SetNetwork(n)
}
