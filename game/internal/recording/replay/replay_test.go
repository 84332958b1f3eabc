package replay

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var keep = flag.String("keep", "", "a `folder` in which to keep the recordings that the tests make")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A game is a sandbox that two players have played, with both of its
// recordings, and what they ought to hold.
type game struct {
	byServer, byPlayer string
	states             []rules.Snapshot
	frames             []player.Frame
	inputs             []player.Input
	times              []time.Duration // of the frames
}

func play(t testing.TB, script bot.Play, d time.Duration) *game {
	t.Helper()
	g, dir := new(game), *keep
	if dir == "" {
		dir = t.TempDir()
	}
	server, err := Create(dir, script.Name+" server", time.Time{})
	check(t, err)
	window, err := Create(dir, script.Name+" player", time.Time{})
	check(t, err)
	g.byServer, g.byPlayer = server.Path(), window.Path()

	r, err := rig.New(rig.Config{Seed: 1, World: world.Config{
		Settings: rules.DefaultSettings(rules.Sandbox),
		Saved:    rules.SavedRoom{Builds: map[string]rules.Build{rules.NoScene: {Blocks: []rules.Block{{Cell: rules.Cell{X: 3, Y: 4}, Health: 2}}}}},
	}})
	check(t, err)
	client := func(name string, c player.Config) *rig.Client {
		c.Hello.Name, c.Mode = name, player.Predict
		return r.Join(rig.ClientConfig{Player: c, Net: simnet.WiFi.Conditions(), Every: 2})
	}
	lead := client("Zoë", player.Config{OnSnapshot: func(s *rules.Snapshot) { window.Received(r.Now(), s) }})
	rival := client("<Rival>", player.Config{})
	r.Start()

	start := r.Now()
	leads, rivals := bot.NewScript(script.Lead...), bot.NewScript(script.Rival...)
	rival.Input = func(now time.Time, f *player.Frame) player.Input { return rivals.Next(now.Sub(start), f) }
	lead.Input = func(now time.Time, f *player.Frame) player.Input {
		g.inputs = append(g.inputs, leads.Next(now.Sub(start), f))
		return g.inputs[len(g.inputs)-1]
	}
	lead.OnFrame = func(f *player.Frame) {
		window.Played(r.Now(), g.inputs[len(g.inputs)-1], f)
		g.frames, g.times = append(g.frames, player.Frame{}), append(g.times, window.since(r.Now()))
		shot.CopyFrame(&g.frames[len(g.frames)-1], f)
	}
	for range rules.Ticks(d) {
		r.Step()
		server.Tick(r.Server())
		g.states = append(g.states, rules.Snapshot{})
		g.states[len(g.states)-1].CopyFrom(r.Server())
		// Virtual time would outrun the recorders, and they would skip frames.
		for len(server.queue)+len(window.queue) > maxBacklog/2 {
			time.Sleep(time.Millisecond)
		}
	}
	check(t, errors.Join(server.Close(), window.Close()))
	return g
}

