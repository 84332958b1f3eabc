package world

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
)

type hand = netsync.Object[rules.Hand]

// A player is the state that the world keeps for one connection.
type player struct {
	id   rules.PlayerID
	hand *hand
	spawner

	hold      *hold      // nil while the hand is empty
	holdUntil rules.Tick // see handOver
	lost      rules.ID   // a body that was taken, until the input stops naming it

	warned bool // see Warn

	spawns, edits, commands *rate.Limiter
}

func (w *World) admit(_ netsync.Link, greeting []byte) (netsync.Admission, error) {
	hello, err := rules.DecodeHello(greeting)
	return netsync.Admission{Joined: func(_ *netsync.Server, id rules.PlayerID) { w.join(id, hello.NameOf(id)) }}, err
}

// freeHue returns a player's own hue or, if somebody here has one like it, the
// colour of the wheel that stands clear of theirs.
func (w *World) freeHue(id rules.PlayerID) rules.Hue {
	const stride, colours = 98, 12 // the golden angle; hues are drawn in this many colours
	colour := func(hue int) int { return (hue*colours + 128) / 256 }
	distance := func(hue int) int {
		least := colours
		for _, p := range w.players {
			d := (colour(hue) - colour(int(p.hand.State().Hue)) + colours) % colours
			least = min(least, d, colours-d)
		}
		return least
	}
	hue := int((40 + stride*id) % 256)
	for i := 0; i < colours && distance(hue) < 2; i++ {
		if other := 256 * i / colours; distance(other) > distance(hue) {
			hue = other
		}
	}
	return rules.Hue(hue)
}

func (w *World) join(id rules.PlayerID, name string) {
	state := rules.Hand{Player: id, Name: name, Hue: w.freeHue(id)}
	h, err := rules.Hands.SpawnWith(w.server, state, netsync.Origin{Owner: id})
	if err != nil {
		w.server.Kick(id, err.Error())
		return
	}
	// The bursts allow for two seconds of play that arrive at once after a stall.
	perSecond := func(n int) *rate.Limiter { return rate.NewLimiter(rate.Limit(n), 2*n) }
	w.players[id] = &player{
		id:       id,
		hand:     h,
		spawns:   perSecond(w.limits.SpawnsPerSecond),
		edits:    perSecond(w.limits.EditsPerSecond),
		commands: perSecond(commandsPerSecond),
	}
}

// leave forgets a player. The prefabs' rules see to their objects: the hand is
// destroyed, and what they held is released.
func (w *World) leave(id rules.PlayerID, cause error) {
	if p := w.players[id]; p != nil && w.config.Left != nil {
		w.config.Left(id, p.hand.State().Name, cause)
	}
	delete(w.players, id)
}

// Players returns how many there are.
func (w *World) Players() int { return len(w.players) }

// allow reports whether one more act is within a rate, on the room's clock.
func (w *World) allow(limit *rate.Limiter) bool {
	return limit.AllowN(time.Unix(0, 0).Add(w.server.Clock()), 1)
}

func (w *World) handleHands() {
	rules.Hands.Handle(w.server, netsync.Hooks[rules.Hand]{CheckWrite: w.checkHand})
	check(w, rules.Spawns, w.checkSpawn)
	check(w, rules.Edits, w.checkEdit)
	handle(w, rules.Clears, w.onClear)
	handle(w, rules.SceneChanges, w.onSceneChange)
	handle(w, rules.Kicks, w.onKick)
}

func (w *World) checkEdit(p *player, _ *rules.Edit) error {
	if !w.allow(p.edits) {
		return fmt.Errorf("too fast: the limit is %d edits a second", w.limits.EditsPerSecond)
	}
	return nil
}

func (w *World) onKick(p *player, kick rules.Kick) error {
	if err := w.mayCommand(p, "remove a player"); err != nil {
		return err
	}
	if kick.Player != p.id && w.players[kick.Player] != nil {
		w.server.Kick(kick.Player, rules.Kicked)
	}
	return nil
}

// Warn gives a notice to each player who has not had it. A room has only one warning.
func (w *World) Warn(text string) {
	for _, p := range w.players {
		if !p.warned {
			p.warned = true
			w.logError(rules.Notices.Send(p.hand, netsync.ToPlayer(p.id), rules.Notice{Text: text}))
		}
	}
}

// handle has f answer an event from a player, who is told of any error.
func handle[E any](w *World, event *netsync.Event[rules.Hand, E], f func(*player, E) error) {
	event.Handle(w.server, func(_ *hand, from rules.PlayerID, e E) {
		p := w.players[from]
		if p == nil {
			return
		}
		if err := f(p, e); err != nil {
			w.refuse(p, err)
		}
	})
}

func (w *World) refuse(p *player, why error) {
	w.refusals++
	w.logError(rules.Notices.Send(p.hand, netsync.ToPlayer(p.id), rules.Notice{Text: why.Error()}))
}

// check has f judge a player's command as it arrives.
func check[T any](w *World, c *rollback.Command[T], f func(*player, *T) error) {
	c.Check(w.server, func(from rules.PlayerID, value *T) error {
		err := netsync.ErrNotJoined
		if p := w.players[from]; p != nil {
			err = f(p, value)
		}
		if err != nil {
			w.refusals++
		}
		return err
	})
}
