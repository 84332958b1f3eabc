package permalink

import (
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// unusual differs from the defaults in every setting.
var unusual = lab.Settings{
	Room:  rules.Settings{Scene: rules.Rain, Seed: 1<<64 - 1, SpawnRate: 180.2, Lifetime: 0, Width: 5760},
	Modes: [2]player.Mode{player.Snap, player.Smooth},
	Net:   simnet.Conditions{RTT: 1500 * time.Microsecond, Jitter: 700 * time.Microsecond, Loss: 0.125, Duplicate: simnet.Awful.Conditions().Duplicate},
}

// People keep links, so these must mean the same in every release.
func TestLinksKeepTheirMeaning(t *testing.T) {
	pour := lab.Settings{Room: rules.DefaultSettings(rules.Pour), Modes: [2]player.Mode{player.Off, player.Predict}, Net: simnet.Mobile.Conditions()}
	pour.Room.Seed = 7
	slower := pour
	slower.Net.RTT = 200 * time.Millisecond

	for query, want := range map[string]lab.Settings{
		"scene=pour&seed=7&sync=off&against=predict&net=mobile":           pour,
		"scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms": slower,
		"scene=rain&seed=18446744073709551615&spawn-rate=180.2&lifetime=0s&width=5760" +
			"&sync=snap&against=smooth&net=awful&rtt=1.5ms&jitter=700%C2%B5s&loss=0.125": unusual,
	} {
		if got := Encode(want); got != query {
			t.Errorf("Encode = %s, want %s", got, query)
		}
		for _, base := range []lab.Settings{lab.DefaultSettings(), unusual} {
			if got, err := Decode("?"+query, base); got != want || err != nil {
				t.Errorf("Decode(%s) = %+v, %v; want %+v", query, got, err, want)
			}
		}
	}
}

func TestAShortLinkChangesOnlyWhatItNames(t *testing.T) {
	want := unusual
	want.Room.Seed, want.Modes[lab.Right] = 3, player.Off
	if got, err := Decode("seed=3&against=OFF&utm_source=blog", unusual); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestABadLinkNamesItsFault(t *testing.T) {
	for query, want := range map[string]string{
		"scene=moon":  `unknown scene "moon"`,
		"seed=-1":     `seed must be a whole number, not "-1"`,
		"sync=":       "unknown sync mode",
		"net=pigeon":  `unknown network "pigeon"`,
		"rtt=200":     "rtt must be a duration",
		"loss=5":      "loss 5 is not between 0 and 1",
		"loss=NaN":    "loss NaN",
		"width=1":     "the width must be",
		"scene=%zz":   "invalid URL escape",
		"jitter=-1ms": "jitter -1ms",
	} {
		if _, err := Decode(query, lab.DefaultSettings()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%s) = %v, want an error with %q", query, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode(unusual))
	f.Add("net=lan&loss=1e-9&spawn-rate=0x1p3")
	f.Fuzz(func(t *testing.T, query string) {
		s, err := Decode(query, lab.DefaultSettings())
		if err != nil {
			return
		}
		if again, err := Decode(Encode(s), unusual); again != s || err != nil {
			t.Errorf("%+v came back from %s as %+v, %v", s, Encode(s), again, err)
		}
	})
}
