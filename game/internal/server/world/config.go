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

	// Left hears of each player who goes.
	Left func(player rules.PlayerID, name string, cause error)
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
	EditsPerSecond    int // by one player
	MessagesPerSecond int // of any kind, from one player

	// Timeout is how long a player may be silent, or take over the handshake.
	Timeout time.Duration
}

// DefaultLimits returns limits that are well above real play, and that admit
// the benchmarks.
func DefaultLimits() Limits { return Limits{}.orDefaults() }

func (l Limits) orDefaults() Limits {
	return Limits{
		Players:           cmp.Or(l.Players, 512),
		Boxes:             cmp.Or(l.Boxes, 4000),
		Blocks:            cmp.Or(l.Blocks, 4000),
		Pieces:            min(cmp.Or(l.Pieces, rules.MaxPieces), rules.MaxPieces),
		BoxesPerPlayer:    cmp.Or(l.BoxesPerPlayer, 500),
		SpawnsPerSecond:   cmp.Or(l.SpawnsPerSecond, 30),
		EditsPerSecond:    cmp.Or(l.EditsPerSecond, 60),
		MessagesPerSecond: cmp.Or(l.MessagesPerSecond, 5000),
		Timeout:           cmp.Or(l.Timeout, 8*time.Second),
	}
}
