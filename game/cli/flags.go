package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/netsync/lab/typed"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// These are the groups of flags that several commands share. Each fills in what it
// is given, which is complete once parse has returned.

// sceneFlags are --scene, --seed, --spawn-rate, --lifetime and --width.
func sceneFlags(c *call, s *rules.Settings, scene rules.Scene) {
	*s = rules.DefaultSettings(scene)
	s.SpawnRate = 0
	name := c.String("scene", scene.String(), "the `scene`: "+rules.SceneNames()+", or the file of a Tiled map (.tmx or .tmj)")
	define(c, &s.Seed, "seed", "the `number` from which everything random follows", typed.Whole[uint64])
	define(c, &s.SpawnRate, "spawn-rate", "`boxes` a second that the scene spawns (default: the scene's own)", typed.Number)
	define(c, &s.Lifetime, "lifetime", "the `time` that a box lasts; 0 for ever", parseLength)
	define(c, &s.Width, "width", "the arena's width in `pixels`; a map has its own", typed.Whole[int])
	c.afterParse(func() (err error) {
		if s.Scene, s.Map, err = loadScene(*name, c.stderr); err != nil {
			return err
		}
		warnOfWidth(c, *s)
		level := s.Room().Level()
		if !c.Changed("spawn-rate") {
			s.SpawnRate = level.SpawnRate
		}
		if !c.Changed("lifetime") && level.Lifetime != nil {
			s.Lifetime = *level.Lifetime
		}
		return asUsage(s.Validate())
	})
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

func warnOfWidth(c *call, s rules.Settings) {
	if room := s.Room(); room.Map != nil && c.Changed("width") && room.Width != s.Width {
		fmt.Fprintf(c.stderr, "--width does not apply to %s, which is a map %d px wide\n", room.Name(), room.Width)
	}
}

const (
	netUsage       = "the network to simulate: perfect, lan, wifi, mobile or awful"
	transportUsage = "ws (a WebSocket), udp (datagrams beside it) or auto (udp where it works, but ws on loopback and simulated links)"
)

// sessionFlags are those of a player and their network. The player's mode is the default.
func sessionFlags(c *call, s *session.Config) {
	name, preset := c.String("name", "", "the `name` that other players see"), simnet.Perfect
	passwordFlag(c, &s.Player.Password)
	c.Var(&s.Player.Mode, "sync", "how to follow the server: "+player.ModeNames(", "))
	c.Var(&preset, "net", netUsage)
	amend := conditionFlags(c)
	c.Var(&s.Transport, "transport", transportUsage)
	c.afterParse(func() (err error) {
		s.Net = amend(preset.Conditions())
		s.Player.Hello.Name, err = rules.CleanName(*name)
		return asUsage(cmp.Or(err, s.Net.Validate()))
	})
}

// conditionFlags are --rtt, --jitter and --loss, which amend a preset.
func conditionFlags(c *call) (amend func(simnet.Conditions) simnet.Conditions) {
	var given simnet.Conditions
	define(c, &given.RTT, "rtt", "the round trip's `time`, such as 200 (milliseconds), in place of the preset's", typed.Delay)
	define(c, &given.Jitter, "jitter", "the `time` by which it varies, such as 20 (milliseconds), in place of the preset's", typed.Delay)
	define(c, &given.Loss, "loss", "the `share` of packets lost, such as 5% or 0.05, in place of the preset's", func(text string) (float64, error) {
		loss, warning, err := typed.Loss(text)
		if warning != "" {
			c.warn("--loss " + warning)
		}
		return loss, err
	})
	return func(net simnet.Conditions) simnet.Conditions {
		if c.Changed("rtt") {
			net.RTT = given.RTT
		}
		if c.Changed("jitter") {
			net.Jitter = given.Jitter
		}
		if c.Changed("loss") {
			net.Loss = given.Loss
		}
		return net
	}
}

// passwordVariable keeps a password out of the process list and the shell's history.
const passwordVariable = "BOXFALL_PASSWORD"

// passwordFlag declares --password only once, since a host is a server and a player
// both. The variable is not the flag's default, which help would print.
func passwordFlag(c *call, password *string) {
	if c.Lookup("password") == nil {
		c.String("password", "", "the server's `password` (default: $"+passwordVariable+")")
	}
	c.afterParse(func() error {
		*password = cmp.Or(c.Lookup("password").Value.String(), os.Getenv(passwordVariable))
		return nil
	})
}

// durationFlag is --duration. Its limit begins when the function that it returns is called.
func durationFlag(c *call) (limit func(context.Context) (context.Context, context.CancelFunc)) {
	var d time.Duration
	define(c, &d, "duration", "stop after this `time`; 0 for never", parseLength)
	return func(ctx context.Context) (context.Context, context.CancelFunc) {
		if d == 0 {
			return context.WithCancel(ctx)
		}
		return context.WithTimeout(ctx, d)
	}
}

// asUsage blames the command line for an error, if there is one.
func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}
