package lab

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Lesson is a pair of modes, links that show their difference, and a
// caption that says what to try.
type Lesson struct {
	Title, Text string
	Modes       [2]player.Mode
	Links       [2]Link
}

var farAway = simnet.Conditions{RTT: 200 * time.Millisecond, Jitter: 20 * time.Millisecond}

var lessons = []Lesson{
	{
		"Same physics, different worlds",
		"Hold pour (W). The left client runs exactly the server's physics, but hears of each box a few milliseconds early or late. That is enough: watch its pile leave the server's outlines.",
		[2]player.Mode{player.Off, player.Predict}, Streams(simnet.WiFi.Conditions()),
	},
	{
		"So draw what the server says",
		"Pour again. The right client draws each snapshot as it comes, so it is never wrong. But packets bunch up and get lost, and it stutters. Slow motion makes that plain.",
		[2]player.Mode{player.Off, player.Snap}, Streams(simnet.Mobile.Conditions()),
	},
	{
		"Stay a little in the past",
		"The right client keeps a few snapshots in hand and draws between them. The stutter goes, at the price of more delay. Drag a crate, and feel it trail a round trip behind.",
		[2]player.Mode{player.Snap, player.Smooth}, Streams(simnet.Mobile.Conditions()),
	},
	{
		"Predict what you touch",
		"Drag a crate around. The right client simulates it ahead of the server, which still has the last word. Then try the ball: its owner simulates it, and the server only follows.",
		[2]player.Mode{player.Smooth, player.Predict}, Streams(farAway),
	},
	{
		"Do not wait for what is lost",
		"Pour. Both clients lose the same share of packets. On the left is a stream, where each loss holds up all that follows. The right one gets datagrams: it freezes less, and can stay closer to the present.",
		[2]player.Mode{player.Smooth, player.Smooth},
		[2]Link{{Net: simnet.Awful.Conditions()}, {Net: simnet.Awful.Conditions(), Datagram: true}},
	},
}

// Lessons returns the course, which goes from sync off to prediction and datagrams.
func Lessons() []Lesson { return slices.Clone(lessons) }

// Lesson returns the index of the lesson that is in force, or -1. It is
// not stored, so a caption never describes settings that have since been changed.
func (l *Lab) Lesson() int {
	return slices.IndexFunc(lessons, l.Settings().show)
}

// show reports whether the two clients differ in just what a lesson compares.
func (s Settings) show(lesson Lesson) bool {
	left, right := s.Links[Left], s.Links[Right]
	if lesson.Links[Left] == lesson.Links[Right] {
		return s.Modes == lesson.Modes && left == right
	}
	return s.Modes == lesson.Modes && left.Net == right.Net && left.Net.Loss > 0 && !left.Datagram && right.Datagram
}

// Teach sets up the lesson with that index, counting round at either end.
func (l *Lab) Teach(index int) {
	lesson := lessons[(index%len(lessons)+len(lessons))%len(lessons)]
	l.SetLinks(lesson.Links)
	for side, client := range l.clients {
		client.Player.SetMode(lesson.Modes[side])
	}
}
