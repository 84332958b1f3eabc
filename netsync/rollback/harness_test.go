package rollback

import (
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
	"github.com/boxfall/boxfall/physics"
)

// The tests' game has a cart for each player, which pushes crates, drags them and shoots.
type (
	yard struct {
		Seats  []driver
		Rounds int
		Notes  string
	}
	driver struct {
		Player netsync.PlayerID
		Cart   ID
		Reload int
		Odo    float64 `net:"lerp"`
	}
	part struct {
		Expires netsync.Tick
		Owner   netsync.PlayerID
		Hue     uint8
	}
	control struct {
		Drive   int8
		Fire    bool
		Holding ID
		Target  physics.Vec `net:"step=0.0625,lerp"`
	}
	crate struct {
		At    physics.Vec
		Owned bool
	}
	restart struct{ Notes string }

	yardWorld  = World[yard, part]
	yardFrame  = Frame[yard, part]
	yardClient = clientCore[yard, part, control]
)

var (
	drops    = NewCommand[crate]("drop")
	restarts = NewCommand[restart]("restart")
	shots    = NewEffect[netsync.PlayerID]("shot")
)

func box(w, h, x, y float64) physics.BodyDef {
	return physics.BodyDef{Shape: physics.Box(w, h), Pose: physics.Pose{X: x, Y: y}, Mass: 1, Friction: 0.7}
}

func yardRules() Rules[yard, part, control] {
	return Rules[yard, part, control]{
		Space: func(*yard) (physics.Config, []physics.BodyDef) {
			return physics.Config{Gravity: physics.Vec{Y: 900}, Bounds: physics.Rect{Max: physics.Vec{X: 4000, Y: 600}}, MaxSpeed: 1500},
				[]physics.BodyDef{box(4000, 100, 2000, 550)}
		},
		Start: stack, Step: stepYard, Commands: []CommandKind{drops},
		Owner: func(p part) netsync.PlayerID { return p.Owner },
	}
}

func stack(w *yardWorld) {
	for i := range 4 {
		_, _ = w.Add(netsync.Nobody, box(30, 30, 300+3000*float64(i/3), 485-31*float64(i%3)), part{})
	}
}

func stepYard(w *yardWorld, inputs []Input[control]) {
	for b := range w.Bodies() {
		if b.Data.Expires == w.Tick {
			b.Remove()
		}
	}
	for c := range restarts.In(w) {
		w.State.Rounds, w.State.Notes = w.State.Rounds+1, c.Value.Notes
		_ = w.Reset()
		stack(w)
	}
	for _, in := range inputs {
		if in.Joined {
			cart, _ := w.Add(in.Player, box(50, 20, 100+90*float64(in.Seat), 450), part{})
			wheel, _ := w.Add(in.Player, physics.BodyDef{Shape: physics.Circle(14), Pose: cart.Pose(), Mass: 1, Friction: 1}, part{})
			_, _ = w.Join(in.Player, cart, wheel, physics.JointDef{Kind: physics.Hinge}, part{Hue: 7})
			w.State.Seats = append(w.State.Seats, driver{Player: in.Player, Cart: cart.ID})
		}
		i := slices.IndexFunc(w.State.Seats, func(d driver) bool { return d.Player == in.Player })
		if i < 0 {
			continue
		}
		drive(w, &w.State.Seats[i], in)
		if in.Left {
			if cart := w.Body(w.State.Seats[i].Cart); cart != nil {
				cart.Remove()
			}
			w.State.Seats = slices.Delete(w.State.Seats, i, i+1)
		}
	}
	for c := range drops.In(w) {
		data := part{Expires: w.Tick + 240, Hue: uint8(w.RandFor(c.ID).IntN(256))}
		if c.Value.Owned {
			data.Owner = c.Player
		}
		_, _ = w.AddAs(c.ID, box(24, 24, c.Value.At.X, c.Value.At.Y), data)
	}
}

func drive(w *yardWorld, d *driver, in Input[control]) {
	w.Grip(in.Player, w.Body(in.Value.Holding), physics.Vec{}, in.Value.Target)
	d.Reload, d.Odo = max(d.Reload-1, 0), d.Odo+float64(in.Value.Drive)
	cart := w.Body(d.Cart)
	if cart == nil {
		return
	}
	if in.Value.Drive != 0 {
		_ = cart.Force(physics.Vec{X: 1500 * float64(in.Value.Drive)}, cart.Pose().Pos())
	}
	if in.Value.Fire && d.Reload == 0 {
		d.Reload = 20
		def := physics.BodyDef{Shape: physics.Circle(4), Pose: cart.Pose(), Mass: 0.2}
		def.Pose.Y -= 30
		def.Motion.Velocity = physics.Vec{X: 300 + 100*w.Rand.Float64(), Y: -300}
		_, _ = w.Add(in.Player, def, part{Expires: w.Tick + 90})
		shots.Emit(w, d.Cart, in.Player)
	}
}

