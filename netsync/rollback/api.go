package rollback

import (
	"io"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// Each type here passes its calls on to a core, through an interface. Go compiles every
// method of a generic type anew in each package that can reach the type, even through another's
// field. This way only the package that calls Define compiles the library.

// A Game is rules that have been checked. Servers and clients may share one.
type Game[S any, B, I comparable] struct {
	core interface {
		TickRate() int
		MaxPlayers() int
		NewServer(state S, config ServerConfig) (*Server[S, B, I], error)
		NewClient(config ClientConfig) *Client[S, B, I]
		Check(ticks int, state S, play func(*Tester) I) error
		OpenReplay(file io.ReaderAt, size int64) (*Replay[S, B, I], error)
		NewWorld(state S, seed uint64) (*World[S, B], error)
		Advance(w *World[S, B], inputs []Input[I]) error
	}
}

// TickRate returns the ticks in a second.
func (g *Game[S, B, I]) TickRate() int { return g.core.TickRate() }

// MaxPlayers returns how many players a room seats.
func (g *Game[S, B, I]) MaxPlayers() int { return g.core.MaxPlayers() }

// NewServer returns a room that starts from a state. It fails if the physics refuses
// the game's space, or Start panics.
func (g *Game[S, B, I]) NewServer(state S, config ServerConfig) (*Server[S, B, I], error) {
	return g.core.NewServer(state, config)
}

// NewClient returns a client that has yet to [Client.Connect].
func (g *Game[S, B, I]) NewClient(config ClientConfig) *Client[S, B, I] {
	return g.core.NewClient(config)
}

// Check tests that the rules are deterministic, and returns a [*Desync] for the first tick
// and field that are not. Call it in a test:
//
//	err := game.Check(1000, State{}, func(t *rollback.Tester) Input {
//		return Input{Drive: t.IntN(3) - 1, Fire: t.IntN(4) == 0}
//	})
//
// Up to four players come and go, and play gives one a new input every few ticks. One world
// runs each tick once. Another runs wrong ticks and rolls back before each, and now and then
// is replaced by a copy, as for a player who joins late. A third runs them all again at least
// a second later. So Check catches a global random source, the order of a map, the wall clock
// and state that is kept outside the world, if they change anything in the ticks played.
//
// It plays the same game each time. Any other error is a panic in the rules.
func (g *Game[S, B, I]) Check(ticks int, state S, play func(*Tester) I) error {
	return g.core.Check(ticks, state, play)
}

// OpenReplay opens what [ServerConfig.Record] was sent. A file that ends in the middle of
// a record, as after a crash, has all that came before that.
func (g *Game[S, B, I]) OpenReplay(file io.ReaderAt, size int64) (*Replay[S, B, I], error) {
	return g.core.OpenReplay(file, size)
}

// NewWorld returns the world of tick 0, with no server.
func (g *Game[S, B, I]) NewWorld(state S, seed uint64) (*World[S, B], error) {
	return g.core.NewWorld(state, seed)
}

// Advance runs one tick of a world that has no server. An error is a panic in Step.
func (g *Game[S, B, I]) Advance(w *World[S, B], inputs []Input[I]) error {
	return g.core.Advance(w, inputs)
}

// A Server is one room, and a rooms.Room. Like the netsync server in it, it is not safe
// for concurrent use. Set its hooks before the first Update.
type Server[S any, B, I comparable] struct {
	*netsync.Server

	// Vet may amend a player's input before it counts, for what only the server knows.
	// The player has predicted the input as it was, and will be corrected.
	Vet func(player netsync.PlayerID, input *I)
	// OnTick sees the world after each tick, and must not change it.
	OnTick func(*World[S, B])
	// OnPhase is told as each part of a tick begins, for a profile.
	OnPhase func(Phase)
	// Script, if set, runs in place of the physics and of Step, and puts the world where
	// it likes, as from a recording of poses. No client can compute such a room, so all
	// are sent its state.
	Script func(*World[S, B])

	core interface {
		World() *World[S, B]
		Frame() *Frame[S, B]
		Close(reason string)
		SetMaxKbps(p netsync.PlayerID, kbps int)
		Sender
		AnyServer
	}
}

// World returns the world after the last tick. Do not change it: send a [Command].
func (s *Server[S, B, I]) World() *World[S, B] { return s.core.World() }

// Frame returns the last tick, exactly, with its effects.
func (s *Server[S, B, I]) Frame() *Frame[S, B] { return s.core.Frame() }

// Close ends the replay, tells the players why the room is closing, and closes their links.
func (s *Server[S, B, I]) Close(reason string) { s.core.Close(reason) }

// SetMaxKbps caps what one player is sent, on either feed. Zero is no cap.
func (s *Server[S, B, I]) SetMaxKbps(p netsync.PlayerID, kbps int) { s.core.SetMaxKbps(p, kbps) }

func (s *Server[S, B, I]) send(k *messageKind, data string) (ID, error) { return s.core.send(k, data) }
func (s *Server[S, B, I]) setCheck(k kindID, check commandCheck)        { s.core.setCheck(k, check) }

// A Client is one player's game. It is not safe for concurrent use.
type Client[S any, B, I comparable] struct {
	Tuning Tuning
	// View is what is on screen. A client that is sent poses gets only those around it.
	// The zero value is the whole room.
	View physics.Rect
	// Taking names a body that the player's input is making theirs, by [Rules.Owner]. It is
	// then predicted in every mode from this frame, and not only once the server agrees.
	Taking ID
	// Blind makes a client for a load test: it sends its input and commands, and makes no frame.
	Blind bool

	// Refused hears of each command that the server has refused, or that a lost
	// connection may have lost.
	Refused func(command ID, reason string)
	// OnConfirmed sees the room as the server had it, for each tick that the client
	// learns of, in order. In a mode that is sent poses they are rounded.
	OnConfirmed func(*Frame[S, B])
	// OnRollback hears of each rollback as it is put on show, and may keep what it is given.
	OnRollback func(*Rollback[B, I])

	core interface {
		Connect(link netsync.Link, token string) *netsync.Client
		Net() *netsync.Client
		Close()
		Update(now time.Time, input I) (*Frame[S, B], error)
		Receive(now time.Time) error
		Teleport()
		Advance(input I) *Frame[S, B]
		Stats() Stats
		Sender
	}
}

// Connect joins over a link, and ends any earlier connection. It is the callback that
// rooms.Dial wants. With the same token, within the server's grace, the client comes
// back as the same player.
func (c *Client[S, B, I]) Connect(link netsync.Link, token string) *netsync.Client {
	return c.core.Connect(link, token)
}

// Net returns the netsync client of the last Connect.
func (c *Client[S, B, I]) Net() *netsync.Client { return c.core.Net() }

// Close leaves the room.
func (c *Client[S, B, I]) Close() { c.core.Close() }

// Update is [Client.Receive] and then [Client.Advance]. Call it once for each frame that
// the game draws, at any rate. The frame is never nil.
func (c *Client[S, B, I]) Update(now time.Time, input I) (*Frame[S, B], error) {
	return c.core.Update(now, input)
}

// Receive takes in what has arrived. An error means that the connection has ended, and
// says why. Before the first Connect there is none.
func (c *Client[S, B, I]) Receive(now time.Time) error { return c.core.Receive(now) }

// Teleport has the next input's lerp fields jump, as a pointer should when a finger
// comes down somewhere else.
func (c *Client[S, B, I]) Teleport() { c.core.Teleport() }

// Advance sends what the player is doing now, and returns what to draw.
func (c *Client[S, B, I]) Advance(input I) *Frame[S, B] { return c.core.Advance(input) }

// Stats returns the client's figures, as of the last frame.
func (c *Client[S, B, I]) Stats() Stats { return c.core.Stats() }

func (c *Client[S, B, I]) send(k *messageKind, data string) (ID, error) { return c.core.send(k, data) }

// A Replay plays a recorded room again, from its inputs. Every tick is checked against
// the recording, so it shows the game that was played or says that it cannot.
type Replay[S any, B, I comparable] struct {
	core interface {
		End() netsync.Tick
		Seek(tick netsync.Tick) (*Frame[S, B], error)
	}
}

// End returns the last tick.
func (r *Replay[S, B, I]) End() netsync.Tick { return r.core.End() }

// Seek returns the room on a tick from 0 to End, with that tick's effects. Going on to a
// later tick runs those between, and any other starts from the last ten seconds' keyframe.
func (r *Replay[S, B, I]) Seek(tick netsync.Tick) (*Frame[S, B], error) { return r.core.Seek(tick) }
