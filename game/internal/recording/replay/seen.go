package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// This file lays out the tracks that only a player's recording has. The rule
// at the top of rows.go holds here too.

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

// The position of a value in its list is its code.
var (
	modes   = player.Modes()
	effects = []player.EffectKind{
		player.EffectSpawn, player.EffectExpiry, player.EffectRefusal, player.EffectPunch, player.EffectBreak,
	}
)

func (l *line) progress(v *float64) { l.real(v, 1.0/256, 1) }

func (l *line) duration(d *time.Duration) {
	const unit = 100 * time.Microsecond
	n := *d / unit
	if integer(l, &n); l.reading {
		*d = min(max(n, 0), time.Minute/unit) * unit
	}
}

// display converts between a record and all of a frame but its room.
func display(r *tape.Record, f *player.Frame, reading bool) {
	l := single(&r[statusTable], reading)
	code(l, &f.Mode, modes)
	l.flag(&f.Joined)
	integer(l, &f.Me)
	integer(l, &f.Hover)
	integer(l, &f.Held)
	l.flag(&f.Kept)
	l.length(&f.ErrorPx)
	l.length(&f.MeanErrorPx)
	l.duration(&f.Stats.RTT)
	l.duration(&f.Stats.Delay)
	l.duration(&f.Stats.Buffered)
	l.duration(&f.Stats.Lead)
	l.flag(&f.Stats.Stalled)
	l.flag(&f.Stats.Resting)
	l.length(&f.Stats.BytesPerTick)
	l.length(&f.Stats.TickRate)
	l.flag(&f.ErrorUnknown)
	l.flag(&f.Whole)

	list(&r[ghostTable], &f.Ghosts, reading, func(l *line, b *rules.Body) { body(l, b, &f.Snapshot) })
	list(&r[shownTable], &f.Shown, reading, func(l *line, s *player.Shown) {
		l.flag(&s.Predicted)
		l.skip(1)
	})
	list(&r[effectTable], &f.Effects, reading, func(l *line, e *player.Effect) {
		code(l, &e.Kind, effects)
		l.vec(&e.Pos)
		integer(l, &e.Hue)
		l.progress(&e.Progress)
	})
	list(&r[noticeTable], &f.Notices, reading, func(l *line, n *player.Notice) {
		if l.text(&n.Text); l.reading {
			n.Text = strings.ToValidUTF8(n.Text, "")
		}
		l.progress(&n.Progress)
	})
	if reading { // a frame has an entry for each body, even if the file has not
		f.Ghosts = slices.DeleteFunc(f.Ghosts, unborn)
		f.Shown = append(f.Shown, make([]player.Shown, max(len(f.Bodies)-len(f.Shown), 0))...)[:len(f.Bodies)]
	}
}

// input converts between a record and what a player did in one update. Edits
// are left out: the room shows what came of them.
func input(r *tape.Record, in *player.Input, reading bool) {
	l := single(&r[inputTable], reading)
	l.vec(&in.Pointer)
	for _, on := range [...]*bool{
		&in.Pointing, &in.Grab, &in.Pour, &in.Keep, &in.HandOver,
		&in.Spawn, &in.Place, &in.Remove, &in.Punch, &in.Clear, &in.NextScene,
	} {
		l.flag(on)
	}
	l.vec(&in.View.Min)
	l.vec(&in.View.Max)
	l.flag(&in.Reset)
	l.skip(2)
	integer(l, &in.Kick)
	l.flag(&in.Undo)
	integer(l, &in.Drive)
}

// readFrame fills f with what the player saw at the cursor.
func readFrame(c *tape.Cursor, f *player.Frame) {
	room(c.Record(drawnTrack), &f.Snapshot, true)
	display(c.Record(displayTrack), f, true)
}
