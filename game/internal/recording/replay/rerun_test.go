package replay

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestLockstepComputesARecordingFromItsCausesWhereItCan(t *testing.T) {
	g := play(t, bot.Tour, 5*time.Second)
	midGame, err := Create(t.TempDir(), "late", time.Time{})
	check(t, err)
	for i := rules.TickRate; i < 3*rules.TickRate; i++ {
		midGame.Received(time.Unix(0, 0).Add(rules.Duration(rules.Tick(i))), &g.states[i])
	}
	check(t, midGame.Close())
	for path, fromCauses := range map[string]bool{g.byServer: true, "testdata/player-v1.boxfall": false, midGame.Path(): false} {
		s := show(t, path, player.Lockstep, simnet.Mobile.Conditions())
		s.Rig.Run(5 * time.Second)
		check(t, s.err())
		f, score := s.Client.Player.Frame(), s.Client.Score()
		if f.Mode != player.Lockstep || f.Stats.Desyncs > 0 || score.Samples == 0 || score.Max > 3*rules.Quantum || s.stage.rerun.driven == fromCauses {
			t.Errorf("%s: mode %v, %d desyncs, driven %v, score %+v", path, f.Mode, f.Stats.Desyncs, s.stage.rerun.driven, score)
		}
	}
}
