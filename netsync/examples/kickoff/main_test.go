//go:build !js

package main

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const seed = 1

var distant = simnet.Conditions{RTT: 200 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.02}

// A game is a room and two players, who are facing each other across the ball.
type game struct {
	*testing.T
	network      *simnet.Network
	room         *room
	orange, blue *player
}

type player struct {
	*rooms.Session[*netsync.Client]
	path    *simnet.Path
	control control
}

func onEachLink(t *testing.T, play func(*game)) {
	for name, open := range map[string]func(*simnet.Network, simnet.Conditions) *simnet.Path{
		"stream": (*simnet.Network).Stream, "datagram": (*simnet.Network).Datagram,
	} {
		t.Run(name, func(t *testing.T) {
			t.Log("seed", seed)
			g := &game{T: t, network: simnet.New(seed), room: newRoom(), orange: new(player), blue: new(player)}
			for _, p := range []*player{g.orange, g.blue} {
				p.Session = rooms.Dial(rooms.DialConfig{Dial: func() netsync.Link {
					p.path = open(g.network, distant)
					g.room.Accept(p.path.Server())
					return p.path.Client()
				}}, newClient)
				g.frames(3 * tickRate)
			}
			play(g)
		})
	}
}

func (g *game) frames(n int) {
	for range n {
		g.network.Advance(time.Second/tickRate + 1)
		g.room.Update(g.network.Now())
		for _, p := range []*player{g.orange, g.blue} {
			if p.Session == nil {
				continue
			}
			if p.Update(g.network.Now()); controls.Set(p.Client(), p.control) == nil {
				p.Client().Flush()
			}
		}
	}
}

// avatarOf returns a player's avatar as a node has it.
func avatarOf(p *player, n netsync.Node) *netsync.Object[avatar] {
	all := slices.Collect(avatars.All(n))
	return all[slices.IndexFunc(all, func(o *netsync.Object[avatar]) bool { return o.Owner() == p.Client().Player() })]
}

func TestAPlayerRunsAtOnceAndScores(t *testing.T) {
	onEachLink(t, func(g *game) {
		g.blue.control.Up = true // out of the way
		me := avatarOf(g.orange, g.orange.Client())
		start := me.View().Pos
		g.orange.control.Right = true
		if g.frames(2); me.View().Pos.X <= start.X || avatarOf(g.orange, g.room.Server).State().Pos != start {
			g.Errorf("after two frames it is drawn at %v, from %v", me.View().Pos, start)
		}
		g.frames(3 * tickRate)
		g.orange.control.Right = false
		g.frames(2 * tickRate)
		for _, p := range []*player{g.orange, g.blue} {
			if m := matches.Get(p.Client(), g.room.match.ID()).View(); m.Goals != [2]int{1, 0} || m.Ball.Sub(centre).Len() > 0.01 {
				g.Errorf("player %d sees %+v", p.Client().Player(), m)
			}
		}
		if miss := me.View().Pos.Sub(avatarOf(g.orange, g.room.Server).State().Pos).Len(); miss > 0.05 {
			g.Errorf("the prediction is %v px out", miss)
		}
	})
}

func TestAShotHitsWhereTheShooterSawTheTarget(t *testing.T) {
	onEachLink(t, func(g *game) {
		for _, compensated := range []bool{false, true} {
			g.blue.control = control{Up: !compensated, Down: compensated}
			g.frames(map[bool]int{false: 40, true: 100}[compensated])
			target := avatarOf(g.blue, g.orange.Client())
			g.orange.control = control{Fire: true, Aim: target.View().Pos, Seen: target.ViewClock()}
			if !compensated {
				g.orange.control.Seen += time.Minute // which is judged at the server's present
			}
			g.frames(1)
			g.orange.control.Fire = false
			g.frames(40)
			if hit := target.State().Stun > 0; hit != compensated {
				g.Errorf("compensated: %t, and hit: %t", compensated, hit)
			}
		}
	})
}

func TestAPlayerComesBackToTheSameAvatar(t *testing.T) {
	onEachLink(t, func(g *game) {
		id := avatarOf(g.blue, g.room.Server).ID()
		g.blue.path.Fail(errors.New("reset"))
		g.frames(5 * tickRate)
		g.blue.control.Down = true
		g.frames(tickRate)
		me := avatarOf(g.blue, g.blue.Client())
		if g.blue.Status().Reconnects != 1 || me.ID() != id || me.State().Pos.Y <= centre.Y || len(g.room.bodies) != 2 {
			g.Errorf("%+v, with avatar %d for %d: %+v", g.blue.Status(), me.ID(), id, me.State())
		}
	})
}

func TestItIsUnder400Lines(t *testing.T) {
	lines := 0
	for _, name := range []string{"main.go", "rules.go", "server.go"} {
		lines += bytes.Count(must(os.ReadFile(name)), []byte("\n"))
	}
	if lines >= 400 {
		t.Errorf("%d lines", lines)
	}
}
