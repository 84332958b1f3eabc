package netsync

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/protocol"
)

// An Admission is the terms on which a client is let in.
type Admission struct {
	// Peer admits another server. It has the [Peer] role and a PlayerID, but is
	// no player: it cannot own objects or be the master.
	Peer bool
	// Spectator admits a client that is sent what a [Proxy] is, and can do nothing.
	// It has a PlayerID, always a new one, but is no player.
	Spectator bool
	// Master puts a player first in [Server.Players], whoever came before.
	Master bool
	// Resume gives the client a PlayerID that it had before. A connection that
	// still has that id is ended first, with [ErrReplaced].
	Resume PlayerID
	// Token takes the place of [ClientConfig.Token], for a game that carries its own.
	Token string
	// Password, if set, is one that the client must prove to be its [ClientConfig.Password]
	// before the other terms take effect. It answers a fresh challenge with HMAC-SHA256.
	Password string
	// Reply is for [Client.Reply].
	Reply []byte
	// Joined runs for this client alone, just before [ServerConfig.Joined]. It is how
	// what was learnt on admitting a client, such as a name, reaches the room.
	Joined func(s *Server, p PlayerID)
}

// and returns the terms of both admissions. Where both give a value, a's stands.
func (a Admission) and(b Admission) Admission {
	a.Peer, a.Spectator, a.Master = a.Peer || b.Peer, a.Spectator || b.Spectator, a.Master || b.Master
	a.Resume, a.Token = cmp.Or(a.Resume, b.Resume), cmp.Or(a.Token, b.Token)
	if a.Reply == nil {
		a.Reply = b.Reply
	}
	if first := a.Joined; first == nil {
		a.Joined = b.Joined
	} else if b.Joined != nil {
		a.Joined = func(s *Server, p PlayerID) { first(s, p); b.Joined(s, p) }
	}
	return a
}

// An arrival is a client that has greeted the server, and has no player yet.
type arrival struct {
	greeting  *Greeting
	admission Admission
	passwords [2]string // the lobby's and the room's
}

// Join is Accept for a client that a lobby has admitted. [ServerConfig.Admit] is
// asked all the same, and may refuse the client or add to the terms.
func (s *Server) Join(g *Greeting, a Admission) {
	if s.Accept(g.link); !s.closed {
		s.connections[len(s.connections)-1].arrival = &arrival{greeting: g, admission: a}
	}
}

// Resumed reports whether a player who is here has come back, by a token or by
// [Admission.Resume]. If so they may own objects already: see [KeepOnLeave].
func (s *Server) Resumed(p PlayerID) bool {
	c := s.byPlayer[p]
	return c != nil && c.resumed
}

// greet asks the game about a client whose greeting has come.
func (s *Server) greet(c *connection) error {
	a := c.arrival
	var ours Admission
	if s.config.Admit != nil {
		var err error
		if ours, err = s.config.Admit(c.link.Raw, a.greeting.Hello); err != nil {
			return err
		}
	}
	a.passwords = [2]string{a.admission.Password, ours.Password}
	a.admission = a.admission.and(ours)
	if token := cmp.Or(a.admission.Token, a.greeting.token); a.admission.Spectator {
		a.admission.Resume, a.admission.Peer = Nobody, false
	} else if token != "" {
		c.token = sha256.Sum256([]byte(token))
	}
	// A challenge also keeps an attempt that its client has given up from replacing the next.
	replaces := s.byPlayer[s.resumes(c)] != nil
	if a.passwords == [2]string{} && !replaces || a.greeting.answered || c.state == closed {
		return s.admit(c)
	}
	c.state = challenged
	s.transmit(c, a.greeting.challenge(), true)
	return nil
}

// resumes returns the player that an arriving client was before, or Nobody.
func (s *Server) resumes(c *connection) PlayerID {
	return cmp.Or(c.arrival.admission.Resume, s.tokens[c.token])
}

// admit lets a client in, unless its password is wrong or the room is full.
func (s *Server) admit(c *connection) error {
	g, a, passwords := c.arrival.greeting, c.arrival.admission, c.arrival.passwords
	a.Resume = s.resumes(c)
	c.arrival = nil
	if err := cmp.Or(g.verify(passwords[0]), g.verify(passwords[1])); err != nil {
		return err
	}
	// A resuming player whose old connection is still open is counted already.
	limit := s.config.MaxPlayers
	if limit > 0 && len(s.players) >= limit && !a.Peer && !a.Spectator && !slices.Contains(s.players, a.Resume) {
		return fmt.Errorf("the room is full: the limit is %d players", limit)
	}
	s.dismiss(a.Resume, ErrReplaced)
	if c.state != closed {
		s.join(c, a)
	}
	return nil
}

func (s *Server) join(c *connection, a Admission) {
	taken := func(other *connection) bool {
		return other.number == s.lastNumber || other.player == PlayerID(s.lastNumber)
	}
	for ok := false; !ok; ok = !slices.ContainsFunc(s.connections, taken) {
		s.lastNumber = s.lastNumber%protocol.MaxConnection + 1
	}
	c.number, c.player = s.lastNumber, cmp.Or(a.Resume, PlayerID(s.lastNumber))
	c.isPeer, c.isSpectator, c.resumed = a.Peer, a.Spectator, a.Resume != Nobody
	s.byPlayer[c.player] = c
	s.endAbsence(c)
	c.state, c.roster, c.ids = matching, -1, protocol.NewFreshIDs(c.number)
	if !c.isPeer && !c.isSpectator {
		s.seat(c, a.Master)
	}
	if a.Joined != nil {
		a.Joined(s, c.player)
	}
	if s.config.Joined != nil {
		s.config.Joined(c.player, c.link.Raw)
	}
	s.adoptOrphans()

	welcome := protocol.Welcome{Player: uint32(c.player), Connection: c.number, TickRate: s.tickRate, IsPeer: c.isPeer, Relay: s.config.Relay, Reply: a.Reply}
	s.transmit(c, welcome.Packet(), true)
	c.link.Start()
	s.offer(c)
}

