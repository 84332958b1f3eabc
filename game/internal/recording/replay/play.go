package replay

import (
	"cmp"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// DefaultSeed decides the network's luck, unless a report is given another.
const DefaultSeed = 1

// WarmUp is how long before a part a game must begin, to measure it. A frame is
// compared with states from as long ago as its client was behind.
const WarmUp = 4 * time.Second

// A Setup and a file together decide a game, to the last bit. So an instant looks the
// same in the window, in a report and in a clip.
type Setup struct {
	Source  Source
	Network Network
	Seed    uint64
}

// Play returns a game whose ticks are the recording's, counted from its start. Recorded
// can begin at any time. A sync mode is always computed from the beginning, by a real
// player who takes the part of whoever made the recording.
func (f *File) Play(s Setup, from time.Duration) (*shot.Game, error) {
	if s.Source == Recorded {
		return f.playRecorded(from), nil
	}
	mode := s.Source.Mode()
	host, err := newServer(f, mode == player.Lockstep)
	if err != nil {
		return nil, f.blame(err)
	}
	r, _ := rig.New(rig.Config{Host: host, Seed: s.Seed}) // only a rig's own world can fail
	g := shot.Join(r, rig.ClientConfig{Player: player.Config{Mode: mode, Seed: s.Seed}, Net: s.Network.Conditions, Datagram: s.Network.Datagram})
	if err := g.Start(); err != nil {
		return nil, err
	}
	host.firstTick = host.rollback.Tick() + 1
	g.AfterTick(func() error {
		g.Player.Player.Frame().Master = host.room.Master // and not whoever was the first to join here
		return f.blame(cmp.Or(host.states.cursor.Err(), host.err))
	})

	moves := &recordedMoves{server: host, player: g.Player.Player, ahead: newStateReader(f, 0)}
	if mode == player.Lockstep {
		playLockstep(g, f, moves)
	}
	g.Client.Input = moves.input
	host.states.limit(g)
	return g, nil
}

// followedPlayer returns whose moves a computed mode's player makes: the one who made
// the recording or, in a server's, the first to hold something in two minutes.
func followedPlayer(f *File) rules.PlayerID {
	c := f.tape.Cursor()
	if f.byPlayer {
		var frame player.Frame
		f.frame(c, 0, &frame)
		return frame.Me
	}
	var grips []rules.Grip
	c.Seek(0)
	for ok := true; ok; _, ok = c.Next(2 * time.Minute) {
		if list(&c.Record(stateTrack)[gripTable], &grips, true, grip); len(grips) > 0 {
			return grips[0].Player
		}
	}
	return netsync.Nobody
}

// recordedMoves makes that player's moves, each just early enough to act on the tick on
// which it really did. So a prediction meets the same server that it would have met then.
type recordedMoves struct {
	server *server
	player *player.Player
	ahead  *stateReader // as far as the player's input is
	held   rules.ID
}

func (m *recordedMoves) input(_ time.Time, f *player.Frame) player.Input {
	if m.server.followed == netsync.Nobody {
		return player.Input{}
	}
	// The input is stamped in the next update, a tick on, and acts on the tick after its stamp.
	due, part := math.Modf(m.player.Client().Net().InputClock().Seconds()*rules.TickRate + 2)
	m.ahead.advance(rules.Tick(due) - m.server.firstTick)
	hand := m.ahead.room.Hand(m.server.followed)
	if hand == nil {
		return player.Input{}
	}
	was := inputOf(&m.ahead.room, hand.Player)
	in := player.Input{Pointer: hand.Pos, Pointing: hand.Shown, Aimed: true, Drive: was.Drive}
	switch drawn := f.Body(was.Holding); {
	case was.Holding != 0 && was.Holding == m.held:
		in.Pointer, in.Pointing, in.Grab = was.Target, true, true
		if next := inputOf(&m.ahead.next, hand.Player); next.Holding == m.held && m.ahead.until == m.ahead.tick+1 {
			in.Pointer = was.Target.Add(next.Target.Sub(was.Target).Scale(part))
		}
	case m.held == 0 && drawn != nil:
		// Press on the recorded point of the body, wherever this player draws it.
		in.Pointer, in.Pointing, in.Grab, m.held = drawn.Pose.ToWorld(was.Anchor), true, true, drawn.ID
	default:
		m.held = 0
	}
	return in
}
