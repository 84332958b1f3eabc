package rollback

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// The limits of a room.
const (
	// MaxBodies bounds a world's bodies, and likewise its joints.
	MaxBodies = 1 << 16
	// MaxState bounds the state in bytes, counting 8 for a number. A room whose state
	// outgrows it is closed.
	MaxState = 4 << 20
	// MaxCommand bounds a player's command, and an effect, in bytes as sent.
	MaxCommand = 1 << 10
	// MaxServerCommand bounds the server's commands of one tick.
	MaxServerCommand = 2 << 20

	maxSnapshot = 64 << 20
	pieceSize   = 8 << 10 // of a snapshot or a batch, in one event
	pageWords   = 64
)

// A protocol is the library's part of a netsync schema. A client is sent one of two
// feeds, and both only while it changes over.
//
// The input feed is a snapshot of the world, and then every tick's inputs and commands,
// with a checksum now and then. From it the client computes the server's very bits.
//
// The state feed is ordinary delta-coded objects, rounded, and cut down to the client's
// view and cap. It needs no simulation, and corrects one that cannot be exact.
type protocol[B, I comparable] struct {
	input *netsync.Input[I]

	header   *netsync.Prefab[header]
	wants    *netsync.Event[header, want]
	commands *netsync.Event[header, sentCommand]
	refusals *netsync.Event[header, refusal]
	welcomes *netsync.Event[header, welcome]
	denials  *netsync.Event[header, struct{}] // the inputs take more bandwidth than the client may have

	inputFeed *netsync.Prefab[struct{}] // in scope for its subscribers
	answers   *netsync.Event[struct{}, answer]
	batches   *netsync.Event[struct{}, piece]
	snapshots *netsync.Event[struct{}, piece]

	pages   *netsync.Prefab[page]
	effects *netsync.Event[page, sentEffect]
	models  *netsync.Prefab[modelState]
	bodies  *netsync.Prefab[bodyState[B]]
	joints  *netsync.Prefab[jointState[B]]
	grips   *netsync.Prefab[gripState]
	seats   *netsync.Prefab[seatState[I]]
}

func newProtocol[B, I comparable](s *netsync.Schema) protocol[B, I] {
	p := protocol[B, I]{
		header:    netsync.Register[header](s, "room header"),
		inputFeed: netsync.Register[struct{}](s, "input feed"),
		bodies:    netsync.Register[bodyState[B]](s, "body", netsync.OnView, netsync.ReleaseOnLeave),
		grips:     netsync.Register[gripState](s, "body grip", netsync.OnView),
		joints:    netsync.Register[jointState[B]](s, "joint", netsync.OnView),
		models:    netsync.Register[modelState](s, "body model"),
		pages:     netsync.Register[page](s, "state page"),
		seats:     netsync.Register[seatState[I]](s, "seat"),
		input:     netsync.RegisterInput[I](s, "player input"),
	}
	p.answers = netsync.RegisterEvent[answer](p.inputFeed, "answer")
	p.batches = netsync.RegisterEvent[piece](p.inputFeed, "inputs")
	p.snapshots = netsync.RegisterEvent[piece](p.inputFeed, "snapshot")
	p.wants = netsync.RegisterEvent[want](p.header, "subscribe")
	p.commands = netsync.RegisterEvent[sentCommand](p.header, "command")
	p.refusals = netsync.RegisterEvent[refusal](p.header, "refusal")
	p.welcomes = netsync.RegisterEvent[welcome](p.header, "welcome")
	p.denials = netsync.RegisterEvent[struct{}](p.header, "denial")
	p.effects = netsync.RegisterEvent[sentEffect](p.pages, "effect")
	return p
}

// The header is the one object that every client has.
type header struct {
	Signature   uint32 // of the game's types
	Fingerprint uint64 // of the server's arithmetic, or 0 if it has no inputs to send
	Build       string
	Seed        uint64
	Load        int // roughly, what a step costs: see World.load
}

// A want is what a client asks to be sent.
type want struct {
	Inputs, State bool
	Seats         bool         // with the state: the players' newest inputs, to guess from
	View          physics.Rect `net:"step=1"` // of the state; zero is all
	MaxKbps       int          // of inputs, unless it is 0
	Snapshots     int          // counts the times that it has asked for another
	Received      int          // counts the bytes of snapshots that it has had
}

// An answer comes just before the start of the inputs, and their snapshot.
type answer struct {
	Snapshots int // of the want that it answers
	Done      ID  // the player's last command that has run
}

type welcome struct{ Seat int }

type sentCommand struct {
	ID   splitID
	Kind kindID
	Data string
}

type refusal struct {
	ID     splitID
	Reason string
}

type sentEffect struct {
	Tick  netsync.Tick
	Kind  kindID
	About splitID
	Data  string
}

// A piece is part of a longer message.
type piece struct {
	Place place
	Data  []byte
}

type place uint8

const (
	firstPiece place = 1 << iota
	lastPiece
)

// A page is some of the words of one part of the state. The part before the first has
// one page, which says that the state feed is on, and counts the world's resets.
type page struct {
	Part, Index int `net:"init"`
	Words       [pageWords]int64
}

const resetsPart = -1

// A modelState is a definition that any number of bodies share.
type modelState struct {
	Def physics.BodyDef `net:"init"`
}

type bodyState[B any] struct {
	X, Y   float64        `net:"step=0.0625,lerp"`
	Angle  float64        `net:"step=0.0015339807878856412,lerp"` // whole turns too, since a joint counts them
	ID     splitID        `net:"init"`
	Model  netsync.ID     `net:"init"`
	Motion physics.Motion `net:"init,step=0.0625"` // at first; later it follows from the poses
	Wide   bool           // it is large or joined, so it matters beyond its own region
	Data   B
}

func (b *bodyState[B]) pose() physics.Pose { return physics.Pose{X: b.X, Y: b.Y, Angle: b.Angle} }

type jointState[B any] struct {
	ID, A, B splitID `net:"init"`
	Def      physics.JointDef
	Data     B
}

type gripState struct {
	Target physics.Vec      `net:"step=0.0625,lerp"`
	Player netsync.PlayerID `net:"init"`
	Body   splitID          `net:"init"`
	Anchor physics.Vec      `net:"init,step=0.0625"`
}

type seatState[I any] struct {
	Value  I
	Player netsync.PlayerID `net:"init"`
	Seat   int              `net:"init"`
	Done   ID               // the player's last command that has run
}

// buildName names this program, for a message about two that disagree.
func buildName() string {
	name := runtime.GOOS + "/" + runtime.GOARCH
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		name = info.Main.Version + " " + name
	}
	return name
}
