package server

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// seats let a player who has lost their link return as the same player. Each is
// given a token of 128 random bits on joining, and shows it on return. A token
// that is unknown, as after a restart, is no error: its bearer joins afresh.
type seats struct {
	grace time.Duration
	// Tokens are looked up by digest, so the time of a miss tells nothing.
	players  map[digest]rules.PlayerID
	tokens   map[rules.PlayerID]digest
	vacated  map[rules.PlayerID]time.Time
	admitted digest // between admit and take
}

type digest [sha256.Size]byte

func newSeats(grace time.Duration) *seats {
	return &seats{
		grace:   grace,
		players: map[digest]rules.PlayerID{},
		tokens:  map[rules.PlayerID]digest{},
		vacated: map[rules.PlayerID]time.Time{},
	}
}

// admit says who a greeting is from. A returning player keeps their token, since
// the answer that carried a new one might be lost too.
func (s *seats) admit(hello rules.Hello) netsync.Admission {
	s.expire(time.Now())
	token := hello.Token
	player, known := s.players[sha256.Sum256([]byte(token))]
	if !known {
		token = rand.Text()
	}
	s.admitted = sha256.Sum256([]byte(token))
	return netsync.Admission{Resume: player, Reply: []byte(token)}
}

// take seats the player who was last admitted.
func (s *seats) take(player rules.PlayerID) (returning bool) {
	_, returning = s.tokens[player]
	s.players[s.admitted], s.tokens[player] = player, s.admitted
	delete(s.vacated, player)
	return returning
}

func (s *seats) vacate(player rules.PlayerID, now time.Time) { s.vacated[player] = now }

func (s *seats) expire(now time.Time) {
	maps.DeleteFunc(s.vacated, func(player rules.PlayerID, since time.Time) bool {
		if now.Sub(since) <= s.grace {
			return false
		}
		delete(s.players, s.tokens[player])
		delete(s.tokens, player)
		return true
	})
}