func open(t testing.TB, path string) *File {
	t.Helper()
	f, err := Open(path)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

func playback(t testing.TB, path string) *Playback {
	t.Helper()
	p := NewPlayback(open(t, path))
	t.Cleanup(p.Close)
	return p
}

// recordedInput returns what the player who made the recording was doing.
func recordedInput(p *Playback) (in player.Input) {
	p.cursor.Seek(max(p.position, p.file.firstDrawn))
	input(p.cursor.Record(inputTrack), &in, true)
	return in
}

// near compares values field by field, and numbers to the precision of a file.
// So a field that the game gains, and the file lacks, fails the tests.
func near(a, b reflect.Value, path string) (differs string) {
	switch a.Kind() {
	case reflect.Float64:
		if math.Abs(a.Float()-b.Float()) > lengthUnit {
			return path
		}
	case reflect.Struct:
		for i := 0; i < a.NumField() && differs == ""; i++ {
			differs = near(a.Field(i), b.Field(i), path+"."+a.Type().Field(i).Name)
		}
	case reflect.Slice:
		if a.Len() != b.Len() {
			return path
		}
		for i := 0; i < a.Len() && differs == ""; i++ {
			differs = near(a.Index(i), b.Index(i), path)
		}
	default:
		if !a.Equal(b) {
			return path
		}
	}
	return differs
}

func expectNear[T any](t *testing.T, at time.Duration, got, want T) {
	t.Helper()
	if field := near(reflect.ValueOf(got), reflect.ValueOf(want), ""); field != "" {
		t.Fatalf("at %v, %s differs:\ngot  %+v\nwant %+v", at, field, got, want)
	}
}

// withoutMotion clears what a file leaves out on purpose.
func withoutMotion(bodies []rules.Body) {
	for i := range bodies {
		if !bodies[i].OwnerSimulated {
			bodies[i].Motion = rules.Motion{}
		}
	}
}

func TestWhatWasRecordedPlaysBackInAnyOrder(t *testing.T) {
	g := play(t, bot.Tour, 6*time.Second)
	p := playback(t, g.byServer)
	for tick, want := range slices.Backward(g.states) {
		if tick%7 == 0 {
			p.Seek(rules.Duration(rules.Tick(tick)))
			withoutMotion(want.Bodies)
			expectNear(t, p.Position(), p.Frame().Snapshot, want)
		}
	}
	p = playback(t, g.byPlayer)
	for i, want := range g.frames {
		p.Seek(g.times[i])
		var got player.Frame
		p.file.frame(p.cursor, p.Position(), &got)
		if got.Stats.RTT != want.Stats.RTT.Truncate(100*time.Microsecond) {
			t.Fatalf("the round trip is %v, want %v", got.Stats.RTT, want.Stats.RTT)
		}
		withoutMotion(want.Bodies)
		withoutMotion(want.Ghosts)
		got.ErrorAge = want.ErrorAge // playing works out each frame's own error
		got.Stats = want.Stats       // of which the totals are left out
		expectNear(t, p.Position(), got, want)
		expectNear(t, p.Position(), recordedInput(p), g.inputs[i])
	}
}

// A file has a mode's number, so those must never change.
func TestTheModesKeepTheirCodes(t *testing.T) {
	if got := player.ModeNames(" "); !strings.HasPrefix(got, "off snap smooth predict lockstep") {
		t.Errorf("the codes are those of %s", got)
	}
}

func TestAFileCutShortPlaysUpToTheCutWithAWarning(t *testing.T) {
	g := play(t, bot.Drag, 4*time.Second)
	if warning := open(t, g.byServer).Warning(); warning != "" {
		t.Errorf("a whole file has the warning %q", warning)
	}
	whole, err := os.ReadFile(g.byServer)
	check(t, err)
	cut := filepath.Join(t.TempDir(), "cut")
	check(t, os.WriteFile(cut, whole[:len(whole)-100], 0o600))
	p := playback(t, cut)
	p.Advance(time.Hour)
	if last := g.states[3*rules.TickRate-1].Tick; p.Frame().Tick != last || !strings.Contains(p.file.Warning(), "up to 3s") {
		t.Errorf("it ends on tick %d, not %d, with the warning %q", p.Frame().Tick, last, p.file.Warning())
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	good, err := os.ReadFile("testdata/player-v1.boxfall")
	check(t, err)
	change := func(i int) []byte { b := bytes.Clone(good); b[i]++; return b }
	for want, contents := range map[string][]byte{
		"not a Boxfall replay": []byte("GIF89a and so on, at some length"),
		"it is empty":          nil,
		"newer Boxfall":        change(16),
		"damaged at byte":      change(len(good) / 2),
		"before its first":     good[:60],
	} {
		path := filepath.Join(t.TempDir(), "bad")
		check(t, os.WriteFile(path, contents, 0o600))
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
	if _, err := Open(t.TempDir()); err == nil || !strings.Contains(err.Error(), "not a file") {
		t.Errorf("a folder: got %v", err)
	}
}

// A disk takes writes only while its gate is open, and fails once it is full.
type disk struct {
	bytes.Buffer
	gate chan struct{}
	room int
}

var errFull = errors.New("no space left")

func (d *disk) Write(b []byte) (int, error) {
	if <-d.gate; d.Len()+len(b) > d.room {
		return 0, errFull
	}
	return d.Buffer.Write(b)
}

func (*disk) Close() error { return nil }

func load(contents []byte) (*File, error) {
	f := &File{closer: io.NopCloser(nil)}
	return f, f.load(bytes.NewReader(contents), int64(len(contents)))
}

func TestAStalledDiskCostsFramesAndNeverATick(t *testing.T) {
	d := &disk{gate: make(chan struct{}), room: math.MaxInt}
	r := newRecorder(d, "stalled", d.Close)
	for tick := range rules.Tick(3 * maxBacklog) {
		r.Tick(&rules.Snapshot{Tick: tick}) // would hang if it waited
	}
	close(d.gate)
	if err := r.Close(); err == nil || !strings.Contains(err.Error(), "2048 frames are missing") {
		t.Errorf("got %v", err)
	}
	if f, err := load(d.Bytes()); err != nil || f.Length() != rules.Duration(maxBacklog-1) {
		t.Errorf("the file does not hold the backlog: %v", err)
	}
}

func TestAFullDiskIsReportedAndWhatFitsPlays(t *testing.T) {
	d := &disk{gate: make(chan struct{}), room: 400}
	close(d.gate)
	r := newRecorder(d, "full", d.Close)
	for tick := range rules.Tick(maxBacklog) {
		r.Tick(&rules.Snapshot{Tick: tick})
	}
	if err := r.Close(); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
	if f, err := load(d.Bytes()); err != nil || f.Warning() == "" {
		t.Errorf("got %v, or no warning", err)
	}
}

func TestAnyLabelMakesANewFileInTheFolder(t *testing.T) {
	dir, paths := t.TempDir(), map[string]bool{}
	for _, label := range []string{"main", "main", "../../up", "", "部屋", strings.Repeat("𐐀", 200)} {
		r, err := Create(dir, label, time.Time{})
		check(t, err)
		check(t, r.Close())
		if paths[r.Path()] || filepath.Dir(r.Path()) != dir {
			t.Errorf("%q is recorded in %s", label, r.Path())
		}
		paths[r.Path()] = true
	}
}

// BenchmarkTick is what recording adds to a tick of a room with 1,000 boxes.
func BenchmarkTick(b *testing.B) {
	room := rules.Snapshot{Bodies: make([]rules.Body, 1000)}
	r := &Recorder{queue: make(chan *entry, 1)}
	r.spare.New = func() any { return new(entry) }
	b.ReportAllocs()
	for b.Loop() {
		r.Tick(&room)
		r.rows.Store(0)
		r.spare.Put(<-r.queue)
	}
}

// FuzzFile fills a file's tables with anything, behind true checksums, and
// plays it in every way. Package tape fuzzes the bytes around them.
func FuzzFile(f *testing.F) {
	f.Add([]byte{0, 1, 1, 0, 90, 0, 1, 1, 1, 90, 0, 2, 1, 4, 1, 0, 2, 1, 2, 1, 0, 3, 1, 0, 1, 0, 3, 1, 1, 1, 255, 0, 0, 0, 9, 0, 1, 1, 4, 4, 255, 3, 0, 0, 9})
	for seed := range uint64(10) {
		random, edits := rand.New(rand.NewPCG(seed, 0)), []byte{}
		for i := range 120 {
			if i%20 == 19 {
				edits = append(edits, 255, 0, 0, 0, byte(random.UintN(60)))
			}
			edits = append(edits, 0, byte(random.UintN(7)), byte(random.UintN(4)), byte(random.UintN(5*tape.MaxColumns)), byte(random.UintN(8)-1))
		}
		f.Add(edits)
	}
	f.Fuzz(func(t *testing.T, edits []byte) {
		var contents bytes.Buffer
		w := tape.NewWriter(&contents)
		var tracks [displayTrack + 1]tape.Record
		var at time.Duration
		for e := range slices.Chunk(edits[:len(edits)/5*5], 5) {
			if e[0] == 255 {
				track := tape.Track(int(e[1]) % len(tracks))
				w.Append(track, at, func(r *tape.Record) {
					for i, table := range tracks[track] {
						r[i] = slices.Clone(table)
					}
				})
				at += time.Duration(e[4]) * time.Millisecond
				continue
			}
			table := &tracks[int(e[0])%len(tracks)][e[1]%(jointTable+1)]
			for len(*table) <= int(e[2]%4) {
				*table = append(*table, tape.Row{ID: uint64(len(*table) + 1)})
			}
			(*table)[e[2]%4].Cols[e[3]%tape.MaxColumns] = int64(int8(e[4])) << (e[3] / tape.MaxColumns * 6)
		}
		check(t, w.Close())
		file, err := load(contents.Bytes())
		if err != nil {
			return
		}
		var frame player.Frame
		if file.frame(file.tape.Cursor(), at, &frame); len(frame.Shown) != len(frame.Bodies) {
			t.Errorf("%d bodies, of which %d are shown", len(frame.Bodies), len(frame.Shown))
		}
		for _, source := range []Source{Source(player.Off), Source(player.Predict), Source(player.Lockstep), Recorded} {
			if game, err := file.Play(Setup{Source: source, Network: file.Network()}, 0); err == nil {
				_, _ = game.Shot(t.Context(), rules.Ticks(min(at, time.Second)+200*time.Millisecond)) // it may fail, but not panic
			}
		}
	})
}
