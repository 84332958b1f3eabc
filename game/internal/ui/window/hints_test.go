//go:build !js

package window

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/gui/guitest"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A pupil is a coach's player, and keeps each hint that has been on show.
type pupil struct {
	gui.Canvas
	coach   coach
	camera  picture.Camera
	trouble player.Trouble
	seen    []string
}

func newPupil() *pupil {
	return &pupil{Canvas: gui.Canvas{Now: time.Now()}, camera: picture.Fit(picture.Rect{W: rules.DefaultWidth, H: rules.Height}, rules.Vec{X: rules.DefaultWidth, Y: rules.Height})}
}

func (p *pupil) play(d time.Duration, in player.Input, f player.Frame) {
	for range d / guitest.FrameTime {
		p.Begin(p.Now.Add(guitest.FrameTime), p.camera.Area, 1)
		p.coach.update(guitest.FrameTime, moment{in, &f, p.trouble, true})
		p.coach.draw(&p.Canvas, p.camera, &f.Snapshot)
		if len(p.Labels) > 0 && !slices.Contains(p.seen, p.Labels[0].Text) {
			p.seen = append(p.seen, p.Labels[0].Text)
		}
	}
}

func TestAHintGoesOnceItIsFollowed(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.Reads(hints[0].keys)
	u.Keys(ebiten.KeyW)
	u.Reads(hints[1].keys)
}

func TestTheCoachGivesUpAfterTwoIgnoredHints(t *testing.T) {
	p := newPupil()
	p.play(time.Second, player.Input{Pour: true}, player.Frame{Mode: player.Predict, Held: 1})
	p.play(time.Minute, player.Input{}, player.Frame{Mode: player.Predict})
	if want := []string{"Press S to switch sync off", "Press N until it says mobile"}; !slices.Equal(p.seen, want) || len(p.Labels) > 0 {
		t.Errorf("the coach said %q, want %q, and now shows %v", p.seen, want, p.Labels)
	}
}

// follow plays a newcomer who takes every hint, in a room with that body in it.
func (p *pupil) follow(kind rules.Kind) {
	in, f := player.Input{}, player.Frame{Mode: player.Predict}
	f.Bodies, f.Hands = []rules.Body{{ID: 1, Def: kind.Def()}}, make([]rules.Hand, 1)
	for _, step := range []func(){
		func() {},
		func() { in.Pour = true },
		func() { f.Held = 1 },
		func() { f.Held, f.Mode = 0, player.Off },
		func() { f.ErrorPx = 100 },
		func() { f.Mode = player.Predict },
		func() { f.Stats.RTT, p.trouble = 100*time.Millisecond, player.Latency },
		func() { f.Held, f.Mode = 1, player.Smooth },
		func() { f.Mode = player.Predict },
		func() { f.Hands = make([]rules.Hand, 2) },
		func() { f.Kept = true },
		func() { in.HandOver = true },
	} {
		step()
		p.play(time.Second, in, f)
	}
}

func TestFollowingEachHintBringsUpTheNext(t *testing.T) {
	for _, kind := range []rules.Kind{rules.KindCrate, rules.KindBox} {
		p := newPupil()
		p.follow(kind)
		crate := strings.Contains(strings.Join(p.seen, " "), "crate")
		if len(p.seen) != len(hints) || len(p.Labels) > 0 || crate != (kind == rules.KindCrate) {
			t.Errorf("with a %v, the coach said %q, and now shows %v", kind, p.seen, p.Labels)
		}
	}
}

func TestLagIsMentionedOnlyWhileThereIsSome(t *testing.T) {
	const trails = "trails your hand"
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	coach := &u.Screen.(*play).coach
	coach.step = slices.IndexFunc(hints[:], func(h hint) bool { return strings.Contains(h.detail, trails) })
	coach.done[coach.step-1] = true
	u.Screen.(*play).game.Session.Net = simnet.Awful.Conditions()
	u.Keys(ebiten.KeyDigit3)
	u.Reads("It " + trails)
	u.Reads("box " + trails)
	u.Keys(ebiten.KeyN)
	u.Await("neither the hint nor the header says so", func() bool { return u.Sees("net: perfect") && !u.Sees(trails) })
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
