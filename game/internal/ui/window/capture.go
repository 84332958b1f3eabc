package window

import (
	"fmt"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Recorder saves what a player receives and does. Only Close may wait for a disk.
type Recorder interface {
	Received(now time.Time, s *rules.Snapshot)
	Played(now time.Time, in player.Input, f *player.Frame)
	Path() string
	Err() error
	Close() error
}

// A capture is the R key: at most one running recording.
type capture struct {
	create func() (Recorder, error)
	saved  func(path string, err error) // may be nil

	running Recorder
	began   time.Time
	closing sync.WaitGroup
	results chan string
}

func (cp *capture) toggle(now time.Time) {
	if cp.running != nil {
		cp.stop()
		return
	}
	if cp.results == nil {
		cp.results = make(chan string, 1)
	}
	recorder, err := cp.create()
	if err != nil {
		cp.report("Cannot record: " + err.Error())
		return
	}
	cp.running, cp.began = recorder, now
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
		if cp.saved != nil {
			cp.saved(recorder.Path(), err)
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

// played records a frame, and replaces the toast if there is news.
func (cp *capture) played(now time.Time, in player.Input, f *player.Frame, news *toast) {
	if cp.running != nil {
		if cp.running.Played(now, in, f); cp.running.Err() != nil {
			cp.stop()
		}
	}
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
	c.Add(view.Panel(r, 10, view.Bad), view.Disc(view.Point{X: r.X + 11, Y: r.Center().Y}, 4, view.Surround))
	c.Write(bold(small(label("REC "+clock(c.now.Sub(cp.began)), r.X+20, r.Center().Y, view.Surround))))
}

// clock writes a duration as minutes and seconds.
func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}
