package lab

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// unusual differs from the defaults in every setting.
var unusual = Settings{
	Room: rules.Settings{Scene: rules.Rain, Seed: 1, SpawnRate: 180.2, Lifetime: 0, Width: 5760},
	Settings: experiment.Settings{Seed: 1<<64 - 1, Rival: true, Clients: pair(
		simnet.Conditions{RTT: 1500 * time.Microsecond, Jitter: 700 * time.Microsecond, Loss: 0.125, Duplicate: simnet.Awful.Conditions().Duplicate},
		rollback.Tuning{Mode: rollback.Snap, Buffer: experiment.NoBuffer, InputDelay: 50 * ms, NoReconcile: true, NoEasing: true},
		rollback.Tuning{Mode: rollback.Smooth, InputDelay: 50 * ms, NoReconcile: true, NoGuessing: true},
	)},
}

// People keep links, so these must mean the same in every release.
func TestLinksKeepTheirMeaning(t *testing.T) {
	pour := Settings{experiment.Settings{Seed: 7, Clients: pair(simnet.Mobile.Conditions(), off, predict)}, rules.DefaultSettings(rules.Pour)}
	slower := pour
	slower.Clients[left].Net.RTT, slower.Clients[right].Net.RTT = 200*ms, 200*ms
	beside, apart := slower, slower
	beside.Clients[right].Datagram = true
	apart.Clients[left].Datagram, apart.Clients[right].Datagram, apart.Clients[right].Net = true, true, simnet.LAN.Conditions()
	apart.Clients[right].Net.Loss = 0.1

	for query, want := range map[string]Settings{
		"scene=pour&seed=7&sync=off&against=predict&net=mobile":           pour,
		"scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms": slower,

		"scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms&against-transport=udp":                          beside,
		"scene=pour&seed=7&sync=off&against=predict&net=mobile&rtt=200ms&transport=udp&against-net=lan&against-loss=0.1": apart,

		"scene=rain&spawn-rate=180.2&lifetime=0s&width=5760&seed=18446744073709551615&sync=snap&against=smooth" +
			"&net=awful&rtt=1.5ms&jitter=700%C2%B5s&loss=0.125&buffer=0&input-delay=50ms&reconcile=off&easing=off" +
			"&against-buffer=auto&against-easing=on&against-guessing=off&rival=on": unusual,
	} {
		if got := Table.Encode(want); got != query {
			t.Errorf("Encode = %s, want %s", got, query)
		}
		for _, base := range []Settings{DefaultSettings(), unusual, apart} {
			if got, err := Table.Decode("?"+query, base); got != want || err != nil {
				t.Errorf("Decode(%s) = %+v, %v; want %+v", query, got, err, want)
			}
		}
	}
}

func TestAShortLinkChangesOnlyWhatItNames(t *testing.T) {
	want := unusual
	want.Seed, want.Clients[right].Tuning = 3, off
	if got, err := Table.Decode("seed=3&against=OFF&utm_source=blog", unusual); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestALinkOpensEachLesson(t *testing.T) {
	for i := range Lessons {
		s, err := Table.Decode(fmt.Sprint("lesson=", i+1), unusual)
		again, _ := Table.Decode(Table.Encode(s), DefaultSettings())
		if in := slices.IndexFunc(Lessons, func(l experiment.Lesson) bool { return l.InForce(again.Settings) }); in != i || err != nil {
			t.Errorf("lesson %d opens as %d: %v", i+1, in+1, err)
		}
	}
}

func TestALinkIsReadAsTyped(t *testing.T) {
	want, err := Table.Decode("scene=pour&lifetime=10s&rtt=200ms&jitter=20ms&loss=0.05", unusual)
	if err != nil {
		t.Fatal(err)
	}
	for _, query := range []string{
		"?Scene=POUR&LIFETIME=10&Rtt=200&jitter=20+ms&loss=5%",
		"loss=5%&scene=pour&lifetime=0:10&rtt=0.2%20s&jitter=20&",
		"loss=5%20%&scene=pour&lifetime=10+S&rtt=200MS&jitter=20&fbclid=x",
	} {
		if got, err := Table.Decode(query, unusual); got != want || err != nil {
			t.Errorf("Table.Decode(%s) = %+v, %v; want %+v", query, got, err, want)
		}
	}
}

func TestTheRestOfABadLinkIsUsed(t *testing.T) {
	want := unusual
	want.Seed, want.Clients[left].Net.Loss, want.Clients[right].Net.Loss = 3, 1, 1
	got, err := Table.Decode("width=1&seed=3&rrt=200ms&loss=1", unusual)
	if got != want || err == nil || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("got %+v, %v; want %+v and three lines", got, err, want)
	}
	if again, err := Table.Decode(Table.Encode(got), unusual); again != got || err != nil {
		t.Errorf("its own link gives %+v, %v", again, err)
	}
}

func TestABadLinkNamesItsFault(t *testing.T) {
	for query, want := range map[string]string{
		"scene=moon":   `unknown scene "moon"`,
		"seed=-1":      `seed takes a whole number from 0 up, not "-1"`,
		"sync=":        "unknown sync mode",
		"net=pigeon":   `unknown network "pigeon"`,
		"lesson=99":    "lesson takes a number from 1",
		"buffer=2s":    "buffer 2s",
		"easing=maybe": "easing takes on or off",
		"rtt=far":      "rtt takes a time",
		"loss=5":       "did you mean 5%?",
		"loss=NaN":     `not "NaN"`,
		"width=1":      "the width must be",
		"scene=%zz":    `unknown scene "%zz"`,
		"rrt=200ms":    `unknown parameter "rrt": the nearest is rtt`,
		"loss=1":       "every packet",
		"rtt=1&RTT=2":  "rtt is given twice",
		"jitter=-1ms":  "jitter -1ms",
	} {
		if _, err := Table.Decode(query, DefaultSettings()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Table.Decode(%s) = %v, want an error with %q", query, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Table.Encode(unusual))
	f.Add("net=awful&rtt=1&against-net=mobile&against-transport=udp")
	f.Add("net=lan&loss=1e-9&spawn-rate=0x1p3")
	f.Fuzz(func(t *testing.T, query string) {
		s, _ := Table.Decode(query, DefaultSettings()) // what is left of a bad link must run too
		if again, err := Table.Decode(Table.Encode(s), unusual); again != s || err != nil {
			t.Errorf("%+v came back from %s as %+v, %v", s, Table.Encode(s), again, err)
		}
	})
}

func TestAnExportCarriesItsMapAndALinkNamesIt(t *testing.T) {
	want := DefaultSettings()
	want.Room.Scene, want.Room.Map = rules.Custom, rules.DefaultSettings(rules.Bridge).Room().Map
	exported, err := Table.Decode(EncodeWithMap(want), DefaultSettings())
	if err != nil || !exported.Room.Room().SameLevel(want.Room.Room()) {
		t.Fatalf("the export opens as %+v, %v", exported.Room, err)
	}
	pour, _ := Table.Decode("scene=pour", exported)
	if back, err := Table.Decode(Table.Encode(exported), pour); back != exported || err != nil || len(Table.Encode(exported)) > 100 {
		t.Errorf("%s gives %+v, %v", Table.Encode(exported), back.Room, err)
	}
	for _, query := range []string{"scene=map", EncodeWithMap(want)[:200]} {
		if s, err := Table.Decode(query, DefaultSettings()); err == nil || s.Validate() != nil {
			t.Errorf("%s gives %+v, %v", query, s.Room, err)
		}
	}
}
