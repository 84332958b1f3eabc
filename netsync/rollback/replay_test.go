package rollback

import (
	"bytes"
	"errors"
	"flag"
	"hash/crc32"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/wire"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func recordYard(t testing.TB, seconds float64) (*room, []byte) {
	var file bytes.Buffer
	r := newRoom(t, yardGame, ServerConfig{Seed: 9, Record: &file})
	a, b := r.join(Smooth, distant), r.join(Smooth, distant)
	r.play(seconds, seeded(1), a, b)
	r.server.Close("done")
	return r, file.Bytes()
}

func TestAReplayShowsEveryTickInAnyOrder(t *testing.T) {
	r, file := recordYard(t, 21.5)
	replay, err := yardGame.OpenReplay(bytes.NewReader(file), int64(len(file)))
	if err != nil || replay.End() != r.server.Tick() {
		t.Fatal(err, replay.End())
	}
	s := simulation{room: r}
	for _, tick := range []netsync.Tick{1, 2, 3, replay.End(), 600, 601, 599, 1201, 1200, 45} {
		f, err := replay.Seek(tick)
		if err != nil {
			t.Fatal(err)
		}
		if s.compare(f, r.truth[tick], 0); s.failure != "" || f.Tick != tick || len(f.news) != len(r.truth[tick].news) {
			t.Fatalf("tick %d: %s", tick, s.failure)
		}
	}
}

func TestAReplaySaysWhyItCannotBePlayed(t *testing.T) {
	_, file := recordYard(t, 3)
	seekEnd := func(g *gameCore[yard, part, control], file []byte) (netsync.Tick, error) {
		replay, err := g.OpenReplay(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return 0, err
		}
		_, err = replay.Seek(replay.End())
		return replay.End(), err
	}
	changed, faster := yardRules(), yardRules()
	changed.Step = func(w *yardWorld, inputs []Input[control]) {
		if stepYard(w, inputs); w.Tick == 100 {
			w.State.Rounds++
		}
	}
	faster.TickRate = 120
	for want, rules := range map[string]Rules[yard, part, control]{"tick 100 comes out differently": changed, "120 ticks a second": faster} {
		if _, err := seekEnd(define(rules), file); !errors.Is(err, ErrOtherBuild) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, at := range map[string]int{"not a replay": 0, "version 2": len(replayMagic), "damaged": len(file) - 1} {
		damaged := bytes.Clone(file)
		damaged[at]++
		if _, err := seekEnd(yardGame, damaged); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if end, err := seekEnd(yardGame, file[:len(file)-1]); end != 120 || err != nil {
		t.Errorf("a file that is cut short ends at %d, with %v", end, err)
	}
}

func TestAReplayWhoseTurnsStartAgainIsDamaged(t *testing.T) {
	_, file := recordYard(t, 0)
	forged := bytes.NewBuffer(file)
	r := recorder[control]{to: forged, tick: 1}
	for _, head := range []int{1000<<opBits + opStart, maxQueue<<opBits | opSame, opStart, 1<<opBits | opSame} {
		_ = r.write(recordTurns, wire.AppendUint(nil, head))
	}
	replay, err := yardGame.OpenReplay(bytes.NewReader(forged.Bytes()), int64(forged.Len()))
	if err == nil {
		_, err = replay.Seek(1)
	}
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

// A game with no physics: each player walks along a line.
type (
	line struct {
		X [2]float64 `net:"lerp"`
	}
	pace struct{ Step int8 }
)

var lineGame = Define(Rules[line, struct{}, pace]{Step: func(w *World[line, struct{}], inputs []Input[pace]) {
	for _, in := range inputs {
		w.State.X[in.Seat%2] += float64(in.Value.Step)
	}
}})

// walkLine has a rival set off after three seconds, and returns where a player sees them.
func walkLine(t *testing.T, config ServerConfig, tuning Tuning) (seen []float64) {
	server, err := lineGame.NewServer(line{}, config)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close("done")
	network := simnet.New(1)
	var clients [2]*Client[line, struct{}, pace]
	for i := range clients {
		path := network.Stream(simnet.Conditions{RTT: time.Duration(200+10*i) * time.Millisecond})
		server.Accept(path.Server())
		clients[i] = lineGame.NewClient(ClientConfig{})
		clients[i].Tuning = tuning
		clients[i].Connect(path.Client(), "")
	}
	for frame := range 500 { // at 100 a second, so between ticks
		network.Advance(10 * time.Millisecond)
		server.Update(network.Now())
		f, err := clients[0].Update(network.Now(), pace{})
		if _, other := clients[1].Update(network.Now(), pace{int8(5 * (frame / 300))}); err != nil || other != nil {
			t.Fatal(err, other)
		}
		seen = append(seen, f.State.X[1])
	}
	return seen
}

func TestAGameWithNoPhysicsIsInterpolatedAndEased(t *testing.T) {
	for _, tuning := range []Tuning{{Mode: Predict}, {Mode: Lockstep}, {Mode: Smooth}, {NoEasing: true}} {
		seen, jump := walkLine(t, ServerConfig{}, tuning), 0.0
		for i := 1; i < len(seen); i++ {
			move := seen[i] - seen[i-1]
			if jump = max(jump, move); i > 450 && (move < 2.5 || move > 3.5) {
				t.Fatalf("%+v: frame %d moved %g, not 3", tuning, i, move)
			}
		}
		if jump > 25 != tuning.NoEasing {
			t.Errorf("%+v: the largest move was %g", tuning, jump)
		}
	}
}

var writeSample = flag.Bool("write-sample", false, "write a sample replay of the present version")

func TestAReplayOfVersion1Opens(t *testing.T) {
	const name = "testdata/replay-v1.bin"
	if *writeSample {
		var file bytes.Buffer
		walkLine(t, ServerConfig{Record: &file}, Tuning{})
		if err := os.WriteFile(name, file.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	file, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	replay, err := lineGame.OpenReplay(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	if f, err := replay.Seek(replay.End()); err != nil || f.Tick != 300 || f.State.X != [2]float64{0, 555} {
		t.Errorf("got %+v, %v", f, err)
	}
}

func FuzzReplay(f *testing.F) {
	_, file := recordYard(f, 1.2)
	f.Add(file, int64(65))
	f.Fuzz(func(t *testing.T, file []byte, tick int64) {
		replay, err := yardGame.OpenReplay(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		// Otherwise the fuzzer would get no change past a record's CRC.
		records := replay.core.(*replayCore[yard, part, control]).records
		for i, record := range records {
			records[i].sum = crc32.ChecksumIEEE(file[record.offset:][:record.length])
		}
		if frame, err := replay.Seek(netsync.Tick(tick)); err == nil && frame.Tick != netsync.Tick(tick) {
			t.Errorf("asked for tick %d, and got %d", tick, frame.Tick)
		}
	})
}
