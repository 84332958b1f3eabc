package rollback

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/wire"
	"github.com/boxfall/boxfall/physics"
)

// A replay is replayMagic, a byte of version, and then records:
//
//	kind    a byte
//	tick    8 bytes: the last that the record has
//	length  4 bytes
//	CRC-32  4 bytes, of the data
//	data
//
// Numbers are little-endian. The first record is the header: the seed, the fingerprint, the
// build's name and the game's signature. A keyframe has a start for the turn reader and a
// snapshot. The other records are turns, as in the input feed, with a checksum on each.
const (
	replayMagic   = "netsync rollback replay\n"
	replayVersion = 1
	recordHead    = 17

	recordHeader, recordKeyframe, recordTurns = 'H', 'K', 'T'

	keyframeEvery = 10 // seconds
)

// A recorder writes a server's replay.
type recorder[I comparable] struct {
	to     io.Writer
	writer turnWriter[I]
	tick   netsync.Tick
}

func (g *gameCore[S, B, I]) newRecorder(to io.Writer, w *World[S, B]) (*recorder[I], error) {
	r := &recorder[I]{to: to, writer: turnWriter[I]{rows: newInputRows[I](g.input)}}
	head := wire.AppendUint(wire.AppendUint([]byte(nil), w.seed), physics.Fingerprint())
	_, err := to.Write(append([]byte(replayMagic), replayVersion))
	if err == nil {
		err = r.write(recordHeader, wire.AppendBytes(wire.AppendBytes(head, buildName()), g.signature()))
	}
	if err == nil {
		err = r.keyframe(g.snapshot(w))
	}
	return r, err
}

func (r *recorder[I]) write(kind byte, data []byte) error {
	record := binary.LittleEndian.AppendUint64([]byte{kind}, uint64(r.tick))
	record = binary.LittleEndian.AppendUint32(record, uint32(len(data)))
	_, err := r.to.Write(append(binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(data)), data...))
	return err
}

func (r *recorder[I]) keyframe(snapshot []byte) error {
	return r.write(recordKeyframe, append(wire.AppendBytes([]byte(nil), r.writer.start(r.tick)), snapshot...))
}

func (r *recorder[I]) flush() error {
	if turns := r.writer.flush(); len(turns) > 0 {
		return r.write(recordTurns, turns)
	}
	return nil
}

func (s *serverCore[S, B, I]) record(t turn[I]) {
	g, r := s.game, s.recorder
	t.checksum, r.tick = g.checksum(&s.summer, s.world), t.tick
	r.writer.write(&t)
	var err error
	if t.tick%g.ticks(1) == 0 {
		err = r.flush()
	}
	if err == nil && t.tick%g.ticks(keyframeEvery) == 0 {
		err = r.keyframe(g.snapshot(s.world))
	}
	if err != nil {
		s.stopRecording(err)
	}
}

func (s *serverCore[S, B, I]) stopRecording(err error) {
	if s.recorder = nil; err != nil {
		s.log.Error("rollback: the replay ends here, and play goes on", "error", err)
	}
}

// ErrOtherBuild is wrapped by the error for a replay that this build cannot reproduce,
// because its rules, its physics or its rounding differ from those that recorded it.
var ErrOtherBuild = errors.New("this build cannot reproduce the replay")

// A replayCore is what is behind a Replay.
type replayCore[S any, B, I comparable] struct {
	game        *gameCore[S, B, I]
	file        io.ReaderAt
	records     []replayRecord
	seed        uint64
	fingerprint uint64
	build       string

	world  *World[S, B] // nil after an error
	turns  turnReader[I]
	next   int // record
	frame  Frame[S, B]
	summer summer
}

type replayRecord struct {
	kind   byte
	tick   netsync.Tick
	offset int64
	length int64
	sum    uint32
}

