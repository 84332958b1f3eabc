package bench

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/crowd"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// The crowd benchmark runs "boxfall serve" as a process of its own, and plays in its
// sandbox from this one, over real sockets.

var crowdSizes = []int{16, 64, 128, 256}

// crowdDecoders is how many players decode. The others borrow the first one's eyes.
const crowdDecoders = 3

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
	Workload string  `json:"workload" col:"workload"`
	Players  int     `json:"players" col:"players"`
	TickMs   float64 `json:"tick_ms" col:"ms a tick,%.2f"` // the mean
	PacePct  float64 `json:"pace_pct" col:"pace,%.0f%%"`
	DownKbps float64 `json:"down_kbit_per_s" col:"kbit/s down,%.0f"` // to the average player
	UpKbps   float64 `json:"up_kbit_per_s" col:"up,%.1f"`

	Frames   float64 `json:"frames_per_s" col:"frames/s,%.0f"` // to the average player
	Boxes    float64 `json:"boxes" col:"boxes,%.0f"`           // on average, not counting props
	Held     float64 `json:"held" col:"held,%.0f"`             // bodies, on average
	CPU      float64 `json:"server_cpu" col:"server cores,%.2f"`
	MemoryMB float64 `json:"server_mb" col:"MB,%.0f"`

	// These compare the decoders with a newcomer, whose first frame is not a delta.
	VerifiedPoses  int `json:"verified_poses" col:"poses verified"`
	DifferingPoses int `json:"differing_poses" col:"differing"` // as when a client that is behind is sent coarse ones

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
	site    string
	address session.Address
	seed    uint64
	arena   rules.Rect
	players crowd.Crowd
	seen    [crowdDecoders + 1]sightings // the last is a newcomer's; nil unless they are being checked
}

// decoder returns a player who keeps their poses in seen[i].
func (g *gathering) decoder(i int) player.Config {
	return player.Config{Mode: player.Snap, Seed: g.seed, OnSnapshot: func(s *rules.Snapshot) { g.seen[i].add(s) }}
}

func (g *gathering) add() {
	n := len(g.players)
	hand := &bot.Restless{Seed: g.seed + uint64(n)<<32, Pours: g.pours, AtPointer: g.atPointer, SeesAll: n == 0}
	hand.View = randomView(rand.New(rand.NewPCG(g.seed, uint64(n))), g.arena)
	config := g.decoder(n)
	if n >= crowdDecoders {
		config = player.Config{Mode: player.Snap, Seed: g.seed, Eyes: g.players[0].Player().Frame()}
	}
	config.Logger = slog.New(slog.DiscardHandler)
	g.players.Add(session.Config{Address: g.address, Transport: session.WS, Player: config}, hand)
}

// randomView returns a window's worth of the arena.
func randomView(random *rand.Rand, arena rules.Rect) rules.Rect {
	left := math.Round(random.Float64() * max(arena.Max.X-rules.DefaultWidth, 0))
	return rules.Rect{Min: rules.Vec{X: left}, Max: rules.Vec{X: left + rules.DefaultWidth, Y: arena.Max.Y}}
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
	g := &gathering{workload: w, site: server.site, seed: seed, arena: settings.Room().Level().Arena}
	if g.address, err = session.ParseAddress(server.site); err != nil {
		return nil, err
	}
	defer func() { g.players.Leave() }()

	warmUp := joinTime
	if w.pours {
		warmUp = min(settings.Lifetime+time.Second, 2*span) // the room fills
	}
	for _, size := range sizes {
		for len(g.players) < size {
			g.add()
		}
		if err := playUntil(ctx, g.players, g.players.Joined); err != nil {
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

// playUntil gives up as soon as any player is cut off.
func playUntil(ctx context.Context, players crowd.Crowd, done func() bool) error {
	players.Play(ctx, func(failed int, lost error) bool { return failed > 0 || lost != nil || done() })
	err := ctx.Err()
	for _, p := range players {
		err = cmp.Or(err, p.Status().Err)
	}
	return err
}

// playWhile plays for as long as some work takes on another goroutine.
func playWhile(ctx context.Context, players crowd.Crowd, eachFrame func(), work func() error) error {
	result := make(chan error, 1)
	go func() { result <- work() }()
	err := playUntil(ctx, players, func() bool { eachFrame(); return len(result) > 0 })
	return cmp.Or(err, <-result)
}

// playAndScrape plays for a while, and on until the server has given its metrics.
func (g *gathering) playAndScrape(ctx context.Context, d time.Duration, eachFrame func()) (u usage, err error) {
	err = playWhile(ctx, g.players, eachFrame, func() (err error) {
		u, err = scrapeAfter(ctx, g.site, d)
		return err
	})
	return u, err
}

// traffic sums the bytes of every player but the first, who sees the whole arena.
func (g *gathering) traffic() (down, up int64) {
	for _, p := range g.players[1:] {
		received, sent := p.Bytes()
		down, up = down+received, up+sent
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
		f := g.players[0].Player().Frame()
		boxes += float64(f.Boxes())
		held += float64(len(f.Grips))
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
		CPU: after.cores(before), MemoryMB: after.megabytes(before),
	}
	// A newcomer may be sent other ticks than the decoders, when clients take turns.
	for tries := 0; err == nil && tries < 4 && row.VerifiedPoses+row.DifferingPoses == 0; tries++ {
		row.VerifiedPoses, row.DifferingPoses, err = g.verify(ctx)
	}
	if err == nil && row.VerifiedPoses <= row.DifferingPoses {
		err = fmt.Errorf("with %d players, %d of the poses that were compared agree and %d differ", row.Players, row.VerifiedPoses, row.DifferingPoses)
	}
	return row, err
}

// verify has a newcomer join. What the decoders have built up from every delta since
// they joined must be what the newcomer is sent afresh, on the same ticks.
func (g *gathering) verify(ctx context.Context) (same, different int, err error) {
	players := slices.Clone(g.players)
	players.Add(session.Config{Address: g.address, Transport: session.WS, Player: g.decoder(crowdDecoders)}, bot.NewScript())
	newcomer := players[len(players)-1]
	defer newcomer.Close()
	for i := range g.seen {
		g.seen[i] = sightings{}
	}
	defer clear(g.seen[:])
	err = playUntil(ctx, players, func() bool { return newcomer.Player().Frame().Stats.Frames >= 30 })
	for _, seen := range g.seen[:crowdDecoders] {
		agree, differ, _ := seen.compare(g.seen[crowdDecoders], 1e-6)
		same, different = same+agree, different+differ
	}
	return same, different, err
}

func (r crowdResult) Table() string {
	text := table(r...)
	for _, row := range r {
		if row.TLSRatio > 0 {
			text += fmt.Sprintf("With TLS, %s with %d players takes %.2f times the server's CPU.", row.Workload, row.Players, row.TLSRatio)
		}
	}
	return text
}
