package record

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// A trial is the game as one player sees it, in one mode over one network. It
// shares nothing with any other, so it is the same in a sweep as it is alone. Only the
// part that was asked for is measured. Its ticks count from the game's start.
type trial struct {
	*shot.Game
	options *Options
	source  replay.Source
	network replay.Network

	shot     *shot.Shot // the last that was measured
	next     rules.Tick // to be measured
	from, to rules.Tick // the part's first and last

	errors    []tickError // for each tick of the part
	spread    rig.Spread
	bodies    int     // in all the frames of the part
	delay     float64 // their sum, in ticks
	bytes     float64 // received in the part, or NaN
	status    string  // the last of the client's
	hampered  int     // frames of the part that had one
	feel      feel.Figures
	grabApart bool       // the grab response is from another game
	diagnosis *diagnosis // only with sync off
}

// A tickError is that of the bodies drawn on one tick, in pixels, or NaN if it is not known.
type tickError struct{ mean, largest float64 }

// newTrial joins the player, and leaves the game about to begin.
func newTrial(o *Options, source replay.Source, network replay.Network) (t *trial, err error) {
	from := rules.Ticks(o.Start)
	t = &trial{options: o, source: source, network: network, next: from, from: from, to: from + o.ticks() - 1}
	if o.From != nil {
		t.Game, err = o.From.Play(replay.Setup{Source: source, Network: network, Seed: o.Settings.Seed}, o.Start-replay.WarmUp)
	} else {
		t.Game, err = playScene(o, source.Mode(), network)
	}
	if err != nil {
		return nil, err
	}
	if source.Mode() == player.Off { // it may diverge before the part
		t.diagnosis, t.next = newDiagnosis(t.Rig), 0
		t.OnSnapshot = t.diagnosis.received
	}

	// The game runs ahead of its shots, so this meter goes by the game's own ticks.
	var meter *feel.Meter
	watch := func() error {
		switch t.Tick {
		case t.from - 1:
			meter = feel.Watch(t.Rig, t.Client)
		case t.to:
			t.feel = meter.Figures
		}
		return nil
	}
	t.AfterTick(watch)
	return t, watch()
}

// playScene has each hand follow a script, and aim at what its own client draws, as a
// person would. Only the sandbox has a rival, who is always synced.
func playScene(o *Options, mode player.Mode, network replay.Network) (*shot.Game, error) {
	seed := o.Settings.Seed
	r, err := rig.New(rig.Config{World: world.Config{Settings: o.Settings}, Seed: seed})
	if err != nil {
		return nil, err
	}
	client := func(name string, mode player.Mode, seed uint64) rig.ClientConfig {
		config := player.Config{Hello: rules.Hello{Name: name}, Mode: mode, Seed: seed}
		return rig.ClientConfig{Player: config, Net: network.Conditions, Datagram: network.Datagram}
	}
	g := shot.Join(r, client("Client", mode, seed))
	var rival *rig.Client
	if o.Settings.Scene == rules.Sandbox {
		rival = r.Join(client("Rival", player.Smooth, seed+1))
	}
	err = g.Start()
	if rival != nil {
		feel.Perform(r, g.Client, bot.Lead())
		feel.Perform(r, rival, bot.Rival())
	} else if o.scripted() {
		feel.Perform(r, g.Client, bot.Demo(o.Settings.SpawnRate == 0))
	}
	return g, err
}

// addTimeline has the shots carry the lab's timeline, if there is a player on a network.
func (t *trial) addTimeline() {
	if t.Player == nil {
		return
	}
	own := t.Player.Player
	name := func(id rules.PlayerID) string { return typeface.Name(&own.Frame().Snapshot, id) }
	probe := lab.Game.Watch(own.Client(), t.Player.Path, t.Rig.History(), name)
	t.Timeline = &probe.Timeline
	t.AfterTick(func() error {
		drawn := *own.Drawn()
		if own.Mode() == player.Off && len(drawn.Bodies) > 0 { // each body has its own age
			drawn.Moment = 0
			for i := range drawn.Bodies {
				drawn.Moment += drawn.Bodies[i].At / float64(len(drawn.Bodies))
			}
		}
		probe.Updated(t.Rig.Now(), t.Rig.Server().Tick, &drawn, t.Tick%2 == 0)
		return nil
	})
}

