package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/crowd"
	"github.com/boxfall/boxfall/game/internal/recording/trace"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const maxBots = 10000

func botCommand() command {
	return command{
		name:    "bot",
		operand: "ADDRESS",
		summary: "join a server with scripted players, and report what they saw",
		about: `
The bots play until --duration is up or Ctrl-C. One that loses its link tries for
30 seconds to get back. The exit status is 1 if any was not playing at the end.
ADDRESS is a host, host:port, :port or a URL, with an optional /ROOM.

  boxfall bot :7420 --count 4 --behave grab
  boxfall bot :7420/load --count 256 --behave drain --duration 10s --json`,
		setup: func(flags *pflag.FlagSet) action {
			b := &bots{flags: flags}
			flags.IntVar(&b.count, "count", 1, "the `number` of bots")
			flags.StringVar(&b.behave, "behave", "watch", "their `behaviour`: watch, play, pour, spawn, grab, build or drain (acknowledge frames without decoding them)")
			flags.DurationVar(&b.duration, "duration", 0, "stop after this long; 0 for never")
			flags.BoolVar(&b.json, "json", false, "print the report as JSON")
			flags.StringVar(&b.trace, "trace", "", "write every box that the first bot decodes, or in lockstep computes, to this CSV `file`")
			flags.Uint64Var(&b.seed, "seed", 0, "the `number` from which their moves follow (default: a new one each run)")
			b.player = addPlayerFlags(flags, player.Smooth) // a crowd that predicted would cost a room's physics each
			b.network = addNetworkFlags(flags, simnet.Perfect)
			return b.run
		},
	}
}

type bots struct {
	flags         *pflag.FlagSet
	count         int
	behave, trace string
	duration      time.Duration
	json          bool
	seed          uint64
	player        *playerFlags
	network       *networkFlags
}

func (b *bots) config(call call) (c crowd.Config, err error) {
	c = crowd.Config{
		Count:     b.count,
		Behaviour: strings.ToLower(strings.TrimSpace(b.behave)),
		Logger:    slog.New(slog.NewTextHandler(call.stderr, nil)),
	}
	if c.Session.Address, err = session.ParseAddress(call.operand); err != nil {
		return c, usageError{err}
	}
	if err := crowd.CheckBehaviour(c.Behaviour); err != nil {
		return c, usageError{err}
	}
	if b.count < 1 || b.count > maxBots {
		return c, usagef("--count must be from 1 to %d, and is %d", maxBots, b.count)
	}
	if b.trace != "" && c.Behaviour == crowd.Drain {
		return c, usagef("--trace needs a bot that decodes, and drain does not")
	}
	c.Session.Transport = b.network.transport
	if c.Session.Net, err = b.network.conditions(); err != nil {
		return c, err
	}
	if c.Session.Player, err = b.player.config(); err != nil {
		return c, err
	}
	if c.Session.Player.Seed = b.seed; !b.flags.Changed("seed") {
		c.Session.Player.Seed = rand.Uint64() // or two runs would move as one
	}
	return c, checkDuration(b.duration)
}

func (b *bots) run(ctx context.Context, call call) (err error) {
	config, err := b.config(call)
	if err != nil {
		return err
	}
	if b.trace != "" {
		var writer *trace.Writer
		if writer, err = trace.Create(b.trace); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, writer.Close()) }()
		config.Session.Player.OnSnapshot = writer.Tick
	}

	ctx, cancel := limitTo(ctx, b.duration)
	defer cancel()
	report, err := crowd.Run(ctx, config)
	if b.json {
		return errors.Join(err, json.NewEncoder(call.stdout).Encode(report))
	}
	if report.Clients > 0 {
		printBotReport(call.stdout, report)
	}
	return err
}

func printBotReport(w io.Writer, r crowd.Report) {
	fmt.Fprintf(w, "bots        %d joined, %d failed, %d reconnections\n", r.Clients, r.Errors, r.Reconnects)
	fmt.Fprintf(w, "transport   %d on udp at the end\n", r.UDPClients)
	fmt.Fprintf(w, "each got    %.1f kbit/s, and at least %.1f frames a second\n", r.BytesPerS*8/1000, r.MinFramesPerS)
	fmt.Fprintf(w, "last seen   %d boxes, %d blocks, %d props, %d joints\n", r.Boxes, r.Blocks, r.Props, r.Joints)
	fmt.Fprintf(w, "grabs       %d granted, %d refused\n", r.GrabsGranted, r.GrabsRefused)
	fmt.Fprintf(w, "desyncs     %d\n", r.Desyncs)
}

// limitTo applies --duration, for which zero is no limit.
func limitTo(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if d == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, d)
}
