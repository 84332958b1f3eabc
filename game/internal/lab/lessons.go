package lab

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Lesson is a pair of modes, links that show their difference, and a
// caption that says what to try.
type Lesson struct {
	// Text may name a crate and end with ballAdvice. [Lab.Caption] adapts both to the scene.
	Title, Text string
	Modes       [2]player.Mode
	Links       [2]Link
}

var farAway = simnet.Conditions{RTT: 200 * time.Millisecond, Jitter: 20 * time.Millisecond}

const ballAdvice = " Then try the ball: its owner simulates it, and the server only follows."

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
		"Predict, and roll back",
		"Drag a crate around. The right client simulates the whole room ahead of the server, which still has the last word." + ballAdvice,
		[2]player.Mode{player.Smooth, player.Predict}, Streams(farAway),
	},
	{
		"Or send only the causes",
		"Pour. Neither client is corrected by poses. The right one waits for each tick's causes, so its pile is the server's to the last bit, for a fraction of the bytes. A late packet stops its world.",
		[2]player.Mode{player.Off, player.Lockstep}, Streams(simnet.Mobile.Conditions()),
	},
	{
		"Do not wait for what is lost",
		"Pour. Both clients lose the same share of packets. On the left is a stream, where each loss holds up all that follows. The right one gets datagrams: it freezes less, and can stay closer to the present.",
		[2]player.Mode{player.Smooth, player.Smooth},
		[2]Link{{Net: simnet.Awful.Conditions()}, {Net: simnet.Awful.Conditions(), Datagram: true}},
	},
}

// Lessons returns the course, which goes from sync off to prediction, lockstep and datagrams.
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

// Caption returns what is true of the present lesson in this scene and on this
// network. If the network cannot show the lesson, it says that instead.
func (l *Lab) Caption() (title, text string) {
	index := l.Lesson()
	if index < 0 {
		return "Your own experiment", "Your input goes to both clients. Choose a mode for each and a network, then pour, or drag something."
	}
	lesson := lessons[index]
	switch lacking := (lesson.Modes[Left].Needs() | lesson.Modes[Right].Needs()) &^ Trouble(l.settings.Links[Left].Net); {
	case lesson.Links[Left] != lesson.Links[Right]: // it is about loss, without which it is not in force
	case lacking&player.Jitter != 0:
		return "Too steady a network", "Every packet takes the same number of ticks here, so timing causes no drift or stutter. Raise the jitter or the loss, or choose mobile, and then pour."
	case lacking != 0:
		return "Too short a round trip", "The server answers almost at once here, so there is no lag to feel or to hide. Raise the round trip, or choose mobile, and then drag something."
	}
	text = strings.ReplaceAll(lesson.Text, "a crate", SomethingToDrag(l.Server()))
	if !slices.ContainsFunc(l.Server().Bodies, func(b rules.Body) bool { return b.OwnerSimulated }) {
		text = strings.TrimSuffix(text, ballAdvice)
	}
	return lesson.Title, text
}

// SomethingToDrag names a body that a room has, or that a player can make in it.
func SomethingToDrag(room *rules.Snapshot) string {
	if slices.ContainsFunc(room.Bodies, func(b rules.Body) bool { return b.Kind == rules.KindCrate }) {
		return "a crate"
	}
	return "a poured box"
}

// Trouble returns what a simulated network does that can be seen. Packets are
// read once a tick, so jitter within one tick is no trouble.
func Trouble(net simnet.Conditions) (t player.Trouble) {
	const felt = 20 * time.Millisecond
	if net.RTT >= felt {
		t |= player.Latency
	}
	ticks := func(d time.Duration) float64 { return math.Ceil(d.Seconds() * rules.TickRate) }
	quickest := max(net.RTT-net.Jitter, 0) / 2
	if net.Loss > 0 || net.Jitter > 0 && ticks(quickest+1) != ticks(quickest+net.Jitter) {
		t |= player.Jitter
	}
	return t
}

// Teach sets up the lesson with that index, counting round at either end.
func (l *Lab) Teach(index int) {
	lesson := lessons[(index%len(lessons)+len(lessons))%len(lessons)]
	l.SetLinks(lesson.Links)
	for side, client := range l.clients {
		client.Player.SetMode(lesson.Modes[side])
	}
}
