//go:build !js

package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/recording/trace"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/web"
)

const aboutServe = `
It listens on this machine only, unless --addr says otherwise. Joining
ADDRESS/ROOM opens that room. It prints a private host link, whose holder is the
master of any room. Ctrl-C, SIGTERM or SIGHUP tells the players, saves and exits.

  boxfall serve --addr :7420 --world friends.db
  boxfall serve --scene rain --duration 10s --trace server.csv`

// hostKeyVariable gives a server the key of its host link, and play's first window that key.
const hostKeyVariable = "BOXFALL_HOST_KEY"

// goodHostKey is too long to guess, and needs no escaping in a link.
var goodHostKey = regexp.MustCompile(`^[\w-]{16,128}$`)

func runServe(ctx context.Context, c *call) error {
	config, limit := serverFlags(c), durationFlag(c)
	traceFile := c.String("trace", "", "write every box of room main, on every tick, to this CSV `file`")
	c.StringVar(&config.RecordDir, "record", "", "keep a replay of each room in this `folder`")
	publicFlags(c, config)
	logFlags(c, config)
	if err := c.parse(aboutServe); err != nil {
		return err
	}
	if config.HostKey = strings.TrimSpace(os.Getenv(hostKeyVariable)); config.HostKey != "" && !goodHostKey.MatchString(config.HostKey) {
		return usagef("$%s must be 16 to 128 letters, digits, - or _", hostKeyVariable)
	}
	if *traceFile != "" {
		config.OpenTrace = func() (server.Recorder, error) { return trace.Create(*traceFile) }
	}
	config.CreateReplay = func(dir, room string, now time.Time) (server.Replay, error) { return replay.Create(dir, room, now) }

	running, err := startServer(c, *config)
	if err != nil {
		return suggestAddr(err)
	}
	host, _ := session.ParseAddress(publicURL(running)) // the server's own address is a good one
	host.HostKey = running.HostKey()
	fmt.Fprintf(c.stdout, "Your host link makes you the master of any room. Keep it private:\n  %s\n", host.HostLink())

	ctx, cancel := limit(ctx)
	defer cancel()
	<-ctx.Done()
	return running.Close()
}

// startServer starts one with the browser client, and prints the addresses to share.
func startServer(c *call, config server.Config) (*server.Server, error) {
	config.Page = web.Handler(config.Password != "")
	s, err := server.Start(config)
	if err != nil {
		return nil, err
	}
	for _, url := range s.URLs() {
		fmt.Fprintf(c.stdout, "Serving on %s\n", url)
	}
	fmt.Fprintln(c.stdout, "Open that in a browser, or run 'boxfall join' with it. Add /NAME for a room of your own.")
	if s.LocalOnly() {
		fmt.Fprintln(c.stdout, "Only this machine can join; --addr :7420 lets others in.")
	}
	if s.HasPassword() {
		fmt.Fprintln(c.stdout, "A password is needed to play, and to read /rooms and /metrics.")
	} else {
		fmt.Fprintf(c.stdout, "There is no password; $%s sets one.\n", passwordVariable)
	}
	return s, nil
}

// suggestAddr adds the remedy to an error about a port that is taken.
func suggestAddr(err error) error {
	if errors.Is(err, server.ErrPortInUse) {
		return fmt.Errorf("%w; choose another with --addr", err)
	}
	return err
}

// publicURL returns the address to give to other people.
func publicURL(s *server.Server) string {
	urls := s.URLs()
	return urls[min(1, len(urls)-1)] // the first is this machine's own
}
