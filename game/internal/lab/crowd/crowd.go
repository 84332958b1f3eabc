// Package crowd plays scripted bots against a real server, and reports what they
// saw. It is the bot command, and the load of the benchmarks.
package crowd

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
)

// Drain is the behaviour that acknowledges frames without decoding them.
const Drain = "drain"

const (
	updateRate = 60 // a second, like a window
	// giveUp is as long as a server keeps a lost player's place.
	giveUp = 30 * time.Second
)

// Config describes a crowd.
type Config struct {
	// Session is each bot's, but for a name and a seed of its own. Only the
	// first bot has the player's OnSnapshot.
	Session   session.Config
	Count     int
	Behaviour string       // Drain, or a name from package bot
	Logger    *slog.Logger // is told when a link is lost and when it is back
}

// A Report is what a crowd saw. Rates are measured from each bot's first frame.
type Report struct {
	Clients       int     `json:"clients"`          // that joined
	MinFramesPerS float64 `json:"min_frames_per_s"` // of the bot that got fewest
	BytesPerS     float64 `json:"bytes_per_s"`      // received by the average bot, with WebSocket framing
	Boxes         int     `json:"boxes"`            // as last seen, not counting props
	Blocks        int     `json:"blocks"`           // as last seen
	Props         int     `json:"props"`            // that players placed, as last seen
	Joints        int     `json:"joints"`           // likewise
	GrabsGranted  int     `json:"grabs_granted"`
	GrabsRefused  int     `json:"grabs_refused"`
	Reconnects    int     `json:"reconnects"`
	UDPClients    int     `json:"udp_clients"` // playing over a datagram lane at the end
	Desyncs       int     `json:"desyncs"`     // checksums that differed from the server's
	Errors        int     `json:"errors"`      // bots that were not playing at the end
}

// A Bot is one of a crowd.
type Bot struct {
	*session.Session
	behaviour bot.Behaviour
	drains    bool
	updated   time.Time

	// These mark the first frame.
	joined        time.Time
	frames, bytes int64
}

// A Crowd is bots that one goroutine plays. The zero value has none.
type Crowd []*Bot

// Add connects one more.
func (c *Crowd) Add(s session.Config, b bot.Behaviour) {
	s.GiveUp = giveUp
	*c = append(*c, &Bot{Session: session.New(s), behaviour: b, drains: s.Player.Drain})
}

// Joined reports whether every bot has had its first frame.
func (c Crowd) Joined() bool {
	return !slices.ContainsFunc(c, func(m *Bot) bool { return m.joined.IsZero() })
}

// Play updates every bot as often as a window would, until the context ends or done
// is true. That is told how many bots have failed, and why one is reconnecting, if any is.
func (c Crowd) Play(ctx context.Context, done func(failed int, lost error) bool) {
	ticker := time.NewTicker(time.Second / updateRate)
	defer ticker.Stop()
	for ; ; <-ticker.C {
		var lost error
		failed := 0
		for _, m := range c {
			switch status := m.update(time.Now()); status.State {
			case session.Failed:
				failed++
			case session.Reconnecting:
				lost = status.Err
			}
		}
		if ctx.Err() != nil || done(failed, lost) {
			return
		}
	}
}

// Leave closes every bot's session.
func (c Crowd) Leave() {
	var leaving sync.WaitGroup
	for _, m := range c {
		leaving.Go(m.Close)
	}
	leaving.Wait()
}

// Run plays until the context ends or every bot has failed, and returns their [Crowd.Report].
func Run(ctx context.Context, c Config) (Report, error) {
	moves := c.Behaviour
	if moves == Drain {
		moves = "watch"
	}
	var bots Crowd
	for i := range c.Count {
		s := c.Session
		s.Player.Seed += uint64(i)
		s.Player.Drain = c.Behaviour == Drain
		s.Player.Hello.Name = cmp.Or(s.Player.Hello.Name, fmt.Sprintf("Bot %d", i+1))
		if i > 0 {
			s.Player.OnSnapshot = nil
		}
		b, err := bot.New(moves, s.Player.Seed)
		if err != nil {
			return Report{}, err
		}
		bots.Add(s, b)
	}
	defer bots.Leave()

	log, troubled := cmp.Or(c.Logger, slog.New(slog.DiscardHandler)), false
	bots.Play(ctx, func(failed int, lost error) bool {
		// One line stands for the whole crowd, which usually loses its server together.
		if lost != nil && !troubled {
			log.Warn("reconnecting", "cause", lost)
		} else if lost == nil && troubled && failed == 0 {
			log.Info("reconnected")
		}
		troubled = lost != nil
		return failed == len(bots)
	})
	return bots.Report()
}

func (m *Bot) update(now time.Time) session.Status {
	var input player.Input
	if m.Status().State == session.Playing {
		input = m.behaviour.Next(now.Sub(cmp.Or(m.joined, now)), m.Player().Frame())
	}
	m.Update(now, input)
	// In lockstep the first frame is the one that the server's start makes.
	f := m.Player().Frame()
	if m.joined.IsZero() && m.Status().State == session.Playing && (f.Joined || f.Mode != player.Lockstep || m.drains) {
		m.joined, m.frames = now, f.Stats.Frames
		m.bytes, _ = m.Bytes()
	}
	m.updated = now
	return m.Status()
}

// Report sums up what the bots have seen. The error is that of the first which is not playing.
func (c Crowd) Report() (r Report, err error) {
	var seen *player.Frame
	fewest := math.Inf(1)
	for _, m := range c {
		status, frame := m.Status(), m.Player().Frame()
		switch {
		case status.State != session.Playing:
			r.Errors++
			err = cmp.Or(err, status.Err)
		case m.joined.IsZero():
			r.Errors++
			err = cmp.Or(err, fmt.Errorf("cannot play on %s: the room was still on its way when the time was up", status.Address))
		case status.Transport == session.UDP:
			r.UDPClients++
		}
		if status.State == session.Connecting && m.Player().Joined() {
			err = cmp.Or(err, fmt.Errorf("cannot join %s: no datagram lane had opened when the time was up", status.Address))
		}
		if m.joined.IsZero() {
			fewest = 0
			continue
		}
		if seen == nil || status.State == session.Playing && frame.Tick > seen.Tick {
			seen = frame
		}
		seconds := max(m.updated.Sub(m.joined), time.Second/updateRate).Seconds()
		fewest = min(fewest, float64(frame.Stats.Frames-m.frames)/seconds)
		r.Clients++
		received, _ := m.Bytes()
		r.BytesPerS += float64(received-m.bytes) / seconds
		r.GrabsGranted += frame.Stats.GrabsGranted
		r.GrabsRefused += frame.Stats.GrabsRefused
		r.Desyncs += frame.Stats.Desyncs
		r.Reconnects += status.Reconnects
	}
	if seen != nil {
		r.MinFramesPerS = math.Round(fewest*100) / 100
		r.BytesPerS = math.Round(r.BytesPerS / float64(r.Clients))
		r.Boxes = seen.Boxes()
		r.Blocks, r.Props, r.Joints = seen.Built()
	}
	if r.Errors > 0 && err == nil {
		err = fmt.Errorf("cannot join %s: it had not answered when the time was up", c[0].Status().Address)
	}
	if err != nil && r.Errors < len(c) {
		err = fmt.Errorf("%d of %d bots failed: %w", r.Errors, len(c), err)
	}
	return r, err
}
