package replay

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// This file lays out the tracks that only a player's recording has. The rule
// at the top of format_room.go holds here too.

// The tables of the input track.
const (
	inputTable = iota
	networkTable
)

// The tables of the display track.
const (
	statusTable = iota
	ghostTable
	shownTable
	effectTable
	noticeTable
)

// The position of an effect in this list is its code.
var effects = []player.EffectKind{player.EffectSpawn, player.EffectExpiry, player.EffectRefusal, player.EffectPunch, player.EffectBreak}

// display converts between a record and all of a frame but its room.
func display(r *tape.Record, f *player.Frame, reading bool) {
	c := single(&r[statusTable], reading)
	code(c, &f.Mode, player.Modes())
	c.flag(&f.Joined)
	integer(c, &f.Me)
	integer(c, &f.Hover)
	integer(c, &f.Held)
	c.flag(&f.Kept)
	c.length(&f.ErrorPx)
	c.length(&f.MeanErrorPx)
	c.duration(&f.Stats.RTT)
	c.duration(&f.Stats.Delay)
	c.duration(&f.Stats.Buffered)
	c.duration(&f.Stats.Lead)
	c.flag(&f.Stats.Stalled)
	c.flag(&f.Stats.Resting)
	c.length(&f.Stats.BytesPerTick)
	c.length(&f.Stats.TickRate)
	c.flag(&f.ErrorUnknown)
	c.flag(&f.Whole)

	list(&r[ghostTable], &f.Ghosts, reading, func(c *columns, b *rules.Body) { body(c, b, &f.Snapshot) })
	list(&r[shownTable], &f.Shown, reading, func(c *columns, s *player.Shown) { c.flag(&s.Predicted) })
	list(&r[effectTable], &f.Effects, reading, func(c *columns, e *player.Effect) {
		code(c, &e.Kind, effects)
		c.vec(&e.Pos)
		integer(c, &e.Hue)
		c.progress(&e.Progress)
	})
	list(&r[noticeTable], &f.Notices, reading, func(c *columns, n *player.Notice) {
		if c.text(&n.Text); c.reading {
			n.Text = strings.ToValidUTF8(n.Text, "")
		}
		c.progress(&n.Progress)
	})
	if reading { // a frame has an entry for each body, even if the file has not
		f.Ghosts = slices.DeleteFunc(f.Ghosts, unborn)
		f.Shown = append(f.Shown, make([]player.Shown, max(len(f.Bodies)-len(f.Shown), 0))...)[:len(f.Bodies)]
	}
}

// input converts between a record and what a player did in one update. Edits
// are left out: the room shows what came of them.
func input(r *tape.Record, in *player.Input, reading bool) {
	c := single(&r[inputTable], reading)
	c.vec(&in.Pointer)
	for _, on := range [...]*bool{
		&in.Pointing, &in.Grab, &in.Pour, &in.Keep, &in.HandOver,
		&in.Spawn, &in.Place, &in.Remove, &in.Punch, &in.Clear, &in.NextScene,
	} {
		c.flag(on)
	}
	c.vec(&in.View.Min)
	c.vec(&in.View.Max)
	c.flag(&in.Reset)
	c.skip(2)
	integer(c, &in.Kick)
	c.flag(&in.Undo)
	integer(c, &in.Drive)
}

// network converts between a record and the network that a window simulates.
func network(r *tape.Record, n *Network, reading bool) {
	const million = 1e6
	c := single(&r[networkTable], reading)
	c.duration(&n.RTT)
	c.duration(&n.Jitter)
	for _, chance := range []*float64{&n.Loss, &n.Duplicate} {
		parts := int64(math.Round(*chance * million))
		if integer(c, &parts); reading {
			*chance = float64(parts) / million
		}
	}
	c.flag(&n.Datagram)
	if reading && n.Validate() != nil {
		*n = Network{}
	}
}

// readFrame fills f with what the player saw at the cursor.
func readFrame(c *tape.Cursor, f *player.Frame) {
	room(c.Record(drawnTrack), &f.Snapshot, true)
	display(c.Record(displayTrack), f, true)
}

func writeFrame(w *tape.Writer, at time.Duration, f *player.Frame) {
	w.Append(drawnTrack, at, func(r *tape.Record) { room(r, &f.Snapshot, false) })
	w.Append(displayTrack, at, func(r *tape.Record) { display(r, f, false) })
}
