package bench

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// The crowd benchmark runs "boxfall serve" as a process of its own, and plays in its
// sandbox from this one, over real sockets.

var crowdSizes = []int{16, 64, 128, 256}

const (
	crowdDecoders = 3
	crowdFrame    = time.Second / 60
)

// In every workload, each player moves all the time and grabs for 40% of it.
type workload struct {
	name      string
	width     int
	pours     bool // for 20% of the time
	atPointer bool // and not at the spout
}

var workloads = []workload{
	{name: "move", width: rules.DefaultWidth},
	{name: "pour", width: rules.DefaultWidth, pours: true},
	{name: "wide", width: rules.MaxWidth, pours: true, atPointer: true},
}

type crowdResult []crowdRow

type crowdRow struct {
	Workload string  `json:"workload"`
	Players  int     `json:"players"`
	TickMs   float64 `json:"tick_ms"` // the mean
	PacePct  float64 `json:"pace_pct"`
	DownKbps float64 `json:"down_kbit_per_s"` // to the average player
	UpKbps   float64 `json:"up_kbit_per_s"`

	Frames   float64 `json:"frames_per_s"` // to the average player
	Boxes    float64 `json:"boxes"`        // on average, not counting props
	Held     float64 `json:"held"`         // bodies, on average
	CPU      float64 `json:"server_cpu"`
	MemoryMB float64 `json:"server_mb"`

	// These compare the decoders with a newcomer, whose first frame is not a delta.
	VerifiedPoses  int `json:"verified_poses"`
	DifferingPoses int `json:"differing_poses"` // as when a client that is behind is sent coarse ones

	TLSRatio float64 `json:"tls_cpu_over_plain,omitempty"` // of the largest move
}

func measureCrowds(ctx context.Context, o Options) (Result, error) {
	span := cmp.Or(o.Duration, 4*time.Second)
	var result crowdResult
	for _, w := range workloads {
		rows, err := measureCrowd(ctx, w, crowdSizes, span, o.Seed, nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.name, err)
		}
		if result == nil {
			if rows[len(rows)-1].TLSRatio, err = measureTLS(ctx, span, o.Seed); err != nil {
				return nil, fmt.Errorf("TLS: %w", err)
			}
		}
		result = append(result, rows...)
	}
	return result, nil
}

// A gathering is the players of one server.
type gathering struct {
	workload
	site, url string
	seed      uint64
	level     rules.Level
	network   *simnet.Network
	players   []*crowdPlayer
}

