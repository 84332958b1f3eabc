//go:build !js

package server

import (
	"encoding/binary"
	"log/slog"
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var silence = slog.New(slog.DiscardHandler)

// Whatever comes first on a connection, it gets into no room without proof of the password.
func FuzzHandshake(f *testing.F) {
	const password = "open sesame"
	for _, hello := range []rules.Hello{{}, {Name: "Zoë"}, {HostKey: "ABC"}} {
		f.Add([]byte(greeting + string(hello.Encode())))
		f.Add([]byte("\x01netsync\x03\x03ABC" + string(hello.Encode())))
	}
	f.Add([]byte("\x01netsync\x02"))
	s := &Server{config: Config{Password: password}, log: silence}

	f.Fuzz(func(t *testing.T, first []byte) {
		s.guessing = newThrottle(guessRate, guessBurst)
		network := simnet.New(1)
		path := network.Stream(simnet.Conditions{})
		_ = path.Client().Send(first, true)
		network.Advance(time.Second)
		g, err := netsync.ReadGreeting(path.Server())
		if g == nil || err != nil {
			return
		}
		admission, err := s.admit(new(http.Request), g.Hello)
		if err != nil {
			return
		}
		w, err := world.New(world.Config{Settings: rules.DefaultSettings(rules.Rain), Logger: silence})
		must(t, err)
		w.Join(g, admission)
		w.Update(network.Now())
		if w.Update(network.Now().Add(time.Second / 10)); w.Stats().Players > 0 {
			t.Errorf("%q got into a room", first)
		}
	})
}

// A transcript is what a client sent, each packet after its length.
type transcript struct {
	netsync.Link
	text []byte
}

func (t *transcript) Send(packet []byte, reliable bool) error {
	t.text = append(binary.BigEndian.AppendUint16(t.text, uint16(len(packet))), packet...)
	return t.Link.Send(packet, reliable)
}

// A duel is a sandbox on virtual time with a master in it, and a link for a second player.
type duel struct {
	network *simnet.Network
	world   *world.World
	master  *player.Player
	link    netsync.Link
}

func newDuel(t testing.TB) *duel {
	d := &duel{network: simnet.New(1)}
	var err error
	d.world, err = world.New(world.Config{Settings: rules.DefaultSettings(rules.Sandbox), Logger: silence})
	must(t, err)
	first, second := d.network.Stream(simnet.Conditions{}), d.network.Stream(simnet.Conditions{})
	d.world.Accept(first.Server())
	d.world.Accept(second.Server())
	d.master, d.link = player.New(first.Client(), player.Config{Mode: player.Snap}), second.Client()
	for range 4 {
		d.step(t)
	}
	return d
}

func (d *duel) step(t testing.TB) {
	d.network.Advance(time.Second / rules.TickRate)
	must(t, d.master.Update(d.network.Now(), player.Input{Pointer: midAir, Pointing: true}))
	d.world.Update(d.network.Now())
}

// Whatever one client sends, the other plays on as the master, in a sound room.
func FuzzClientMessages(f *testing.F) {
	level := rules.NewLevel(rules.Sandbox, rules.DefaultWidth)
	plays := []player.Input{
		{Pointer: midAir, Spawn: true},
		{Pointer: midAir, Place: true, Punch: true},
		{Pointer: midAir, Clear: true, NextScene: true, View: rules.Rect{Max: midAir}},
	}
	grabbed := map[rules.Kind]bool{}
	for _, prop := range level.Props {
		if !grabbed[prop.Kind] {
			plays, grabbed[prop.Kind] = append(plays, player.Input{Pointer: prop.Pose.Pos(), Grab: true}), true
		}
	}
	for _, play := range plays {
		d := newDuel(f)
		said := &transcript{Link: d.link}
		p := player.New(said, player.Config{Mode: player.Smooth, Logger: silence})
		for i := range 16 {
			input := player.Input{Pointer: play.Pointer}
			if i > 6 && i < 13 {
				input, play.Pointer.Y = play, play.Pointer.Y-2
			}
			input.Pointing = true
			must(f, p.Update(d.network.Now(), input))
			d.step(f)
		}
		f.Add(said.text)
	}

	f.Fuzz(func(t *testing.T, text []byte) {
		d := newDuel(t)
		for tick, quiet := 0, 0; tick < 40 && quiet < 4; tick++ {
			if len(text) >= 2 {
				end := min(2+int(binary.BigEndian.Uint16(text)), len(text))
				_, text = d.link.Send(text[2:end], true), text[end:]
			} else {
				quiet++
			}
			d.step(t)
		}
		f := d.master.Frame()
		hand := f.Hand(f.Me)
		if f.Master != f.Me || hand == nil || hand.Pos != midAir || f.Room.Round != 1 {
			t.Fatalf("the master is %d, with hand %+v, in round %d", f.Master, hand, f.Room.Round)
		}
		var exact rules.Snapshot
		d.world.Snapshot(&exact)
		props := 0
		for _, b := range exact.Bodies {
			if !level.Arena.Grow(rules.BoxSize).Contains(b.Pose.Pos()) || math.IsNaN(b.Pose.Angle) {
				t.Fatalf("%v %d is at %v", b.Kind, b.ID, b.Pose)
			}
			if b.Kind != rules.KindBox {
				props++
			}
		}
		if props != len(level.Props) {
			t.Fatalf("%d props are left of %d", props, len(level.Props))
		}
	})
}
