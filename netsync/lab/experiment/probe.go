package experiment

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/lab/meter"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Figures sum up what a client drew at 60 frames a second, and what crossed its link.
// Distances are in the game's own units. An error is that of the body furthest from the
// server's at the same age, so lag never counts as one. With no bodies, it is NaN.
type Figures struct {
	Time time.Duration // that they cover

	MeanError, MaxError float64
	BodyError           float64       // the mean of every body's, and not only the worst
	Delay               time.Duration // of the picture behind the server: a mean, negative for a prediction
	Buffered            time.Duration // the mean of what was in hand, and not yet drawn
	Freezes             int           // times that the picture stopped, while the server's bodies moved
	// MaxJump is the most that any body's error shrank from one frame to the next.
	MaxJump float64

	Rollbacks int
	MeanDepth float64 // in ticks

	DownKbps, UpKbps float64
	Lost             int // packets from the server
}

// A Probe has the instruments of one client. It sees what is drawn, what crosses the
// link, and what the server had.
type Probe[S any, B, I comparable] struct {
	Client   *rollback.Client[S, B, I]
	Timeline instrument.Timeline
	Scope    instrument.Scope
	Frame    *rollback.Frame[S, B] // the last that was drawn
	Err      error                 // why the connection ended, if it has

	game   Game[S, B, I]
	name   func(netsync.PlayerID) string
	path   *simnet.Path
	truth  *meter.History
	meter  meter.Meter[meter.Place]
	places []meter.Place
	freeze meter.Freeze
	misses [2]map[rollback.ID]float64 // each body's error in the frame being scored, and the one before
	shown  instrument.Frame           // the last frame of the display
	rate   struct {
		since time.Time
		bytes int64
		kbps  float64
	}

	sums     sums
	episodes []*Episode[S, B]
}

// sums are what Figures are worked out from.
type sums struct {
	Figures
	since                 time.Time
	down, up              simnet.Traffic // at since
	frames, scored        int
	errors, delay, inHand float64
	depth                 int
}

// Watch puts a probe on a client and its path, and takes over their hooks for rollbacks
// and packets. Truth must be given each of the server's ticks. An [Experiment] does all this.
func (g Game[S, B, I]) Watch(client *rollback.Client[S, B, I], path *simnet.Path, truth *meter.History, name func(netsync.PlayerID) string) *Probe[S, B, I] {
	rate := g.Rules.TickRate()
	p := &Probe[S, B, I]{game: g, name: name, Client: client, path: path, truth: truth, Frame: new(rollback.Frame[S, B])}
	p.Timeline.TickRate, p.misses = rate, [2]map[rollback.ID]float64{{}, {}}
	p.meter = meter.Meter[meter.Place]{
		Place: func(b *meter.Place) meter.Place { return *b }, Patience: netsync.Tick(2 * rate),
		Truth: truth.Pose, OnSample: p.sampled, OnReading: p.scored,
	}
	path.Trace(p.Timeline.Crossed)
	client.OnRollback = p.rolledBack
	return p
}

// Places returns bodies as a meter sees them.
func Places[B any](bodies []rollback.Shown[B]) iter.Seq[meter.Place] {
	return meter.Places(bodies, func(b *rollback.Shown[B]) meter.Place { return meter.Place{ID: b.ID, Pose: b.Pose, At: b.At} })
}

// Updated takes the frame of each of the client's updates, with the server's tick of that
// time. Only those that are displayed count in the figures: 60 a second should be.
func (p *Probe[S, B, I]) Updated(now time.Time, server netsync.Tick, f *rollback.Frame[S, B], displayed bool) {
	p.Frame = f
	at := instrument.Frame{At: now, Server: server, Newest: f.Tick, Playhead: f.Moment, Frozen: p.shown.Frozen}
	at.Predicts = p.Client.Tuning.Mode == rollback.Predict && f.Moment > float64(f.Tick)
	if p.Client.Tuning.Mode == rollback.Off { // it takes no snapshot, so it keeps none
		at.Newest = min(at.Newest, netsync.Tick(f.Moment))
	}
	if !f.Joined {
		p.Timeline.Drew(instrument.Frame{At: now, Server: server, Waiting: true})
		return
	}
	if displayed {
		at.Frozen = p.frozen(f, server)
		p.display(at, f)
	}
	p.Timeline.Drew(at)
	p.follow(now, f)
}

