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
	Links: lab.Streams(simnet.Conditions{RTT: 1500 * time.Microsecond, Jitter: 700 * time.Microsecond, Loss: 0.125, Duplicate: simnet.Awful.Conditions().Duplicate}),
}

// People keep links, so these must mean the same in every release.
func TestLinksKeepTheirMeaning(t *testing.T) {
	pour := lab.Settings{Room: rules.DefaultSettings(rules.Pour), Modes: [2]player.Mode{player.Off, player.Predict}, Links: lab.Streams(simnet.Mobile.Conditions())}
	pour.Room.Seed = 7
	slower := pour
	slower.Links[lab.Left].Net.RTT, slower.Links[lab.Right].Net.RTT = 200*time.Millisecond, 200*time.Millisecond
	beside, apart := slower, slower
	beside.Links[lab.Right].Datagram = true
	apart.Links[lab.Left].Datagram, apart.Links[lab.Right] = true, lab.Link{Net: simnet.LAN.Conditions(), Datagram: true}
	apart.Links[lab.Right].Net.Loss = 0.1

	for query, want := range map[string]lab.Settings{
		"scene=pour&seed=7&sync=off&against=predict&net=mobile":           pour,
		"scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms": slower,

		"scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms&against-transport=udp":                          beside,
		"scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms&transport=udp&against-net=lan&against-loss=0.1": apart,

		"scene=rain&seed=18446744073709551615&spawn-rate=180.2&lifetime=0s&width=5760" +
			"&sync=snap&against=smooth&net=awful&rtt=1.5ms&jitter=700%C2%B5s&loss=0.125": unusual,
	} {
		if got := Encode(want); got != query {
			t.Errorf("Encode = %s, want %s", got, query)
		}
		for _, base := range []lab.Settings{lab.DefaultSettings(), unusual, apart} {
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

func TestALinkIsReadAsTyped(t *testing.T) {
	want, err := Decode("scene=pour&lifetime=10s&rtt=200ms&jitter=20ms&loss=0.05", unusual)
	if err != nil {
		t.Fatal(err)
	}
	for _, query := range []string{
		"?Scene=POUR&LIFETIME=10&Rtt=200&jitter=20+ms&loss=5%",
		"loss=5%&scene=pour&lifetime=0:10&rtt=0.2%20s&jitter=20&",
		"loss=5%20%&scene=pour&lifetime=10+S&rtt=200MS&jitter=20&fbclid=x",
	} {
		if got, err := Decode(query, unusual); got != want || err != nil {
			t.Errorf("Decode(%s) = %+v, %v; want %+v", query, got, err, want)
		}
	}
}

func TestTheRestOfABadLinkIsUsed(t *testing.T) {
	want := unusual
	want.Room.Seed, want.Links[lab.Left].Net.Loss, want.Links[lab.Right].Net.Loss = 3, 1, 1
	got, err := Decode("width=1&seed=3&rrt=200ms&loss=1", unusual)
	if got != want || err == nil || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("got %+v, %v; want %+v and three lines", got, err, want)
	}
	if again, err := Decode(Encode(got), unusual); again != got || err != nil {
		t.Errorf("its own link gives %+v, %v", again, err)
	}
}

func TestABadLinkNamesItsFault(t *testing.T) {
	for query, want := range map[string]string{
		"scene=moon":  `unknown scene "moon"`,
		"seed=-1":     `seed takes a whole number from 0 up, not "-1"`,
		"sync=":       "unknown sync mode",
		"net=pigeon":  `unknown network "pigeon"`,
		"rtt=far":     "rtt takes a time",
		"loss=5":      "did you mean 5%?",
		"loss=NaN":    `not "NaN"`,
		"width=1":     "the width must be",
		"scene=%zz":   `unknown scene "%zz"`,
		"rrt=200ms":   `unknown parameter "rrt"`,
		"loss=1":      "every packet",
		"rtt=1&RTT=2": "rtt is given twice",
		"jitter=-1ms": "jitter -1ms",
	} {
		if _, err := Decode(query, lab.DefaultSettings()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%s) = %v, want an error with %q", query, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode(unusual))
	f.Add("net=awful&rtt=1&against-net=mobile&against-transport=udp")
	f.Add("net=lan&loss=1e-9&spawn-rate=0x1p3")
	f.Fuzz(func(t *testing.T, query string) {
		s, _ := Decode(query, lab.DefaultSettings()) // what is left of a bad link must run too
		if again, err := Decode(Encode(s), unusual); again != s || err != nil {
			t.Errorf("%+v came back from %s as %+v, %v", s, Encode(s), again, err)
		}
	})
}

func TestAnExportCarriesItsMapAndALinkNamesIt(t *testing.T) {
	want := lab.DefaultSettings()
	want.Room.Scene, want.Room.Map = rules.Custom, rules.DefaultSettings(rules.Bridge).Room().Map
	exported, err := Decode(EncodeWithMap(want), lab.DefaultSettings())
	if err != nil || !exported.Room.Room().SameLevel(want.Room.Room()) {
		t.Fatalf("the export opens as %+v, %v", exported.Room, err)
	}
	pour, _ := Decode("scene=pour", exported)
	if back, err := Decode(Encode(exported), pour); back != exported || err != nil || len(Encode(exported)) > 100 {
		t.Errorf("%s gives %+v, %v", Encode(exported), back.Room, err)
	}
	for _, query := range []string{"scene=map", EncodeWithMap(want)[:200]} {
		if s, err := Decode(query, lab.DefaultSettings()); err == nil || s.Validate() != nil {
			t.Errorf("%s gives %+v, %v", query, s.Room, err)
		}
	}
}
