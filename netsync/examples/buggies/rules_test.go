package main

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/rollback"
)

func TestTheRulesAreDeterministic(t *testing.T) {
	err := game.Check(1500, State{}, func(t *rollback.Tester) Input {
		return Input{t.IntN(2) == 0, t.IntN(2) == 0, t.IntN(4) == 0, t.IntN(2) == 0, 6.28 * t.Float64()}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTwoBotsPlayAMatchToItsEndAt200ms(t *testing.T) {
	settings := experiment.Default()
	settings.Rival, settings.Autoplay = true, true
	e, err := experiment.New(experiment.Game[State, Part, Input]{Rules: game, Bot: bot}, settings)
	if err != nil {
		t.Fatal(err)
	}
	seconds := 0
	for ; e.Server().State.Cheer == 0; seconds++ {
		if e.Run(time.Second); seconds == 300 {
			t.Fatalf("nobody has won: %+v", e.Server().State)
		}
	}
	figures := e.Figures(experiment.Right)
	if t.Logf("%d s: %+v", seconds, figures); figures.Rollbacks == 0 || figures.Delay > 0 || figures.BodyError > 15 {
		t.Errorf("the prediction gave %+v", figures)
	}
}
