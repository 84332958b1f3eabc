package world

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// Config describes a room. Only Settings is required. The callbacks run inside
// Update, and must not block.
type Config struct {
	Settings rules.Settings
	Limits   Limits
	// MaxKbps caps what each client is sent. 0 is no cap.
	MaxKbps int
	// Wait keeps the arena empty until Start is called.
	Wait bool

	// Saved is what the room starts with, and Saver keeps what it becomes, if it is set.
	Saved rules.SavedRoom
	Saver Saver

	// Admit may refuse a player, with an error that they are shown. The room
	// may still refuse one whom it admits, for being full. The admission's Joined
	// is the room's to set.
	Admit func(link netsync.Link, hello rules.Hello) (netsync.Admission, error)
	// Joined and Left follow the players.
	Joined func(player rules.PlayerID, link netsync.Link)
	Left   func(player rules.PlayerID, cause error)
	// OnTick sees the exact state of each tick, just before it is sent. The
	// snapshot is the world's own: do not change it, and copy what you keep.
	OnTick func(*rules.Snapshot)

	Monitor func(netsync.Record)
	Logger  *slog.Logger
}

// Limits bound what players can make a room do. A zero field is the default.
type Limits struct {
	Players           int // in the room
	Boxes             int // in the room, if its arena holds that many
	Blocks            int // in the room
	Pieces            int // in the room, and as many joints; at most rules.MaxPieces
	BoxesPerPlayer    int // spawned by one player and still there
	SpawnsPerSecond   int // by one player
	EditsPerSecond    int // of blocks, by one player
	MessagesPerSecond int // of any kind, from one player

	// Timeout is how long a player may be silent, or take over the handshake.
	Timeout time.Duration
}

// DefaultLimits returns limits that are well above real play, and that admit
// the benchmarks.
func DefaultLimits() Limits {
	return Limits{
		Players:           512,
		Boxes:             4000,
		Blocks:            rules.DefaultMaxBlocks,
		Pieces:            rules.MaxPieces,
		BoxesPerPlayer:    500,
		SpawnsPerSecond:   30,
		EditsPerSecond:    60,
		MessagesPerSecond: 5000,
		Timeout:           8 * time.Second,
	}
}

func (l Limits) orDefaults() Limits {
	d := DefaultLimits()
	return Limits{
		Players:           cmp.Or(l.Players, d.Players),
		Boxes:             cmp.Or(l.Boxes, d.Boxes),
		Blocks:            cmp.Or(l.Blocks, d.Blocks),
		Pieces:            cmp.Or(l.Pieces, d.Pieces),
		BoxesPerPlayer:    cmp.Or(l.BoxesPerPlayer, d.BoxesPerPlayer),
		SpawnsPerSecond:   cmp.Or(l.SpawnsPerSecond, d.SpawnsPerSecond),
		EditsPerSecond:    cmp.Or(l.EditsPerSecond, d.EditsPerSecond),
		MessagesPerSecond: cmp.Or(l.MessagesPerSecond, d.MessagesPerSecond),
		Timeout:           cmp.Or(l.Timeout, d.Timeout),
	}
}
