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

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/crowd"
	"github.com/boxfall/boxfall/game/internal/recording/trace"
	"github.com/boxfall/boxfall/netsync/lab/typed"
)

const aboutBot = `
The bots play until --duration is up or Ctrl-C. One that loses its link tries for
30 seconds to get back. The exit status is 1 if any was not playing at the end.
ADDRESS is a host, host:port, :port or a URL, with an optional /ROOM.

  boxfall bot :7420 --count 4 --behave grab
  boxfall bot :7420/load --count 256 --behave drain --duration 10s --json`

func runBot(ctx context.Context, c *call) (err error) {
	const maxBots = 10000
	config := crowd.Config{Count: 1, Behaviour: "watch", Logger: slog.New(slog.NewTextHandler(c.stderr, nil))}
	each := &config.Session.Player
	each.Mode = player.Smooth // a crowd that predicted would cost a room's physics each
	define(c, &config.Count, "count", "the `number` of bots", countUpTo(maxBots))
	define(c, &config.Behaviour, "behave", "their `behaviour`: "+strings.Join(bot.Names(), ", ")+" or drain (acknowledge frames without decoding them)",
		oneOf(append(bot.Names(), crowd.Drain)...))
	limit := durationFlag(c)
	asJSON := c.Bool("json", false, "print the report as JSON")
	traceFile := c.String("trace", "", "write every box that the first bot decodes, or in lockstep computes, to this CSV `file`")
	define(c, &each.Seed, "seed", "the `number` from which their moves follow (default: a new one each run)", typed.Whole[uint64])
	sessionFlags(c, &config.Session)
	if err := c.parse(aboutBot); err != nil {
		return err
	}

	if config.Session.Address, err = session.ParseAddress(c.Arg(0)); err != nil {
		return usageError{err}
	}
	if !c.Changed("seed") {
		each.Seed = rand.Uint64() // or two runs would move as one
	}
	if *traceFile != "" {
		if config.Behaviour == crowd.Drain {
			return usagef("--trace needs a bot that decodes, and drain does not")
		}
		var writer *trace.Writer
		if writer, err = trace.Create(*traceFile); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, writer.Close()) }()
		each.OnSnapshot = writer.Tick
	}

	ctx, cancel := limit(ctx)
	defer cancel()
	report, err := crowd.Run(ctx, config)
	if *asJSON {
		return errors.Join(err, json.NewEncoder(c.stdout).Encode(report))
	}
	if report.Clients > 0 {
		printBotReport(c.stdout, report)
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