// frozen reports whether the picture stood still, though the server's bodies went on from there.
func (p *Probe[S, B, I]) frozen(f *rollback.Frame[S, B], server netsync.Tick) bool {
	if len(f.Bodies) == 0 {
		return p.game.Rules.TickRate() >= stepRate/2 && f.Moment == p.shown.Playhead && !p.Client.Net().Stats().Resting
	}
	if _, stopped := p.freeze.Watch(Places(f.Bodies)); !stopped {
		return false
	}
	return slices.ContainsFunc(f.Bodies, func(b rollback.Shown[B]) bool {
		from := min(b.At, float64(server-1))
		was, ok := p.truth.Pose(b.ID, from)
		then, also := p.truth.Pose(b.ID, from+1)
		return !ok && float64(server)-b.At > 100 || ok && also && then.Pos().Sub(was.Pos()).Len() > 0.1
	})
}

func (p *Probe[S, B, I]) display(at instrument.Frame, f *rollback.Frame[S, B]) {
	p.places = slices.AppendSeq(p.places[:0], Places(f.Bodies))
	p.meter.Drew(at.Server, p.places)
	p.meter.Score(at.Server, float64(at.Server))

	s := &p.sums
	s.frames++
	s.delay += float64(at.Server) - at.Playhead
	s.inHand += at.Buffered()
	if at.Frozen && !p.shown.Frozen {
		s.Freezes++
	}
	if span := at.At.Sub(p.rate.since); span >= time.Second/4 {
		bytes := p.path.Down().Bytes
		p.rate.since, p.rate.bytes, p.rate.kbps = at.At, bytes, kbps(bytes-p.rate.bytes, span)
	}
	miss, _ := p.Error()
	p.Scope.Sample(min(at.At.Sub(p.shown.At), time.Second/10), instrument.Reading{
		Error: miss, Kbps: p.rate.kbps, RTT: p.Client.Net().Stats().RTT, Buffered: p.duration(at.Buffered()), Frozen: at.Frozen,
	})
	p.shown = at
}

func (p *Probe[S, B, I]) sampled(s meter.Sample[meter.Place]) {
	if before, ok := p.misses[1][s.Body.ID]; ok {
		p.sums.MaxJump = max(p.sums.MaxJump, before-s.Error)
	}
	p.misses[0][s.Body.ID] = s.Error
}

func (p *Probe[S, B, I]) scored(r meter.Reading) {
	p.misses[0], p.misses[1] = p.misses[1], p.misses[0]
	clear(p.misses[0])
	if s := &p.sums; r.Known && r.Samples > 0 {
		s.BodyError += r.Mean
		s.scored, s.errors, s.MaxError = s.scored+1, s.errors+r.Largest, max(s.MaxError, r.Largest)
	}
}

// Error returns the newest error that is known, or NaN, and how long ago its frame was
// drawn. A prediction cannot be measured until the server has got there too.
func (p *Probe[S, B, I]) Error() (distance float64, age time.Duration) {
	last := p.meter.Last
	if !last.Known || last.Samples == 0 {
		return math.NaN(), 0
	}
	return last.Largest, p.duration(float64(p.shown.Server - last.Tick))
}

// Truth returns bodies that were drawn lately, where the server had them, or has them so far.
func (p *Probe[S, B, I]) Truth(drawn []rollback.Shown[B]) (bodies []rollback.Shown[B]) {
	for _, b := range drawn {
		var ok bool
		if b.Pose, ok = p.truth.Pose(b.ID, min(b.At, float64(p.Timeline.Now().Server))); ok {
			bodies = append(bodies, b)
		}
	}
	return bodies
}

func (p *Probe[S, B, I]) duration(ticks float64) time.Duration {
	return time.Duration(ticks / float64(p.Timeline.TickRate) * float64(time.Second))
}

func kbps(bytes int64, in time.Duration) float64 { return float64(bytes) * 8 / 1000 / in.Seconds() }

func (p *Probe[S, B, I]) reset() {
	p.sums = sums{since: p.Timeline.Now().At, down: p.path.Down(), up: p.path.Up()}
}

// Figures returns the figures so far. Any that has nothing to go on is NaN, or 0 if it is a time.
func (p *Probe[S, B, I]) Figures() Figures {
	s, down := &p.sums, p.path.Down()
	f, frames := s.Figures, float64(max(s.frames, 1))
	f.Time = p.Timeline.Now().At.Sub(s.since)
	f.BodyError /= float64(s.scored)
	if f.MeanError = s.errors / float64(s.scored); s.scored == 0 {
		f.MaxError, f.MaxJump = math.NaN(), math.NaN()
	}
	f.Delay, f.Buffered = p.duration(s.delay/frames), p.duration(s.inHand/frames)
	f.MeanDepth = float64(s.depth) / float64(s.Rollbacks)
	f.DownKbps, f.UpKbps = kbps(down.Bytes-s.down.Bytes, f.Time), kbps(p.path.Up().Bytes-s.up.Bytes, f.Time)
	f.Lost = int(down.Lost - s.down.Lost)
	return f
}
