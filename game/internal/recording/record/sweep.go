package record

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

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

var lossRates = []float64{0, 0.01, 0.02, 0.05, 0.1}

// sweptLinks lists the presets' links, and then two for each rate of loss.
func sweptLinks(own simnet.Conditions) []link {
	var links []link
	for _, preset := range simnet.Presets() {
		c := preset.Conditions()
		if links = append(links, link{c, false}); c.Loss > 0 {
			links = append(links, link{c, true})
		}
	}
	for _, own.Loss = range lossRates {
		links = append(links, link{own, false}, link{own, true})
	}
	return links
}

func sweep(ctx context.Context, o *Options, progress *progress) (*Sweep, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each holds a world in memory
	var mu sync.Mutex
	var all []Comparison
	for _, over := range sweptLinks(o.Network) {
		c := newComparison(over)
		all = append(all, c)
		for _, mode := range o.Modes {
			group.Go(func() error {
				t, err := newTrial(o, mode, over)
				if err != nil {
					return err
				}
				if err := t.cue(ctx); err != nil {
					return err
				}
				if err := t.runTo(ctx, o.ticks()-1); err != nil {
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
