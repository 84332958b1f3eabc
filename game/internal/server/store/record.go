//go:build !js

package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A record is a room's blocks, each a column and a row (int16) and a health
// (uint8), and then a CRC-32 of the room's name and those bytes. Integers are
// big-endian. bbolt has no checksum on data, and with the name inside ours a
// damaged key is caught as well.
const (
	blockSize = 5
	sumSize   = 4
)

func checksum(room string, body []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(room)), crc32.IEEETable, body)
}

func encodeRecord(room string, blocks []rules.BlockState) []byte {
	b := make([]byte, 0, len(blocks)*blockSize+sumSize)
	for _, block := range blocks {
		b = binary.BigEndian.AppendUint16(b, uint16(block.Cell.X))
		b = binary.BigEndian.AppendUint16(b, uint16(block.Cell.Y))
		b = append(b, block.Health)
	}
	return binary.BigEndian.AppendUint32(b, checksum(room, b))
}

func decodeRecord(room string, record []byte) ([]rules.BlockState, error) {
	size := len(record) - sumSize
	if size < 0 || size%blockSize != 0 || checksum(room, record[:size]) != binary.BigEndian.Uint32(record[size:]) {
		return nil, fmt.Errorf("the record of room %.48q fails its checksum", room)
	}
	blocks := make([]rules.BlockState, 0, size/blockSize)
	taken := make(map[rules.Cell]bool, cap(blocks))
	for b := record[:size]; len(b) > 0; b = b[blockSize:] {
		block := rules.BlockState{
			Cell:   rules.Cell{X: int16(binary.BigEndian.Uint16(b)), Y: int16(binary.BigEndian.Uint16(b[2:]))},
			Health: b[4],
		}
		if block.Health == 0 || block.Health > rules.BlockHealth || taken[block.Cell] {
			return nil, fmt.Errorf("room %.48q has an impossible block at %v", room, block.Cell)
		}
		taken[block.Cell] = true
		blocks = append(blocks, block)
	}
	return blocks, nil
}
