package world

import (
	"bytes"
	"maps"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Saver makes a room's builds durable. Neither method may wait.
type Saver interface {
	// Save replaces whatever is waiting to be written. The room is the saver's to keep.
	Save(revision uint32, room rules.SavedRoom)
	Report() rules.SaveReport
}

// posePeriod is how often a build is saved when it has only moved.
const posePeriod = 5 * rules.TickRate

// builds keeps each scene's build, and gives them to the saver. The build of the
// scene that is playing lives in the step, and is noted here now and then. A scene
// that nobody has edited is not kept, so it starts afresh each time.
type builds struct {
	saver    Saver // nil if nothing is saved
	room     rules.SavedRoom
	revision uint32 // as last noted
	notedAt  rules.Tick
}

// openBuilds takes up what was saved.
func openBuilds(c Config) builds {
	home := c.Settings.Room()
	b := builds{saver: c.Saver, room: rules.SavedRoom{Home: home.Key(), Builds: map[string]rules.Build{}}}
	maps.Copy(b.room.Builds, c.Saved.Builds)
	if old, found := b.room.Builds[rules.NoScene]; found {
		b.room.Builds[home.Key()] = adopt(b.of(home), old.Blocks, home.Level())
		delete(b.room.Builds, rules.NoScene)
	}
	return b
}

// leftIn reports whether to open in a scene: it was playing, it has a build, and the
// server's own scene is the same as then.
func (b *builds) leftIn(saved rules.SavedRoom, room rules.Room) bool {
	return saved.Playing == room.Key() && !b.room.Builds[room.Key()].Empty() && saved.Home == b.room.Home
}

// adopt adds blocks to a build, but for those that its map has already: as blocks,
// or as the squares of scenery that E once made of them.
func adopt(build rules.Build, blocks []rules.Block, level rules.Level) rules.Build {
	taken := map[rules.Cell]bool{}
	for _, b := range build.Blocks {
		taken[b.Cell] = true
	}
	for _, solid := range level.Solids {
		if cell := rules.CellAt(solid.Pose.Pos()); solid.Form == rules.FormRectangle && solid.Bounds() == cell.Rect() {
			taken[cell] = true
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(blocks), func(b rules.Block) bool { return taken[b.Cell] })
	build.Blocks = slices.Concat(build.Blocks, fresh)
	return build
}

// of returns the build that a scene starts with.
func (b *builds) of(room rules.Room) rules.Build {
	if build, kept := b.room.Builds[room.Key()]; kept {
		return build
	}
	return room.Level().Build
}

// due reports whether the build should be noted on this tick. The revision counts edits.
func (b *builds) due(tick rules.Tick, revision uint32) bool {
	return b.saver != nil && (revision != b.revision || tick-b.notedAt >= posePeriod)
}

// note keeps the build of the scene that is playing, and saves it if it has changed.
// Call it when it is due, before a scene ends, and before the room sleeps or closes.
func (b *builds) note(now *rules.Snapshot, revision uint32) {
	key, edited := now.Room.Key(), revision != b.revision
	b.revision, b.notedAt = revision, now.Tick
	before, kept := b.room.Builds[key]
	if !kept && !edited && (key == b.room.Playing || len(b.room.Builds) == 0) {
		return
	}
	build := now.Build()
	if !edited && key == b.room.Playing && bytes.Equal(before.Encode(), build.Encode()) {
		return
	}
	if build.Empty() && now.Room.Level().Build.Empty() {
		delete(b.room.Builds, key)
	} else if kept || edited {
		b.room.Builds[key] = build
	}
	b.room.Playing = key
	if b.saver != nil {
		room := b.room
		room.Builds = maps.Clone(room.Builds)
		b.saver.Save(revision, room)
	}
}

// any reports whether players have built in some scene, given the present revision.
func (b *builds) any(revision uint32) bool { return len(b.room.Builds) > 0 || revision != b.revision }
