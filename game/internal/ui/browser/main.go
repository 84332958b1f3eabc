//go:build js

// Browser is Boxfall compiled to WebAssembly: the same window as on a desktop,
// with a web page in place of the command line. Package web builds and serves it.
package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/window"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
)

func main() {
	p := thisPage()
	var err error
	if exported, ok := p.experiment(); ok {
		err = runLab(p, exported)
	} else {
		err = play(p)
	}
	if err != nil {
		p.fail(err)
		// Ebitengine's listeners stay on the page, and throw if the program is gone.
		select {}
	}
}

// play joins the room that the page's form names.
func play(p page) error {
	game := window.Game{
		Session: session.Config{Player: player.Config{Mode: player.Predict, Seed: rand.Uint64()}},
		Entered: p.entered,
		Moves:   p.moves(),
		Hidden:  p.hidden(),
		Ask: func(why session.Status) window.Entry {
			p.retry(why)
			return p.ask()
		},
	}
	if name := p.parameter("transport"); name != "" {
		if err := game.Session.Transport.Set(name); err != nil {
			p.confirm(err.Error(), "Play anyway")
		}
	}
	// A program gets one window, so none opens until the server has let us in.
	var status session.Status
	game.Await = func(s *session.Session) error {
		for status = s.Status(); status.State == session.Connecting; status = s.Status() {
			time.Sleep(10 * time.Millisecond)
			s.Update(time.Now(), player.Input{})
		}
		return status.Err
	}
	p.ask().Fill(&game.Session)
	for {
		if err := window.Play(context.Background(), game); status.Err == nil {
			return err
		}
		if errors.Is(status.Err, session.ErrNoLane) {
			p.confirm(status.Err.Error(), "Play over the WebSocket")
			game.Session.Transport = session.WS
			continue
		}
		p.retry(status)
		p.ask().Fill(&game.Session)
	}
}

// runLab runs the exported experiment as the link amends it, and keeps the link
// up to date, so that what is in the address bar is always what is on screen.
func runLab(p page, exported string) error {
	settings, err := lab.Table.Decode(exported, lab.DefaultSettings())
	if err != nil {
		return fmt.Errorf("this lab was not exported whole: %w", err)
	}
	if settings, err = lab.Table.Decode(p.query(), settings); err != nil {
		p.confirm("This link may not run the experiment that was meant:"+strings.ReplaceAll("\n"+err.Error(), "\n", "\n• "), "Run it anyway")
	}
	show := func(s lab.Settings) { p.setQuery(lab.Table.Encode(s)) }
	show(settings)
	p.uncover()
	return window.Lab(context.Background(), settings, show, saving.Recordings{})
}