func (g *gameCore[S, B, I]) OpenReplay(file io.ReaderAt, size int64) (*Replay[S, B, I], error) {
	magic := make([]byte, len(replayMagic)+1)
	if _, err := file.ReadAt(magic, 0); err != nil || !bytes.HasPrefix(magic, []byte(replayMagic)) {
		return nil, errors.New("rollback: this is not a replay of inputs")
	}
	if version := magic[len(replayMagic)]; version != replayVersion {
		return nil, fmt.Errorf("rollback: the replay has version %d, and this build reads version %d: update it", version, replayVersion)
	}
	r := &replayCore[S, B, I]{game: g, file: file}
	var head [recordHead]byte
	for at := int64(len(magic)); at+recordHead <= size; {
		if _, err := file.ReadAt(head[:], at); err != nil {
			return nil, fmt.Errorf("rollback: read the replay: %w", err)
		}
		le := binary.LittleEndian
		record := replayRecord{head[0], netsync.Tick(le.Uint64(head[1:])), at + recordHead, int64(le.Uint32(head[9:])), le.Uint32(head[13:])}
		if at = record.offset + record.length; at <= size {
			r.records = append(r.records, record)
		}
	}
	if len(r.records) < 2 || r.records[0].kind != recordHeader {
		return nil, errors.New("rollback: the replay ends before its first tick")
	}
	data, err := r.read(0)
	if err != nil {
		return nil, fmt.Errorf("rollback: %w", err)
	}
	in := wire.NewReader(data)
	r.seed, r.fingerprint, r.build = in.Uint(), in.Uint(), string(in.Bytes())
	if theirs := string(in.Bytes()); theirs != g.signature() {
		return nil, fmt.Errorf("rollback: %w: %q recorded a game with %s, and this has %s", ErrOtherBuild, r.build, theirs, g.signature())
	}
	return &Replay[S, B, I]{r}, nil
}

func (r *replayCore[S, B, I]) End() netsync.Tick { return r.records[len(r.records)-1].tick }

func (r *replayCore[S, B, I]) read(i int) ([]byte, error) {
	if i >= len(r.records) {
		return nil, errors.New("the replay is damaged: it ends too soon")
	}
	record := r.records[i]
	data := make([]byte, record.length)
	if n, err := r.file.ReadAt(data, record.offset); n < len(data) {
		return nil, err
	}
	if crc32.ChecksumIEEE(data) != record.sum {
		return nil, fmt.Errorf("the replay is damaged at byte %d", record.offset)
	}
	return data, nil
}

func (r *replayCore[S, B, I]) Seek(tick netsync.Tick) (*Frame[S, B], error) {
	if tick < 0 || tick > r.End() {
		return nil, fmt.Errorf("rollback: the replay has ticks 0 to %d, and not %d", r.End(), tick)
	}
	if err := r.seek(tick); err != nil {
		r.world = nil
		return nil, fmt.Errorf("rollback: %w", err)
	}
	r.game.capture(&r.frame, r.world)
	r.frame.captureEffects(r.world)
	return &r.frame, nil
}

func (r *replayCore[S, B, I]) seek(tick netsync.Tick) error {
	if w := r.world; w == nil || tick < w.Tick || tick > w.Tick+r.game.ticks(keyframeEvery) {
		key := 1
		for i, record := range slices.Backward(r.records) {
			// The tick itself is played, for its effects and its checksum.
			if record.kind == recordKeyframe && record.tick < tick {
				key = i
				break
			}
		}
		if err := r.startAt(key); err != nil {
			return err
		}
		if gap := tick - r.world.Tick; gap < 0 || gap > r.game.ticks(keyframeEvery) {
			return errors.New("the replay is damaged: a keyframe is missing")
		}
	}
	for r.world.Tick < tick {
		t := r.turns.at(r.world.Tick + 1)
		if t == nil {
			if err := r.readTurns(); err != nil {
				return err
			}
			continue
		}
		_ = r.game.advance(r.world, t, true) // a panic in the rules was the server's too
		if r.turns.forget(t.tick); t.checksum != r.game.checksum(&r.summer, r.world) {
			return r.otherBuild(fmt.Errorf("tick %d comes out differently", t.tick))
		}
	}
	return nil
}

func (r *replayCore[S, B, I]) startAt(key int) error {
	data, err := r.read(key)
	if err != nil {
		return err
	}
	in := wire.NewReader(data)
	r.turns, r.next = turnReader[I]{rows: newInputRows[I](r.game.input)}, key+1
	if err := r.turns.read(in.Bytes()); err != nil {
		return err
	}
	r.turns.pinned = 0
	if r.world, err = r.game.load(in.Rest(), r.seed); err != nil {
		return r.otherBuild(err)
	}
	return nil
}

func (r *replayCore[S, B, I]) readTurns() error {
	data, err := r.read(r.next)
	if err == nil && r.records[r.next].kind == recordTurns {
		err = r.turns.read(data)
	}
	if r.turns.gaps != 1 {
		return errors.New("the replay is damaged: its turns do not follow on from a keyframe")
	}
	r.next++
	return err
}

func (r *replayCore[S, B, I]) otherBuild(cause error) error {
	why := "the rules have changed, or are not deterministic"
	if r.fingerprint != physics.Fingerprint() {
		why = "their physics or rounding differs"
	}
	return fmt.Errorf("%w: %w. It was recorded by %q, this is %q, and %s", ErrOtherBuild, cause, r.build, buildName(), why)
}
