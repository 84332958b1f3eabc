package lab

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Lesson is a pair of modes, a network that shows their difference, and a
// caption that says what to try.
type Lesson struct {
	Title, Text string
	Modes       [2]player.Mode
	Net         simnet.Conditions
}

var farAway = simnet.Conditions{RTT: 200 * time.Millisecond, Jitter: 20 * time.Millisecond}

var lessons = []Lesson{
	{
		"Same physics, different worlds",
		"Hold pour (W). The left client runs exactly the server's physics, but hears of each box a few milliseconds early or late. That is enough: watch its pile leave the server's outlines.",
		[2]player.Mode{player.Off, player.Predict}, simnet.WiFi.Conditions(),
	},
	{
		"So draw what the server says",
		"Pour again. The right client draws each snapshot as it comes, so it is never wrong. But packets bunch up and get lost, and it stutters. Slow motion makes that plain.",
		[2]player.Mode{player.Off, player.Snap}, simnet.Mobile.Conditions(),
	},
	{
		"Stay a little in the past",
		"The right client keeps a few snapshots in hand and draws between them. The stutter goes, at the price of more delay. Drag a crate, and feel it trail a round trip behind.",
		[2]player.Mode{player.Snap, player.Smooth}, simnet.Mobile.Conditions(),
	},
	{
		"Predict what you touch",
		"Drag a crate around. The right client simulates it ahead of the server, which still has the last word. Then try the ball: its owner simulates it, and the server only follows.",
		[2]player.Mode{player.Smooth, player.Predict}, farAway,
	},
}

// Lessons returns the course, which goes from sync off to prediction.
func Lessons() []Lesson { return slices.Clone(lessons) }

// Lesson returns the index of the lesson whose modes are in force, or -1. It is
// not stored, so a caption never describes modes that have since been changed.
func (l *Lab) Lesson() int {
	modes := l.Settings().Modes
	return slices.IndexFunc(lessons, func(lesson Lesson) bool { return lesson.Modes == modes })
}

// Teach sets up the lesson with that index, counting round at either end.
func (l *Lab) Teach(index int) {
	lesson := lessons[(index%len(lessons)+len(lessons))%len(lessons)]
	l.SetNet(lesson.Net)
	for side, client := range l.clients {
		client.Player.SetMode(lesson.Modes[side])
	}
}
