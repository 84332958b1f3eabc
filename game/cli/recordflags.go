package cli

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/record"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/netsync/lab/typed"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// recordFlags fill in the options, but for their networks, which may be those of o.From.
func recordFlags(c *call, o *record.Options) (networks func() []replay.Network) {
	var synced []replay.Source
	c.afterParse(func() error {
		for _, name := range []string{"scene", "spawn-rate", "lifetime", "width"} {
			if c.Changed("from") && c.Changed(name) {
				return usagef("--%s does not go with --from: the replay has its own", name)
			}
		}
		if c.Changed("sync") && c.Changed("modes") {
			return usagef("give --sync or --modes, not both")
		}
		if c.Changed("sync") {
			o.Modes = append([]replay.Source{replay.Source(player.Off)}, synced...)
		}
		slices.SortFunc(o.Modes, replay.Source.Compare)
		o.Modes = slices.Compact(o.Modes)
		return nil
	})
	sceneFlags(c, &o.Settings, o.Settings.Scene)
	presets, transports := []simnet.Preset{simnet.WiFi}, []session.Transport{session.Auto}
	c.Var(list[simnet.Preset]{&presets, (*simnet.Preset).Set}, "net", netUsage+"; two, such as wifi,awful, are compared; a player's replay has its own")
	amend := conditionFlags(c)
	c.Var(list[session.Transport]{&transports, (*session.Transport).Set}, "transport", transportUsage+"; ws,udp compares them")
	c.Var(list[replay.Source]{&o.Modes, (*replay.Source).Set}, "modes", "the sync modes to compare; with --from, also recorded")
	c.Var(list[replay.Source]{&synced, (*replay.Source).Set}, "sync", "compare only this `mode` with sync off: short for --modes off,MODE")
	c.BoolVar(&o.Sweep, "sweep", false, "also measure the modes over every preset and over rising loss")
	c.BoolVar(&o.Timeline, "timeline", false, "draw the lab's timeline under each client: packets, buffer and rollbacks")
	define(c, &o.Start, "start", "the `time` in the game at which to begin", parseLength)
	define(c, &o.Duration, "duration", "the `time` to record, up to 2m", parseLength)
	c.Var(list[film.Format]{&o.Formats, (*film.Format).Set}, "format", "the pictures' formats: gif, png (the last frame), and with ffmpeg mp4 and webm")
	define(c, (*size)(&o.Size), "size", "each picture's `WIDTHxHEIGHT`, or only its width", size(o.Size).parse)
	define(c, &o.FPS, "fps", "`frames` a second, up to 50 for a GIF; videos alone have 60 by default", typed.Whole[int])

	// Each preset is paired with a transport. One of either goes with both of the other.
	return func() []replay.Network {
		all := make([]replay.Network, max(len(presets), len(transports)))
		for i := range all {
			n := &all[i]
			if o.From != nil && !c.Changed("net") {
				*n = o.From.Network()
			} else {
				n.Conditions = presets[i%len(presets)].Conditions()
			}
			if n.Conditions = amend(n.Conditions); c.Changed("transport") {
				n.Datagram = transports[i%len(transports)] == session.UDP
			}
		}
		return all
	}
}

// A size is that of a picture, as in 800x500.
type size image.Point

func (s size) String() string { return fmt.Sprintf("%dx%d", s.X, s.Y) }

// parse reads another size, which has the same shape if only its width is given.
func (s size) parse(text string) (read size, err error) {
	width, height, both := strings.Cut(strings.ToLower(text), "x")
	read.X, err = typed.Whole[int](width)
	if read.Y = read.X * s.Y / s.X; both && err == nil {
		read.Y, err = typed.Whole[int](height)
	}
	if err != nil {
		return s, fmt.Errorf("must be like 800x500 or 800, and is %q", text)
	}
	return read, nil
}

// commandLine returns one that makes the same recording. It leaves out the real
// folder, so that the files are the same wherever they are written.
func commandLine(c *call) string {
	always := []string{"seed"}
	if !c.Changed("from") {
		always = append(always, "net", "scene", "duration")
	}
	words := []string{"boxfall record --out report"}
	c.VisitAll(func(flag *pflag.Flag) {
		switch {
		case flag.Name == "out" || !flag.Changed && !slices.Contains(always, flag.Name):
		case flag.NoOptDefVal == "":
			words = append(words, "--"+flag.Name, shellWord(flag.Value.String()))
		case flag.Value.String() == flag.NoOptDefVal:
			words = append(words, "--"+flag.Name)
		}
	})
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w./,:+-]+$`)

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
