package netsync

import "strconv"

// A Record is one step that a monitor sees. A server's monitor sees every
// client's, which makes a call that they all repeat plain to see.
type Record struct {
	Kind   RecordKind
	Tick   Tick
	From   PlayerID // who did it, or for RecordOwner the new owner
	Object ID
	Name   string // of the prefab, or "prefab.event"
	// Size is the bytes of state or event before compression, or of an ownership
	// message. It is 0 for a despawn or a new owner, which are a few bits of a frame.
	Size int
}

// A RecordKind is the kind of step in a Record.
type RecordKind uint8

// The kinds of Record.
const (
	RecordSpawn RecordKind = iota
	RecordDespawn
	RecordEvent
	RecordRequest // a player requests ownership
	RecordAsk     // the server asks the owner, for From
	RecordRefuse  // From refuses a request
	RecordRelease // the owner lets go
	RecordOwner   // the owner has changed
)

// String returns the kind as one word, such as "spawn".
func (k RecordKind) String() string {
	names := [...]string{"spawn", "despawn", "event", "request", "ask", "refuse", "release", "owner"}
	if int(k) < len(names) {
		return names[k]
	}
	return strconv.Itoa(int(k))
}

func (n *node) record(kind RecordKind, from PlayerID, o *object, name string, size int) {
	if n.monitor != nil {
		n.monitor(Record{Kind: kind, Tick: n.tick, From: from, Object: o.id, Name: name, Size: size})
	}
}

// recordStep records an ownership step.
func (n *node) recordStep(kind RecordKind, from PlayerID, o *object, size int) {
	n.record(kind, from, o, o.table.name, size)
}