// seat adds a player to the list: first for a master, where they were if they were
// lost, and otherwise last.
func (s *Server) seat(c *connection, master bool) {
	s.joins++
	if master {
		c.rank = -s.joins
	} else if c.rank == 0 {
		c.rank = s.joins
	}
	place, _ := slices.BinarySearchFunc(s.players, c.rank, func(p PlayerID, rank int64) int { return cmp.Compare(s.byPlayer[p].rank, rank) })
	s.players = slices.Insert(slices.Clone(s.players), place, c.player)
	s.rosters++
}

// A tokenDigest stands for a token, so that the time of a lookup tells nothing of
// one. The zero value is no token.
type tokenDigest [sha256.Size]byte

// An absence is a player who has left and may return.
type absence struct {
	player PlayerID
	token  tokenDigest
	rank   int64 // 0 if they have given up their place
	until  time.Time
}

// beginAbsence starts the grace of a connection that has ended.
func (s *Server) beginAbsence(c *connection, cause error) {
	a := absence{player: c.player, token: c.token, until: s.now.Add(s.config.Grace)}
	if cause != nil && !errors.Is(cause, ErrKicked) {
		a.rank = c.rank
	}
	if !c.isSpectator {
		s.absences = append(s.absences, a)
	}
}

// endAbsence makes a joining connection's token the only one for its player.
func (s *Server) endAbsence(c *connection) {
	if i := slices.IndexFunc(s.absences, func(a absence) bool { return a.player == c.player }); i >= 0 {
		c.rank = s.absences[i].rank
		s.forgetToken(s.absences[i])
		s.absences = slices.Delete(s.absences, i, i+1)
	}
	if c.token != (tokenDigest{}) {
		s.tokens[c.token] = c.player
	}
}

// expireAbsences forgets the players whose grace is over, and stops keeping their objects.
func (s *Server) expireAbsences() {
	for len(s.absences) > 0 && s.now.After(s.absences[0].until) {
		a := s.absences[0]
		s.absences = s.absences[1:]
		s.forgetToken(a)
		for o := range s.objects {
			if o.owner == a.player {
				s.applyLeaveRule(o)
			}
		}
	}
}

func (s *Server) forgetToken(a absence) {
	if s.tokens[a.token] == a.player {
		delete(s.tokens, a.token)
	}
}

// A Greeting is a client's first packet, read before the client has a room. With
// it a lobby can check a password, or choose a room, and then call [Server.Join].
type Greeting struct {
	Hello []byte // the client's [ClientConfig.Hello]

	link  Link
	token string

	nonce    []byte // nil until the client is challenged
	proof    []byte // empty if it has no password
	answered bool
}

// ReadGreeting returns a new link's greeting, or nil if it has yet to come. After
// an error, tell the client with [RefuseWith].
func ReadGreeting(link Link) (*Greeting, error) {
	packet, err := link.Receive()
	if packet == nil || err != nil {
		return nil, err
	}
	return parseGreeting(link, packet)
}

// Refuse tells a client that is in no room why it is not let in, and closes its link.
func Refuse(link Link, reason string) { sayGoodbye(link, errors.New(reason)) }

// RefuseWith is Refuse with an error's text. If that wraps [ErrVersion], [ErrPassword],
// [ErrKicked] or [ErrReplaced], so will the client's.
func RefuseWith(link Link, cause error) { sayGoodbye(link, cause) }

// CheckPassword challenges the client to prove that it knows a password, and reports
// whether it has. Call it again until it is true, or fails as with [ErrPassword].
// Every client knows the empty password, and is not asked for it.
func (g *Greeting) CheckPassword(password string) (proved bool, err error) {
	switch {
	case password == "" || g.answered:
	case g.nonce == nil:
		return false, g.link.Send(g.challenge(), true)
	default:
		packet, err := g.link.Receive()
		if packet == nil || err != nil {
			return false, err
		}
		if err := g.takeProof(packet); err != nil {
			return false, err
		}
	}
	err = g.verify(password)
	return err == nil, err
}

func (g *Greeting) challenge() []byte {
	g.nonce = make([]byte, protocol.NonceSize)
	_, _ = rand.Read(g.nonce) // it never fails
	return append([]byte{protocol.PacketChallenge}, g.nonce...)
}

func (g *Greeting) takeProof(packet []byte) error {
	proof, ok := bytes.CutPrefix(packet, []byte{protocol.PacketProof})
	if !ok {
		return errors.New("the client did not answer the challenge")
	}
	g.proof, g.answered = bytes.Clone(proof), true
	return nil
}

func (g *Greeting) verify(password string) error {
	switch {
	case password == "":
	case len(g.proof) == 0:
		return &Refusal{Reason: "this server needs a password", code: ErrPassword}
	case !hmac.Equal(g.proof, protocol.Prove(password, g.nonce)):
		return &Refusal{Reason: "wrong password", code: ErrPassword}
	}
	return nil
}

func parseGreeting(link Link, packet []byte) (*Greeting, error) {
	hello, err := protocol.ReadHello(packet)
	if errors.As(err, new(protocol.VersionError)) {
		err = &Refusal{Reason: err.Error(), code: ErrVersion}
	}
	if err != nil {
		return nil, err
	}
	return &Greeting{Hello: hello.Data, link: link, token: hello.Token}, nil
}