// measureCrowd lets a crowd grow through the sizes on one server.
func measureCrowd(ctx context.Context, w workload, sizes []int, span time.Duration, seed uint64, tlsFlags []string) (rows []crowdRow, err error) {
	settings := rules.DefaultSettings(rules.Sandbox)
	settings.Seed, settings.Width = seed, w.width
	server, err := startServe(ctx, settings, tlsFlags...)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	g := &gathering{workload: w, site: server.site, url: "ws" + server.site[len("http"):] + "/ws", seed: seed, level: settings.Room().Level(), network: simnet.New(seed)}
	defer g.leave()

	warmUp := joinTime
	if w.pours {
		warmUp = min(settings.Lifetime+time.Second, 2*span) // the room fills
	}
	for _, size := range sizes {
		for len(g.players) < size {
			g.players = append(g.players, g.dial(len(g.players) < crowdDecoders))
		}
		if err := g.playUntil(ctx, g.allJoined); err != nil {
			return nil, err
		}
		row, err := g.measure(ctx, warmUp, span)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (g *gathering) leave() {
	var leaving sync.WaitGroup
	for _, p := range g.players {
		leaving.Go(p.room.Close)
	}
	leaving.Wait()
}

func (g *gathering) allJoined() bool {
	for _, p := range g.players {
		if p.hand == nil {
			return false
		}
	}
	return true
}

// playUntil plays a frame of every player 60 times a second.
func (g *gathering) playUntil(ctx context.Context, done func() bool) error {
	ticker := time.NewTicker(crowdFrame)
	defer ticker.Stop()
	for ; !done(); <-ticker.C {
		g.network.Advance(crowdFrame)
		for _, p := range g.players {
			p.play(time.Now(), g)
			if status := p.room.Status(); status.State > rooms.Playing {
				return cmp.Or(ctx.Err(), status.Err)
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// playAndScrape plays for a while, and on until the server has given its metrics.
func (g *gathering) playAndScrape(ctx context.Context, d time.Duration, eachFrame func()) (usage, error) {
	var u usage
	scraped := make(chan error, 1)
	go func() {
		var err error
		u, err = scrapeAfter(ctx, g.site, d)
		scraped <- err
	}()
	err := g.playUntil(ctx, func() bool { eachFrame(); return len(scraped) > 0 })
	err = cmp.Or(err, <-scraped)
	return u, err
}

// traffic sums the bytes of every player but the first, who sees the whole arena.
func (g *gathering) traffic() (down, up int64) {
	for _, p := range g.players[1:] {
		down, up = down+p.path.Down().Bytes, up+p.path.Up().Bytes
	}
	return down, up
}

func (g *gathering) measure(ctx context.Context, warmUp, span time.Duration) (row crowdRow, err error) {
	before, err := g.playAndScrape(ctx, warmUp, func() {})
	if err != nil {
		return row, err
	}
	var frames, boxes, held float64
	down, up := g.traffic()
	after, err := g.playAndScrape(ctx, span, func() {
		frames++
		for o := range rules.Boxes.All(g.players[0].room.Client()) {
			if o.State().Kind == rules.KindBox {
				boxes++
			}
		}
		for range rules.Grips.All(g.players[0].room.Client()) {
			held++
		}
	})
	if err != nil {
		return row, err
	}
	seconds, ticks := after.at.Sub(before.at).Seconds(), max(after.ticks-before.ticks, 1)
	kbps := func(bytes int64) float64 {
		return round(float64(bytes) * 8 / 1000 / seconds / float64(len(g.players)-1))
	}
	downAfter, upAfter := g.traffic()
	row = crowdRow{
		Workload: g.name, Players: len(g.players),
		TickMs:   round(1000 * (after.tickSeconds - before.tickSeconds) / ticks),
		PacePct:  round(100 * ticks / rules.TickRate / seconds),
		DownKbps: kbps(downAfter - down), UpKbps: kbps(upAfter - up),
		Frames: round((after.frames - before.frames) / seconds / float64(len(g.players))),
		Boxes:  round(boxes / frames), Held: round(held / frames),
		CPU: round((after.cpu - before.cpu) / seconds), MemoryMB: round(max(before.memory, after.memory) / 1e6),
	}
	// A newcomer may be sent other ticks than the decoders, when clients take turns.
	for tries := 0; err == nil && tries < 4 && row.VerifiedPoses+row.DifferingPoses == 0; tries++ {
		row.VerifiedPoses, row.DifferingPoses, err = g.verify(ctx)
	}
	if err == nil && row.VerifiedPoses <= row.DifferingPoses {
		err = fmt.Errorf("of the poses that were compared, %d agree and %d differ", row.VerifiedPoses, row.DifferingPoses)
	}
	return row, err
}

// verify has a newcomer join. What the decoders have built up from every delta since
// they joined must be what the newcomer is sent afresh, on the same ticks.
func (g *gathering) verify(ctx context.Context) (same, different int, err error) {
	newcomer, decoders := g.dial(true), g.players[:crowdDecoders]
	defer newcomer.room.Close()
	for _, p := range append([]*crowdPlayer{newcomer}, decoders...) {
		p.seen = map[sighting]rules.Pose{}
		defer func() { p.seen = nil }()
	}
	err = g.playUntil(ctx, func() bool {
		newcomer.room.Update(time.Now())
		return newcomer.room.Client().Stats().Frames >= 30 || newcomer.room.Status().State == rooms.Failed
	})
	for _, p := range decoders {
		for key, pose := range p.seen {
			if fresh, ok := newcomer.seen[key]; ok && samePose(pose, fresh, 1e-6) {
				same++
			} else if ok {
				different++
			}
		}
	}
	return same, different, cmp.Or(err, newcomer.room.Status().Err)
}

func (r crowdResult) Table() string {
	table, tls := "workload\tplayers\tms a tick\tpace\tframes/s\tkbit/s down\tup\tboxes\theld\tserver cores\tMB\tposes verified\tdiffering\n", ""
	for _, row := range r {
		table += fmt.Sprintf("%s\t%d\t%.2f\t%.0f%%\t%.0f\t%.0f\t%.1f\t%.0f\t%.0f\t%.2f\t%.0f\t%d\t%d\n", row.Workload, row.Players, row.TickMs, row.PacePct, row.Frames,
			row.DownKbps, row.UpKbps, row.Boxes, row.Held, row.CPU, row.MemoryMB, row.VerifiedPoses, row.DifferingPoses)
		if row.TLSRatio > 0 {
			tls = fmt.Sprintf("\nWith TLS, %s with %d players takes %.2f times the server's CPU.\n", row.Workload, row.Players, row.TLSRatio)
		}
	}
	return table + tls
}
