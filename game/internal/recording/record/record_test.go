package record

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const (
	off      = replay.Source(player.Off)
	snap     = replay.Source(player.Snap)
	smooth   = replay.Source(player.Smooth)
	predict  = replay.Source(player.Predict)
	lockstep = replay.Source(player.Lockstep)
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// small returns options that paint little.
func small(scene rules.Scene, d time.Duration) Options {
	o := DefaultOptions()
	o.Settings, o.Duration, o.Size, o.FPS = rules.DefaultSettings(scene), d, minSize, 2
	return o
}

func record(t testing.TB, o Options) (dir string, s *Summary) {
	t.Helper()
	dir = t.TempDir()
	s, err := Run(t.Context(), dir, o)
	check(t, err)
	return dir, s
}

func read(t testing.TB, path ...string) []byte {
	t.Helper()
	b, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return b
}

func TestTheDefaultRecording(t *testing.T) {
	o := DefaultOptions()
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		o.FPS = 2 // the detector takes minutes over every pixel of every frame
	}
	dir, s := record(t, o)

	t.Run("sync holds and its absence does not", func(t *testing.T) {
		for mode, r := range s.Modes {
			if p99 := r.ErrorPx.P99; mode == off && p99 < rules.BoxSize || mode != off && p99 >= 1 || mode != predict && r.DelayMs < 10 || *r.KbitPerS <= 0 {
				t.Errorf("%v: %+v", mode, r)
			}
		}
	})
	t.Run("the GIFs are small and at true speed", func(t *testing.T) {
		for _, name := range []string{comparison.file(film.GIF), overlay.file(film.GIF), allModes.file(film.GIF)} {
			file := read(t, dir, name)
			g, err := gif.DecodeAll(bytes.NewReader(file))
			check(t, err)
			hundredths := 0
			for _, delay := range g.Delay {
				hundredths += delay
			}
			if hundredths != 1000 || len(file) >= 3e6 || g.Config.Width != o.Size.X {
				t.Errorf("%s: %d hundredths of a second, %d bytes, %d wide", name, hundredths, len(file), g.Config.Width)
			}
		}
	})
	t.Run("the table agrees with the summary", func(t *testing.T) {
		rows, err := csv.NewReader(bytes.NewReader(read(t, dir, divergenceFile))).ReadAll()
		check(t, err)
		if len(rows) != 1+10*rules.TickRate || rows[0][3] != "off_max_px" {
			t.Fatalf("%d rows under %q", len(rows), rows[0])
		}
		largest, first := 0.0, ""
		for _, row := range rows[1:] {
			px, err := strconv.ParseFloat(row[3], 64)
			check(t, err)
			if largest = max(largest, px); px > rules.Quantum && first == "" {
				first = row[0]
			}
		}
		if d := s.FirstDivergence; largest != s.Modes[off].ErrorPx.Max || d == nil || first != strconv.Itoa(int(d.Tick)) {
			t.Errorf("the table has at most %v px and diverges on tick %s; the summary is %+v, %v", largest, first, s.Modes[off], d)
		}
	})
	t.Run("the story leads from the cause to the largest error", func(t *testing.T) {
		d := s.FirstDivergence
		if d.TimeS != seconds(d.Tick) || len(d.Growth) != 2 || math.Abs(d.Growth[1].ErrorPx-s.Modes[off].ErrorPx.Max) > 0.001 {
			t.Errorf("got %#v", d)
		}
		if closeUps := bytes.Count(read(t, dir, ReportFile), []byte("data:image/png")); closeUps != 3 {
			t.Errorf("the report has %d close-ups", closeUps)
		}
	})
	t.Run("the summary is as returned", func(t *testing.T) {
		var saved Summary
		check(t, json.Unmarshal(read(t, dir, summaryFile), &saved))
		if !reflect.DeepEqual(&saved, s) {
			t.Errorf("got %+v, want %+v", saved, s)
		}
	})
}

