package netsync

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/reliable"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// docs/reference/protocol.md specifies the bytes that this file names.

const (
	magic   = "netsync"
	version = 3 // a client of any other is refused
)

// A packet's first byte. A goodbye, and a hello up to its version, must look the same
// in every version, so that two versions can tell each other that they differ.
const (
	packetHello     = 1
	packetWelcome   = 2
	packetGoodbye   = 3
	packetOffer     = 4    // the server's declarations
	packetChallenge = 5    // from the server, for a password or a sign of life
	packetProof     = 6    // the client's answer
	packetInput     = 0x40 // from a client; may have flagAcknowledges
	packetFrame     = 0x80 // from the server; may have the other flags

	flagAcknowledges = 1 << 0

	flagPartial   = 1 << 0 // has messages and no sections, and is no baseline
	flagNext      = 1 << 1 // follows the last frame by one tick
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
	msgAdd
	msgEdit
	// From the server, late.
	msgAsk
	msgSpawnVerdict
	msgRequestVerdict
	msgWriteVerdict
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

const nonceSize = 32

// prove returns the answer to a challenge, which is empty for no password.
func prove(password string, nonce []byte) []byte {
	if password == "" {
		return nil
	}
	mac := hmac.New(sha256.New, []byte(password))
	mac.Write([]byte(magic))
	mac.Write(nonce)
	return mac.Sum(nil)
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

// goodbyeCodes are the causes that a goodbye can name, by a last byte that counts from 1.
var goodbyeCodes = []error{ErrVersion, ErrPassword, ErrKicked, ErrReplaced}

// A packetSender is a Link, or the reliable one on top of it.
type packetSender interface {
	Send(packet []byte, reliable bool) error
	Close() error
}

// sayGoodbye ends a link, with no cause if that is by choice. Errors are of no
// use: the link is being given up.
func sayGoodbye(link packetSender, cause error) {
	packet := []byte{packetGoodbye}
	if cause != nil {
		packet = append(packet, cleanReason(cause.Error())...)
	}
	if i := slices.IndexFunc(goodbyeCodes, func(code error) bool { return errors.Is(cause, code) }); i >= 0 {
		packet = append(packet, byte(i+1))
	}
	_ = link.Send(packet, true)
	_ = link.Close()
}

// readGoodbye reads what follows a goodbye's first byte. A reason has no control
// characters, so its end cannot be taken for a code.
func readGoodbye(b []byte) *Refusal {
	refusal := new(Refusal)
	if last := len(b) - 1; last >= 0 && b[last] >= 1 && int(b[last]) <= len(goodbyeCodes) {
		refusal.code = goodbyeCodes[b[last]-1]
		b = b[:last]
	}
	refusal.Reason = cleanReason(string(b))
	return refusal
}

// framedSince brings a count of traffic up to date, and returns the bytes that are new.
func framedSince(counted *reliable.Traffic, now reliable.Traffic) int64 {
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
