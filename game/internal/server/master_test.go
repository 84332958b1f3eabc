//go:build !js

package server

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

func TestOnlyTheMasterRemovesAPlayerWhoStaysOut(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	master, pest := s.join("den"), s.join("den")
	s.awaitTicks(pest, 12)
	pest.act(rules.Vec{}, player.Input{Kick: master.frame().Me})
	s.await("the refusal", pest.noticed("only the master"))

	master.act(rules.Vec{}, player.Input{Kick: pest.frame().Me})
	s.await("the removal", func() bool { return !pest.is(session.Playing)() && len(master.frame().Hands) == 1 })
	if status := pest.Status(); status.State != session.Failed || !strings.Contains(status.String(), rules.Kicked) {
		t.Errorf("the removed player has %q", status)
	}
}

func TestPlayersHaveColoursOfTheirOwnWhoeverHasComeAndGone(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	first := s.join("den")
	for range 3 {
		var guests []*client
		for range len(picture.Vivid) - 1 {
			guests = append(guests, s.join("den"))
		}
		s.await("a full wheel", func() bool { return len(first.frame().Hands) == len(picture.Vivid) })
		for i, a := range first.frame().Hands {
			for _, b := range first.frame().Hands[:i] {
				if view.Color(a.Hue) == view.Color(b.Hue) {
					t.Errorf("players %d and %d have one colour", a.Player, b.Player)
				}
			}
		}
		for _, guest := range guests {
			guest.Close()
		}
		s.await("the guests to go", func() bool { return len(first.frame().Hands) == 1 })
	}
}

func TestTheLogNamesEverybodyWhoComesAndGoesAndNoHeldBackBox(t *testing.T) {
	t.Parallel()
	logs := new(logBuffer)
	s := start(t, Config{Logger: slog.New(slog.NewTextHandler(logs, nil)), Limits: Limits{Room: world.Limits{Boxes: 1}}})
	for i := range 2 * logBurst {
		s.dial(s.Addr(), rules.Hello{Name: fmt.Sprint("Pupil ", i)})
	}
	s.clients[0].input = player.Input{Pointer: midAir, Pointing: true, Spawn: true}
	s.await("a box to be held back", s.clients[0].noticed("full"))
	must(t, s.Close())
	for i := range 2 * logBurst {
		for _, what := range []string{playerJoined, playerLeft} {
			if line := fmt.Sprintf(`%q room=main player=%d name="Pupil %d"`, what, i+1, i); !strings.Contains(logs.String(), line) {
				t.Fatalf("the log lacks %s:\n%s", line, logs)
			}
		}
	}
	if strings.Contains(logs.String(), "rejected") {
		t.Errorf("the log has ordinary play:\n%s", logs)
	}
}
