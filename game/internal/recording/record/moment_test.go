package record

import (
	"bytes"
	"encoding/csv"
	"image/color"
	"image/gif"
	"image/png"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func sample(t *testing.T) *replay.File {
	t.Helper()
	f, err := replay.Open("../replay/testdata/player-v1.boxfall")
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

func table(t *testing.T, dir, name string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(read(t, dir, name))).ReadAll()
	check(t, err)
	return rows
}

func TestAPartIsTheSameGameAsTheWhole(t *testing.T) {
	live, saved := small(rules.Sandbox, 4*time.Second), small(rules.Sandbox, 4*time.Second)
	saved.From, saved.Modes = sample(t), append(saved.Modes, replay.Recorded)
	for _, o := range []Options{live, saved} {
		whole, s := record(t, o)
		o.Start, o.Duration = 2500*time.Millisecond, time.Second
		part, _ := record(t, o)
		got, want := table(t, part, divergenceFile)[1:], table(t, whole, divergenceFile)[1+rules.Ticks(o.Start):]
		for i := range got {
			if !slices.Equal(got[i], want[i]) {
				t.Fatalf("%s: the part has %v, and the whole %v", o.subject(), got[i], want[i])
			}
		}
		if s.Modes[off].ErrorPx.Max < 1 {
			t.Errorf("%s: sync off did not drift, so there was nothing to compare", o.subject())
		}
	}
}

func TestWhatWasRecordedIsMeasuredLikeAMode(t *testing.T) {
	o := small(rules.Sandbox, 5*time.Second)
	o.From, o.Modes = sample(t), []replay.Source{replay.Recorded}
	_, s := record(t, o)
	// The sample's player predicted over wifi.
	r := s.Modes[replay.Recorded]
	if r.ErrorPx.Max == 0 || r.ErrorPx.Median > 1 || r.GrabResponseMs == nil || *r.GrabResponseMs > 60 || r.KbitPerS != nil {
		t.Errorf("got %+v", r)
	}
}

func TestTwoNetworksAreCompared(t *testing.T) {
	o := small(rules.Sandbox, 3*time.Second)
	o.Modes, o.Formats = []replay.Source{smooth}, []film.Format{film.PNG}
	o.Networks = append(o.Networks, replay.Network{Conditions: simnet.Awful.Conditions(), Datagram: true})
	dir, s := record(t, o)
	if near, far := s.Modes[smooth].DelayMs, s.Versus.Modes[smooth].DelayMs; far < near+80 || !s.ServersDiffer {
		t.Errorf("%v ms beside %v, and the servers differ: %v", near, far, s.ServersDiffer)
	}
	if rows := table(t, dir, tableFile); len(rows) != 3 || !slices.Equal(rows[2][:6], []string{"awful", "datagram", "250", "60", "0.05", "smooth"}) {
		t.Errorf("the table is %q", rows)
	}
	if still, err := png.Decode(bytes.NewReader(read(t, dir, versusModes.file(film.PNG)))); err != nil || still.Bounds().Size() != o.Size {
		t.Errorf("the still: %v", err)
	}

	o.Settings = rules.DefaultSettings(rules.Pour)
	o.Networks[1] = o.Networks[0]
	if _, s := record(t, o); s.ServersDiffer {
		t.Error("two servers with the same game are said to differ")
	}
}

func TestALongReportLinksItsPictures(t *testing.T) {
	o := small(rules.Pour, time.Second)
	o.Modes = []replay.Source{snap}
	for limit, linked := range map[int64]bool{1 << 20: false, 1000: true} {
		o.maxEmbedded = limit
		dir, _ := record(t, o)
		if page := string(read(t, dir, ReportFile)); strings.Contains(page, `src="overlay.gif"`) != linked || strings.Contains(page, "data:image/gif") == linked {
			t.Errorf("with room for %d bytes, linking should be %v", limit, linked)
		}
	}
}

func TestAClipHasTheMarkedPartAtItsSpeed(t *testing.T) {
	clip := Clip{
		File: sample(t), Setup: replay.Setup{Source: off, Seed: replay.DefaultSeed},
		In: 2 * time.Second, Out: 2500 * time.Millisecond, Speed: 0.25, Format: film.GIF,
		Camera: picture.Camera{Area: picture.Rect{X: 10, Y: 60, W: 320, H: 200}, Focus: rules.Vec{X: 640, Y: 500}, Zoom: 0.3},
	}
	export := func() []byte {
		var file bytes.Buffer
		check(t, clip.Export(t.Context(), &file, func(float64) {}))
		return file.Bytes()
	}
	plain := export()
	g, err := gif.DecodeAll(bytes.NewReader(plain))
	check(t, err)
	hundredths := 0
	for _, delay := range g.Delay {
		hundredths += delay
	}
	if hundredths != 200 || g.Config.Width != 320 || g.Config.Height != 200+badgesHeight {
		t.Errorf("%d hundredths of a second at %dx%d", hundredths, g.Config.Width, g.Config.Height)
	}
	if clip.Ghosts = true; bytes.Equal(export(), plain) {
		t.Error("ghosts made no difference")
	}
	if clip.Speed = math.Exp2(-10); clip.Validate() == nil {
		t.Error("a clip of eight minutes was accepted")
	}
}

func TestOneFileHasTheFirstPicture(t *testing.T) {
	o, path := small(rules.Pour, time.Second), filepath.Join(t.TempDir(), "clip.gif")
	dir, _ := record(t, o)
	_, err := RunToFile(t.Context(), path, o)
	check(t, err)
	if !bytes.Equal(read(t, path), read(t, dir, comparison.file(film.GIF))) {
		t.Error("it differs from the report's")
	}
}

// Boxes that fall at half the game's gravity stand for any change to the physics.
func TestAReplayOfOtherPhysicsBlamesNoMessage(t *testing.T) {
	saved, err := replay.Create(t.TempDir(), "other", time.Time{})
	check(t, err)
	for tick := rules.Tick(1); tick <= rules.TickRate; tick++ {
		room := rules.Snapshot{Tick: tick, Room: rules.Room{Scene: rules.Pour, Width: rules.DefaultWidth}}
		for born := rules.Tick(1); born <= tick; born += 7 {
			age := seconds(tick - born)
			pose := rules.Pose{X: 100 + 6*float64(born), Y: 100 + rules.Gravity/4*age*age}
			room.Bodies = append(room.Bodies, rules.Body{ID: rules.ID(born), Def: rules.KindBox.Def(), Born: born, Pose: pose, At: float64(tick)})
		}
		saved.Tick(&room)
	}
	check(t, saved.Close())
	o := small(rules.Pour, 900*time.Millisecond)
	o.From, err = replay.Open(saved.Path())
	check(t, err)
	defer func() { check(t, o.From.Close()) }()
	_, s := record(t, o)
	if d := s.FirstDivergence; d == nil || !d.OtherPhysics || d.Cause != nil {
		t.Errorf("got %v", d)
	}
	if r := s.Modes[lockstep]; r.ErrorPx.Max > 0.2 {
		t.Errorf("lockstep has %+v", r)
	}
}

func TestLockstepsBytesOnAReplayAreThoseOfTheLiveGame(t *testing.T) {
	for _, scene := range []rules.Scene{rules.Pour, rules.Sandbox} {
		o := small(scene, 2*time.Second)
		o.Start, o.Modes = 4*time.Second, []replay.Source{lockstep}
		live, err := newTrial(&o, lockstep, o.Networks[0])
		check(t, err)
		saved, err := replay.Create(t.TempDir(), "late", time.Time{})
		check(t, err)
		_, err = live.Shot(t.Context(), rules.TickRate) // so the file lacks the scene's start
		check(t, err)
		live.AfterTick(func() error { saved.Tick(live.Rig.Server()); return nil })
		check(t, live.runTo(t.Context(), live.to))
		_, err = live.Shot(t.Context(), live.to+rules.TickRate)
		check(t, err)
		check(t, saved.Close())

		o.From, err = replay.Open(saved.Path())
		check(t, err)
		o.Start -= time.Second
		_, s := record(t, o)
		check(t, o.From.Close())
		got, want := s.Modes[lockstep].KbitPerS, *live.result().KbitPerS
		if t.Log(Optional(got), want); got == nil || math.Abs(*got/want-1) > 0.15 {
			t.Errorf("%v: the replay gives %s kbit/s, and the game %v", scene, Optional(got), want)
		}
	}
	o := small(rules.Pour, 2*time.Second)
	file, err := replay.Open("../replay/testdata/pour-v1.boxfall")
	check(t, err)
	defer func() { check(t, file.Close()) }()
	o.From, o.Modes = file, []replay.Source{lockstep}
	if _, s := record(t, o); s.Modes[lockstep].KbitPerS != nil {
		t.Error("a file that does not say who made its boxes gave a figure")
	}
}

func TestTheTimelineAddsToThePicturesAndChangesNoFigure(t *testing.T) {
	o := small(rules.Sandbox, 2*time.Second)
	o.Modes, o.Formats = []replay.Source{smooth, predict}, []film.Format{film.PNG}
	_, plain := record(t, o)
	o.Timeline = true
	dir, s := record(t, o)
	if !reflect.DeepEqual(s, plain) {
		t.Errorf("with it: %+v\nwithout: %+v", s, plain)
	}
	still, err := png.Decode(bytes.NewReader(read(t, dir, overlay.file(film.PNG))))
	check(t, err)
	colours := map[color.Color]bool{}
	for x := range o.Size.X {
		for y := o.Size.Y; y < still.Bounds().Dy()-captionHeight; y++ {
			colours[still.At(x, y)] = true
		}
	}
	if len(colours) < 50 {
		t.Errorf("the picture is %v, with %d colours under the arena", still.Bounds().Size(), len(colours))
	}
}

// A prediction at the end of a file is of a moment that the file does not have.
func TestAnErrorThatCannotBeMeasuredIsNotZero(t *testing.T) {
	o := small(rules.Sandbox, time.Second)
	o.From, o.Modes, o.Networks[0].Conditions = sample(t), []replay.Source{predict}, simnet.Conditions{RTT: 400 * time.Millisecond}
	o.Start = o.From.Length() - o.Duration
	dir, _ := record(t, o)
	rows := table(t, dir, divergenceFile)
	if first, last := rows[1], rows[len(rows)-1]; first[3] == "" || last[2] != "" || last[3] != "" {
		t.Errorf("the table runs from %q to %q", first, last)
	}
}
