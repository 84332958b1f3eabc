package rollback

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync"
)

// seating is the server's account of who plays, and of what they have sent. It never
// waits: a tick has whatever has come by then.
type seating[I comparable] struct {
	rows     inputRows[I]
	members  map[netsync.PlayerID]*seat
	arriving []*seat
	seats    []*seat // of the last turn's inputs
	last     []Input[I]
	vetted   I // what Vet is shown, kept here so that no input is allocated

	checks      map[kindID]commandCheck
	ids         commandIDs
	commands    []command // the server's own, for the next tick
	commandSize int
	blamedAt    netsync.Tick
}

// A seat is one connection's place in the game.
type seat struct {
	player netsync.PlayerID
	number int // -1 until it has one
	gone   bool
	heard  netsync.Tick // the last tick that had its input

	commands   []command
	last, done ID      // of its commands, the last to arrive and to run
	spent      float64 // of commandRate's burst
	spentAt    netsync.Tick
}

const (
	// silence is how many seconds a player's last input stands in for missing ones.
	silence = 3
	// commandRate bounds a player's commands, in bytes a second with commandCost added
	// to each, after a burst of two seconds' worth.
	commandRate = 16 << 10
	commandCost = 24
	// commandLead is how many seconds ahead a command may be stamped.
	commandLead = 2
)

func (s *serverCore[S, B, I]) arrive(p netsync.PlayerID) {
	if slices.Contains(s.Players(), p) { // and not a spectator
		s.members[p] = &seat{player: p, number: -1, heard: s.Tick()}
		s.arriving = append(s.arriving, s.members[p])
	}
}

func (s *serverCore[S, B, I]) depart(p netsync.PlayerID) {
	if m := s.members[p]; m != nil {
		m.gone = true
		delete(s.members, p)
	}
}

// gather makes this tick's turn.
func (s *serverCore[S, B, I]) gather() *turn[I] {
	t := &turn[I]{tick: s.Tick(), commands: s.commands}
	s.commands, s.commandSize = nil, 0
	seats := s.seats[:0]
	for i, in := range s.last {
		if !in.Left {
			seats = append(seats, s.seats[i])
			t.inputs = append(slices.Grow(t.inputs, len(s.last)-i), Input[I]{Player: in.Player, Seat: in.Seat, Value: in.Value})
		}
	}
	s.seats = seats
	s.arriving = slices.DeleteFunc(s.arriving, func(m *seat) bool { return m.gone || s.seatPlayer(m, t) })

	for i, m := range s.seats { // a hook may remove a player, who then leaves on the next tick
		in := &t.inputs[i]
		in.Value, in.Left = s.inputOf(m, in.Value), m.gone
		for len(m.commands) > 0 && (m.gone || m.commands[0].id.tick() <= t.tick) {
			s.runCommand(m, t)
		}
	}
	s.last = t.inputs
	return t
}

// seatPlayer reports false if the player must wait, as for their old connection's last tick.
func (s *serverCore[S, B, I]) seatPlayer(m *seat, t *turn[I]) bool {
	if len(s.seats) == s.game.rules.MaxPlayers || slices.ContainsFunc(s.seats, func(other *seat) bool { return other.player == m.player }) {
		return false
	}
	for m.number = 0; m.number < len(s.seats) && s.seats[m.number].number == m.number; {
		m.number++
	}
	s.seats = slices.Insert(s.seats, m.number, m)
	t.inputs = slices.Insert(t.inputs, m.number, Input[I]{Player: m.player, Seat: m.number, Joined: true})
	_ = s.game.net.welcomes.Send(s.header, netsync.ToPlayer(m.player), welcome{m.number}) // the player is here
	return true
}

func (s *serverCore[S, B, I]) inputOf(m *seat, before I) (value I) {
	if m.gone {
		return value
	}
	sent, timing := s.game.net.input.At(s, m.player, s.Tick())
	if timing != netsync.Missing {
		m.heard = s.Tick()
	}
	if s.Tick()-m.heard <= s.game.ticks(silence) {
		value = sent
	}
	if s.Vet != nil {
		s.vetted = value
		s.Vet(m.player, &s.vetted)
		value = s.vetted
	}
	if value == before {
		return before // which is rounded already
	}
	return s.rows.round(value)
}

