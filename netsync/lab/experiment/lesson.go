package experiment

import (
	"fmt"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/typed"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Lesson is an experiment, and the claim that it shows.
type Lesson struct {
	Title, Text string
	// Clients and Rival are the experiment. With no rival it opens on autoplay,
	// so that either way it shows its claim to somebody who only watches.
	Clients [2]Client
	Rival   bool
	// Shows reports whether a network can be relied on to show the claim.
	Shows func(simnet.Conditions) bool
	// Result words the figures that bear the claim out.
	Result func(left, right Figures) string
}

// Apply returns s, set up for the lesson.
func (l Lesson) Apply(s Settings) Settings {
	s.Clients, s.Rival, s.Autoplay = l.Clients, l.Rival, !l.Rival
	return s
}

// InForce reports whether the two clients differ in just what the lesson compares. The
// sliders may have moved, if they have kept that difference.
func (l Lesson) InForce(s Settings) bool {
	return l.Rival == s.Rival && contrast(l.Clients) == contrast(s.Clients)
}

// contrast returns clients with each amount reduced to whether it is more than the other's.
func contrast(c [2]Client) (reduced [2]Client) {
	more := func(a, b time.Duration) time.Duration { return min(max(a-b, 0), 1) }
	for i, own := range c {
		other := c[1-i]
		if own.Net == other.Net {
			own.Net = simnet.Conditions{}
		}
		own.Buffer, own.InputDelay = more(own.Buffer, other.Buffer), more(own.InputDelay, other.InputDelay)
		reduced[i] = own
	}
	return reduced
}

// LessonRow returns the row that sets a lesson up by its number. It belongs first in a
// table. An address never needs it, since the other rows then say the same.
func LessonRow(s *Settings, lessons []Lesson) Setting {
	return Setting{
		Name: "lesson", Help: fmt.Sprintf("start from the settings of this `lesson`, from 1 to %d", len(lessons)),
		Get: func() string { return "" },
		Set: func(text string) error {
			n, err := typed.Whole[int](text)
			if err != nil || n < 1 || n > len(lessons) {
				return fmt.Errorf("lesson takes a number from 1 to %d, not %q", len(lessons), text)
			}
			*s = lessons[n-1].Apply(*s)
			return nil
		},
	}
}
