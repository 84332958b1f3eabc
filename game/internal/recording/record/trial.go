package record

import (
	"cmp"
	"context"
	"fmt"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A trial is the game as one player sees it, in one mode over one network. It
// shares nothing with any other, so it is the same in a sweep as it is alone. Only the
// part that was asked for is measured. Its ticks count from the game's start.
type trial struct {
	source  replay.Source
	network replay.Network
	seed    uint64
	rig     *rig.Rig
	client  *rig.Client  // that is measured
	player  *rig.Client  // that is on the network, if any is
	show    *replay.Show // nil if the game is live

	camera *shot.Camera // nil if there are no pictures
	shot   *shot.Shot   // the one being painted

	afterStep func() // nil unless there is a timeline

	tick     rules.Tick // the last that was run, or the one that is running
	from, to rules.Tick // the part's first and last

	errors       []tickError // for each tick of the part
	spread       rig.Spread
	drawn        int     // bodies, in all the frames of the part
	delay        float64 // their sum, in ticks
	bytes        int64   // received in the part
	bytesKnown   bool    // they are the mode's own
	status       string  // the last of the client's
	hampered     int     // frames of the part that had one
	meter        *feel.Meter
	feel         feel.Figures // the meter's, at the end of the part
	grabbedApart bool         // the grab response is from grabApart
	detective    *detective   // only with sync off
}

// A tickError sums up the bodies drawn on one tick, in pixels.
type tickError struct {
	bodies       int
	sum, largest float64
}

func (e tickError) mean() float64 { return e.sum / float64(max(e.bodies, 1)) }

// newTrial joins the player, and leaves the game about to begin.
func newTrial(o *Options, source replay.Source, network replay.Network) (*trial, error) {
	t := &trial{source: source, network: network, seed: o.Settings.Seed, tick: -1, errors: make([]tickError, o.ticks())}
	t.from = rules.Ticks(o.Start)
	t.to = t.from + o.ticks() - 1
	var onSnapshot func(*rules.Snapshot)
	if source.Mode() == player.Off {
		t.detective, onSnapshot = newDetective(), t.onSnapshot
	}
	if o.From == nil {
		return t, t.goLive(o, onSnapshot)
	}
	show, err := replay.NewShow(o.From, replay.ShowConfig{
		Source: source, Network: network, Seed: t.seed, Start: o.Start - replay.WarmUp, OnSnapshot: onSnapshot, OnSample: t.onSample,
	})
	if err != nil {
		return nil, err
	}
	t.show, t.rig, t.tick = show, show.Rig, show.Tick()
	t.client, t.player = show.Client, show.Player
	return t, nil
}

func (t *trial) Tick() rules.Tick { return t.tick }

func (t *trial) Server() *rules.Snapshot { return t.rig.Server() }

func (t *trial) Frame() *player.Frame {
	if t.show != nil {
		return t.show.Frame()
	}
	return t.client.Player.Frame()
}

// Step runs a tick, and measures it if it is in the part.
func (t *trial) Step() error {
	if t.tick++; t.tick == t.from {
		t.bytes, t.meter = -t.received(), feel.Watch(t.rig, t.client)
	}
	if t.show != nil {
		if err := t.show.Step(); err != nil {
			return err
		}
	} else if t.rig.Step(); t.client.Err != nil {
		return fmt.Errorf("the player with sync %v could not stay connected over this network: %w", t.source, t.client.Err)
	}
	if t.afterStep != nil {
		t.afterStep()
	}
	if t.detective != nil {
		t.detective.photograph(t.rig, t.Frame())
	}
	if t.tick >= t.from && t.tick <= t.to {
		if status := t.Frame().Status; status != "" {
			t.status = status
			t.hampered++
		}
		for _, b := range t.Frame().Bodies {
			if !b.OwnerSimulated || b.Owner == 0 { // the server is not the truth about an owned ball
				t.drawn++
				t.delay += float64(t.Server().Tick) - b.At
			}
		}
	}
	if t.tick == t.to {
		t.bytes += t.received()
		t.feel, t.bytesKnown = t.meter.Figures, t.show == nil || t.show.BytesKnown(t.from)
	}
	return nil
}

// runTo steps until a tick has been run.
func (t *trial) runTo(ctx context.Context, tick rules.Tick) error {
	for t.tick < tick {
		if err := cmp.Or(ctx.Err(), t.Step()); err != nil {
			return err
		}
	}
	return nil
}

// finish runs past the end of the part, until its last predictions are scored.
func (t *trial) finish(ctx context.Context) error {
	t.camera = nil
	if err := t.runTo(ctx, t.to+1+rules.Ticks(t.network.RTT+t.network.Jitter)+rules.TickRate/4); err != nil {
		return err
	}
	if t.spread.Count() == 0 && t.drawn > 0 && t.delay/float64(t.drawn) > rules.TickRate {
		return fmt.Errorf("with sync %v the picture is too far behind the server for its error to be measured, over this network: %s", t.source, t.network.Describe())
	}
	if t.show == nil && len(t.feel.Responses) == 0 {
		return t.grabApart(ctx)
	}
	return nil
}

func (t *trial) received() int64 {
	if t.player == nil {
		return 0
	}
	return t.player.Path.Down().Bytes
}

func (t *trial) onSnapshot(s *rules.Snapshot) {
	if t.rig != nil { // a show has joined before its rig is known, with nothing on stage
		t.detective.hear(t.Server().Tick, s)
	}
}

func (t *trial) onSample(s rig.Sample) {
	if t.rig == nil {
		return
	}
	if t.camera != nil {
		t.camera.Add(s)
	}
	tick := t.tick - (t.Server().Tick - s.Tick)
	if tick > t.to {
		return
	}
	if tick >= t.from {
		e := &t.errors[tick-t.from]
		e.bodies++
		e.sum += s.Error
		e.largest = max(e.largest, s.Error)
		t.spread.Add(s.Error)
	}
	if t.detective != nil {
		t.detective.examine(s, tick, tick >= t.from)
	}
}

// divergence returns the first of a finished trial with sync off, or nil.
func (t *trial) divergence(ctx context.Context, o *Options) (*Divergence, error) {
	d := t.detective.verdict(t.Server().Tick - t.tick)
	if d == nil || t.show == nil {
		return d, nil
	}
	// A replay may diverge with every message on time, and then none is to blame.
	control, err := newTrial(o, t.source, replay.Network{})
	if err == nil {
		err = control.runTo(ctx, d.Tick)
	}
	if err != nil {
		return nil, err
	}
	d.MidGame = t.show.MidGame
	if control.detective.stray.Error > 0 {
		d.Cause, d.OtherPhysics = nil, !d.MidGame
	}
	return d, nil
}
