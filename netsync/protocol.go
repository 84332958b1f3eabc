package netsync

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// docs/protocol.md specifies the bytes that this file names.

const (
	magic   = "netsync"
	version = 1
)

// A packet's first byte. A hello and a goodbye look the same in every version,
// so that two versions can tell each other that they differ.
const (
	packetHello      = 1
	packetWelcome    = 2
	packetGoodbye    = 3
	packetOffer      = 4    // the server's declarations
	packetTokenHello = 0x0F // a hello with a token before the game's bytes
	packetInput      = 0x40 // from a client; may have flagReliable
	packetFrame      = 0x80 // from the server; may have any flag

	flagReliable  = 1 << 0
	flagNext      = 1 << 1 // follows the last reliable frame by one tick, and is based on it
	flagRest      = 1 << 2 // nothing changes until the next frame
	flagRoundTrip = 1 << 3
	flagEarly     = 1 << 4 // has messages to handle before its sections
	flagLate      = 1 << 5 // has messages to handle after them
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
)

// These are sent only for an input that both sides have declared.
const (
	msgLateInputs message = 63 // from the server, late
	msgInput      message = 64 // and up, as a varint: plus twice the input's index, plus 1 if it may be lost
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
