package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// These are the groups of flags that several commands share. A command adds a
// group in its setup, and asks it for the result in its action; what a group
// refuses is a usage error.

// sceneFlags are --scene, --seed, --spawn-rate, --lifetime and --width.
type sceneFlags struct {
	flags *pflag.FlagSet
	scene string
	given rules.Settings
}

func addSceneFlags(flags *pflag.FlagSet, scene rules.Scene) *sceneFlags {
	f := &sceneFlags{flags: flags}
	usual := rules.DefaultSettings(scene)
	flags.StringVar(&f.scene, "scene", scene.String(), "the `scene`: "+rules.SceneNames()+", or the file of a Tiled map (.tmx or .tmj)")
	flags.Uint64Var(&f.given.Seed, "seed", usual.Seed, "the `number` from which everything random follows")
	flags.Float64Var(&f.given.SpawnRate, "spawn-rate", 0, "`boxes` a second that the scene spawns (default: the scene's own)")
	flags.DurationVar(&f.given.Lifetime, "lifetime", usual.Lifetime, "how long a box lasts; 0 for ever")
	flags.IntVar(&f.given.Width, "width", usual.Width, "the arena's width in `pixels`; a map has its own")
	return f
}

func (f *sceneFlags) settings() (rules.Settings, error) {
	s := f.given
	var err error
	if s.Scene, s.Map, err = loadScene(f.scene, f.flags.Output()); err != nil {
		return s, err
	}
	warnOfWidth(f.flags, s)
	level := s.Room().Level()
	if !f.flags.Changed("spawn-rate") {
		s.SpawnRate = level.SpawnRate
	}
	if !f.flags.Changed("lifetime") && level.Lifetime != nil {
		s.Lifetime = *level.Lifetime
	}
	if err := s.Validate(); err != nil {
		return s, usageError{err}
	}
	return s, nil
}

// loadScene returns the scene of that name, or the map in that file, of which it writes a summary.
func loadScene(name string, out io.Writer) (rules.Scene, *rules.Map, error) {
	scene, err := rules.ParseScene(name)
	if err == nil {
		return scene, nil, nil
	}
	if _, missing := os.Stat(name); missing != nil && !strings.ContainsAny(name, `./\`) {
		return scene, nil, usagef("%w, or the file of a Tiled map", err)
	}
	custom, summary, err := tiled.Load(name)
	if err == nil {
		fmt.Fprintln(out, summary)
	}
	return rules.Custom, custom, err
}

func warnOfWidth(flags *pflag.FlagSet, s rules.Settings) {
	if room := s.Room(); room.Map != nil && flags.Changed("width") && room.Width != s.Width {
		fmt.Fprintf(flags.Output(), "--width does not apply to %s, which is a map %d px wide\n", room.Name(), room.Width)
	}
}

// networkFlags are --transport and --net, and --rtt, --jitter and --loss, which override that.
type networkFlags struct {
	flags     *pflag.FlagSet
	preset    simnet.Preset
	given     simnet.Conditions
	transport session.Transport
}

func addNetworkFlags(flags *pflag.FlagSet, preset simnet.Preset) *networkFlags {
	f := &networkFlags{flags: flags, preset: preset}
	flags.Var(&f.preset, "net", "the network to simulate: perfect, lan, wifi, mobile or awful")
	flags.DurationVar(&f.given.RTT, "rtt", 0, "round trip, such as 200 (milliseconds), in place of the preset's")
	flags.DurationVar(&f.given.Jitter, "jitter", 0, "jitter, such as 20 (milliseconds), in place of the preset's")
	flags.Float64Var(&f.given.Loss, "loss", 0, "the `share` of packets lost, such as 5% or 0.05, in place of the preset's")
	flags.Var(&f.transport, "transport", "ws (a WebSocket), udp (datagrams beside it) or auto (udp where it works, but ws on loopback and simulated links)")
	return f
}

func (f *networkFlags) conditions() (simnet.Conditions, error) { return f.amend(f.preset.Conditions()) }

// amend returns c with the details that were given.
func (f *networkFlags) amend(c simnet.Conditions) (simnet.Conditions, error) {
	if f.flags.Changed("rtt") {
		c.RTT = f.given.RTT
	}
	if f.flags.Changed("jitter") {
		c.Jitter = f.given.Jitter
	}
	if f.flags.Changed("loss") {
		c.Loss = f.given.Loss
	}
	if err := c.Validate(); err != nil {
		return c, usageError{err}
	}
	return c, nil
}

// checkDuration refuses a negative --duration.
func checkDuration(d time.Duration) error {
	if d < 0 {
		return usagef("--duration must not be negative, and is %v", d)
	}
	return nil
}
