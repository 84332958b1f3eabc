package world

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A start costs the room time and the player bytes, so both are bounded. A request
// beyond a bound waits its turn, and all that wait together share one start.
const (
	startInterval = 2 * time.Second // for each player, after a burst of
	startBurst    = 3
	// startBytesPerTick spaces out a room's starts by their size: a quarter of a
	// second for 200 boxes.
	startBytesPerTick = 2000
)

// The most that a subscriber is sent in a tick. Beside poses it is little enough
// not to hold them up.
const (
	feedAlone     = 4096
	feedWithPoses = 512
)

// maxQueued bounds the records that wait for one subscriber.
const maxQueued = 20 * rules.TickRate / rules.BatchTicks

// A Feed is the server's end of the stream of causes. It does nothing while
// nobody subscribes.
type Feed struct {
	// MaxKbps caps each player's stream, unless it is 0.
	MaxKbps int
	// MayGrab, if set, may refuse a Reach for a free body.
	MayGrab func(rules.PlayerID) error

	server      *netsync.Server
	room        *netsync.Object[rules.Room]
	subscribers []*subscriber
	teller      rules.Teller
	telling     bool // the teller has seen every tick since its last start
	nextStart   rules.Tick
}

type subscriber struct {
	rules.Subscription
	hand    *hand // its life is the connection's
	starts  *rate.Limiter
	started bool

	queue  [][]byte
	sent   int // of the first record
	credit int // bytes

	reach      rules.ID
	reachUntil rules.Tick
}

// NewFeed handles a server's subscriptions.
func NewFeed(server *netsync.Server, room *netsync.Object[rules.Room]) *Feed {
	f := &Feed{server: server, room: room}
	rules.Subscriptions.Handle(server, f.subscribe)
	rules.Reaches.Handle(server, f.reach)
	return f
}

func (f *Feed) find(id rules.PlayerID) *subscriber {
	for _, s := range f.subscribers {
		if s.hand.Alive() && s.hand.Owner() == id {
			return s
		}
	}
	return nil
}

// Wanted reports whether anybody subscribes to the causes.
func (f *Feed) Wanted() bool {
	return slices.ContainsFunc(f.subscribers, func(s *subscriber) bool { return s.Causes })
}

// hidesPoses reports whether the feed has taken over a player's scope.
func (f *Feed) hidesPoses(id rules.PlayerID) bool {
	s := f.find(id)
	return s != nil && s.NoPoses
}

func (f *Feed) subscribe(h *hand, id rules.PlayerID, want rules.Subscription) {
	s := f.find(id)
	if s == nil {
		s = &subscriber{hand: h, starts: rate.NewLimiter(rate.Every(startInterval), startBurst)}
		f.subscribers = append(f.subscribers, s)
	}
	if !want.Causes {
		s.stop()
	}
	want.Restart = want.Causes && (want.Restart || s.Restart || !s.started)
	if want.NoPoses != s.NoPoses {
		hide(f.server, rules.Boxes, s, want.NoPoses)
		hide(f.server, rules.Balls, s, want.NoPoses)
		hide(f.server, rules.Blocks, s, want.NoPoses)
		hide(f.server, rules.Grips, s, want.NoPoses)
	}
	if s.NoPoses && !want.NoPoses {
		_ = rules.PosesBacks.Send(f.room, netsync.ToPlayer(id), struct{}{}) // the player is here
	}
	s.Subscription = want
}

// stop drops the queue, but for a record that is partly sent.
func (s *subscriber) stop() {
	s.queue = slices.Delete(s.queue, min(s.sent, 1), len(s.queue))
	s.Causes, s.Restart, s.started = false, false, false
}

func hide[T any](server *netsync.Server, prefab *netsync.Prefab[T], s *subscriber, hidden bool) {
	if !hidden {
		prefab.Scope(server, s.hand.Owner(), nil)
		return
	}
	prefab.Scope(server, s.hand.Owner(), func(o *netsync.Object[T]) netsync.Interest {
		if o.ID() == s.reach {
			return netsync.Near
		}
		return netsync.Hidden
	})
}

