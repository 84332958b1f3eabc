//go:build !js

package web

import (
	"sync"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

// startServer serves empty arenas, in which a box stays for ever.
func startServer(t *testing.T, addr, password string) *server.Server {
	t.Helper()
	settings := rules.DefaultSettings(rules.Rain)
	settings.SpawnRate, settings.Lifetime = 0, 0
	s, err := server.Start(server.Config{Addr: addr, Settings: settings, Password: password, Page: realSite(t).handler(password != "")})
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// A native is a player in this process, on a real socket.
type native struct {
	t       *testing.T
	mu      sync.Mutex
	session *session.Session
}

func joinNatively(t *testing.T, address, password string) *native {
	t.Helper()
	where, err := session.ParseAddress(address)
	must(t, err)
	n := &native{t: t, session: session.New(session.Config{
		Address: where,
		Player:  player.Config{Hello: rules.Hello{Name: "bot"}, Password: password, Mode: player.Snap},
	})}
	var playing sync.WaitGroup
	playing.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			n.update(player.Input{})
		}
		n.session.Close()
	})
	t.Cleanup(playing.Wait)
	n.await("the bot to join", func(f *player.Frame) bool { return f.Joined })
	return n
}

func (n *native) update(in player.Input) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.session.Update(time.Now(), in)
}

func (n *native) sees(condition func(*player.Frame) bool) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return condition(n.session.Player().Frame())
}

func (n *native) await(what string, condition func(*player.Frame) bool) {
	n.t.Helper()
	eventually(n.t, what, func() bool { return n.sees(condition) })
}

// provoke repeats an action until the bot sees its effect. On a machine that is
// slow enough the browser's connection times out, and takes an action with it.
func (n *native) provoke(what string, action func(), condition func(*player.Frame) bool) {
	n.t.Helper()
	var acted time.Time
	eventually(n.t, what, func() bool {
		if n.sees(condition) {
			return true
		}
		if time.Since(acted) > 5*time.Second {
			action()
			acted = time.Now()
		}
		return false
	})
}

// drop spawns a box, and returns it once it lies on the floor.
func (n *native) drop(x float64) (box rules.Body) {
	n.t.Helper()
	n.update(player.Input{Pointer: rules.Vec{X: x, Y: rules.FloorY - 40}, Pointing: true, Spawn: true})
	n.update(player.Input{Pointer: rules.Vec{X: x, Y: 100}, Pointing: true}) // out of its way
	n.await("the bot's box to come to rest", func(f *player.Frame) bool {
		b := f.BodyAt(rules.Vec{X: x, Y: rules.FloorY}, 2*rules.BoxSize)
		if b != nil {
			box = *b
		}
		return b != nil && f.Stats.Resting
	})
	return box
}

func present(name string) func(*player.Frame) bool {
	return func(f *player.Frame) bool {
		for _, hand := range f.Hands {
			if hand.Name == name {
				return true
			}
		}
		return false
	}
}

func master(name string) func(*player.Frame) bool {
	return func(f *player.Frame) bool { return f.Hand(f.Master) != nil && f.Hand(f.Master).Name == name }
}

func hasSecondBox(f *player.Frame) bool { return len(f.Bodies) >= 2 }

// lifted is true while the named player holds the box well off the floor.
func lifted(box rules.ID, name string) func(*player.Frame) bool {
	return func(f *player.Frame) bool {
		b := f.Body(box)
		holder := f.Hand(b.Owner)
		return holder != nil && holder.Name == name && b.Pose.Y < rules.FloorY-100
	}
}

func free(box rules.ID) func(*player.Frame) bool {
	return func(f *player.Frame) bool { return f.Body(box).Owner == 0 && f.Stats.Resting }
}