func (s *serverCore[S, B, I]) send(k *messageKind, data string) (ID, error) {
	if s.commandSize+len(data) > MaxServerCommand {
		return 0, fmt.Errorf("%w: a tick's commands may have %d bytes", netsync.ErrTooLarge, MaxServerCommand)
	}
	id := s.ids.next(s.world.Tick+1, 0)
	s.commands = append(s.commands, command{id, netsync.Nobody, k.id, data})
	s.commandSize += len(data) + commandCost
	return id, nil
}

func (s *serverCore[S, B, I]) setCheck(k kindID, check commandCheck) { s.checks[k] = check }

// takeCommand queues a player's command, or tells them why not.
func (s *serverCore[S, B, I]) takeCommand(from netsync.PlayerID, c sentCommand) {
	m, id := s.members[from], c.ID.join()
	if m == nil {
		return
	}
	if err := s.checkCommand(m, id, c); err != nil {
		s.refuse(from, id, err)
	} else {
		m.commands = append(m.commands, command{id, from, c.Kind, c.Data})
	}
}

func (s *serverCore[S, B, I]) refuse(p netsync.PlayerID, id ID, why error) {
	_ = s.game.net.refusals.Send(s.header, netsync.ToPlayer(p), refusal{id.split(), why.Error()}) // the player may have gone
}

// runCommand puts a player's oldest command into a turn, if the game's check allows.
func (s *serverCore[S, B, I]) runCommand(m *seat, t *turn[I]) {
	c := m.commands[0]
	m.commands = m.commands[1:]
	if check := s.checks[c.kind]; check != nil {
		var err error
		if c.data, err = check(m.player, c.data); err != nil {
			s.refuse(m.player, c.id, err)
			return
		}
	}
	t.commands, m.done = append(t.commands, c), c.id
}

func (s *serverCore[S, B, I]) checkCommand(m *seat, id ID, c sentCommand) error {
	kind, cost := s.game.commands[c.Kind], float64(len(c.Data)+commandCost)
	m.spent = max(m.spent-commandRate*float64(s.Tick()-m.spentAt)/float64(s.game.rules.TickRate), 0)
	m.spentAt = s.Tick()
	switch {
	case m.number < 0 || id.maker() != m.number+1 || id&commandBit == 0 || id <= m.last:
		return errors.New("the command's ID is not this player's next")
	case id.tick() > s.Tick()+s.game.ticks(commandLead):
		return errors.New("the command is for a tick too far ahead")
	case kind == nil:
		return errors.New("players may not send that command")
	case len(c.Data) > MaxCommand:
		return fmt.Errorf("a command may have %d bytes", MaxCommand)
	case m.spent+cost > 2*commandRate:
		return errors.New("too many commands at once")
	}
	m.last, m.spent = id, m.spent+cost
	return kind.check(c.Data)
}

// blame follows a panic in Step. That is the game's fault, but a player who had found
// an input to cause it could stop the room. So the tick is tried again with one
// player's input at a time, and whoever's panics is removed.
func (s *serverCore[S, B, I]) blame(t *turn[I], cause error) {
	if s.blamedAt != 0 && t.tick < s.blamedAt+s.game.ticks(0.25) {
		return
	}
	s.blamedAt = t.tick
	s.log.Error("rollback: a tick was cut short", "tick", t.tick, "error", cause)

	g, w := s.game, s.world
	var now checkpoint[S, B]
	g.save(w, &now)
	effects := slices.Clone(w.effects)
	panics := func(suspect netsync.PlayerID) bool {
		defer g.restore(w, &now)
		alone := &turn[I]{}
		for _, in := range carry(t.inputs) {
			if in.Player != suspect {
				in.Value = *new(I)
			}
			alone.inputs = append(alone.inputs, in)
		}
		for _, c := range t.commands {
			if c.player == suspect && suspect != netsync.Nobody {
				c.id ^= 1 << 63 // the first try may have taken its own
				alone.commands = append(alone.commands, c)
			}
		}
		w.owed = 0
		return g.play(w, alone) != nil
	}
	if !panics(netsync.Nobody) {
		for _, in := range t.inputs {
			if panics(in.Player) {
				s.Kick(in.Player, "your input made the game's rules panic")
			}
		}
	}
	w.effects = effects
}