func TestTheComparisonShowsClientsThatMatchOnTheLeftOnly(t *testing.T) {
	o := small(rules.Pour, 5*time.Second)
	o.Size = DefaultOptions().Size
	dir, _ := record(t, o)
	g, err := gif.DecodeAll(bytes.NewReader(read(t, dir, comparison.file(film.GIF))))
	check(t, err)
	screen := image.NewRGBA(image.Rectangle{Max: o.Size})
	for _, patch := range g.Image {
		draw.Draw(screen, patch.Rect, patch, patch.Rect.Min, draw.Over)
	}
	// The lowest boxes of a server's panel, against those of the client below it.
	pitch := (o.Size.Y - headingHeight - captionHeight + gutter) / 2
	unlike := func(left int) (pixels int) {
		for y := headingHeight + pitch - 50; y < headingHeight+pitch; y++ {
			for x := left; x < left+o.Size.X/2; x++ {
				a, b := screen.RGBAAt(x, y), screen.RGBAAt(x, y+pitch)
				if math.Abs(float64(a.R)-float64(b.R))+math.Abs(float64(a.G)-float64(b.G)) > 100 {
					pixels++
				}
			}
		}
		return pixels
	}
	if left, right := unlike(0), unlike(o.Size.X/2); right < 1000 || right < 3*left {
		t.Errorf("%d pixels differ on the left and %d on the right", left, right)
	}
}

func TestAPerfectNetworkNeverDiverges(t *testing.T) {
	for _, scene := range []rules.Scene{rules.Pour, rules.Sandbox} {
		o := small(scene, 10*time.Second)
		o.Networks[0].Conditions, o.Modes = simnet.Conditions{}, []replay.Source{off}
		if _, s := record(t, o); s.Modes[off].ErrorPx.Max != 0 || s.FirstDivergence != nil {
			t.Errorf("%v: %+v, %v", scene, s.Modes[off], s.FirstDivergence)
		}
	}
}

func TestTheSameOptionsGiveTheSameBytes(t *testing.T) {
	o := small(rules.Sandbox, 3*time.Second)
	first, _ := record(t, o)
	second, _ := record(t, o)
	o.Settings.Seed++
	other, _ := record(t, o)
	for _, name := range []string{comparison.file(film.GIF), overlay.file(film.GIF), allModes.file(film.GIF), divergenceFile, summaryFile, ReportFile} {
		if !bytes.Equal(read(t, first, name), read(t, second, name)) {
			t.Errorf("%s differs between two runs", name)
		}
		if bytes.Equal(read(t, first, name), read(t, other, name)) {
			t.Errorf("%s is the same for another seed", name)
		}
	}
}

func TestInEverySceneOnlyPredictionAnswersAGrabBeforeTheServer(t *testing.T) {
	yard, _, err := tiled.Load("../../rules/tiled/testdata/yard.tmx")
	check(t, err)
	for _, scene := range []rules.Scene{rules.Sandbox, rules.Pour, rules.Empty, rules.Bridge, rules.Custom} {
		o := small(scene, 3*time.Second)
		o.Settings.Map, o.Modes, o.Networks[0].Conditions = yard, []replay.Source{off, smooth, predict}, simnet.Conditions{RTT: 200 * time.Millisecond}
		s, err := RunToFile(t.Context(), filepath.Join(t.TempDir(), "a.gif"), o)
		check(t, err)
		for mode, r := range s.Modes {
			if r.GrabResponseMs == nil || r.GrabApart != (scene == rules.Pour) {
				t.Errorf("in %v, %v grabbed nothing, or not in the game shown: %+v", scene, mode, r)
			} else if ms := *r.GrabResponseMs; mode == predict && ms > 35 || mode != predict && ms < 190 {
				t.Errorf("in %v, %v answers in %v ms", scene, mode, ms)
			}
		}
	}
}

