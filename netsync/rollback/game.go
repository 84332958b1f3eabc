package rollback

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/rollback/internal/value"
	"github.com/boxfall/boxfall/physics"
)

// Rules are all that a game has to write.
//
// S is the state: bools, numbers, strings, and structs, arrays and slices of them.
// It may also point to something that never changes, such as a level, if that has
// MarshalBinary and UnmarshalBinary. A float tagged `net:"lerp"` is interpolated
// and eased in a [Frame].
//
// B is what the game keeps with each body and joint, such as a colour or a team.
//
// I is what a player is doing on one tick: bools and numbers, tagged as for
// [netsync.RegisterInput]. Its zero value should do nothing.
type Rules[S any, B, I comparable] struct {
	// TickRate is in ticks a second. The default is 60.
	TickRate int
	// MaxPlayers bounds the players in a room, and so every Seat is below it. The default
	// and most is the package's [MaxPlayers].
	MaxPlayers int
	// Space describes the physics, and the scenery that never changes. Neither is
	// sent: each machine calls Space at the start and after [World.Reset], so it
	// may read only the parts of the state that change together with a Reset. Its
	// StepRate is the TickRate. A game with no physics leaves Space nil.
	Space func(*S) (physics.Config, []physics.BodyDef)
	// Start, if set, makes the room of tick 0.
	Start func(*World[S, B])
	// Step is one tick of the game. It runs after that tick's physics, with an input
	// for each player in order of seat. It may be run many times for a tick, so it
	// must depend on its arguments alone, and change only the world. [Game.Check]
	// tests that.
	Step func(*World[S, B], []Input[I])

	// Guess returns another player's input some ticks after the last one known. The
	// history has their last few, newest last. By default the newest is repeated.
	Guess func(history []I, ticks int) I
	// Commands lists those that players may send. Any other is the server's alone.
	Commands []CommandKind
	// Owner, if set, names the player who has authority over a body, or Nobody. That
	// player predicts it in every mode, and where they have it is where it is. So it
	// never jumps for them, and they are trusted: only its speed and bounds are held.
	Owner func(B) netsync.PlayerID
	// Schema, if set, has prefabs and events of the game's own, for what is no part
	// of the simulation: names, pointers, chat. Define adds its own to it.
	Schema *netsync.Schema
}

// An Input is one player's part in a tick.
type Input[I any] struct {
	Player netsync.PlayerID
	// Seat is the lowest number, from 0, that nobody had when the player joined.
	Seat  int
	Value I
	// Joined is true on a player's first tick, and Left on their last. One who comes
	// back in time has the same Player, and perhaps another Seat.
	Joined, Left bool
}

// A gameCore is what is behind a Game.
type gameCore[S any, B, I comparable] struct {
	rules    Rules[S, B, I]
	state    *value.Type[S]
	data     *value.Type[B]
	fields   *value.Type[I] // of an input
	input    *layout.Layout
	commands map[kindID]*messageKind // that players may send
	net      protocol[B, I]
}

// Define checks a game's types. Like [netsync.Register] it panics on one that cannot
// work, naming the field, since no input can make a declaration wrong.
func Define[S any, B, I comparable](rules Rules[S, B, I]) *Game[S, B, I] {
	rules.TickRate = cmp.Or(rules.TickRate, 60)
	rules.MaxPlayers = min(cmp.Or(max(rules.MaxPlayers, 0), MaxPlayers), MaxPlayers)
	if rules.Schema == nil {
		rules.Schema = new(netsync.Schema)
	}
	if rules.Step == nil {
		panic("rollback: the rules have no Step")
	}
	g := &gameCore[S, B, I]{rules: rules, commands: map[kindID]*messageKind{}}
	g.state, g.data, g.fields = plan[S, B, I]()
	g.input = must(layout.New(reflect.TypeFor[I]()))("the input")
	for _, c := range rules.Commands {
		g.commands[c.kind().id] = c.kind()
	}
	if rules.Owner != nil {
		g.commands[ownerPoses.id] = &ownerPoses.messageKind
	}
	g.net = newProtocol[B, I](rules.Schema)
	return &Game[S, B, I]{g}
}

func plan[S, B, I any]() (*value.Type[S], *value.Type[B], *value.Type[I]) {
	mustSendWhole(reflect.TypeFor[B](), "a body's data")
	mustSendWhole(reflect.TypeFor[I](), "the input")
	return must(value.Of[S]())("the state"), must(value.Of[B]())("a body's data"), must(value.Of[I]())("the input")
}

func must[T any](v T, err error) func(what string) T {
	return func(what string) T {
		if err != nil {
			panic(fmt.Sprintf("rollback: %s: %v", what, err))
		}
		return v
	}
}

// mustSendWhole refuses a type of which netsync would silently leave out a field.
func mustSendWhole(t reflect.Type, what string) {
	switch t.Kind() {
	case reflect.Array, reflect.Slice:
		mustSendWhole(t.Elem(), what)
	case reflect.Struct:
		if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]()) {
			return
		}
		for f := range t.Fields() {
			if !f.IsExported() && !f.Anonymous || f.Tag.Get("net") == "-" {
				panic(fmt.Sprintf("rollback: %s: field %s would not be sent; export it, and do not tag it \"-\"", what, f.Name))
			}
			mustSendWhole(f.Type, what)
		}
	}
}

func (g *gameCore[S, B, I]) TickRate() int { return g.rules.TickRate }

func (g *gameCore[S, B, I]) MaxPlayers() int { return g.rules.MaxPlayers }

// ticks returns the whole ticks in a time in seconds, and at least 1.
func (g *gameCore[S, B, I]) ticks(seconds float64) netsync.Tick {
	return max(netsync.Tick(seconds*float64(g.rules.TickRate)), 1)
}

// signature is what two programs must agree on beside netsync's declarations.
func (g *gameCore[S, B, I]) signature() string {
	return fmt.Sprintf("%d ticks a second; state %s; data %s; input %v", g.rules.TickRate, g.state.Signature(), g.data.Signature(), g.input.Describe())
}
