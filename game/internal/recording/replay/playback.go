package replay

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// The range of a playback's speed.
const (
	MinSpeed = 1.0 / 16
	MaxSpeed = 8.0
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

	computed bool // whether mode is shown in place of the recording
	mode     player.Mode
	network  simnet.Preset
	takes    *takes

	frame player.Frame
}

// NewPlayback starts to play a file, and to compute its sync modes in the
// background. Close it when done.
func NewPlayback(f *File) *Playback {
	p := &Playback{file: f, cursor: f.tape.Cursor(), speed: 1, network: simnet.WiFi}
	p.cue()
	return p
}

// Close stops the computing. It leaves the file open.
func (p *Playback) Close() { p.takes.stop() }

// Advance tells the playback that real time has passed. It pauses at the end,
// and waits while the mode on show is not computed that far.
func (p *Playback) Advance(elapsed time.Duration) {
	if !p.paused && !p.Waiting() {
		p.Seek(p.position + time.Duration(float64(elapsed)*p.speed))
		p.paused = p.position == p.file.Length()
	}
}

// Position returns the time on show.
func (p *Playback) Position() time.Duration { return p.position }

// Seek moves to a time, or as near to it as the recording goes.
func (p *Playback) Seek(to time.Duration) { p.position = min(max(to, 0), p.file.Length()) }

// Step pauses, and moves by a number of frames, forward or back. A server's
// recording has a frame for each tick; all else is stepped at 60 a second.
func (p *Playback) Step(frames int) {
	ticks := rules.Tick(frames)
	if p.computed || p.file.byPlayer {
		ticks *= ticksPerFrame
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

// SetSpeed sets the speed, within MinSpeed and MaxSpeed.
func (p *Playback) SetSpeed(speed float64) { p.speed = min(max(speed, MinSpeed), MaxSpeed) }

// Mode returns the computed mode on show, or false if it is the recording.
func (p *Playback) Mode() (mode player.Mode, computed bool) { return p.mode, p.computed }

// SetMode shows the game as a player in that mode would have seen it.
func (p *Playback) SetMode(mode player.Mode) {
	if mode.Valid() {
		p.mode, p.computed = mode, true
	}
}

// ShowRecorded goes back to the game as it was recorded.
func (p *Playback) ShowRecorded() { p.computed = false }

// Network returns the network over which the modes are computed.
func (p *Playback) Network() simnet.Preset { return p.network }

// SetNetwork computes the modes again over another network.
func (p *Playback) SetNetwork(network simnet.Preset) { p.network = network }

// Waiting reports whether the mode on show is not yet computed as far as the
// position. Frame has the recording in the meantime.
func (p *Playback) Waiting() bool {
	if !p.computed {
		return false
	}
	t := p.cue().of(p.mode)
	return !t.covers(p.position) && t.err() == nil
}

// Frame returns what to draw, ghosts included. It is valid until the next call.
func (p *Playback) Frame() *player.Frame {
	if !p.computed || !p.cue().of(p.mode).frame(p.position, &p.frame) {
		p.file.frame(p.cursor, p.position, &p.frame)
	}
	return &p.frame
}

// Input returns what the player who made the recording was doing.
func (p *Playback) Input() (in player.Input) {
	p.cursor.Seek(max(p.position, p.file.firstDrawn))
	input(p.cursor.Record(inputTrack), &in, true)
	return in
}

// Err returns the damage that playing has run into, or why the mode on show
// cannot be computed.
func (p *Playback) Err() error {
	if err := p.cursor.Err(); err != nil || !p.computed {
		return p.file.blame(err)
	}
	return p.cue().of(p.mode).err()
}

// cue returns the takes around the position, and starts them if need be.
func (p *Playback) cue() *takes {
	start := (p.position - 1).Truncate(takeLength)
	if t := p.takes; t == nil || t.start != start || t.network != p.network {
		if t != nil {
			t.stop()
		}
		p.takes = startTakes(p.file, start, p.network)
	}
	return p.takes
}
