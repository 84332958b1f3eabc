package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/client/session"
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
	VerifiedPoses int `json:"verified_poses"`

	fanoutCosts                // of the median round, of those that kept up if any did
	RoundsBehind int           `json:"rounds_behind"`
	Rounds       []fanoutCosts `json:"rounds"` // by ratio

	Larger    []fanoutRow `json:"larger"`
	KeepsUpTo int         `json:"keeps_up_to_clients"`
}

type fanoutCosts struct {
	ServedCPU      float64 `json:"served_cpu"`
	KeptUp         bool    `json:"kept_up"`
	StepCPU        float64 `json:"floor_step_cpu"`
	WritesCPU      float64 `json:"floor_writes_cpu"`
	FloorBytesPerS float64 `json:"floor_bytes_per_s"`
	CPURatio       float64 `json:"cpu_over_floor"`
}

type fanoutRow struct {
	Clients       int     `json:"clients"`
	Failed        int     `json:"failed_clients"`
	MinFramesPerS float64 `json:"min_frames_per_s"`
	BytesPerS     float64 `json:"bytes_per_s"`
	CPU           float64 `json:"server_cpu"`
	MemoryMB      float64 `json:"server_mb"`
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
	watching, stop := context.WithCancel(ctx)
	defer stop()
	var watchers errgroup.Group
	reports := make([]crowd.Report, len(seen))
	for i := range seen {
		config := crowd.Config{Session: session.Config{Address: address}, Count: 1, Behaviour: "watch"}
		config.Session.Player = seen[i].watcher()
		watchers.Go(func() (err error) {
			reports[i], err = crowd.Run(watching, config)
			return err
		})
	}
	row, err = load(ctx, site, fanoutClients-len(seen), span)
	stop()
	err = cmp.Or(err, watchers.Wait())
	for _, r := range reports {
		row.Clients += r.Clients
		row.MinFramesPerS = min(row.MinFramesPerS, r.MinFramesPerS)
	}
	return row, err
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
		CPU:           round((after.cpu - before.cpu) / after.at.Sub(before.at).Seconds()),
		MemoryMB:      round(max(before.memory, after.memory) / 1e6),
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
	table := "clients\tfailed\tleast frames/s\tkbit/s each\tserver cores\tserver MB\n"
	for _, row := range append([]fanoutRow{r.fanoutRow}, r.Larger...) {
		table += fmt.Sprintf("%d\t%d\t%.1f\t%.0f\t%.2f\t%.0f\n",
			row.Clients, row.Failed, row.MinFramesPerS, row.BytesPerS*8/1000, row.CPU, row.MemoryMB)
	}
	table += "\nserver cores\tbare step\tbare writes\ttheir kbit/s each\tserver / floor\tkept up\n"
	for _, c := range r.Rounds {
		table += fmt.Sprintf("%.2f\t%.2f\t%.2f\t%.0f\t%.2f\t%v\n", c.ServedCPU, c.StepCPU, c.WritesCPU, c.FloorBytesPerS*8/1000, c.CPURatio, c.KeptUp)
	}
	median := "unknown"
	if r.KeptUp {
		median = fmt.Sprintf("%.2f", r.CPURatio)
	}
	return table + "\nmedian server / floor\trounds left out for falling behind\tposes verified\tkeeps up with\n" +
		fmt.Sprintf("%s\t%d of %d\t%d\t%d clients\n", median, r.RoundsBehind, len(r.Rounds), r.VerifiedPoses, r.KeepsUpTo)
}
