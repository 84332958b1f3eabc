package feel

import (
	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/meter"
)

const (
	// deep is how far, in pixels, two bodies must be inside each other to count.
	deep = 16
	// jolt is how far, in pixels, a body in free flight must leave its parabola
	// in a frame to count.
	jolt = 2
	// clearance is how far a body in free flight is from all else, in pixels.
	clearance = 12
	// belowSpout is the height from which bodies count. Above it, boxes that two
	// players pour at once start inside each other on the server too.
	belowSpout = 130
	// frameRate is the rate at which a Picture must be shown frames.
	frameRate = 60
)

// A Share counts the frames in which something was so.
type Share struct{ Count, Of int }

func (s *Share) note(so bool) {
	if s.Of++; so {
		s.Count++
	}
}

// Add merges in another count.
func (s *Share) Add(t Share) { s.Count, s.Of = s.Count+t.Count, s.Of+t.Of }

// Percent returns the share, or 0 of no frames.
func (s Share) Percent() float64 { return 100 * float64(s.Count) / float64(max(s.Of, 1)) }

// Flaws are what an eye would catch in a run of frames.
type Flaws struct {
	Overlap     Share // two bodies are deep inside each other
	HeldThrough Share // of frames with a body in the hand, it is one of the two
	Jolts       Share // a body in free flight jolts
	Frozen      Share // of frames in which anything should move, nothing does
}

// Add merges in the flaws of other frames.
func (f *Flaws) Add(g Flaws) {
	f.Overlap.Add(g.Overlap)
	f.HeldThrough.Add(g.HeldThrough)
	f.Jolts.Add(g.Jolts)
	f.Frozen.Add(g.Frozen)
}

// A Picture finds flaws in frames drawn at 60 Hz. It sees nothing but the frames,
// so it works over real sockets too. The zero value is ready.
type Picture struct {
	Flaws
	freeze meter.Freeze
	// flights has the bodies in free flight in the last frame, and the one before.
	flights [2]map[rules.ID]rules.Vec
}

// Watch takes the next frame.
func (p *Picture) Watch(f *player.Frame) {
	level, flights := f.Room.Level(), map[rules.ID]rules.Vec{}
	var overlap, through, jolted bool
	for i := range f.Bodies {
		b := &f.Bodies[i]
		if b.Pose.Y <= belowSpout {
			continue
		}
		for j := range f.Bodies {
			if i != j && b.OverlapWith(&f.Bodies[j]).Len() > deep {
				overlap, through = true, through || b.ID == f.Held
			}
		}
		if !fliesFree(b, &f.Snapshot, &level) {
			continue
		}
		flights[b.ID] = b.Pose.Pos()
		last, ok := p.flights[0][b.ID]
		if before, also := p.flights[1][b.ID]; ok && also {
			expected := last.Scale(2).Sub(before).Add(rules.Vec{Y: rules.Gravity / frameRate / frameRate})
			jolted = jolted || b.Pose.Pos().Sub(expected).Len() > jolt
		}
	}
	p.flights = [2]map[rules.ID]rules.Vec{flights, p.flights[0]}
	p.Overlap.note(overlap)
	p.Jolts.note(jolted)
	if f.Held != 0 {
		p.HeldThrough.note(through)
	}
	p.Frozen.watch(&p.freeze, f.Bodies)
}

// watch counts a frame in which anything should move, and whether nothing did.
func (s *Share) watch(freeze *meter.Freeze, bodies []rules.Body) {
	if moved, frozen := freeze.Watch(player.Places(bodies)); moved || frozen {
		s.note(frozen)
	}
}

// fliesFree reports whether nothing but gravity acts on a body.
func fliesFree(b *rules.Body, room *rules.Snapshot, level *rules.Level) bool {
	if b.Owner != 0 || b.Pinned || b.OwnerSimulated {
		return false
	}
	padded := rules.Body{Def: &rules.Def{Shape: rules.Rectangle(b.Size.X+2*clearance, b.Size.Y+2*clearance)}, Pose: b.Pose}
	for i := range room.Bodies {
		if other := &room.Bodies[i]; other != b && padded.OverlapWith(other).Len() > 0 {
			return false
		}
	}
	return level.Overlap(&padded, room.Blocks).Len() == 0
}
