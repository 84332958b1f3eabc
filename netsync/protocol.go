package netsync

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/lane"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// docs/protocol.md specifies the bytes that this file names.

const (
	magic   = "netsync"
	version = 2 // the newest; both sides speak the earlier ones too
)

// A packet's first byte. A hello and a goodbye look the same in every version,
// so that two versions can tell each other that they differ.
const (
	packetHello      = 1
	packetWelcome    = 2
	packetGoodbye    = 3
	packetOffer      = 4    // the server's declarations
	packetVersion    = 5    // before the welcome, unless the version is 1
	packetTokenHello = 0x0F // a hello with a token before the game's bytes
	packetInput1     = 0x40 // from a client, in protocol 1; may have flagReliable
	packetInput      = 0x42 // from a client; may have flagAcknowledges
	packetFrame      = 0x80 // from the server; may have any flag

	flagAcknowledges = 1 << 0

	flagReliable  = 1 << 0
	flagNext      = 1 << 1 // follows the last reliable frame by one tick, and is based on it
	flagRest      = 1 << 2 // nothing changes until the next frame
	flagRoundTrip = 1 << 3
	flagEarly     = 1 << 4 // has messages to handle before its sections
	flagLate      = 1 << 5 // has messages to handle after them
	flagPartial   = 1 << 6 // has messages and no sections, and is no baseline
)

// A message is the first byte of one item in a packet.
type message uint8

const (
	// From a client.
	msgHave message = 1 + iota
	msgSpawn
	msgDestroy
	msgWrite
	msgRequest
	msgRelease
	msgAnswer
	// From either.
	msgEvent
	// From the server, early.
	msgPlayers
	msgLeftScope
	msgState
	// From the server, late.
	msgAsk
	msgSpawnVerdict
	msgClaimVerdict
	msgWriteVerdict
	// From the server, early, in place of msgState since protocol 2.
	msgAdd
	msgEdit
)

// These are sent only for an input that both sides have declared.
const (
	msgLateInputs message = 63 // from the server, late
	msgInput      message = 64 // and up, as a varint: plus the input's index
)

// about returns the kind of declaration that a message about an object names.
func (m message) about() kind {
	if m == msgEvent {
		return eventKind
	}
	return prefabKind
}

const (
	heartbeat    = 250 * time.Millisecond // the longest that either side stays silent
	ownerSilence = 3 * time.Second        // how long an owner has to answer
	timeUnit     = 100 * time.Microsecond // of durations in packets
	maxTick      = 1 << 50
	maxTickRate  = 1000
)

// appendVersion says which versions a client speaks. A server of version 1 reads
// only a 1 here, so the number is always 1, padded to as many bytes as the version.
func appendVersion(b []byte) []byte { return append(b, 0x81, 0) }

// readVersion returns the newest version that both sides speak.
func readVersion(r *wire.Reader) (int, error) {
	before := r.Len()
	if theirs := r.Uint(); r.Err() == nil && theirs != 1 {
		return 0, fmt.Errorf("the client speaks protocol version %d, and the server version 1 or %d", theirs, version)
	}
	return min(before-r.Len(), version), nil
}

var errUnknown = errors.New("unknown packet or message")

func malformed(err error) error { return fmt.Errorf("malformed packet: %w", err) }

// appendAbout starts a message about an object. The table may be an event's.
func appendAbout(b []byte, m message, t *table, id ID) []byte {
	return wire.AppendUint(wire.AppendUint(append(b, byte(m)), t.wire), id)
}

func readPlayer(r *wire.Reader) PlayerID { return PlayerID(r.UpTo(math.MaxUint32)) }

func appendDuration(b []byte, d time.Duration) []byte { return wire.AppendUint(b, max(d, 0)/timeUnit) }

func readDuration(r *wire.Reader) time.Duration { return time.Duration(r.UpTo(1<<40)) * timeUnit }

// appendVerdict appends a refusal, or consent for nil.
func appendVerdict(b []byte, refusal *Refusal) []byte {
	if refusal == nil {
		return append(b, 0)
	}
	return wire.AppendBytes(wire.AppendUint(append(b, 1), refusal.By), cleanReason(refusal.Reason))
}

func readVerdict(r *wire.Reader) *Refusal {
	if r.UpTo(1) == 0 {
		return nil
	}
	return &Refusal{By: readPlayer(r), Reason: cleanReason(string(r.Bytes()))}
}

// refuse turns a hook's answer into a verdict.
func refuse(by PlayerID, err error) *Refusal {
	if err == nil {
		return nil
	}
	return &Refusal{By: by, Reason: err.Error()}
}

// sayGoodbye ends a link. Errors are of no use: the link is being given up.
func sayGoodbye(link Link, reason string) {
	_ = link.Send(append([]byte{packetGoodbye}, cleanReason(reason)...), true)
	_ = link.Close()
}

// framedSince brings a count of traffic up to date, and returns the bytes that are new.
func framedSince(counted *lane.Traffic, now lane.Traffic) int64 {
	bytes := now.Bytes - counted.Bytes + congestion.Framing*(now.Packets-counted.Packets)
	*counted = now
	return bytes
}

// spend shares what a packet took on the link between its state and its messages.
func spend(control *congestion.Controller, took int64, state, size int) {
	share := took * int64(state) / int64(size)
	control.SpendState(share)
	control.SpendMessages(took - share)
}
