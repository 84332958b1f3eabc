package main

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// model groups the contexts by k-means, with bits wasted as the distance, and
// returns the contents of motion.bin.
func (c *counts) model() []byte {
	// A prior in which larger misses are rarer keeps an unseen context sensible.
	for context := range c {
		for symbol := range c[context] {
			c[context][symbol] += 0.1 * math.Pow(0.7, float64((symbol+1)/2))
		}
	}
	groups := []tally{c[0]}
	out := make([]byte, wire.Contexts)
	for round := range wire.Tables + 20 {
		worst := c.assign(groups, out)
		for group := range groups {
			groups[group] = c.sum(out, byte(group))
		}
		if round < wire.Tables-1 {
			groups = append(groups, c[worst])
		}
	}
	for _, group := range groups {
		out = group.appendTable(out)
	}
	return out
}

// assign gives each context its cheapest group, and returns the one that wastes most.
func (c *counts) assign(groups []tally, to []byte) (worst int) {
	prices := make([]tally, len(groups))
	for i, group := range groups {
		prices[i] = group.prices()
	}
	costs, most := make([]float64, len(groups)), 0.0
	for context, seen := range c {
		for i := range prices {
			costs[i] = seen.cost(prices[i])
		}
		least := slices.Min(costs)
		to[context] = byte(slices.Index(costs, least))
		if waste := least - seen.cost(seen.prices()); waste > most {
			worst, most = context, waste
		}
	}
	return worst
}

func (c *counts) sum(assigned []byte, group byte) (sum tally) {
	for context, seen := range c {
		for symbol := range sum {
			if assigned[context] == group {
				sum[symbol] += seen[symbol]
			}
		}
	}
	return sum
}

// odds returns each symbol's share of wire.Certain, none of them zero.
func (t tally) odds() (odds [wire.Symbols]int) {
	total, spare := math.SmallestNonzeroFloat64, wire.Certain
	for _, count := range t {
		total += count
	}
	for symbol, count := range t {
		odds[symbol] = max(1, int(count/total*wire.Certain))
		spare -= odds[symbol]
	}
	odds[slices.Index(t[:], slices.Max(t[:]))] += spare
	return odds
}

// prices returns each symbol's length in bits.
func (t tally) prices() (prices tally) {
	for symbol, share := range t.odds() {
		prices[symbol] = math.Log2(wire.Certain / float64(share))
	}
	return prices
}

func (t tally) cost(prices tally) (bits float64) {
	for symbol, count := range t {
		bits += count * prices[symbol]
	}
	return bits
}

func (t tally) appendTable(out []byte) []byte {
	edge := 0
	out = binary.LittleEndian.AppendUint16(out, 0)
	for _, share := range t.odds() {
		edge += share
		out = binary.LittleEndian.AppendUint16(out, uint16(edge))
	}
	return out
}
