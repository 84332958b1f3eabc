package rollback

import (
	"slices"

	"github.com/boxfall/boxfall/netsync"
)

// An inputFeed is the server's end of the input feed. All its subscribers share each
// batch, and all who wait for a snapshot share the next.
type inputFeed[I comparable] struct {
	object      *netsync.Object[struct{}]
	writer      turnWriter[I]
	subscribers []*subscriber
	caps        map[netsync.PlayerID]int

	flushedAt    netsync.Tick
	nextSnapshot netsync.Tick
	bytes, last  int // of batches: in this second, and in the one before
	kbps         int // the lesser of the last two seconds', since one large command is no rate
}

type subscriber struct {
	want
	player   netsync.PlayerID
	started  bool // it is sent the batches
	waiting  bool // for a snapshot
	allowed  netsync.Tick
	snapshot []byte // what is left to send
	begun    bool   // some of it has gone
	sent     int    // bytes of snapshots, to set against Received
	credit   int    // bytes that the cap allows
}

// Times are in seconds.
const (
	// A packet costs more than the inputs in it, so they go in batches: sooner if any
	// has changed, since another player's prediction is waiting to hear of that,
	// unless the room's cap is near.
	idleBatch, busyBatch = 1.0 / 30, 1.0 / 60
	batchFraming         = 16 // bytes, about
	checksumEvery        = 1.0 / 8

	// A snapshot costs the room time, so they are spaced out: for each player, and for
	// the room by the size of the last.
	snapshotEvery       = 1.0
	snapshotBytesPerSec = 256 << 10
	// snapshotWindow is how much of one may be on its way. It bounds the queue that
	// builds up on a thin line, behind which the state feed would wait.
	snapshotWindow = 4 * pieceSize
)

func (s *serverCore[S, B, I]) openInputFeed() (err error) {
	s.inputs = inputFeed[I]{writer: turnWriter[I]{rows: newInputRows[I](s.game.input)}, caps: map[netsync.PlayerID]int{}}
	s.inputs.object, err = s.game.net.inputFeed.Spawn(s, struct{}{})
	return err
}

func (s *serverCore[S, B, I]) SetMaxKbps(p netsync.PlayerID, kbps int) {
	s.inputs.caps[p] = kbps
	s.net.SetMaxKbps(p, kbps)
}

// feedKbps returns a player's share of their cap for the input feed, or 0 for no cap.
func (s *serverCore[S, B, I]) feedKbps(sub *subscriber) int {
	kbps, own := s.inputs.caps[sub.player]
	if !own {
		kbps = s.config.MaxKbps
	}
	if sub.State {
		return kbps - kbps/4
	}
	return kbps
}

func (f *inputFeed[I]) drop(p netsync.PlayerID) {
	delete(f.caps, p)
	f.subscribers = slices.DeleteFunc(f.subscribers, func(sub *subscriber) bool { return sub.player == p })
}

func (s *serverCore[S, B, I]) subscribeToInputs(p netsync.PlayerID, w want) {
	f := &s.inputs
	i := slices.IndexFunc(f.subscribers, func(sub *subscriber) bool { return sub.player == p })
	if i < 0 {
		i, f.subscribers = len(f.subscribers), append(f.subscribers, &subscriber{player: p})
	}
	sub := f.subscribers[i]
	w.Inputs = w.Inputs && s.Script == nil
	sub.waiting = w.Inputs && (sub.waiting || !sub.Inputs || w.Snapshots != sub.Snapshots)
	if sub.want = w; !w.Inputs {
		sub.started, sub.snapshot = false, nil
		scope(s.game.net.inputFeed, s.net, p, false)
	}
}

