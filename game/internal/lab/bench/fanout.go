package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/crowd"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// The fan-out benchmark runs the real commands, "boxfall serve" and "boxfall bot
// --behave drain", as processes of their own. A few more clients in this process
// decode what they get, and are checked against a second run of the same scene.

const (
	fanoutBoxes     = 200
	fanoutClients   = 256
	fanoutVerifiers = 3
	fanoutRounds    = 5
	keepingUp       = 119 // frames a second
	// joinTime is allowed for the clients to connect before anything is measured.
	joinTime = 1500 * time.Millisecond
)

// largerCrowds are tried in turn, until the server stops keeping up.
var largerCrowds = []int{384, 512, 768, 1024, 1536, 2048}

// A fanoutResult gives CPU in cores: seconds used for each second that passed.
type fanoutResult struct {
	fanoutRow
	VerifiedPoses int `json:"verified_poses" col:"poses verified"`

	fanoutCosts                // of the median round, of those that kept up if any did
	RoundsBehind int           `json:"rounds_behind" col:"rounds left out for falling behind"`
	Rounds       []fanoutCosts `json:"rounds"` // by ratio

	Larger    []fanoutRow `json:"larger"`
	KeepsUpTo int         `json:"keeps_up_to_clients" col:"most clients kept up with"`
}

type fanoutCosts struct {
	ServedCPU      float64 `json:"served_cpu" col:"server cores,%.2f"`
	KeptUp         bool    `json:"kept_up" col:"kept up"`
	StepCPU        float64 `json:"floor_step_cpu" col:"bare step,%.2f"`
	WritesCPU      float64 `json:"floor_writes_cpu" col:"bare writes,%.2f"`
	FloorBytesPerS float64 `json:"floor_bytes_per_s" col:"their bytes/s each,%.0f"`
	CPURatio       float64 `json:"cpu_over_floor" col:"server / floor,%.2f"`
}

type fanoutRow struct {
	Clients       int     `json:"clients" col:"clients"`
	Failed        int     `json:"failed_clients" col:"failed"`
	MinFramesPerS float64 `json:"min_frames_per_s" col:"least frames/s,%.1f"`
	BytesPerS     float64 `json:"bytes_per_s" col:"bytes/s each,%.0f"`
	CPU           float64 `json:"server_cpu" col:"server cores,%.2f"`
	MemoryMB      float64 `json:"server_mb" col:"server MB,%.0f"`
}

func (r fanoutRow) keepsUp() bool { return r.Failed == 0 && r.MinFramesPerS >= keepingUp }

