//go:build js

// Browser is Boxfall compiled to WebAssembly: the same window as on a desktop,
// with a web page in place of the command line. Package web builds and serves it.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/lab/permalink"
	"github.com/boxfall/boxfall/game/internal/ui/window"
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

// play joins the room that the page's own address names, which is also how a
// page under https comes to use wss.
func play(p page) error {
	address, err := session.ParseAddress(p.address())
	if err != nil {
		return err
	}
	// A program gets one window, so none opens until the server has let us in.
	for {
		opened := false
		err := window.Play(context.Background(), window.Game{
			Session: session.Config{
				Address: address,
				Player:  player.Config{Hello: p.greeting(), Mode: player.Predict, Seed: rand.Uint64()},
			},
			Await: func(s *session.Session) error {
				err := join(s)
				if opened = err == nil; opened {
					p.uncover()
				}
				return err
			},
		})
		if opened {
			return err
		}
		p.retry(err)
	}
}

// join updates a session until it is playing, or has failed.
func join(s *session.Session) error {
	for s.Status().State == session.Connecting {
		time.Sleep(10 * time.Millisecond)
		s.Update(time.Now(), player.Input{})
	}
	return s.Status().Err
}

// runLab runs the exported experiment as the link amends it, and keeps the link
// up to date, so that what is in the address bar is always what is on screen.
func runLab(p page, exported string) error {
	settings, err := permalink.Decode(exported, lab.DefaultSettings())
	if err == nil {
		settings, err = permalink.Decode(p.query(), settings)
	}
	if err != nil {
		return fmt.Errorf("this link cannot be run: %w", err)
	}
	show := func(s lab.Settings) { p.setQuery(permalink.Encode(s)) }
	show(settings)
	p.uncover()
	return window.Lab(context.Background(), settings, show)
}
