package record

import (
	"fmt"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Divergence is the first time that the unsynced player drew a body more than
// a quantum from the server's. Ticks count from the start of the game, and bodies are
// numbered in the order in which they appeared.
type Divergence struct {
	Stray
	// MidGame means that sync went off after the scene began, as in most replays.
	MidGame bool `json:"mid_game"`
	// OtherPhysics means that a replay diverges by then even over a perfect network.
	OtherPhysics bool `json:"other_physics"`
	// Cause is nil if no message is to blame.
	Cause *Cause `json:"cause"`
	// Growth has the first error that is plain to see and the largest, if they came later.
	Growth []Stray `json:"growth"`
}

// A Stray is a body that was drawn away from the server's.
type Stray struct {
	Tick    rules.Tick `json:"tick"`
	TimeS   float64    `json:"time_s"`
	Body    int        `json:"box"`
	Kind    string     `json:"kind"`
	ErrorPx float64    `json:"error_px"`
}

// A Cause is a message that the unsynced player acted on at the wrong moment.
type Cause struct {
	Message string     `json:"message"` // spawn, removal, grab, move or release
	Body    int        `json:"box"`     // what the message was about
	Kind    string     `json:"kind"`
	Sent    rules.Tick `json:"sent_tick"`
	// TicksOff is how much longer it was on its way than the message that
	// spawned Beside. It is negative if it was early.
	TicksOff   rules.Tick `json:"ticks_off"`
	Beside     int        `json:"beside_box"`
	BesideKind string     `json:"beside_kind"`
}

func (s Stray) name() string { return fmt.Sprint(s.Kind, " ", s.Body) }

// String is the Story as one text.
func (d *Divergence) String() string { return strings.Join(d.Story(), "\n") }

// Story tells, in a paragraph each, what went wrong, what that did, and how it grew.
func (d *Divergence) Story() []string {
	why, link := d.why()
	first := fmt.Sprintf("Sync off first diverged on tick %d (%.2f s, at %d ticks a second), when %s was %s px from the server's.",
		d.Tick, d.TimeS, rules.TickRate, d.name(), Number(d.ErrorPx))
	story := []string{why, strings.TrimSpace(link + " " + first)}
	if len(d.Growth) == 0 {
		return story
	}
	var steps []string
	for _, s := range d.Growth {
		steps = append(steps, fmt.Sprintf("at %.2f s %s was %s px out", s.TimeS, s.name(), Number(s.ErrorPx)))
	}
	return append(story, "Nothing corrects that, and every collision magnifies it. A body that is slightly out of place "+
		"is hit at another point, tips another way, and sends the next one somewhere else. So "+strings.Join(steps, ", and ")+".")
}

// why returns the cause, and how it comes to move a body.
func (d *Divergence) why() (cause, link string) {
	c := d.Cause
	switch {
	case d.OtherPhysics:
		return "The first difference is not the network's doing: this replay has it over a perfect one too.",
			"It was recorded by a build whose physics gives slightly different results, or it lacks some ticks."
	case c == nil && d.MidGame:
		return "The first difference is not the network's doing: the recording begins in mid-game.",
			"So the client started from rounded poses, without the contacts that the server's solver remembered."
	case c == nil:
		return "No message about anything nearby was early or late, so the cause is not known.", ""
	}
	off, slower, when := c.TicksOff, "slower", "late"
	if off < 0 {
		off, slower, when = -off, "quicker", "early"
	}
	ticks := fmt.Sprint(off, " ticks")
	if off == 1 {
		ticks = "1 tick"
	}
	body, beside := fmt.Sprint(c.Kind, " ", c.Body), fmt.Sprint(c.BesideKind, " ", c.Beside)
	did := map[string]string{"spawn": "created", "removal": "removed", "grab": "grabbed", "move": "pulled", "release": "let go of"}[c.Message]
	cause = fmt.Sprintf("With sync off, the client acts on each message as it arrives, and some take longer than others. "+
		"The message that %s %s was %s (%.0f ms) %s to arrive than the one that created ", did, body, ticks, milliseconds(rules.Duration(off)), slower)
	if c.Body == c.Beside {
		return cause + "it.", fmt.Sprintf("So the client %s it %s too %s in its life, and it moved differently from then on.", did, ticks, when)
	}
	cause += beside + "."
	switch c.Message {
	case "spawn":
		return cause, fmt.Sprintf("So on the client %s appeared %s %s. When it met %s it was at another point of its path, and the two pushed each other differently.", body, ticks, when, beside)
	case "removal":
		return cause, fmt.Sprintf("So on the client %s went %s %s, and %s had it to lean on for a different time.", body, ticks, when, beside)
	}
	return cause, fmt.Sprintf("So on the client %s moved %s %s, and it pushed %s at another moment.", body, ticks, when, beside)
}
