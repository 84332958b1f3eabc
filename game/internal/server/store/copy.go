//go:build !js

package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// Copied is the outcome of Copy.
type Copied struct {
	Rooms int
	// Skipped are the rooms that the other world already keeps or is playing.
	Skipped []string
	// Damage is what is wrong with the file, if only what is whole could be read.
	Damage error
}

// Copy adds the rooms of a world file to another world, and replaces none. The file
// is not written to, and may be damaged.
func Copy(path, address string) (Copied, error) {
	if err := checkPath(path); err != nil {
		return Copied{}, errors.New("the world to copy from must be a file")
	}
	rooms, damage, err := salvage(path)
	if err != nil {
		return Copied{}, fmt.Errorf("cannot read the world file %s: %w", path, err)
	}
	to, err := Open(address)
	if err != nil {
		return Copied{}, err
	}
	c := Copied{Damage: damage}
	for _, name := range slices.Sorted(maps.Keys(rooms)) {
		there, err := to.Hold(name)
		if errors.Is(err, ErrHeld) || err == nil && len(there.Builds) > 0 {
			c.Skipped, err = append(c.Skipped, name), nil
		} else if err == nil {
			if err = to.Save(name, rooms[name]); err == nil {
				c.Rooms++
			}
		}
		to.Release(name)
		if err != nil {
			return c, errors.Join(fmt.Errorf("cannot copy room %q: %w", name, err), to.Close())
		}
	}
	return c, to.Close()
}

// salvage returns the newest whole copy of each room in a file. Of a damaged file it
// reads the tree under each header, and then every page by itself, so it needs no header.
func salvage(path string) (rooms map[string]rules.SavedRoom, damage, err error) {
	if damage = verify(path); damage != nil && !errors.Is(damage, errDamaged) && !errors.Is(damage, errForeign) {
		return nil, nil, damage
	}
	file, err := openPages(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()

	rooms, written := map[string]rules.SavedRoom{}, map[string]time.Time{}
	keep := func(key, value []byte) {
		name := string(key)
		saved, when, err := decodeRecord(name, value)
		if last, found := written[name]; err == nil && (!found || when.After(last)) {
			rooms[name], written[name] = saved, when
		}
	}
	file.visit(file.metas[0].Root, false, keep)
	if damage == nil {
		return rooms, nil, nil
	}
	file.visit(file.metas[1].Root, false, keep)
	for page := range file.pages {
		file.visit(page, true, keep)
	}
	if len(rooms) == 0 {
		return nil, nil, fmt.Errorf("%w, and no room in it is whole", damage)
	}
	if errors.Is(damage, errForeign) {
		damage = damaged(errors.New("its header is unreadable"))
	}
	return rooms, damage, nil
}
