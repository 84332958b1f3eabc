package bench

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/boxfall/boxfall/game/internal/lab/cpu"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A scalingRow is the cost of netsync alone, for one server and one client.
// Encoding includes setting each state, and decoding includes reading each view.
type scalingRow struct {
	Objects     int     `json:"objects" col:"netsync objects"`
	EncodeNs    float64 `json:"encode_ns_per_object" col:"encode ns/object,%.0f"`
	DecodeNs    float64 `json:"decode_ns_per_object" col:"decode ns/object,%.0f"`
	Memory      float64 `json:"memory_bytes_per_object" col:"bytes of memory/object,%.0f"`
	Allocations float64 `json:"allocations_per_tick" col:"allocations/tick,%.2f"`
}

// scalingBox is a pose, as a body's is sent.
type scalingBox struct {
	X, Y  float64 `net:"step=0.0625,lerp"`
	Angle float64 `net:"angle=4096,lerp"`
}

// recordRain returns the poses of a full room on some consecutive ticks. A new
// box takes the place in the list of the one that expires as it is born.
func recordRain(ctx context.Context, seed uint64, boxes, ticks int) ([][]rules.Pose, error) {
	var film [][]rules.Pose
	born := 0
	w, err := world.New(world.Config{Settings: rain(boxes, seed), OnTick: func(snap *rules.Snapshot) {
		for i := len(snap.Bodies) - 1; i >= 0 && snap.Bodies[i].Born == snap.Tick; i-- {
			born++
		}
		if snap.Tick > snap.Room.Lifetime {
			poses := make([]rules.Pose, boxes)
			for i, b := range snap.Bodies {
				poses[(born-len(snap.Bodies)+i)%boxes] = b.Pose
			}
			film = append(film, poses)
		}
	}})
	for now := time.Unix(0, 0); err == nil && len(film) < ticks; err = ctx.Err() {
		now = w.Update(now)
	}
	return film, err
}

// measureScaling plays recorded motion through a fixed set of objects, so that
// nothing but netsync runs, and nothing spawns.
func measureScaling(ctx context.Context, seed uint64, objects, ticks int) (scalingRow, error) {
	film, err := recordRain(ctx, seed, objects, ticks)
	if err != nil {
		return scalingRow{}, err
	}
	encodes, decodes := make(cpu.Laps, ticks), make(cpu.Laps, ticks)
	empty := settledMemory()

	schema := new(netsync.Schema)
	prefab := netsync.Register[scalingBox](schema, "box", netsync.OnView)
	var poses []rules.Pose
	var boxes []*netsync.Object[scalingBox]
	server := netsync.NewServer(schema, netsync.ServerConfig{TickRate: rules.TickRate, Simulate: func() {
		for i, o := range boxes {
			if failed := o.Set(scalingBox(poses[i])); failed != nil {
				err = failed
			}
		}
	}})
	for range objects {
		o, err := prefab.Spawn(server, scalingBox{})
		if err != nil {
			return scalingRow{}, err
		}
		boxes = append(boxes, o)
	}
	network := simnet.New(1)
	path := network.Stream(simnet.Conditions{})
	server.Accept(path.Server())
	client := netsync.NewClient(schema, path.Client(), netsync.ClientConfig{})

	var view []scalingBox
	play := func() {
		for i := range film {
			poses = film[i]
			var next time.Time
			encodes[i] = timed(func() { next = server.Update(network.Now()) })
			decodes[i] = timed(func() {
				err = cmp.Or(err, client.Update(network.Now()))
				view = view[:0]
				for o := range prefab.InView(client) {
					view = append(view, o.View())
				}
			})
			network.Advance(next.Sub(network.Now()))
		}
	}
	for server.Tick() < 5*rules.TickRate && err == nil { // until every buffer has its size
		play()
	}
	var after runtime.MemStats
	before := settledMemory()
	play()
	runtime.ReadMemStats(&after)

	each := func(total float64) float64 { return round(total / float64(objects)) }
	return scalingRow{
		Objects:     len(view),
		EncodeNs:    each(encodes.Quantile(0.5) * 1e6),
		DecodeNs:    each(decodes.Quantile(0.5) * 1e6),
		Memory:      each(float64(before.HeapAlloc) - float64(empty.HeapAlloc)),
		Allocations: round(float64(after.Mallocs-before.Mallocs) / float64(ticks)),
	}, err
}

func settledMemory() (m runtime.MemStats) {
	runtime.GC()
	runtime.GC() // the first only moves what is in a sync.Pool aside
	runtime.ReadMemStats(&m)
	return m
}
