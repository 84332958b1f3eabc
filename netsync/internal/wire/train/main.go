// Command train makes the tables of odds that package wire codes motion with.
//
//	go run ./netsync/internal/wire/train TRACE.csv... > motion.bin
//
// Then move the file into package wire.
//
// A trace is what `boxfall serve --trace` writes: tick,id,x,y,angle. The present
// tables come from five minutes of rain, at three densities, and pour, with
// seeds from 101 up. They are part of the protocol, so replacing them needs a
// new protocol version.
package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"strconv"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A path is one object's quantised numbers on consecutive ticks.
type path [][3]int64

// A tally is how often each class of miss was seen.
type tally [wire.Symbols]float64

type counts [wire.Contexts]tally

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: train TRACE.csv...")
	}
	seen := new(counts)
	for _, name := range os.Args[1:] {
		paths, err := readTrace(name)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		for _, p := range paths {
			for shift := range uint8(wire.MaxShift + 1) {
				seen.learn(p, shift, 1)
			}
			for _, gap := range []int32{2, 4, 8, 16} {
				seen.learn(p, 0, gap)
				seen.learn(p, wire.MaxShift, gap)
			}
		}
	}
	if _, err := os.Stdout.Write(seen.model()); err != nil {
		log.Fatal(err)
	}
}

func readTrace(name string) (map[string]path, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows := csv.NewReader(file)
	rows.FieldsPerRecord = 5
	if _, err := rows.Read(); err != nil {
		return nil, fmt.Errorf("the header: %w", err)
	}
	const turn = 4096
	paths := map[string]path{}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return paths, nil
		} else if err != nil {
			return nil, err
		}
		var pose [3]int64
		for i, perUnit := range []float64{16, 16, turn / (2 * math.Pi)} {
			v, err := strconv.ParseFloat(row[2+i], 64)
			if err != nil {
				return nil, err
			}
			pose[i] = int64(math.Round(v * perUnit))
		}
		p := paths[row[1]]
		if len(p) > 0 {
			pose[2] += turn * int64(math.Round(float64(p[len(p)-1][2]-pose[2])/turn))
		}
		paths[row[1]] = append(p, pose)
	}
}

// learn counts the misses that coding a path at one pace would meet.
func (c *counts) learn(p path, shift uint8, gap int32) {
	var trails [3]wire.Trail
	last, pace := p[0], wire.Pace{Shift: shift, Gap: gap, LastGap: gap}
	for tick := int(gap); tick < len(p); tick += int(gap) {
		values := p[tick]
		for i := range values {
			values[i] = wire.Round(values[i], shift)
		}
		if trails == [3]wire.Trail{} && values == last {
			continue // standing still takes a flag, not these tables
		}
		var surprise wire.Surprise
		for i := range values {
			guess := wire.Predict(last[i], &trails[i], pace, surprise)
			symbol, _ := guess.Miss(values[i], pace)
			c[guess.Context][symbol]++
			trails[i].Push(values[i] - last[i])
			surprise = surprise.After(symbol)
		}
		last = values
	}
}
