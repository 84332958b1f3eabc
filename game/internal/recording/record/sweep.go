package record

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Sweep is the same comparison over other networks. Wherever packets are lost
// it is made twice: over a stream, on which a loss stalls all that follows as
// it does on a WebSocket, and over datagrams, where it does not.
type Sweep struct {
	// Presets has each of them, from best to worst.
	Presets []Comparison `json:"presets"`
	// Loss has the recording's own network at rising rates of loss.
	Loss []Comparison `json:"loss"`
}

func (s *Sweep) all() []Comparison { return slices.Concat(s.Presets, s.Loss) }

var lossRates = []float64{0, 0.01, 0.02, 0.05, 0.1}

// sweptLinks lists the presets' links, and then two for each rate of loss.
func sweptLinks(own simnet.Conditions) []replay.Network {
	var links []replay.Network
	for _, preset := range simnet.Presets() {
		c := preset.Conditions()
		if links = append(links, replay.Network{Conditions: c}); c.Loss > 0 {
			links = append(links, replay.Network{Conditions: c, Datagram: true})
		}
	}
	for _, own.Loss = range lossRates {
		links = append(links, replay.Network{Conditions: own}, replay.Network{Conditions: own, Datagram: true})
	}
	return links
}

// computed returns the modes that can be played over another network.
func (o *Options) computed() []replay.Source {
	return slices.DeleteFunc(slices.Clone(o.Modes), func(s replay.Source) bool { return s == replay.Recorded })
}

func sweep(ctx context.Context, o *Options, progress *progress) (*Sweep, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each holds a world in memory
	var mu sync.Mutex
	var all []Comparison
	for _, over := range sweptLinks(o.Networks[0].Conditions) {
		c := newComparison(over)
		all = append(all, c)
		for _, mode := range o.computed() {
			group.Go(func() error {
				t, err := newTrial(o, mode, over)
				if err != nil {
					return err
				}
				if err := t.finish(ctx); err != nil {
					return err
				}
				progress.add(o.Duration)
				mu.Lock()
				defer mu.Unlock()
				c.Modes[mode] = t.result()
				return nil
			})
		}
	}
	presets := len(all) - 2*len(lossRates)
	return &Sweep{Presets: all[:presets], Loss: all[presets:]}, group.Wait()
}
