//go:build !js

package window

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
)

// Replay opens a window on a recording, and returns when it is closed or ctx ends.
func Replay(ctx context.Context, file *replay.File, name string) error {
	return run(ctx, newViewer(file), "Boxfall replay: "+name, centred(1120, 630+headerHeight+timelineHeight+footerHeight))
}

const timelineHeight = 30

// A viewer is the screen that plays a recording.
type viewer struct {
	*replay.Playback
	file   *replay.File
	synced player.Mode // what S goes back to

	keyboard keyboard
	lens     lens
	camera   view.Camera // of the last frame
	ghosts   ghosts
	networks networks
	export   export
	toast    toast
}

func newViewer(file *replay.File) *viewer {
	v := &viewer{Playback: replay.NewPlayback(file), file: file, synced: player.Predict, export: export{out: file.Length(), format: film.GIF}}
	if warning := file.Warning(); warning != "" {
		v.toast = say("Warning: " + warning)
	}
	return v
}

func (v *viewer) close() {
	v.export.close()
	v.Close()
}

func (v *viewer) frame(c *canvas) screen {
	arena := c.bounds
	footer := v.keyboard.cut(c, &arena)
	commands := v.keyboard.run(c, v.commands(c))
	if c.bare || !v.timeline(c, cutBottom(&arena, timelineHeight)) {
		v.Advance(min(c.elapsed, time.Second/4))
	}
	v.header(c, &arena)

	f := v.Frame()
	level := levelOf(&f.Snapshot)
	v.lens.steer(c, arena, level, true)
	v.camera = v.lens.camera(arena, level)
	c.layer(arena)
	c.Frame(v.camera, f, view.Style{Ghosts: v.ghosts.of(f)})
	c.layer(arena)
	c.roster(arena, f)
	c.scrollBar(v.camera, level)
	if v.Source() != replay.Recorded || v.file.ByPlayer() {
		c.errorReadout(arena, f)
		if f.Mode == player.Off {
			c.frameInWarning(arena)
		}
	}
	v.export.announce(&v.toast)
	c.messages(arena, &v.toast, f.Notices)
	if err := v.Err(); err != nil {
		c.banner(arena, "This part cannot be shown", err.Error(), false)
	} else if done, waiting := v.Waiting(); waiting {
		c.banner(arena, "Computing…", fmt.Sprintf("The recording is being played to a client in this mode, which has got to %s.", clock(done)), false)
	}
	v.keyboard.draw(c, footer, commands)
	return v
}

func (v *viewer) header(c *canvas, area *view.Rect) {
	mode, computed := v.Source().Mode(), v.Source() != replay.Recorded
	text := explain(mode, lab.Trouble(v.Network().Conditions))
	if !computed {
		text = "The server's own view, as recorded. Choose a mode to see it as a client would have."
		if v.file.ByPlayer() {
			text = fmt.Sprintf("What the player saw, in %q. Choose a mode to see the same game computed another way.", v.Frame().Mode)
		}
	}
	row := c.cutHeader(area, text)
	if c.nextButton(&row, button{key: "A", text: "as recorded", on: !computed}) {
		v.SetSource(replay.Recorded)
	}
	cutLeft(&row, 2*buttonGap)
	if computed && c.networkButton(&row, v.Network().Conditions, lab.Link{Datagram: v.Network().Datagram}.Transport()) {
		v.cycleNetwork()
	}
	c.modeButtons(&row, mode, v.show)
}

// timeline reports whether it is being scrubbed.
func (v *viewer) timeline(c *canvas, row view.Rect) bool {
	c.layer(row)
	c.Fill(row, view.Surround)
	row = padded(row, margin, 0)
	cutTop(&row, 6)
	length, y := v.file.Length(), row.Center().Y
	hundredths := v.Position() % time.Second / (10 * time.Millisecond)
	c.Write(bold(label(fmt.Sprintf("%s.%02d", clock(v.Position()), int(hundredths)), cutLeft(&row, 62).X, y, view.Text)))
	c.Write(aligned(view.Right, label(clock(length.Round(time.Second)), row.X+row.W, y, view.Muted)))
	cutRight(&row, 42)
	v.export.drawMarks(c, row, length)
	share, scrubbing := c.slider(row, v.Position().Seconds()/max(length.Seconds(), 1e-3))
	if scrubbing {
		v.Seek(time.Duration(share * float64(length)))
	}
	return scrubbing
}

func (v *viewer) commands(c *canvas) []command {
	const leap = 5 * time.Second
	return slices.Concat([]command{
		{key: ebiten.KeySpace, button: "pause", help: "pause, or play", on: v.Paused(), do: func() { v.SetPaused(!v.Paused()) }},
		{key: ebiten.KeyComma, cap: ",", button: "back", help: "step back a frame", do: func() { v.Step(-1) }},
		{key: ebiten.KeyPeriod, cap: ".", button: "step", help: "step on a frame", do: func() { v.Step(1) }},
		{key: ebiten.KeyBracketLeft, cap: "[", button: "slower", help: "half the speed", on: v.Speed() < 1, do: func() { v.SetSpeed(v.Speed() / 2) }},
		{key: ebiten.KeyBackslash, cap: `\`, button: fmt.Sprintf("%g×", v.Speed()), help: "true speed", do: func() { v.SetSpeed(1) }},
		{key: ebiten.KeyBracketRight, cap: "]", button: "faster", help: "twice the speed", on: v.Speed() > 1, do: func() { v.SetSpeed(v.Speed() * 2) }},
		{key: ebiten.KeyJ, help: "back five seconds", do: func() { v.Seek(v.Position() - leap) }},
		{key: ebiten.KeyL, help: "on five seconds", do: func() { v.Seek(v.Position() + leap) }},
		{key: ebiten.KeyHome, help: "go to the start", do: func() { v.Seek(0) }},
		{key: ebiten.KeyA, help: "show the game as recorded", do: func() { v.SetSource(replay.Recorded) }},
	}, v.exportCommands(c), modeCommands("compute "+player.ModeNames(", "), v.show), []command{
		{key: ebiten.KeyS, help: "switch sync off, or back on", do: v.toggleSync},
		{key: ebiten.KeyN, help: "next network for the computed modes", do: v.cycleNetwork},
		v.ghosts.command(v.Frame().Mode),
	}, lensHelp)
}

func (v *viewer) show(mode player.Mode) {
	if v.SetSource(replay.Source(mode)); mode != player.Off {
		v.synced = mode
	}
}

func (v *viewer) toggleSync() {
	if v.Source().Mode() == player.Off {
		v.show(v.synced)
	} else {
		v.show(player.Off)
	}
}

func (v *viewer) cycleNetwork() {
	n := v.Network()
	n.Conditions = v.networks.after(n.Conditions)
	v.SetNetwork(n)
}
