package rollback

import (
	"math"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/netsync"
)

// A Rollback is an account of one prediction taking the place of another, for a tool
// that shows how the netcode works.
type Rollback[B any, I comparable] struct {
	Cause Cause
	// Tick is the first that was wrong, and Player whose doing that was, if anybody's.
	Tick   netsync.Tick
	Player netsync.PlayerID
	// For an input, these are the first field that differed and both values.
	Field           string
	Guessed, Actual I

	// It went back to the confirmed tick From and ran again up to To, with Stride
	// ticks to each step of the physics.
	From, To netsync.Tick
	Stride   int

	// Guess has the bodies as they had been predicted for about From, and Truth as they
	// were. Replay has them from there on, after each step. Before and After are the old
	// prediction and the new at the moment on show, and the difference is eased away.
	Guess, Truth  []Shown[B]
	Replay        [][]Shown[B]
	Before, After []Shown[B]
}

// A Cause is why a prediction was done again.
type Cause uint8

// The causes.
const (
	WrongGuess   Cause = iota // another player's input was not as guessed
	OwnInput                  // the player's own came late, or the server amended it
	PlayerJoined              // which cannot be guessed
	PlayerLeft                // likewise
	Commanded                 // a command was not foreseen, or was late, or refused
	ServerState               // the client is not exact, so it starts from each new state that it can
	Refinement                // nothing was wrong, but the last prediction was coarse
)

// blame finds the first difference between a guessed turn and the server's.
func (c *clientCore[S, B, I]) blame(guessed, actual *turn[I]) *Rollback[B, I] {
	r := &Rollback[B, I]{Cause: Commanded, Tick: actual.tick}
	for _, in := range actual.inputs {
		i, found := seatOf(guessed.inputs, in.Seat)
		switch {
		case in.Left:
			r.Cause = PlayerLeft
		case in.Joined || !found:
			r.Cause = PlayerJoined
		case in.Value == guessed.inputs[i].Value:
			continue
		default:
			if r.Cause, r.Guessed, r.Actual = WrongGuess, guessed.inputs[i].Value, in.Value; in.Player == c.net.Player() {
				r.Cause = OwnInput
			}
			if d := c.game.fields.Compare(&r.Guessed, &r.Actual); d != nil {
				r.Field = strings.TrimPrefix(d.Field, ".")
			}
		}
		r.Player = in.Player
		return r
	}
	for _, cmd := range slices.Concat(actual.commands, guessed.commands) {
		if slices.Contains(actual.commands, cmd) != slices.Contains(guessed.commands, cmd) {
			r.Player = cmd.player
			break
		}
	}
	return r
}

// extendTrail keeps where the bodies of the loaded prediction are.
func (c *clientCore[S, B, I]) extendTrail(p *prediction[S, B, I]) {
	if c.OnRollback == nil {
		return
	}
	bodies := c.world.show(nil)
	for i := range bodies {
		bodies[i].At = float64(c.world.Tick) + float64(1-c.world.owed)
	}
	p.trail = append(p.trail[max(len(p.trail)-2*c.game.rules.TickRate, 0):], bodies)
}

func (c *clientCore[S, B, I]) reportRollback(old, now *prediction[S, B, I]) {
	if c.OnRollback == nil || len(now.trail) == 0 {
		return
	}
	r := now.report
	r.From, r.To, r.Stride = now.began, now.tick, now.stride
	r.Truth, r.Replay = now.trail[0], slices.Clone(now.trail)
	nearest := math.Inf(1)
	for _, bodies := range old.trail {
		if len(bodies) > 0 && math.Abs(bodies[0].At-float64(r.From)) < nearest {
			r.Guess, nearest = bodies, math.Abs(bodies[0].At-float64(r.From))
		}
	}
	var before, after Frame[S, B]
	c.game.draw(&before, &old.picture, c.head, true)
	c.game.draw(&after, &now.picture, c.head, true)
	r.Before, r.After = before.Bodies, after.Bodies
	c.OnRollback(r)
}
