package bot_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const seed = 1

// sandbox starts a room with a player for each behaviour.
func sandbox(t *testing.T, settle time.Duration, mode player.Mode, net simnet.Conditions, behaviours ...bot.Behaviour) (*rig.Rig, []*rig.Client) {
	t.Helper()
	r, err := rig.New(rig.Config{World: world.Config{Settings: rules.DefaultSettings(rules.Sandbox)}, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	var clients []*rig.Client
	for range behaviours {
		clients = append(clients, r.Join(rig.ClientConfig{Player: player.Config{Mode: mode}, Net: net, Every: 2}))
	}
	r.Start()
	r.Run(settle)
	for i, b := range behaviours {
		feel.Perform(r, clients[i], b)
	}
	return r, clients
}

func TestEachBehaviourDoesWhatItSays(t *testing.T) {
	for _, name := range bot.Names() {
		b, err := bot.New(name, seed)
		if err != nil {
			t.Fatal(err)
		}
		r, clients := sandbox(t, time.Second, player.Smooth, simnet.WiFi.Conditions(), b)
		r.Run(4 * time.Second)
		stats := r.World.Stats()
		for thing, count := range map[string]int{"spawn": stats.Boxes, "build": stats.Blocks, "grab": clients[0].Player.Frame().Stats.GrabsGranted} {
			does := thing == name || thing == "spawn" && name == "pour" || thing != "build" && name == "play"
			if does && count < 2 || !does && count != 0 && (name != "tinker" || thing != "build") {
				t.Errorf("seed %d: %s did %s %d times", seed, name, thing, count)
			}
		}
	}
	if _, err := bot.New("dance", seed); err == nil || !strings.Contains(err.Error(), "watch, play, pour, spawn, grab, build") {
		t.Errorf("got %v", err)
	}
}

// A play whose hand missed would measure nothing, and pass every target.
func TestEveryGrabOfThePlaysFindsItsBody(t *testing.T) {
	t.Parallel()
	type tally struct{ granted, refused int }
	for _, c := range []struct {
		play        bot.Play
		settle      time.Duration
		lead, rival tally
	}{
		{bot.Drag, 3 * time.Second, tally{1, 0}, tally{}},
		{bot.Throw, 3 * time.Second, tally{2, 0}, tally{}},
		{bot.Catch, 3 * time.Second, tally{1, 0}, tally{1, 0}},
		{bot.Shove, 3 * time.Second, tally{1, 0}, tally{}},
		{bot.Contest, 3 * time.Second, tally{0, 2}, tally{1, 0}},
		{bot.Tour, 0, tally{2, 1}, tally{1, 0}},
	} {
		for mode, net := range map[player.Mode]simnet.Conditions{player.Smooth: simnet.WiFi.Conditions(), player.Predict: feel.Distant} {
			r, clients := sandbox(t, c.settle, mode, net, bot.NewScript(c.play.Lead...), bot.NewScript(c.play.Rival...))
			r.Run(c.play.Length())
			for i, want := range []tally{c.lead, c.rival} {
				stats := clients[i].Player.Frame().Stats
				if got := (tally{stats.GrabsGranted, stats.GrabsRefused}); got != want {
					t.Errorf("seed %d: %s, %v at %v: hand %d has %+v, want %+v", seed, c.play.Name, mode, net.RTT, i, got, want)
				}
			}
		}
	}
}
