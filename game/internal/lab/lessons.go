package lab

import (
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

type figures = experiment.Figures

const ms = time.Millisecond

var farAway = simnet.Conditions{RTT: 200 * ms, Jitter: 20 * ms}

// pair returns two clients on one network.
func pair(net simnet.Conditions, left, right rollback.Tuning) [2]experiment.Client {
	return [2]experiment.Client{{Tuning: left, Net: net}, {Tuning: right, Net: net}}
}

var (
	off      = rollback.Tuning{Mode: rollback.Off}
	snap     = rollback.Tuning{Mode: rollback.Snap}
	smooth   = rollback.Tuning{Mode: rollback.Smooth}
	predict  = rollback.Tuning{Mode: rollback.Predict}
	lockstep = rollback.Tuning{Mode: rollback.Lockstep}
)

func uneven(net simnet.Conditions) bool  { return Trouble(net)&player.Jitter != 0 }
func jittery(net simnet.Conditions) bool { return net.Jitter >= 25*ms }
func distant(net simnet.Conditions) bool { return net.RTT >= 100*ms }
func steady(net simnet.Conditions) bool  { return distant(net) && net.Loss <= 0.01 }
func lossy(net simnet.Conditions) bool   { return distant(net) && net.Loss >= 0.01 }

func errorsOf(left, right figures) string {
	return fmt.Sprintf("Mean error: %.1f px on the left, %.1f px on the right.", left.MeanError, right.MeanError)
}

func freezesOf(left, right figures) string {
	return fmt.Sprintf("Freezes in %.0f s: %d on the left, %d on the right.", left.Time.Seconds(), left.Freezes, right.Freezes)
}

func delaysOf(left, right figures) string {
	when := func(f figures) string {
		if f.Delay < 0 {
			return fmt.Sprintf("%d ms ahead", -f.Delay.Milliseconds())
		}
		return fmt.Sprintf("%d ms behind", f.Delay.Milliseconds())
	}
	return fmt.Sprintf("The left is %s, and the right %s.", when(left), when(right))
}

// Lessons is the course. Each plays by itself, and a test holds it to what it says.
var Lessons = []experiment.Lesson{
	{
		Title:   "Same physics, different worlds",
		Text:    "The left client runs exactly the server's physics, but hears of each box a few milliseconds early or late. That is enough: its boxes leave the server's outlines. Drag anything to take over.",
		Clients: pair(simnet.WiFi.Conditions(), off, predict), Shows: uneven, Result: errorsOf,
	},
	{
		Title:   "So draw what the server says",
		Text:    "The right client draws each snapshot as it comes, so it is never wrong. But the blue lines on its timeline arrive in bunches, and between them its picture freezes: the red marks.",
		Clients: pair(simnet.Mobile.Conditions(), off, snap), Shows: jittery,
		Result: func(_, right figures) string {
			return fmt.Sprintf("On the right: %.1f px of error, and %d freezes in %.0f s.", right.MeanError, right.Freezes, right.Time.Seconds())
		},
	},
	{
		Title:   "Stay a little in the past",
		Text:    "The right client keeps a few snapshots in a buffer, the blue cells, and its playhead eats them at a steady pace. That trades freezes for delay. Shorten the buffer until it runs dry.",
		Clients: pair(simnet.Mobile.Conditions(), snap, smooth), Shows: jittery, Result: freezesOf,
	},
	{
		Title:   "Do not wait: predict",
		Text:    "On the left, what you drag trails your hand by a round trip. The right client runs ahead of the server on inputs that are not yet confirmed, the green cells, and answers at once. Try both.",
		Clients: pair(farAway, smooth, predict), Shows: distant, Result: delaysOf,
	},
	{
		Title:   "Guess wrong, and roll back",
		Text:    "To run ahead, the right client must guess what Bob does next. When his true input arrives, it goes back to that tick and simulates again. Each purple bar is a rollback: press one to step through it.",
		Clients: pair(farAway, smooth, predict), Rival: true, Shows: distant,
		Result: func(_, right figures) string {
			return fmt.Sprintf("%d rollbacks in %.0f s, each about %.0f ticks deep.", right.Rollbacks, right.Time.Seconds(), right.MeanDepth)
		},
	},
	{
		Title:   "Without reconciling",
		Text:    "Both clients predict, but the left one never rolls back. Each wrong guess about Bob stays, and what he touches ends up elsewhere for good. The outlines are the server's.",
		Clients: pair(farAway, rollback.Tuning{NoReconcile: true}, predict), Rival: true, Shows: steady,
		Result: func(left, right figures) string {
			return fmt.Sprintf("The average body is %.1f px out on the left, %.1f on the right.", left.BodyError, right.BodyError)
		},
	},
	{
		Title:   "Ease the correction",
		Text:    "Both clients roll back alike. The left one draws the new result at once, so Bob's load jumps. The right one glides there over a few frames. Slow motion makes it plain.",
		Clients: pair(farAway, rollback.Tuning{NoEasing: true}, predict), Rival: true, Shows: distant,
		Result: func(left, right figures) string {
			return fmt.Sprintf("Largest jump: %.0f px on the left, %.0f px on the right.", left.MaxJump, right.MaxJump)
		},
	},
	{
		Title:   "Guess well",
		Text:    "The left client takes Bob's hand to stay where it was last seen. The right one takes it to carry on, and slow down. That is closer while he moves, and overshoots when he turns.",
		Clients: pair(simnet.Conditions{RTT: 100 * ms, Jitter: 10 * ms}, rollback.Tuning{NoGuessing: true}, predict), Rival: true, Result: errorsOf,
		// Over a longer gap no guess is any good.
		Shows: func(net simnet.Conditions) bool { return steady(net) && net.RTT <= 150*ms },
	},
	{
		Title:   "Trade lag for less guessing",
		Text:    "The right client delays your input, so it need not run so far ahead. Its rollbacks are shallower, and its errors smaller. Drag something to feel the price, and move the input delay to set it.",
		Clients: pair(farAway, predict, rollback.Tuning{InputDelay: 120 * ms}), Rival: true, Shows: distant,
		Result: func(left, right figures) string {
			return fmt.Sprintf("Rollbacks: %.0f ticks deep on the left, %.0f on the right.", left.MeanDepth, right.MeanDepth)
		},
	},
	{
		Title:   "Or send only the inputs",
		Text:    "Wait for every input, and there is nothing to guess: that is lockstep. The right client has the server's room to the last bit, with no pose sent. But it lags, and a late packet stops its world.",
		Clients: pair(simnet.Mobile.Conditions(), predict, lockstep), Rival: true, Shows: distant, Result: errorsOf,
	},
	{
		Title: "Do not wait for what is lost",
		Text:  "Both lose the same share of packets. The left one has a stream, which sends each again and holds all later ones back: the amber stalls. The right one gets datagrams, and the next makes up for a loss.",
		Clients: [2]experiment.Client{
			{Tuning: smooth, Net: simnet.Awful.Conditions()}, {Tuning: smooth, Net: simnet.Awful.Conditions(), Datagram: true},
		},
		Shows: lossy, Result: delaysOf,
	},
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