// sendInputs adds a turn to the batch, and sends what is due.
func (s *serverCore[S, B, I]) sendInputs(t *turn[I]) error {
	g, f := s.game, &s.inputs
	listening := slices.ContainsFunc(f.subscribers, func(sub *subscriber) bool { return sub.started })
	if listening && t.tick%g.ticks(checksumEvery) == 0 {
		t.checksum = g.checksum(&s.summer, s.world)
	}
	f.writer.write(t)
	if t.tick%g.ticks(1) == 0 {
		f.kbps, f.last, f.bytes = min(f.bytes, f.last)*8/1000, f.bytes, 0
	}

	age := t.tick - f.flushedAt
	thrifty := s.config.MaxKbps > 0 && f.kbps > s.config.MaxKbps/2
	if age >= g.ticks(idleBatch) || age >= g.ticks(busyBatch) && f.writer.changed && !thrifty {
		batch := f.writer.flush()
		f.flushedAt, f.bytes = t.tick, f.bytes+len(batch)+batchFraming
		if listening {
			if err := s.sendBatch(netsync.ToOthers, batch); err != nil {
				return err
			}
		}
		if err := s.startSubscribers(t); err != nil {
			return err
		}
	}
	for _, sub := range f.subscribers {
		if err := s.sendSnapshot(sub); err != nil {
			return err
		}
	}
	return nil
}

func (s *serverCore[S, B, I]) sendBatch(to netsync.Target, data []byte) error {
	for place := firstPiece; len(data) > 0; place = 0 {
		size := min(len(data), pieceSize)
		if size == len(data) {
			place |= lastPiece
		}
		if err := s.game.net.batches.Send(s.inputs.object, to, piece{place, data[:size]}); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}

// startSubscribers follows a batch. It starts a snapshot for those who wait for one,
// and stops the feed of those who may not have as much as it takes.
func (s *serverCore[S, B, I]) startSubscribers(t *turn[I]) error {
	g, f := s.game, &s.inputs
	var snapshot []byte
	for _, sub := range f.subscribers {
		if kbps := s.feedKbps(sub); sub.Inputs && (kbps > 0 && f.kbps > kbps || sub.MaxKbps > 0 && f.kbps > sub.MaxKbps) {
			w := sub.want
			w.Inputs = false
			s.subscribeToInputs(sub.player, w)
			_ = g.net.denials.Send(s.header, netsync.ToPlayer(sub.player), struct{}{}) // the player is here
		}
		if !sub.waiting || t.tick < sub.allowed || snapshot == nil && t.tick < f.nextSnapshot {
			continue
		}
		if snapshot == nil {
			snapshot = g.snapshot(s.world)
			f.nextSnapshot = t.tick + g.ticks(float64(len(snapshot))/snapshotBytesPerSec)
		}
		sub.waiting, sub.started, sub.begun = false, true, false
		sub.snapshot, sub.allowed = snapshot, t.tick+g.ticks(snapshotEvery)
		scope(g.net.inputFeed, s.net, sub.player, true)
		a := answer{Snapshots: sub.Snapshots}
		if m := s.members[sub.player]; m != nil {
			a.Done = m.done
		}
		_ = g.net.answers.Send(f.object, netsync.ToPlayer(sub.player), a) // the player is here
		if err := s.sendBatch(netsync.ToPlayer(sub.player), f.writer.start(t.tick)); err != nil {
			return err
		}
	}
	return nil
}

// sendSnapshot sends a subscriber the next piece, if its window and its cap allow.
func (s *serverCore[S, B, I]) sendSnapshot(sub *subscriber) error {
	if len(sub.snapshot) == 0 || sub.sent-sub.Received >= snapshotWindow {
		return nil
	}
	size := min(len(sub.snapshot), pieceSize)
	if kbps := s.feedKbps(sub); kbps > 0 {
		size = min(size, pieceSize/16)
		if sub.credit += max((kbps-s.inputs.kbps)*1000/8/s.game.rules.TickRate, 1); sub.credit < size {
			return nil
		}
		size, sub.credit = min(len(sub.snapshot), pieceSize, sub.credit), 0
	}
	var place place
	if !sub.begun {
		place |= firstPiece
	}
	if size == len(sub.snapshot) {
		place |= lastPiece
	}
	data := sub.snapshot[:size]
	sub.snapshot, sub.begun, sub.sent = sub.snapshot[size:], true, sub.sent+size
	if len(sub.snapshot) == 0 {
		sub.snapshot = nil
	}
	return s.game.net.snapshots.Send(s.inputs.object, netsync.ToPlayer(sub.player), piece{place, data})
}
