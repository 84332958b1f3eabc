// Package saving is what a window keeps: recordings and maps.
package saving

import (
	"fmt"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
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

// A Capture is the R key: at most one running recording.
type Capture struct {
	Recordings

	Running    Recorder
	began, now time.Time // on the game's clock
	gui.Jobs             // that end a recording, or say why none could start
}

// Commands has the key, if there is one.
func (cp *Capture) Commands(help string, toggle func()) []gui.Command {
	if cp.Record == nil {
		return nil
	}
	return []gui.Command{{Key: ebiten.KeyR, Button: "record", Help: help, On: cp.Running != nil, Do: toggle}}
}

func (cp *Capture) Toggle() {
	if cp.Running != nil {
		cp.Stop()
		return
	}
	recorder, err := cp.Record()
	if err != nil {
		cp.Go(func() string { return "Cannot record: " + err.Error() })
		return
	}
	cp.Running, cp.began = recorder, cp.now
}

// Stop finishes the file on another goroutine, so that no frame waits for it.
func (cp *Capture) Stop() {
	recorder := cp.Running
	if recorder == nil {
		return
	}
	cp.Running = nil
	cp.Go(func() string {
		err := recorder.Close()
		if cp.Saved != nil {
			cp.Saved(recorder.Path(), err)
		}
		if err != nil {
			return fmt.Sprintf("The recording is incomplete: %v. What there is of it is in %s", err, recorder.Path())
		}
		return "Saved " + recorder.Path()
	})
}

func (cp *Capture) Received(now time.Time, s *rules.Snapshot) {
	if cp.Running != nil {
		cp.Running.Received(now, s)
	}
}

func (cp *Capture) Played(now time.Time, in player.Input, f *player.Frame, net simnet.Conditions, datagram bool) {
	if cp.now = now; cp.Running != nil {
		cp.Running.SetNetwork(net, datagram)
		if cp.Running.Played(now, in, f); cp.Running.Err() != nil {
			cp.Stop()
		}
	}
}

func (cp *Capture) Close() {
	cp.Stop()
	cp.Wait()
}

func (cp *Capture) Draw(c *gui.Canvas, arena picture.Rect) {
	if cp.Running == nil || c.Bare {
		return
	}
	r := picture.Rect{X: arena.X + arena.W - gui.Margin - 82, Y: arena.Y + 48, W: 82, H: 20}
	c.Layer(arena)
	c.Add(picture.Panel(r, 10, picture.Bad), picture.Disc(picture.Point{X: r.X + 11, Y: r.Center().Y}, 4, picture.Surround))
	c.Write(picture.NewLabel("REC "+Clock(cp.now.Sub(cp.began)), r.X+20, r.Center().Y, picture.Surround).Small().Strong())
}

// Clock writes a duration as minutes and seconds.
func Clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}
