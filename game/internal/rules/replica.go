package rules

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// maxUnplayed bounds the bytes that a Replica has received and not yet played.
// The start of the fullest room is about 4 MB.
const maxUnplayed = 32 << 20

// A Replica is a player's copy of the server's simulation, played from the stream
// of causes. The zero value waits for a start.
type Replica struct {
	// Sim is the server's on the tick of Told, bit for bit, while Exact is true.
	// Whoever steps it further must restore it before the next Step.
	Sim Sim
	// Told is what the Sim last followed. Sim.Read fills a copy with the poses.
	Told Snapshot

	partial  []byte
	records  [][]byte
	unplayed int  // their bytes
	open     bool // a start has arrived
	newest   Tick

	exact       bool
	serverBuild string
	batch       causeCoder // what is left of the one being played
	sum         uint16     // on its last tick
	ticksLeft   uint8
}

// A Desync is a checksum that differs from the server's.
type Desync struct {
	Tick           Tick
	Server, Client string // the builds
}

func (d *Desync) Error() string {
	return fmt.Sprintf("desync on tick %d, between the server's build (%s) and this one (%s)", d.Tick, d.Server, d.Client)
}

// Receive takes the next piece of the stream. After an error, Reset.
func (r *Replica) Receive(p StreamPiece) error {
	if r.unplayed+len(r.partial)+len(p.Data) > maxUnplayed || len(r.records) > TickRate/BatchTicks*60 {
		r.partial = nil
		return errors.New("the server's causes have piled up unplayed")
	}
	if r.partial = append(r.partial, p.Data...); p.Left > 0 || len(r.partial) == 0 {
		return nil
	}
	record := r.partial
	r.partial = nil
	switch {
	case record[0] == recordEnd:
		return errors.New(printable(string(record[1:])))
	case record[0] == recordStart:
		c := coder{data: record[1:], reading: true}
		integer(&c, &r.newest)
		r.open = true
	case record[0] != recordBatch || len(record) < 3:
		return errors.New("the server sent causes that this release cannot read")
	case !r.open:
		return nil // the end of an earlier subscription
	default:
		r.newest += BatchTicks
	}
	r.records, r.unplayed = append(r.records, record), r.unplayed+len(record)
	return nil
}

// printable makes a server's text safe to show on one line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return -1
		}
		return r
	}, text[:min(len(text), 100)])
}

// Reset forgets the simulation, and waits for another start.
func (r *Replica) Reset() { *r = Replica{partial: r.partial} }

// Started reports whether there is a simulation.
func (r *Replica) Started() bool { return r.Sim.space != nil }

// Exact reports whether every checksum since the last start has matched.
func (r *Replica) Exact() bool { return r.exact }

// Newest returns the last tick whose causes have arrived.
func (r *Replica) Newest() Tick { return r.newest }

// Ready reports whether Step has anything to play.
func (r *Replica) Ready() bool { return r.ticksLeft > 0 || len(r.records) > 0 }

// Step plays the next tick, or the next start, which is of the present tick or a
// later one. It must be Ready. After a *Desync it plays on, no longer Exact; after
// any other error, Reset.
func (r *Replica) Step() error {
	if r.ticksLeft == 0 {
		record := r.records[0]
		r.records[0], r.records, r.unplayed = nil, r.records[1:], r.unplayed-len(record)
		if record[0] == recordStart {
			return damaged(r.start(&causeCoder{coder: coder{data: record[1:], reading: true}}))
		}
		r.sum, r.ticksLeft = binary.LittleEndian.Uint16(record[1:]), BatchTicks
		r.batch = causeCoder{coder: coder{data: record[3:], reading: true}}
	}
	r.Told.expire(r.Told.Tick + 1)
	for len(r.batch.data) > 0 {
		var k cause
		ahead := r.batch
		if ahead.cause(&k); ahead.err == nil && k.tick > BatchTicks-r.ticksLeft {
			break
		}
		if r.batch = ahead; ahead.err != nil {
			return damaged(ahead.err)
		}
		if err := r.Told.apply(&k); err != nil {
			return damaged(err)
		}
	}
	r.Sim.Step()
	r.Sim.Follow(&r.Told)
	if r.ticksLeft--; r.ticksLeft == 0 && r.exact && r.Sim.checksum() != r.sum {
		r.exact = false
		return &Desync{Tick: r.Told.Tick, Server: r.serverBuild, Client: BuildName()}
	}
	return nil
}

func (r *Replica) start(c *causeCoder) error {
	var told Snapshot
	var build string
	integer(&c.coder, &told.Tick)
	c.text(&build)
	for {
		var k cause
		if c.cause(&k); c.err != nil {
			return c.err
		}
		if k.op == opEnd {
			break
		}
		if err := told.apply(&k); err != nil {
			return err
		}
	}
	sim, err := loadSim(&told, c)
	if err == nil {
		r.Sim, r.Told, r.serverBuild, r.exact = sim, told, printable(build), true
	}
	return err
}

func damaged(err error) error {
	if err != nil {
		return fmt.Errorf("the server's causes cannot be played: %w", err)
	}
	return nil
}
