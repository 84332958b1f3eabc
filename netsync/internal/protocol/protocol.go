// Package protocol names netsync's packets and messages, and has the writer and the
// reader of each packet side by side. docs/reference/protocol.md specifies the bytes.
package protocol

import (
	"errors"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A packet's first byte. A goodbye, and a hello up to its version, must look the same
// in every version, so that two versions can tell each other that they differ.
const (
	PacketHello     = 1
	PacketWelcome   = 2
	PacketGoodbye   = 3
	PacketOffer     = 4    // the server's declarations
	PacketChallenge = 5    // from the server, for a password or a sign of life
	PacketProof     = 6    // the client's answer
	PacketInput     = 0x40 // from a client; may have FlagAcknowledges
	PacketFrame     = 0x80 // from the server; may have the other flags

	FlagAcknowledges = 1 << 0
)

// A Message is the first byte of one item in a packet.
type Message uint8

// The messages.
const (
	// From a client.
	MsgHave Message = 1 + iota
	MsgSpawn
	MsgDestroy
	MsgWrite
	MsgRequest
	MsgRelease
	MsgAnswer
	// From either.
	MsgEvent
	// From the server, early.
	MsgPlayers
	MsgLeftScope
	MsgAdd
	MsgEdit
	// From the server, late.
	MsgAsk
	MsgSpawnVerdict
	MsgRequestVerdict
	MsgWriteVerdict
)

// These are sent only for an input that both sides have declared.
const (
	MsgLateInputs Message = 63 // from the server, late
	MsgInput      Message = 64 // and up, as a varint: plus the input's index
)

// The limits that both sides keep to.
const (
	Heartbeat   = 250 * time.Millisecond // the longest that either side stays silent
	MaxTick     = 1 << 50
	MaxTickRate = 1000
)

// ErrUnknown is the error for a packet or a message that has no place where it is.
var ErrUnknown = errors.New("unknown packet or message")

// Malformed wraps the error for which a packet cannot be read.
func Malformed(err error) error { return fmt.Errorf("malformed packet: %w", err) }

const timeUnit = 100 * time.Microsecond

// AppendDuration appends a duration, or 0 for a negative one.
func AppendDuration(b []byte, d time.Duration) []byte { return wire.AppendUint(b, max(d, 0)/timeUnit) }

// ReadDuration is the inverse of AppendDuration.
func ReadDuration(r *wire.Reader) time.Duration { return time.Duration(r.UpTo(1<<40)) * timeUnit }

// A Frame is the start of a server's packet. Unless it is partial, sections follow.
type Frame struct {
	Gap     int64 // ticks since the last frame of either kind
	Partial bool  // it has only messages, and is no baseline
	Rest    bool  // nothing changes until the next frame

	// A report lets the client control its rate.
	Reports   bool
	RoundTrip time.Duration
	Packets   uint64        // that have come from the client since the last report
	Since     time.Duration // the newest of them came

	Early, Late []byte // messages to handle before the sections, and after them
}

const (
	flagPartial = 1 << iota
	flagNext    // Gap is 1
	flagRest
	flagReports
	flagEarly
	flagLate
)

// Append appends the frame, from its packet's first byte on.
func (f *Frame) Append(b []byte) []byte {
	first := len(b)
	b = append(b, PacketFrame)
	flag := func(bit byte, set bool) bool {
		if set {
			b[first] |= bit
		}
		return set
	}
	flag(flagPartial, f.Partial)
	flag(flagRest, f.Rest)
	if !flag(flagNext, f.Gap == 1) {
		b = wire.AppendUint(b, f.Gap)
	}
	if flag(flagReports, f.Reports) {
		b = AppendDuration(wire.AppendUint(AppendDuration(b, f.RoundTrip), f.Packets), f.Since)
	}
	if flag(flagEarly, len(f.Early) > 0) {
		b = wire.AppendBytes(b, f.Early)
	}
	if flag(flagLate, len(f.Late) > 0) {
		b = wire.AppendBytes(b, f.Late)
	}
	return b
}

// ReadFrame reads what follows a frame's first byte, after a frame of the given tick.
func ReadFrame(first byte, last int64, r *wire.Reader) Frame {
	f := Frame{Gap: 1, Partial: first&flagPartial != 0, Rest: first&flagRest != 0, Reports: first&flagReports != 0}
	if first&flagNext == 0 {
		f.Gap = int64(r.UpTo(MaxTick - min(uint64(last), MaxTick)))
	}
	if f.Reports {
		f.RoundTrip, f.Packets, f.Since = ReadDuration(r), r.Uint(), ReadDuration(r)
	}
	if first&flagEarly != 0 {
		f.Early = r.Bytes()
	}
	if first&flagLate != 0 {
		f.Late = r.Bytes()
	}
	return f
}

// A Section is one prefab's part of a frame, which package delta codes.
type Section struct {
	Prefab int
	Data   []byte
}

// AppendSections ends a frame. The last section runs to the end, and needs no length.
func AppendSections(b []byte, sections []Section) []byte {
	for i, s := range sections {
		if i == len(sections)-1 {
			return append(wire.AppendUint(b, s.Prefab<<1|1), s.Data...)
		}
		b = wire.AppendBytes(wire.AppendUint(b, s.Prefab<<1), s.Data)
	}
	return b
}

// ReadSection reads the next of a frame's sections.
func ReadSection(r *wire.Reader) Section {
	head := r.UpTo(2 * MaxDeclarations)
	if head&1 != 0 {
		return Section{int(head >> 1), r.Rest()}
	}
	return Section{int(head >> 1), r.Bytes()}
}
