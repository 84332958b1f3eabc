package netsync

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
)

// ServerConfig configures a Server. The zero value is usable.
type ServerConfig struct {
	// TickRate is in ticks a second, at most 1000. The default is 120.
	TickRate int
	// Simulate advances the game by one tick. It runs after the tick's input has
	// been applied and before its state is sent.
	Simulate func()
	// Relay lets clients send events to each other. Without it the room is
	// authoritative, and they may address only the server.
	Relay bool

	// Admit decides on a client from its [ClientConfig.Hello]. The text of its
	// error is sent to the client. If it is nil, all are admitted as players.
	Admit func(link Link, hello []byte) (Admission, error)
	// Joined runs for each client admitted, before it is sent any object. An
	// event addressed to that player arrives with its first frame.
	Joined func(p PlayerID, link Link)
	// Left runs when such a client has gone and its objects have been dealt
	// with. The cause is nil if it left of its own accord.
	Left func(p PlayerID, cause error)

	// Monitor sees every spawn, despawn, event and ownership step. It must not
	// change anything.
	Monitor func(Record)
	// Logger gets what is rejected, at most ten lines a second for each client.
	// The default is slog.Default.
	Logger *slog.Logger

	// Timeout ends a connection that is silent, or has not finished its
	// handshake, for this long. The default is 8 seconds.
	Timeout time.Duration
	// Grace is how long a player who has left may return by their token, and how
	// long [KeepOnLeave] keeps their objects. The default is 30 seconds.
	Grace time.Duration
	// MaxPlayers bounds the players who are here. Zero is no limit.
	MaxPlayers int
	// MaxMessageRate ends a connection that sends more packets and messages a
	// second than this, after a burst of two seconds' worth. Each 256 bytes
	// count as a message more. The default is 5000.
	MaxMessageRate int
	// MaxObjects bounds the room's objects. The default and most is 131072.
	MaxObjects int
	// MaxObjectsPerPlayer bounds the live objects that one client has spawned.
	// The default is 1024.
	MaxObjectsPerPlayer int
	// MaxBytesPerPlayer bounds the state of the live objects that one client was
	// the last to spawn or write, counting 8 bytes a number. The default is 1 MB.
	// All clients together may have 8 MB, so that a newcomer's first frame fits.
	MaxBytesPerPlayer int
	// MaxKbps is each client's bandwidth cap until [Server.SetMaxKbps] changes it.
	MaxKbps int
}

// ServerStats is a server's present size, and its totals since it was made.
type ServerStats struct {
	Objects, Connections int

	Frames        int64
	SkippedFrames int64 // not sent, to a client that was behind or over its cap
	DroppedTicks  int64 // given up because Update could not keep pace
	Refusals      int64 // of connections and of messages
	BytesSent     int64 // without the transport's framing
	BytesReceived int64
}

// A Server is one room. It is not safe for concurrent use.
type Server struct {
	node
	config ServerConfig
	stats  ServerStats
	closed bool

	now     time.Time
	started bool
	epoch   time.Time // when tick number paced = 0 was due
	paced   int64

	frameInterval Tick
	broadcasting  bool // it stays set after a panic, when some have had the tick's messages

	connections []*connection
	byPlayer    map[PlayerID]*connection
	tokens      map[tokenDigest]PlayerID // of those who are here or absent
	absences    []absence                // oldest first
	lastNumber  uint32                   // of a connection
	joins       int64                    // of players
	rosters     int                      // changes to the list of players
	created     tally                    // live objects, by the client that spawned them
	billed      tally                    // bytes of state, by the client that last supplied them
	billedInAll int

	asking    []*object // whose owners have yet to answer
	lastAsk   uint64
	posted    []posted
	postBytes []byte
	exact     []*object // on this tick
	subjects  []*object // of one client's events
	packet    []byte
	sections  []protocol.Section // of the frame being made
	missing   []uint64           // ids that it no longer has
}