// The network is perfect but for one spawn, so the right answer is known.
func TestTheCauseOfADivergenceIsTheMessageThatWasHeldUp(t *testing.T) {
	const late, interval = 3, rules.TickRate / 4
	for nth := rules.Tick(1); nth < 12; nth += 2 {
		o := small(rules.Pour, 5*time.Second)
		trial, err := newTrial(&o, off, replay.Network{})
		check(t, err)
		check(t, trial.runTo(t.Context(), nth*interval-1))
		trial.Client.Path.Set(simnet.Conditions{RTT: 2 * (rules.Duration(late) - time.Millisecond)})
		check(t, trial.runTo(t.Context(), nth*interval))
		trial.Client.Path.Set(simnet.Conditions{})
		bodies := trial.Rig.Server().Bodies
		opening := trial.Rig.Server().Tick - trial.Tick
		box, born := len(bodies), bodies[len(bodies)-1].Born-opening // none has gone yet
		check(t, trial.runTo(t.Context(), o.ticks()-1))

		d := trial.diagnosis.divergence(opening)
		if d == nil || d.Cause == nil || d.Tick < born {
			t.Fatalf("spawn %d: got %v", nth, d)
		}
		c := *d.Cause
		blamed := c.Body == box && c.TicksOff == late && c.Sent == born
		if mirrored := c.Beside == box && c.TicksOff == -late; c.Message != "spawn" || !blamed && !mirrored {
			t.Errorf("box %d was %d ticks late, but: %v", box, late, d)
		}
	}
}

func TestASweepShowsStallsBesideDatagramLoss(t *testing.T) {
	o := small(rules.Pour, 3*time.Second)
	o.Networks[0].Conditions, o.Modes, o.Sweep = simnet.Mobile.Conditions(), []replay.Source{snap}, true
	var progress float64
	o.Progress = func(done float64) { progress = done }
	dir, s := record(t, o)
	loss := s.Sweep.Loss
	stream, datagram := loss[len(loss)-2], loss[len(loss)-1]
	if stream.Network.Loss != datagram.Network.Loss || datagram.Network.Link != "datagram" ||
		stream.Modes[snap].DelayMs < 1.3*datagram.Modes[snap].DelayMs {
		t.Errorf("got %+v beside %+v", stream, datagram)
	}
	if !bytes.Contains(read(t, dir, ReportFile), []byte("Over other networks")) || progress != 1 {
		t.Errorf("the report lacks the sweep, or progress ended at %v", progress)
	}
}

func TestASweepsRowIsWhatThatNetworkGivesAlone(t *testing.T) {
	o := small(rules.Sandbox, 2*time.Second)
	o.Networks[0].Conditions, o.Modes, o.Sweep = simnet.Mobile.Conditions(), []replay.Source{predict}, true
	_, swept := record(t, o)
	for _, network := range []replay.Network{{Conditions: simnet.WiFi.Conditions()}, {Conditions: simnet.Awful.Conditions(), Datagram: true}} {
		o.Networks[0], o.Sweep = network, false
		_, alone := record(t, o)
		if !slices.ContainsFunc(swept.Sweep.Presets, func(c Comparison) bool { return reflect.DeepEqual(c, alone.Comparison) }) {
			t.Errorf("no row of the sweep is %+v", alone.Comparison)
		}
		if r := alone.Modes[predict]; r.GrabApart {
			t.Errorf("on %s the hand grabbed nothing", network.Name())
		}
	}
}