// reach saves the player a round trip. If the body has an owner, the player
// requests it in the usual way once it has arrived.
func (f *Feed) reach(_ *hand, id rules.PlayerID, r rules.Reach) {
	s := f.find(id)
	if s == nil || !s.NoPoses {
		return
	}
	s.reach, s.reachUntil = r.Body, f.server.Tick()+rules.ReachTicks
	if f.MayGrab != nil && f.MayGrab(id) != nil {
		return
	}
	// Give cannot fail for a player who is here.
	if o := rules.Boxes.Get(f.server, r.Body); o != nil && o.Owner() == netsync.Nobody {
		_, s.reach = o.Give(id), 0
	} else if o := rules.Balls.Get(f.server, r.Body); o != nil && o.Owner() == netsync.Nobody {
		_, s.reach = o.Give(id), 0
	}
}

// Tick sends what is due. Call it at the end of every tick, with the snapshot that
// the sim has just followed.
func (f *Feed) Tick(sim *rules.Sim, snap *rules.Snapshot) error {
	f.subscribers = slices.DeleteFunc(f.subscribers, func(s *subscriber) bool { return !s.hand.Alive() })
	f.telling = f.telling && slices.ContainsFunc(f.subscribers, func(s *subscriber) bool { return s.started })
	if !f.telling {
		f.start(sim, snap)
	} else if batch := f.teller.Tick(sim, snap); batch != nil {
		for _, s := range f.subscribers {
			s.push(batch)
		}
		f.start(sim, snap)
	}
	var err error
	for _, s := range f.subscribers {
		if s.reachUntil == snap.Tick {
			s.reach = 0
		}
		err = errors.Join(err, f.send(s))
	}
	return err
}

// start queues a start for those who wait for one, if it is time.
func (f *Feed) start(sim *rules.Sim, snap *rules.Snapshot) {
	if snap.Tick < f.nextStart {
		return
	}
	var record []byte
	for _, s := range f.subscribers {
		if !s.Restart || len(s.queue) > 1 || !s.starts.AllowN(time.Unix(0, 0).Add(f.server.Clock()), 1) {
			continue
		}
		if record == nil {
			record = f.teller.Start(sim, snap)
			f.telling, f.nextStart = true, snap.Tick+rules.Tick(len(record)/startBytesPerTick)
		}
		s.Restart, s.started = false, true
		s.push(record)
	}
}

func (s *subscriber) push(record []byte) {
	switch {
	case !s.started:
	case len(s.queue) < maxQueued:
		s.queue = append(s.queue, record)
	default:
		s.stop()
		s.queue = append(s.queue, rules.EndRecord("this room's causes do not fit in the bandwidth that the server allows"))
	}
}

// send sends as much of a subscriber's queue as their rate allows.
func (f *Feed) send(s *subscriber) error {
	perTick, capped := feedAlone, f.MaxKbps*1000/8/rules.TickRate
	if !s.NoPoses {
		perTick, capped = feedWithPoses, capped/2
	}
	if f.MaxKbps > 0 {
		perTick = min(perTick, max(capped, 1))
	}
	for s.credit = min(s.credit+perTick, perTick); s.credit > 0 && len(s.queue) > 0; {
		rest := s.queue[0][s.sent:]
		size := min(len(rest), max(perTick, feedWithPoses))
		if s.credit, s.sent = s.credit-size, s.sent+size; size == len(rest) {
			s.queue, s.sent = slices.Delete(s.queue, 0, 1), 0
		}
		if err := rules.Pieces.Send(f.room, netsync.ToPlayer(s.hand.Owner()), rules.StreamPiece{Left: len(rest) - size, Data: rest[:size]}); err != nil {
			return err
		}
	}
	return nil
}
