package record

import (
	"context"
	"runtime"
	"slices"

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

var lossRates = []float64{0, 0.01, 0.02, 0.05, 0.1}

// sweptNetworks lists the presets, and then two for each rate of loss.
func (o *Options) sweptNetworks() (links []replay.Network) {
	own := o.Networks[0].Conditions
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

func (r *recording) sweep(ctx context.Context) (*Sweep, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each holds a world in memory
	var all []Comparison
	for _, network := range r.sweptNetworks() {
		c := newComparison(network)
		all = append(all, c)
		group.Go(func() error {
			for _, mode := range r.computed() {
				t, err := newTrial(r.Options, mode, network)
				if err == nil {
					err = t.finish(ctx)
				}
				if err != nil {
					return err
				}
				c.Modes[mode] = t.result()
				r.progress(r.Duration)
			}
			return nil
		})
	}
	presets := len(all) - 2*len(lossRates)
	return &Sweep{Presets: all[:presets], Loss: all[presets:]}, group.Wait()
}