// NewServer returns an empty room. It panics if the tick rate is out of range.
func NewServer(schema *Schema, config ServerConfig) *Server {
	config.TickRate = cmp.Or(config.TickRate, 120)
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.Grace = cmp.Or(config.Grace, 30*time.Second)
	config.MaxMessageRate = cmp.Or(config.MaxMessageRate, 5000)
	config.MaxObjects = min(cmp.Or(config.MaxObjects, delta.MaxObjects), delta.MaxObjects)
	config.MaxObjectsPerPlayer = cmp.Or(config.MaxObjectsPerPlayer, 1024)
	config.MaxBytesPerPlayer = cmp.Or(config.MaxBytesPerPlayer, 1<<20)
	if config.TickRate < 1 || config.TickRate > protocol.MaxTickRate {
		panic(fmt.Sprintf("netsync: tick rate %d is not from 1 to %d", config.TickRate, protocol.MaxTickRate))
	}
	s := &Server{config: config, byPlayer: map[PlayerID]*connection{}, tokens: map[tokenDigest]PlayerID{}, created: tally{}, billed: tally{}}
	s.node = newNode(s, schema, config.Monitor, config.Logger)
	s.tickRate = config.TickRate
	return s
}

// Clock is the server's ticks, as a time.
func (s *Server) Clock() time.Duration { return s.duration(float64(s.tick)) }

// Stats returns the server's figures.
func (s *Server) Stats() ServerStats {
	stats := s.stats
	for _, c := range s.connections {
		if c.state != closed {
			stats.Connections++
		}
	}
	return stats
}

const (
	maxCatchUp = 4 // ticks in one Update
	maxBacklog = 250 * time.Millisecond
)

// Update runs the ticks that are due at now, and returns when the next is due.
// A tick receives from every client, calls Simulate, then sends.
//
// Ticks keep to a fixed schedule, so they do not drift. One call runs at most
// four, and a backlog of over a quarter of a second is given up: an overloaded
// room runs slowly instead of falling ever further behind.
func (s *Server) Update(now time.Time) (next time.Time) {
	s.now = now
	period := time.Second / time.Duration(s.tickRate)
	if backlog := now.Sub(s.due()); !s.started || backlog > maxBacklog+period {
		if s.started {
			s.stats.DroppedTicks += int64(backlog / period)
		}
		s.started, s.epoch, s.paced = true, now, 0
	}
	// A timer that fires a shade early should not cost a whole tick.
	for ran := 0; ran < maxCatchUp && s.due().Sub(now) <= period/8; ran++ {
		s.paced++
		s.runTick()
	}
	return s.due()
}

func (s *Server) due() time.Time {
	rate := int64(s.tickRate)
	return s.epoch.Add(time.Duration(s.paced/rate)*time.Second + time.Duration(s.paced%rate)*time.Second/time.Duration(rate))
}

func (s *Server) runTick() {
	if s.closed {
		return
	}
	s.tick++
	s.growTables()
	s.expireAbsences()
	for _, c := range s.connections {
		s.receive(c)
	}
	s.expireAsks()
	s.expireCalls(nil)
	if s.config.Simulate != nil {
		s.config.Simulate()
	}
	s.holdEvents()
	s.broadcast()
	s.remember()
	s.connections = slices.DeleteFunc(s.connections, func(c *connection) bool { return c.state == closed })
}

// The rest of side is plain on a server, which waits for nobody and shows the present.

func (s *Server) apparentOwner(o *object) PlayerID { return o.owner }
func (s *Server) pending(*object) bool             { return false }
func (s *Server) predict(*object) bool             { return false }
func (s *Server) holdBack(*object, bool) bool      { return false }
func (s *Server) uptime() time.Duration            { return s.Clock() }
func (s *Server) viewClock() time.Duration         { return s.Clock() }
func (s *Server) shownAt(*object) time.Duration    { return s.Clock() }

func (s *Server) moment(*object, time.Duration) (m interp.Moment, ok bool) { return m, false }