// runTo measures every tick up to one, or to the end of the part.
func (t *trial) runTo(ctx context.Context, tick rules.Tick) (err error) {
	for ; t.next <= min(tick, t.to); t.next++ {
		if t.shot, err = t.Shot(ctx, t.next); err != nil {
			return err
		}
		if t.diagnosis != nil {
			t.diagnosis.examine(t.shot, t.next >= t.from)
		}
		if t.next >= t.from {
			t.measure(t.shot)
		}
	}
	return nil
}

func (t *trial) measure(s *shot.Shot) {
	e := tickError{s.Frame.MeanErrorPx, s.Frame.ErrorPx}
	if s.Frame.ErrorUnknown {
		e = tickError{math.NaN(), math.NaN()}
	}
	t.errors = append(t.errors, e)
	for i := range s.Samples {
		t.spread.Add(s.Samples[i].Error)
	}
	t.bodies += s.Bodies
	t.delay += s.Delay * float64(s.Bodies)
	t.bytes += s.Bytes
	if s.Frame.Status != "" {
		t.status = s.Frame.Status
		t.hampered++
	}
}

// finish runs to the end of the part.
func (t *trial) finish(ctx context.Context) error {
	if err := t.runTo(ctx, t.to); err != nil {
		return err
	}
	if t.spread.Count() == 0 && t.delay > float64(t.bodies*rules.TickRate) {
		return fmt.Errorf("with sync %v the picture is too far behind the server for its error to be measured, over this network: %s", t.source, t.network.Describe())
	}
	if t.options.From != nil || len(t.feel.Responses) > 0 {
		return nil
	}
	// With no grab in this game, the response is that of a short one with the same mode
	// and network, in which a hand lifts a box.
	o := Options{Settings: rules.DefaultSettings(rules.Empty), Duration: 3*time.Second + 6*t.network.RTT}
	o.Settings.Seed = t.options.Settings.Seed
	apart, err := newTrial(&o, t.source, t.network)
	if err != nil {
		return err
	}
	feel.Perform(apart.Rig, apart.Client, bot.Demo(false))
	meter := feel.Watch(apart.Rig, apart.Client)
	_, err = apart.Shot(ctx, apart.to)
	t.feel.Response, t.feel.Responses, t.grabApart = meter.Response, meter.Responses, true
	return err
}

func (t *trial) result() Result {
	quantile := func(fraction float64) float64 { return round(t.spread.Quantile(fraction), errorDigits) }
	r := Result{
		ErrorPx:         Spread{quantile(0.5), quantile(0.99), quantile(1)},
		DelayMs:         round(1000*t.delay/float64(max(t.bodies, 1))/rules.TickRate, 2),
		FrozenFramesPct: round(t.feel.Frozen.Percent(), 2),
	}
	if t.hampered > len(t.errors)/10 {
		r.Status = t.status
	}
	if !math.IsNaN(t.bytes) {
		r.KbitPerS = new(round(t.bytes*8/1000/seconds(rules.Tick(len(t.errors))), 2))
	}
	if len(t.feel.Responses) > 0 {
		r.GrabResponseMs, r.GrabApart = new(milliseconds(t.feel.Response)), t.grabApart
	}
	return r
}

// divergence returns the first of a finished trial with sync off, or nil.
func (t *trial) divergence(ctx context.Context) (*Divergence, error) {
	// The message at fault may still be on its way.
	if _, err := t.Shot(ctx, t.to+rules.Ticks(t.network.RTT+t.network.Jitter)+rules.TickRate/4); err != nil {
		return nil, err
	}
	d, file := t.diagnosis.divergence(t.Rig.Server().Tick-t.Tick), t.options.From
	if d == nil || file == nil {
		return d, nil
	}
	// A replay may diverge with every message on time, and then none is to blame.
	control, err := newTrial(t.options, t.source, replay.Network{})
	if err == nil {
		err = control.runTo(ctx, d.Tick)
	}
	if err != nil {
		return nil, err
	}
	if d.MidGame = file.MidGame(); control.diagnosis.first.Error > 0 {
		d.Cause, d.OtherPhysics = nil, !d.MidGame
	}
	return d, nil
}
