package feel

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestPictureCountsEachFlawInTheFramesThatHaveIt(t *testing.T) {
	fall := func(frame int) rules.Pose {
		return rules.Pose{X: 300 + 3*float64(frame), Y: 200 + rules.Gravity/2*float64(frame*frame)/frameRate/frameRate}
	}
	for name, c := range map[string]struct {
		pose                           func(frame int) rules.Pose
		overlap, through, jolts, froze int
	}{
		"a parabola":    {pose: fall},
		"a frame twice": {pose: func(i int) rules.Pose { return fall(i - min(i/10, 1)) }, jolts: 2, froze: 1},
		"through the held box": {pose: func(i int) rules.Pose {
			return rules.Pose{X: 900 + 10*float64(i-10), Y: rules.FloorY - rules.BoxSize/2}
		}, overlap: 3, through: 3},
	} {
		var p Picture
		for i := range 20 {
			p.Watch(&player.Frame{Held: 2, Snapshot: rules.Snapshot{
				Room: rules.Room{Scene: rules.Rain, Width: rules.DefaultWidth},
				Bodies: []rules.Body{
					{ID: 1, Def: rules.KindBox.Def(), Pose: c.pose(i)},
					{ID: 2, Def: rules.KindBox.Def(), Pose: rules.Pose{X: 900, Y: rules.FloorY - rules.BoxSize/2}},
				},
			}})
		}
		if want := (Flaws{Share{c.overlap, 20}, Share{c.through, 20}, Share{c.jolts, 20}, Share{c.froze, 19}}); p.Flaws != want {
			t.Errorf("%s: got %+v, want %+v", name, p.Flaws, want)
		}
	}
}

func TestABodyThatNeverMovesTakesTheWholeHoldToAnswer(t *testing.T) {
	g := Game{Mode: player.Smooth, Players: 1, Seed: 1}
	r, clients, err := g.begin()
	if err != nil {
		t.Fatal(err)
	}
	c, top := clients[0], bot.Point(rules.Vec{X: 1090})
	c.Path.Cut() // the server never hears of the grab
	Perform(r, c, bot.NewScript(
		bot.Move{For: 100 * time.Millisecond, To: bot.Nearest(rules.KindCrate, top)},
		bot.Move{For: time.Second, To: top, Pace: bot.Steady, Do: player.Input{Grab: true}},
	))
	meter := Watch(r, c)
	r.Run(1500 * time.Millisecond)
	if len(meter.Responses) != 1 || meter.Response < 900*time.Millisecond {
		t.Errorf("the responses are %v", meter.Responses)
	}
}
