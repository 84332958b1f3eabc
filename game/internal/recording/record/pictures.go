package record

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
)

// A reelName names one of a report's arrangements of panels, and
// its files.
type reelName string

const (
	comparison  reelName = "sync-vs-desync" // servers above their clients
	overlay     reelName = "overlay"        // the worst mode's client over its server
	allModes    reelName = "modes"          // the same for each mode
	versusModes reelName = "modes-versus"   // and over the second network
)

func (p reelName) file(f film.Format) string { return string(p) + "." + string(f) }

func (o *Options) pictures() []reelName {
	return []reelName{comparison, overlay, allModes, versusModes}[:2+len(o.Networks)]
}

// A layout is columns of panels, and the network that they share if they do.
type layout struct {
	columns [][]*panel
	network *replay.Network
}

// layOut arranges the trials, which are in the order of the networks and then of
// the modes.
func (p reelName) layOut(o *Options, trials []*trial) layout {
	first, last := trials[:len(o.Modes)], trials[len(trials)-len(o.Modes):]
	best := func(trials []*trial) *trial { return trials[len(trials)-1] }
	l := layout{network: &o.Networks[0]}
	switch p {
	case comparison:
		sides := slices.Compact([]*trial{best(first), first[0]})
		if len(o.Networks) > 1 {
			sides, l.network = []*trial{best(first), best(last)}, nil
		}
		for _, t := range sides {
			h := syncHeading(t.source)
			if l.network == nil {
				h.title, h.detail = t.source.String()+" on "+t.network.Name(), t.network.Describe()
			}
			l.columns = append(l.columns, []*panel{{trial: t, shows: showServer, heading: h}, {trial: t, shows: showClient}})
		}
	case overlay:
		h := syncHeading(first[0].source)
		h.detail = "solid: what the client draws; outline: the server's box at the same age"
		l.columns = [][]*panel{{{trial: first[0], shows: showOverlay, heading: h}}}
	case versusModes:
		first, l.network = last, &o.Networks[1]
		fallthrough
	case allModes:
		l.columns = make([][]*panel, min(len(first), max((len(first)+1)/2, 2)))
		for i, t := range first {
			column := &l.columns[i%len(l.columns)]
			*column = append(*column, &panel{trial: t, shows: showOverlay, heading: heading{t.source.String(), t.source.Does(), t.source}})
		}
		if last := &l.columns[len(l.columns)-1]; len(*last) < len(l.columns[0]) {
			*last = append(*last, &panel{shows: showOverlay}) // the legend
		}
	}
	return l
}

func syncHeading(source replay.Source) heading {
	h := heading{"Sync: " + source.String(), "the client " + source.Does(), source}
	if source == replay.Recorded {
		h.title, h.detail = "As recorded", "with nothing computed"
	} else if source.Mode() == player.Off {
		h.detail = "same physics and spawns, no correction"
	}
	return h
}
