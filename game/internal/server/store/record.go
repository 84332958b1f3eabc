//go:build !js

package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A record is a body, and then a big-endian checksum of the room's name and that
// body. bbolt has no checksum on data, and with the name inside ours a damaged key
// is caught as well. Format 1 has a CRC-32 and format 2 a CRC-32C, which tells them
// apart: a file is migrated a room at a time, as each is next saved.
const sumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(table *crc32.Table, room string, body []byte) uint32 {
	return crc32.Update(crc32.Checksum([]byte(room), table), table, body)
}

// A document is the body of a record of format 2, which is JSON.
type document struct {
	// Written orders the copies of a record that recovery finds.
	Written time.Time         `json:"written"`
	Home    string            `json:"home"`
	Playing string            `json:"playing"`
	Builds  map[string][]byte `json:"builds"`
}

// encodeRecord returns nil for a room with nothing to keep.
func encodeRecord(room string, saved rules.SavedRoom) ([]byte, error) {
	if len(saved.Builds) == 0 {
		return nil, nil
	}
	doc := document{Written: time.Now().UTC(), Home: saved.Home, Playing: saved.Playing, Builds: map[string][]byte{}}
	for scene, build := range saved.Builds {
		// A record that cannot be read back would cost the room, and in a file the world.
		doc.Builds[scene] = build.Encode()
		if _, err := rules.DecodeBuild(doc.Builds[scene]); err != nil {
			return nil, fmt.Errorf("the build of %q: %w", scene, err)
		}
	}
	body, err := json.Marshal(doc)
	return binary.BigEndian.AppendUint32(body, checksum(castagnoli, room, body)), err
}

// decodeRecord reads either format. A nil record is a room that was never saved.
func decodeRecord(room string, record []byte) (saved rules.SavedRoom, written time.Time, err error) {
	if record == nil {
		return saved, written, nil
	}
	body := record[:max(len(record)-sumSize, 0)]
	summed := func(table *crc32.Table) bool {
		return len(record) >= sumSize && checksum(table, room, body) == binary.BigEndian.Uint32(record[len(body):])
	}
	switch {
	case summed(castagnoli):
		saved, written, err = decodeDocument(body)
	case summed(crc32.IEEETable):
		saved, err = decodeBlocks(body)
	default:
		return saved, written, fmt.Errorf("the record of room %.48q fails its checksum", room)
	}
	if err != nil {
		err = fmt.Errorf("the record of room %.48q: %w", room, err)
	}
	return saved, written, err
}

func decodeDocument(body []byte) (rules.SavedRoom, time.Time, error) {
	var doc document
	err := json.Unmarshal(body, &doc)
	saved := rules.SavedRoom{Home: doc.Home, Playing: doc.Playing, Builds: map[string]rules.Build{}}
	for scene, data := range doc.Builds {
		if err == nil {
			saved.Builds[scene], err = rules.DecodeBuild(data)
		}
	}
	return saved, doc.Written, err
}

// decodeBlocks reads the body of a record of format 1: for each block a column and
// a row (int16) and a health (uint8), big-endian.
func decodeBlocks(body []byte) (rules.SavedRoom, error) {
	const blockSize = 5
	if len(body)%blockSize != 0 {
		return rules.SavedRoom{}, fmt.Errorf("it ends in the middle of block %d", len(body)/blockSize+1)
	}
	var build rules.Build
	for b := range slices.Chunk(body, blockSize) {
		cell := rules.Cell{X: int16(binary.BigEndian.Uint16(b)), Y: int16(binary.BigEndian.Uint16(b[2:]))}
		build.Blocks = append(build.Blocks, rules.Block{Cell: cell, Health: b[4]})
	}
	build, err := rules.DecodeBuild(build.Encode()) // which checks it
	return rules.SavedRoom{Builds: map[string]rules.Build{rules.NoScene: build}}, err
}