// The tests look inside.
func define(rules Rules[yard, part, control]) *gameCore[yard, part, control] {
	return Define(rules).core.(*gameCore[yard, part, control])
}

var yardGame = define(yardRules())

func (r *room) newPlayer() *player {
	return &player{yardClient: r.game.NewClient(ClientConfig{}).core.(*yardClient)}
}

// A room is a server and its clients on virtual time.
type room struct {
	t       testing.TB
	game    *gameCore[yard, part, control]
	network *simnet.Network
	server  *serverCore[yard, part, control]
	players []*player
	truth   map[netsync.Tick]*yardFrame
}

type player struct {
	*yardClient
	path    *simnet.Path
	input   control
	frame   *yardFrame
	paused  bool
	err     error
	onFrame func(*yardFrame)
}

var distant = simnet.Conditions{RTT: 200 * time.Millisecond, Jitter: 20 * time.Millisecond}

func newRoom(t testing.TB, game *gameCore[yard, part, control], config ServerConfig) *room {
	config.Logger = slog.New(slog.DiscardHandler)
	outer, err := game.NewServer(yard{}, config)
	if err != nil {
		t.Fatal(err)
	}
	server := outer.core.(*serverCore[yard, part, control])
	r := &room{t: t, game: game, network: simnet.New(config.Seed), server: server, truth: map[netsync.Tick]*yardFrame{}}
	server.OnTick = func(w *yardWorld) {
		r.truth[w.Tick] = new(yardFrame)
		game.capture(r.truth[w.Tick], w)
		r.truth[w.Tick].captureEffects(w)
	}
	return r
}

func (r *room) join(mode Mode, conditions simnet.Conditions) *player {
	p := r.newPlayer()
	p.Tuning.Mode = mode
	r.connect(p, r.network.Stream(conditions), "")
	r.players = append(r.players, p)
	return p
}

func (r *room) connect(p *player, path *simnet.Path, token string) {
	p.path, p.err = path, nil
	r.server.Accept(path.Server())
	p.Connect(path.Client(), token)
}

// run plays some seconds, with a tick and a frame in each sixtieth.
func (r *room) run(seconds float64) {
	for range int(seconds*60 + 0.5) {
		r.network.Advance(time.Second/60 + 1)
		r.server.Update(r.network.Now())
		for _, p := range r.players {
			if p.paused || p.err != nil {
				continue
			}
			if p.frame, p.err = p.Update(r.network.Now(), p.input); p.onFrame != nil {
				p.onFrame(p.frame)
			}
		}
	}
}

// play is run, with some players doing things at random.
func (r *room) play(seconds float64, random *rand.Rand, players ...*player) {
	for range int(seconds * 10) {
		for _, p := range players {
			if random.IntN(3) == 0 {
				p.input = control{Drive: int8(random.IntN(3) - 1), Fire: random.IntN(3) == 0}
			}
		}
		r.run(0.1)
	}
}

// A meter keeps what a player drew, to set against the server's once that is known.
type meter struct{ drawn []Shown[part] }

func (m *meter) watch(f *yardFrame) { m.drawn = append(m.drawn, f.Bodies...) }

// errors returns each drawn body's distance from the server's at the same moment, sorted.
func (m *meter) errors(r *room) []float64 {
	var errors []float64
	for _, b := range m.drawn {
		tick := netsync.Tick(b.At)
		if r.truth[tick] == nil || r.truth[tick+1] == nil {
			continue
		}
		if from, to := r.truth[tick].Body(b.ID), r.truth[tick+1].Body(b.ID); from != nil && to != nil {
			errors = append(errors, minus(b.Pose, plus(from.Pose, minus(to.Pose, from.Pose), b.At-float64(tick))).Pos().Len())
		}
	}
	if slices.Sort(errors); len(errors) == 0 {
		r.t.Fatal("nothing was drawn")
	}
	return errors
}

func (m *meter) worst(r *room) float64 { return slices.Max(m.errors(r)) }

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
