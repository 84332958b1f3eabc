package rollback

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

func playYard(t *Tester) control {
	if t.IntN(4) == 0 {
		_, _ = drops.Send(t, crate{At: physics.Vec{X: 600 * t.Float64(), Y: 200}})
	}
	if t.IntN(60) == 0 {
		_, _ = restarts.Send(t, restart{})
	}
	return control{int8(t.IntN(3) - 1), t.IntN(2) == 0, t.Bodies[t.IntN(len(t.Bodies))], physics.Vec{X: 600 * t.Float64(), Y: 300}}
}

func TestCheckPassesADeterministicGame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if err := yardGame.Check(1000, yard{}, playYard); err != nil {
			t.Error(err)
		}
	})
}

func TestCheckNamesTheFirstTickAndField(t *testing.T) {
	outside := 0
	var kept *Body[part]
	faults := map[string]struct {
		fault func(*yardWorld)
		field string
	}{
		"global random": {func(w *yardWorld) { w.State.Seats[1].Reload = rand.IntN(1 << 30) }, "Seats[1].Reload"},
		"wall clock":    {func(w *yardWorld) { w.State.Rounds = int(time.Now().Unix()) }, "Rounds"},
		"outside state": {func(w *yardWorld) { outside++; w.State.Rounds = outside }, "Rounds"},
		"map order": {func(w *yardWorld) {
			letters := map[int]bool{}
			for i := range 100 {
				letters[i] = true
			}
			for i := range letters {
				w.State.Notes += fmt.Sprint(i)
			}
		}, "Notes"},
		"a body's data": {func(w *yardWorld) { w.Body(2).Data.Expires = netsync.Tick(rand.Int64()) }, "body 2: Data.Expires"},
		"a kept body": {func(w *yardWorld) {
			if kept == nil {
				kept = w.Body(3)
			}
			_ = kept.Push(physics.Vec{X: 50}, kept.Pose().Pos())
		}, "body 2"}, // which the push wakes
	}
	for name, c := range faults {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				rules := yardRules()
				rules.Step = func(w *yardWorld, inputs []Input[control]) {
					if stepYard(w, inputs); w.Tick == 30 {
						c.fault(w)
					}
				}
				err := Define(rules).Check(60, yard{}, func(*Tester) control { return control{} })
				if d, _ := errors.AsType[*Desync](err); d == nil || !strings.HasPrefix(d.Error(), "tick 30: "+c.field) {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

func refusalOf[S any, B, I comparable]() (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	plan[S, B, I]() // and not Define, which would compile the library once for each
	return ""
}

func TestATypeThatCannotBeCopiedIsRefusedByField(t *testing.T) {
	type none = struct{}
	for want, got := range map[string]string{
		"the state: field Teams[].Scores: map[string]int has no order": refusalOf[struct {
			Teams []struct{ Scores map[string]int }
		}, none, none](),
		"the state: field Hero: *physics.Body would be shared": refusalOf[struct{ Hero *physics.Body }, none, none](),
		"the state: field onHit: func() cannot be copied":      refusalOf[struct{ onHit func() }, none, none](),
		"a body's data: field team would not be sent":          refusalOf[none, struct{ team int }, none](),
		"the input: field jump would not be sent":              refusalOf[none, none, struct{ jump bool }](),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
