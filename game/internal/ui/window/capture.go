package window

import (
	"fmt"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Recorder saves what a player receives and does. Only Close may wait for a disk.
type Recorder interface {
	Received(now time.Time, s *rules.Snapshot)
	Played(now time.Time, in player.Input, f *player.Frame)
	SetNetwork(c simnet.Conditions, datagram bool)
	Path() string
	Err() error
	Close() error
}

// Recordings says what becomes of a window's recordings.
type Recordings struct {
	// Record starts one, for the R key. If it is nil there is no such key.
	Record func() (Recorder, error)
	// Saved, if set, hears on another goroutine of each that ends.
	Saved func(path string, err error)
}

// A capture is the R key: at most one running recording.
type capture struct {
	Recordings

	running    Recorder
	began, now time.Time // on the game's clock
	closing    sync.WaitGroup
	results    chan string
}

// commands has the key, if there is one.
func (cp *capture) commands(help string, toggle func()) []command {
	if cp.Record == nil {
		return nil
	}
	return []command{{key: ebiten.KeyR, button: "record", help: help, on: cp.running != nil, do: toggle}}
}

func (cp *capture) toggle() {
	if cp.running != nil {
		cp.stop()
		return
	}
	if cp.results == nil {
		cp.results = make(chan string, 1)
	}
	recorder, err := cp.Record()
	if err != nil {
		cp.report("Cannot record: " + err.Error())
		return
	}
	cp.running, cp.began = recorder, cp.now
}

// stop finishes the file on another goroutine, so that no frame waits for it.
func (cp *capture) stop() {
	recorder := cp.running
	if recorder == nil {
		return
	}
	cp.running = nil
	cp.closing.Go(func() {
		err := recorder.Close()
		if err != nil {
			cp.report(fmt.Sprintf("The recording is incomplete: %v. What there is of it is in %s", err, recorder.Path()))
		} else {
			cp.report("Saved " + recorder.Path())
		}
		if cp.Saved != nil {
			cp.Saved(recorder.Path(), err)
		}
	})
}

func (cp *capture) report(text string) {
	select {
	case cp.results <- text:
	default: // the window is closing, or has yet to show the last
	}
}

func (cp *capture) received(now time.Time, s *rules.Snapshot) {
	if cp.running != nil {
		cp.running.Received(now, s)
	}
}

func (cp *capture) played(now time.Time, in player.Input, f *player.Frame, over lab.Link) {
	if cp.now = now; cp.running != nil {
		cp.running.SetNetwork(over.Net, over.Datagram)
		if cp.running.Played(now, in, f); cp.running.Err() != nil {
			cp.stop()
		}
	}
}

// announce replaces the toast if there is news.
func (cp *capture) announce(news *toast) {
	select {
	case text := <-cp.results:
		*news = say(text)
	default:
	}
}

func (cp *capture) close() {
	cp.stop()
	cp.closing.Wait()
}

func (cp *capture) draw(c *canvas, arena view.Rect) {
	if cp.running == nil || c.bare {
		return
	}
	r := view.Rect{X: arena.X + arena.W - margin - 82, Y: arena.Y + 31, W: 82, H: 20}
	c.layer(arena)
	c.Add(view.Panel(r, 10, view.Bad), view.Disc(view.Point{X: r.X + 11, Y: r.Center().Y}, 4, view.Surround))
	c.Write(bold(small(label("REC "+clock(cp.now.Sub(cp.began)), r.X+20, r.Center().Y, view.Surround))))
}

// clock writes a duration as minutes and seconds.
func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}
