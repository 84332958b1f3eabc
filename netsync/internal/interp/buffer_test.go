package interp_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

type state struct {
	X     float64   `net:"lerp"`
	Chain []float64 `net:"lerp"`
	Lap   int
	Name  string
}

// A model keeps every state for ever, and finds a moment's by looking through them.
type model []entry

type entry struct {
	state
	at, span float64
	jump     bool
}

func (m model) at(time float64) state {
	i := slices.IndexFunc(m, func(e entry) bool { return e.at > time })
	if i < 0 {
		return m[len(m)-1].state
	}
	from, to := m[i-1], m[i]
	if start := max(from.at, to.at-to.span); !to.jump && time > start {
		from.X += (to.X - from.X) * (time - start) / (to.at - start)
	}
	return from.state
}

// A recorder feeds a buffer and a model the same states.
type recorder struct {
	interp.Buffer
	model
	layout *layout.Layout
	live   layout.Row
}

func newRecorder(t *testing.T) *recorder {
	l, err := layout.New(reflect.TypeFor[state]())
	if err != nil {
		t.Fatal(err)
	}
	return &recorder{layout: l, live: l.NewRows(1)}
}

func (r *recorder) add(t *testing.T, s state, a interp.Arrival, keep int) {
	s.Chain = []float64{s.X}
	if err := r.layout.Capture(r.live, r.live, layout.RefTo(&s), new([]byte)); err != nil {
		t.Fatal(err)
	}
	a.Frame = int64(a.At)
	a.Change = len(r.model) == 0 || s.Lap != r.model[len(r.model)-1].Lap || s.Name != r.model[len(r.model)-1].Name
	r.Add(r.live, r.layout, a, keep)
	r.model = append(r.model, entry{s, a.At, a.Span, a.Jump})
}

func (r *recorder) show(m interp.Moment) state {
	s := r.model[len(r.model)-1].state
	s.Chain = slices.Clone(s.Chain)
	r.Show(layout.RefTo(&s), r.live, r.layout, m)
	return s
}

func agree(got, want state) bool {
	return got.Lap == want.Lap && got.Name == want.Name && math.Abs(got.X-want.X) < 1e-3 && math.Abs(got.Chain[0]-want.X) < 1e-3
}

func TestEveryMomentThatIsKeptIsAsTheModelHasIt(t *testing.T) {
	r := newRecorder(t)
	for seed := range uint64(30) {
		chance := rand.New(rand.NewPCG(seed, 0))
		const keep = 16
		r.Reset() // as when a new object is given an old one's buffer
		r.model = nil
		var s state
		for at := 1.0; at < 300; at += float64(1 + chance.IntN(1+chance.IntN(8))) {
			a := interp.Arrival{At: at, Span: float64(1 + chance.IntN(4)), Jump: chance.IntN(5) == 0}
			s.X += float64(chance.IntN(20) - 5)
			if chance.IntN(4) == 0 {
				s.Lap++
			}
			if chance.IntN(9) == 0 {
				s.Name += "a"
			}
			r.add(t, s, a, keep)
			if kept := max(at-keep, 1); r.Oldest() > kept {
				t.Fatalf("seed %d: it reaches back to %v, and should to %v", seed, r.Oldest(), kept)
			}
			for time := math.Ceil(r.Oldest()); time < at+2; time += 0.25 {
				// A tick is asked for a shade early, as after a trip through a time.Duration.
				if got, want := r.show(interp.Moment{Time: time - 1e-7, Exact: true}), r.at(time); !agree(got, want) {
					t.Fatalf("seed %d: at %v it has %+v for %v, and the model %+v", seed, at, got, time, want)
				}
			}
		}
	}
}

// The object's X is the time, so what is drawn says what moment it is of.
func TestAfterAChangeOfRateItNeverJumpsAndSaysWhatItShows(t *testing.T) {
	for seed := range uint64(50) {
		chance, r := rand.New(rand.NewPCG(seed, 0)), newRecorder(t)
		interval, sent, last := 1.0, 0.0, 1.0
		for tick := 1.0; tick < 2000; tick++ {
			m := interp.Moment{Time: tick - 1, Newest: int64(tick)}
			if tick >= sent+interval {
				r.add(t, state{X: tick}, interp.Arrival{At: tick, Span: interval, Lag: interval - 1, View: m.Time}, 256)
				if sent = tick; chance.IntN(20) == 0 {
					interval = []float64{1, 2, 12, 60}[chance.IntN(4)]
				}
			}
			x := r.show(m).X
			if shown := r.Shown(m, interval); math.Abs(x-shown) > 1e-3 || x < last || x > last+1.25 {
				t.Fatalf("seed %d, tick %v: it draws %v after %v, and says that it shows %v", seed, tick, x, last, shown)
			}
			last = x
		}
	}
}

func TestOnlyWhatWasMovingIsExtrapolated(t *testing.T) {
	for jump, want := range map[bool]float64{false: 40, true: 20} {
		r := newRecorder(t)
		r.add(t, state{X: 10}, interp.Arrival{At: 1, Span: 1}, 4)
		r.add(t, state{X: 20}, interp.Arrival{At: 2, Span: 1, Jump: jump}, 4)
		if got := r.show(interp.Moment{Time: 9, Newest: 2, Beyond: 2}).X; got != want {
			t.Errorf("after a jump: %t, it draws %v, want %v", jump, got, want)
		}
		if got := r.show(interp.Moment{Time: 9, Newest: 3, Beyond: 2}).X; got != 20 {
			t.Errorf("it draws %v for what a frame has shown at rest", got)
		}
	}
}

// Each change keeps a whole row, so they must not pile up over minutes.
func TestWhatSeldomChangesKeepsLittle(t *testing.T) {
	const keep, period = 72, 240
	r := newRecorder(t)
	for lap := range 200 {
		at := float64(1 + lap*period)
		r.add(t, state{Lap: lap}, interp.Arrival{At: at, Span: 1}, keep)
		if r.Oldest() < at-2*period {
			t.Fatalf("on tick %v it still has tick %v", at, r.Oldest())
		}
	}
}

// At one tick a second a history is shorter than a tick, and a tick may bring many reliable states.
func TestAHistoryOfNoTicksTakesManyStatesInOne(t *testing.T) {
	r := newRecorder(t)
	for lap := range 40 {
		r.add(t, state{X: float64(lap), Lap: lap}, interp.Arrival{At: 1, Span: 1}, 0)
		if got := r.show(interp.Moment{Time: r.Newest(), Exact: true}); got.X != float64(lap) || r.Oldest() > r.Newest() {
			t.Fatalf("state %d is shown as %+v, in a history from %v to %v", lap, got, r.Oldest(), r.Newest())
		}
	}
}
