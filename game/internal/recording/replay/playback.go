package replay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// The range of a playback's speed.
const (
	minSpeed = 1.0 / 16
	maxSpeed = 8.0
)

// A Playback is a position in a recording, with the controls of a video player.
// It starts playing, at the beginning, with the game as recorded. It reads no
// clock and draws nothing: call Advance, then draw Frame.
type Playback struct {
	file     *File
	cursor   *tape.Cursor
	position time.Duration
	speed    float64
	paused   bool

	source    Source
	network   Network
	caches    map[Source]*cache // of each mode that has been shown, over network
	cacheSize int64

	measured     *shot.Game // the recording, for the errors of its predicted frames
	measuredTick rules.Tick

	frame player.Frame
}

// NewPlayback starts to play a file. Close it when done.
func NewPlayback(f *File) *Playback {
	return &Playback{file: f, cursor: f.tape.Cursor(), speed: 1, source: Recorded, network: f.Network(), caches: map[Source]*cache{}, cacheSize: maxCacheSize}
}

// Close stops the computing of modes. It leaves the file open.
func (p *Playback) Close() {
	for _, c := range p.caches {
		c.close()
	}
	clear(p.caches)
}

// Advance tells the playback that real time has passed. It pauses at the end,
// and waits while the mode on show is not computed that far.
func (p *Playback) Advance(elapsed time.Duration) {
	if _, waiting := p.Waiting(); !p.paused && !waiting {
		p.Seek(p.position + time.Duration(float64(elapsed)*p.speed))
		p.paused = p.position == p.file.Length()
	}
}

// Position returns the time on show.
func (p *Playback) Position() time.Duration { return p.position }

// Seek moves to a time, or as near to it as the recording goes.
func (p *Playback) Seek(to time.Duration) { p.position = min(max(to, 0), p.file.Length()) }

// Step pauses, and moves by a number of frames, forward or back. A player's
// recording is stepped at 60 a second, and all else has a frame for each tick.
func (p *Playback) Step(frames int) {
	ticks := rules.Tick(frames)
	if p.source == Recorded && p.file.byPlayer {
		ticks *= rules.TickRate / 60
	}
	p.paused = true
	p.Seek(rules.Duration(max(rules.Ticks(p.position)+ticks, 0)))
}

// Paused reports whether the playback is standing still.
func (p *Playback) Paused() bool { return p.paused }

// SetPaused stops or starts the playback. Starting at the end starts over.
func (p *Playback) SetPaused(paused bool) {
	if p.paused = paused; !paused && p.position == p.file.Length() {
		p.position = 0
	}
}

// Speed returns how many seconds of the game pass in a real one.
func (p *Playback) Speed() float64 { return p.speed }

// SetSpeed sets the speed, as far as its range goes.
func (p *Playback) SetSpeed(speed float64) { p.speed = min(max(speed, minSpeed), maxSpeed) }

// Source returns what is on show.
func (p *Playback) Source() Source { return p.source }

// SetSource shows the game as recorded, or as a player in a mode would have seen it.
func (p *Playback) SetSource(s Source) { p.source = s }

// Network returns the network over which the modes are computed.
func (p *Playback) Network() Network { return p.network }

// SetNetwork computes the modes again over another network.
func (p *Playback) SetNetwork(network Network) {
	p.Close()
	p.network = network
}

// Setup returns what makes the same game as is on show.
func (p *Playback) Setup() Setup { return Setup{p.source, p.network, DefaultSeed} }

// Waiting reports whether the mode on show is not yet computed as far as the
// position, and if so how far it is. Frame has the recording in the meantime.
func (p *Playback) Waiting() (computed time.Duration, waiting bool) {
	if p.source == Recorded {
		return 0, false
	}
	ready, computed, err := p.cache().seek(p.position)
	return computed, !ready && err == nil
}

// Frame returns what to draw, ghosts included. It is valid until the next call.
func (p *Playback) Frame() *player.Frame {
	if p.source == Recorded || !p.cache().frame(p.position, &p.frame) {
		p.file.frame(p.cursor, p.position, &p.frame)
		if slices.ContainsFunc(p.frame.Shown, func(s player.Shown) bool { return s.Predicted }) {
			p.measure()
		}
	}
	return &p.frame
}

// measure gives a predicted frame its own error. The figure that the player saw
// with it, and that the file has, was of an older frame.
func (p *Playback) measure() {
	const warmUp = time.Second / 2
	tick := rules.Ticks(p.position)
	if rules.Duration(tick) < p.position {
		tick++
	}
	if p.measured == nil || tick < p.measuredTick || tick > p.measuredTick+rules.Ticks(warmUp) {
		p.measured = p.file.playRecorded(p.position - warmUp)
	}
	p.measuredTick = tick
	if s, err := p.measured.Shot(context.Background(), tick); err == nil {
		shot.CopyFrame(&p.frame, &s.Frame)
	} else { // damage a little further on, which playing will report
		p.measured, p.frame.ErrorUnknown = nil, true
	}
}

// Err returns the damage that playing has run into, or why the mode on show
// cannot be computed.
func (p *Playback) Err() error {
	if err := cmp.Or(p.cursor.Err(), p.frame.Room.Map.Err()); err != nil || p.source == Recorded {
		return p.file.blame(err)
	}
	_, _, err := p.cache().seek(p.position)
	return err
}

func (p *Playback) cache() *cache {
	if p.caches[p.source] == nil {
		p.caches[p.source] = newCache(p.file, p.Setup(), p.cacheSize)
	}
	return p.caches[p.source]
}
