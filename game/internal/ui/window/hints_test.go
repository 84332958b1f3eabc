//go:build !js

package window

import (
	"slices"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

// A pupil is a coach's player, and keeps each hint that has been on show.
type pupil struct {
	canvas
	coach  coach
	camera view.Camera
	seen   []string
}

func newPupil() *pupil {
	return &pupil{canvas: canvas{now: time.Now()}, camera: view.Fit(view.Rect{W: rules.DefaultWidth, H: rules.Height}, rules.Vec{X: rules.DefaultWidth, Y: rules.Height})}
}

func (p *pupil) play(d time.Duration, in player.Input, f player.Frame) {
	for range d / frameTime {
		p.begin(p.now.Add(frameTime), p.camera.Area)
		p.coach.update(frameTime, in, &f)
		p.coach.draw(&p.canvas, p.camera, &f.Snapshot)
		if len(p.Labels) > 0 && !slices.Contains(p.seen, p.Labels[0].Text) {
			p.seen = append(p.seen, p.Labels[0].Text)
		}
	}
}

func TestAHintGoesOnceItIsFollowed(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.reads(hints[0].keys)
	u.keys(ebiten.KeyW)
	u.reads(hints[1].keys)
}

func TestTheCoachGivesUpAfterTwoIgnoredHints(t *testing.T) {
	p := newPupil()
	p.play(time.Second, player.Input{Pour: true}, player.Frame{Mode: player.Predict, Held: 1})
	p.play(time.Minute, player.Input{}, player.Frame{Mode: player.Predict})
	if want := []string{"Press S, then hold W", "Press N until it says mobile"}; !slices.Equal(p.seen, want) || len(p.Labels) > 0 {
		t.Errorf("the coach said %q, want %q, and now shows %v", p.seen, want, p.Labels)
	}
}

func TestFollowingEachHintBringsUpTheNext(t *testing.T) {
	p := newPupil()
	p.play(time.Second, player.Input{}, player.Frame{Mode: player.Predict})
	for _, f := range []player.Frame{
		{Mode: player.Predict},
		{Mode: player.Predict, Held: 1},
		{Mode: player.Off, ErrorPx: 100},
		{Mode: player.Predict},
		{Mode: player.Predict, Stats: player.Stats{RTT: 100 * time.Millisecond}},
		{Mode: player.Smooth, Held: 1},
		{Mode: player.Predict, Held: 1},
		{Mode: player.Predict, Held: 1, Kept: true},
	} {
		p.play(time.Second, player.Input{Pour: true}, f)
	}
	p.play(time.Second, player.Input{HandOver: true}, player.Frame{Mode: player.Predict})
	if len(p.seen) != len(hints) || len(p.Labels) > 0 {
		t.Errorf("the coach said %q, and now shows %v", p.seen, p.Labels)
	}
}

func TestAHintFadesForWhatIsHeldBehindIt(t *testing.T) {
	p, f := newPupil(), player.Frame{Mode: player.Predict}
	p.play(time.Second, player.Input{}, f)
	before := p.Labels[0]
	at := p.camera.ToWorld(before.At)
	f.Bodies, f.Grips = []rules.Body{{ID: 1, Def: rules.KindBox.Def(), Pose: rules.Pose{X: at.X, Y: at.Y}}}, []rules.Grip{{Body: 1}}
	if p.play(time.Second, player.Input{}, f); before.Color.A != 255 || p.Labels[0].Color.A > 64 {
		t.Errorf("its opacity went from %d to %d", before.Color.A, p.Labels[0].Color.A)
	}
}
