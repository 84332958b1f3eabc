//go:build !js

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/recording/trace"
	"github.com/boxfall/boxfall/game/internal/server"
)

// hostKeyVariable gives a server the key of its host link, and play's first window that key.
const hostKeyVariable = "BOXFALL_HOST_KEY"

func serveCommand() command {
	return command{
		name:    "serve",
		summary: "run the server with no window",
		about: `
It listens on this machine only, unless --addr says otherwise. Joining
ADDRESS/ROOM opens that room. It prints a private host link, whose holder is the
master of any room. Ctrl-C, SIGTERM or SIGHUP tells the players, saves and exits.

  boxfall serve --addr :7420 --world friends.db
  boxfall serve --scene rain --duration 10s --trace server.csv`,
		setup: func(flags *pflag.FlagSet) action {
			s := &serve{server: addServerFlags(flags)}
			flags.DurationVar(&s.duration, "duration", 0, "stop after this long; 0 for never")
			flags.StringVar(&s.trace, "trace", "", "write every box of room main, on every tick, to this CSV `file`")
			flags.StringVar(&s.record, "record", "", "keep a replay of each room in this `folder`")
			s.public = addPublicFlags(flags)
			return s.run
		},
	}
}

type serve struct {
	server        *serverFlags
	public        *publicFlags
	duration      time.Duration
	trace, record string
}

// goodHostKey is too long to guess, and needs no escaping in a link.
var goodHostKey = regexp.MustCompile(`^[\w-]{16,128}$`)

func (s *serve) run(ctx context.Context, call call) error {
	config, err := s.server.config(call.stderr)
	if err != nil {
		return err
	}
	if err := s.public.apply(&config, call.stderr); err != nil {
		return err
	}
	if err := checkDuration(s.duration); err != nil {
		return err
	}
	if s.trace != "" {
		config.OpenTrace = func() (server.Recorder, error) { return trace.Create(s.trace) }
	}
	if config.HostKey = strings.TrimSpace(os.Getenv(hostKeyVariable)); config.HostKey != "" && !goodHostKey.MatchString(config.HostKey) {
		return usagef("$%s must be 16 to 128 letters, digits, - or _", hostKeyVariable)
	}
	config.RecordDir = s.record
	config.CreateReplay = func(dir, room string, now time.Time) (server.Replay, error) { return replay.Create(dir, room, now) }

	running, err := server.Start(config)
	if err != nil {
		return suggestAddr(err)
	}
	announce(call.stdout, running)
	host, _ := session.ParseAddress(publicURL(running)) // the server's own address is a good one
	host.HostKey = running.HostKey()
	fmt.Fprintf(call.stdout, "Your host link makes you the master of any room. Keep it private:\n  %s\n", host.HostLink())

	ctx, cancel := limitTo(ctx, s.duration)
	defer cancel()
	<-ctx.Done()
	return running.Close()
}

// suggestAddr adds the remedy to an error about a port that is taken.
func suggestAddr(err error) error {
	if errors.Is(err, server.ErrPortInUse) {
		return fmt.Errorf("%w; choose another with --addr", err)
	}
	return err
}

// announce prints the addresses to share.
func announce(w io.Writer, s *server.Server) {
	for _, url := range s.URLs() {
		fmt.Fprintf(w, "Serving on %s\n", url)
	}
	fmt.Fprintln(w, "Open that in a browser, or run 'boxfall join' with it. Add /NAME for a room of your own.")
	if s.LocalOnly() {
		fmt.Fprintln(w, "Only this machine can join; --addr :7420 lets others in.")
	}
	if s.HasPassword() {
		fmt.Fprintln(w, "A password is needed to play, and to read /rooms and /metrics.")
	} else {
		fmt.Fprintf(w, "There is no password; $%s sets one.\n", passwordVariable)
	}
}

// publicURL returns the address to give to other people.
func publicURL(s *server.Server) string {
	urls := s.URLs()
	return urls[min(1, len(urls)-1)] // the first is this machine's own
}