func fanout(ctx context.Context, o Options) (Result, error) {
	span, settings := cmp.Or(o.Duration, 6*time.Second), rain(fanoutBoxes, o.Seed)
	server, err := startServe(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	if err := pause(ctx, settings.Lifetime-joinTime); err != nil { // the room fills
		return nil, err
	}

	var result fanoutResult
	var seen [fanoutVerifiers]sightings
	result.fanoutRow, err = loadAndWatch(ctx, server.site, span, seen[:])
	if err != nil {
		return nil, err
	}
	ref, err := playReference(ctx, settings, span+2*joinTime, seen[:])
	if err != nil && !result.keepsUp() {
		err = fmt.Errorf("the machine is too busy for %d clients, and one that is behind is sent coarse poses: %w", fanoutClients, err)
	}
	if err != nil {
		return nil, err
	}
	result.VerifiedPoses = ref.verified

	for range fanoutRounds {
		costs, err := compareCPU(ctx, server.site, ref, span/2)
		if err != nil {
			return nil, err
		}
		result.Rounds = append(result.Rounds, costs)
	}
	slices.SortFunc(result.Rounds, func(a, b fanoutCosts) int { return cmp.Compare(a.CPURatio, b.CPURatio) })
	result.fanoutCosts, result.RoundsBehind = medianRound(result.Rounds)

	for last, i := result.fanoutRow, 0; last.keepsUp(); i++ {
		if result.KeepsUpTo = last.Clients; i == len(largerCrowds) {
			break
		}
		if last, err = load(ctx, server.site, largerCrowds[i], span/2); err != nil {
			return nil, err
		}
		result.Larger = append(result.Larger, last)
	}
	return result, nil
}

// medianRound takes rounds in order of ratio. It leaves out those in which the server
// fell behind, since it then did less work than the floor.
func medianRound(rounds []fanoutCosts) (median fanoutCosts, behind int) {
	kept := slices.DeleteFunc(slices.Clone(rounds), func(c fanoutCosts) bool { return !c.KeptUp })
	if len(kept) == 0 {
		return rounds[len(rounds)/2], len(rounds)
	}
	return kept[len(kept)/2], len(rounds) - len(kept)
}

// compareCPU measures the server and then the floor. A machine's speed wanders,
// so the two are measured close together, and several times.
func compareCPU(ctx context.Context, site string, ref reference, span time.Duration) (fanoutCosts, error) {
	served, err := load(ctx, site, fanoutClients, span)
	if err != nil {
		return fanoutCosts{}, err
	}
	bare, err := measureFloor(ctx, ref, span)
	if err != nil {
		return fanoutCosts{}, err
	}
	floorCPU, steps := bare.CPU-cores(bare.watch.rest), cores(bare.watch.laps[rollback.Physics])
	return fanoutCosts{
		ServedCPU: served.CPU, KeptUp: served.keepsUp(),
		StepCPU: round(steps), WritesCPU: round(floorCPU - steps),
		FloorBytesPerS: bare.BytesPerS, CPURatio: round(served.CPU / floorCPU),
	}, nil
}

// loadAndWatch is load, with the last few clients decoding in this process.
func loadAndWatch(ctx context.Context, site string, span time.Duration, seen []sightings) (row fanoutRow, err error) {
	address, err := session.ParseAddress(site)
	if err != nil {
		return row, err
	}
	var watchers crowd.Crowd
	for i := range seen {
		seen[i] = sightings{}
		watchers.Add(session.Config{Address: address, Player: player.Config{Mode: player.Snap, OnSnapshot: seen[i].add}}, bot.NewScript())
	}
	defer watchers.Leave()
	err = playWhile(ctx, watchers, func() {}, func() (err error) {
		row, err = load(ctx, site, fanoutClients-len(seen), span)
		return err
	})
	report, lost := watchers.Report()
	row.Clients, row.MinFramesPerS = row.Clients+report.Clients, min(row.MinFramesPerS, report.MinFramesPerS)
	return row, cmp.Or(err, lost)
}

// load joins draining clients to a server, and measures it once they are in.
func load(ctx context.Context, site string, clients int, span time.Duration) (fanoutRow, error) {
	var (
		group         errgroup.Group
		report        crowd.Report
		before, after usage
	)
	group.Go(func() (err error) {
		report, err = runDrainBots(ctx, site, clients, joinTime+span+joinTime/3)
		return err
	})
	group.Go(func() (err error) {
		if before, err = scrapeAfter(ctx, site, joinTime); err == nil {
			after, err = scrapeAfter(ctx, site, span)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return fanoutRow{}, err
	}
	return fanoutRow{
		Clients:       clients,
		Failed:        report.Errors + report.Reconnects,
		MinFramesPerS: report.MinFramesPerS,
		BytesPerS:     report.BytesPerS,
		CPU:           after.cores(before),
		MemoryMB:      after.megabytes(before),
	}, nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r fanoutResult) Table() string {
	text := table(append([]fanoutRow{r.fanoutRow}, r.Larger...)...) + table(r.Rounds...) + table(r)
	if !r.KeptUp {
		return text + "The server fell behind in every round, so its cost over the floor is unknown."
	}
	return text + fmt.Sprintf("The server takes %.2f times the floor's CPU, in the median round.", r.CPURatio)
}
