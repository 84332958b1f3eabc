package player

import "time"

// snap is the mode Snap. It keeps no state: a frame is the newest snapshot.
type snap struct{ room *room }

func startSnap(p *Player) syncer { return snap{p.room} }

func (snap) advance(time.Duration) {}
func (snap) prepare() bool         { return true }
func (snap) hear()                 {}

func (s snap) draw(f *Frame) bool {
	f.CopyFrom(&s.room.newest)
	return false
}
