//go:build !js

package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// DefaultAddr is reachable from this machine only.
const DefaultAddr = "127.0.0.1:7420"

// Config describes a server. Only Settings is required.
type Config struct {
	Addr     string // HOST:PORT; port 0 picks a free one
	Settings rules.Settings
	MaxKbps  int // caps what each client is sent; 0 is no cap
	Limits   Limits

	NoUDP      bool           // offers no datagram lanes
	UDPAddress netip.AddrPort // at which clients reach the UDP port, if not the one that they dial

	World string // a file or a postgres:// address that keeps the rooms' builds, if set
	// OpenTrace, if set, opens what is given every tick of the main room. It is
	// called once, after the port is bound.
	OpenTrace func() (Recorder, error)
	// RecordDir, if set, gets a file from CreateReplay each time a room opens.
	RecordDir    string
	CreateReplay func(dir, room string, now time.Time) (Replay, error)

	Password        string
	HostKey         string         // see Server.HostKey; the default is a random one
	TLSCert, TLSKey string         // PEM files
	Origins         []string       // other sites whose pages may connect
	TrustedProxies  []netip.Prefix // whose X-Forwarded-For is believed

	// Page answers every GET that the server does not, so / and /ROOM.
	Page   http.Handler
	Pprof  bool
	Logger *slog.Logger

	// Only tests set these.
	timing timing
	onTick func(room string, snapshot *rules.Snapshot)
}

// Limits bound what clients can make a server do. A zero field is the default.
type Limits struct {
	Rooms                 int
	Connections           int
	ConnectionsPerAddress int // loopback is exempt
	Lanes                 int // clients with datagrams; the rest stay on the WebSocket
	RecordMB              int // of replays in RecordDir
	Room                  world.Limits
}

// DefaultLimits returns limits that fit a class behind one router, and the
// benchmarks.
func DefaultLimits() Limits {
	return Limits{Rooms: 128, Connections: 2048, ConnectionsPerAddress: 64, Lanes: 64, RecordMB: 1000, Room: world.DefaultLimits()}
}

// timing holds the server's waits.
type timing struct {
	handshake time.Duration // for the HTTP request, and again for the greeting
	settle    time.Duration // an empty room plays on, so that its boxes land and expire
	keep      time.Duration // an empty room waits for a lost player
	keepBuilt time.Duration // or for whoever built in it
	shutdown  time.Duration // for the rooms to say goodbye
	renewal   time.Duration // between readings of the certificate
	recount   time.Duration // between measurements of the replays' folder
}

func (c Config) withDefaults() Config {
	d := DefaultLimits()
	c.Addr = cmp.Or(c.Addr, DefaultAddr)
	c.Limits.Rooms = cmp.Or(c.Limits.Rooms, d.Rooms)
	c.Limits.Connections = cmp.Or(c.Limits.Connections, d.Connections)
	c.Limits.ConnectionsPerAddress = cmp.Or(c.Limits.ConnectionsPerAddress, d.ConnectionsPerAddress)
	c.Limits.Lanes = cmp.Or(c.Limits.Lanes, d.Lanes)
	c.Limits.RecordMB = cmp.Or(c.Limits.RecordMB, d.RecordMB)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.timing = timing{
		handshake: cmp.Or(c.timing.handshake, 5*time.Second),
		settle:    cmp.Or(c.timing.settle, 6*time.Second),
		keep:      cmp.Or(c.timing.keep, 30*time.Second),
		keepBuilt: cmp.Or(c.timing.keepBuilt, 24*time.Hour),
		shutdown:  cmp.Or(c.timing.shutdown, time.Second),
		renewal:   cmp.Or(c.timing.renewal, time.Minute),
		recount:   cmp.Or(c.timing.recount, 10*time.Second),
	}
	return c
}