func TestAPicturesFigureIsThatOfItsOwnFrame(t *testing.T) {
	o := small(rules.Sandbox, 4*time.Second)
	trial, err := newTrial(&o, predict, replay.Network{Conditions: simnet.Mobile.Conditions()})
	check(t, err)
	var badges []float64
	for tick := range o.ticks() {
		check(t, trial.runTo(t.Context(), tick))
		s, furthest := trial.shot, 0.0
		for _, ghost := range s.Frame.Ghosts {
			furthest = max(furthest, s.Frame.Body(ghost.ID).Pose.Pos().Sub(ghost.Pose.Pos()).Len())
		}
		if badges = append(badges, s.Frame.ErrorPx); furthest != s.Frame.ErrorPx {
			t.Fatalf("tick %d: a body is %v px from its outline, under a badge of %v", tick, furthest, s.Frame.ErrorPx)
		}
	}
	check(t, trial.finish(t.Context()))
	if !slices.EqualFunc(badges, trial.errors, func(px float64, e tickError) bool { return px == e.largest }) || slices.Max(badges) < 10 {
		t.Errorf("the badges, of up to %v px, are not the table's figures", slices.Max(badges))
	}
}

func TestASavedGameIsComparedLikeALiveOne(t *testing.T) {
	saved, err := replay.Create(t.TempDir(), "main", time.Time{})
	check(t, err)
	r, err := rig.New(rig.Config{World: world.Config{Settings: rules.DefaultSettings(rules.Pour), OnTick: saved.Tick}})
	check(t, err)
	r.Start()
	r.Run(5 * time.Second)
	check(t, saved.Close())

	o := small(rules.Pour, 4*time.Second)
	o.From, err = replay.Open(saved.Path())
	check(t, err)
	defer func() { check(t, o.From.Close()) }()
	if _, s := record(t, o); s.Modes[off].ErrorPx.P99 < rules.BoxSize || s.Modes[smooth].ErrorPx.P99 >= 1 || s.FirstDivergence.Cause == nil {
		t.Errorf("over wifi: %+v", s)
	}
	o.Networks[0].Conditions = simnet.Conditions{}
	if _, s := record(t, o); s.Modes[off].ErrorPx.Max > 0.01 {
		t.Errorf("over a perfect network: %+v", s.Modes[off])
	}
}

func TestAnInterruptedRunLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o, dir := small(rules.Pour, 4*time.Second), t.TempDir()
	o.Progress = func(done float64) {
		if done > 0.5 {
			cancel()
		}
	}
	_, err := Run(ctx, dir, o)
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) != 0 {
		t.Errorf("got %v, and the folder holds %v", err, left)
	}
}

func TestWrongOptionsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Options){
		"limit is 2m: pick a part with --start and --duration": func(o *Options) { o.Duration = time.Hour },
		"--duration must be at least":                          func(o *Options) { o.Duration = 0 },
		"--start must not be negative":                         func(o *Options) { o.Start = -1 },
		"--start must be at most 1h,":                          func(o *Options) { o.Start = math.MaxInt64 },
		"--fps":                                                func(o *Options) { o.FPS = 60 },
		"--size":                                               func(o *Options) { o.Size.Y = 1e6 },
		"needs a replay":                                       func(o *Options) { o.Modes = []replay.Source{replay.Recorded} },
		"--modes":                                              func(o *Options) { o.Modes = nil },
	} {
		o := DefaultOptions()
		spoil(&o)
		if _, err := Run(t.Context(), t.TempDir(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASummaryOfVersion1Opens(t *testing.T) {
	decoder := json.NewDecoder(bytes.NewReader(read(t, "testdata", "summary-v1.json")))
	decoder.DisallowUnknownFields()
	var s Summary
	check(t, decoder.Decode(&s))
	if s.Version != summaryVersion || len(s.Modes) != 4 || s.FirstDivergence.Cause.Message != "spawn" {
		t.Errorf("got %+v", s)
	}
}

// BenchmarkRecording makes the default recording, and one ten times as long.
// Its peak-MB is the most that the process has held from the system.
func BenchmarkRecording(b *testing.B) {
	for _, d := range []time.Duration{10 * time.Second, 100 * time.Second} {
		b.Run(d.String(), func(b *testing.B) {
			o := DefaultOptions()
			o.Duration = d
			for b.Loop() {
				record(b, o)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
