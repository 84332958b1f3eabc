package lab

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// Lesson returns the index of the lesson that is in force, or -1. It is not stored, so
// a caption never describes settings that have since been changed.
func (s *Screen[S, B, I]) Lesson() int {
	return slices.IndexFunc(s.Lessons, func(l experiment.Lesson) bool { return l.InForce(s.Settings()) })
}

// Teach starts the lesson with that index afresh, counting round at either end.
func (s *Screen[S, B, I]) Teach(index int) {
	s.taught = (index + len(s.Lessons)) % len(s.Lessons)
	s.change(func(to *experiment.Settings) { *to = s.Lessons[s.taught].Apply(*to) })
	s.tuned, s.Paused = 0, false
	s.restart()
}

// next goes on to the next part of a rollback or the next lesson, or back to the last
// lesson from an experiment of the user's own.
func (s *Screen[S, B, I]) next() {
	switch index := s.Lesson(); {
	case s.inspect != nil:
		s.turnTo(s.inspect.part + 1)
	case index < 0:
		s.Teach(s.taught)
	default:
		s.Teach(index + 1)
	}
}

// A card is the words in the caption's place.
type card struct {
	title, text, result string
	ink                 color.NRGBA // of the result
	buttons             []choice    // from the right
}

func (s *Screen[S, B, I]) caption(c *gui.Canvas, area picture.Rect) {
	words := card{
		title: "Your own experiment", ink: picture.Good, result: compare(s.Figures(experiment.Left), s.Figures(experiment.Right)),
		text: "Your input goes to both clients. Under each is its timeline: inputs run down to the server, and snapshots on down to the client. Press a purple bar to step through that rollback.",
	}
	next := choice{gui.Button{Key: "Enter", Text: "lessons"}, s.next}
	index := s.Lesson()
	if index >= 0 {
		lesson := s.Lessons[index]
		s.taught, next.Text, next.On = index, "next", true
		words.title, words.text = fmt.Sprintf("%d/%d  %s", index+1, len(s.Lessons), lesson.Title), lesson.Text
		words.result = lesson.Result(s.Figures(experiment.Left), s.Figures(experiment.Right))
		if !lesson.Shows(s.Settings().Clients[experiment.Left].Net) {
			words.text = "This network cannot be relied on to show that. The lesson is made for " + experiment.NetworkWords(lesson.Clients[experiment.Left].Net) +
				". What an earlier network did to the room stays until you restart."
		}
	}
	if len(s.Lessons) > 0 {
		words.buttons = append(words.buttons, next)
	}
	if index > 0 {
		words.buttons = append(words.buttons, choice{gui.Button{Text: "back"}, func() { s.Teach(index - 1) }})
	}
	if s.Figures(experiment.Left).Time < 2*time.Second || strings.Contains(words.result, "NaN") {
		words.result = "Measuring…"
	}
	words.draw(c, area)
}

// compare words the figures that any two clients can be compared by.
func compare(left, right experiment.Figures) string {
	return fmt.Sprintf("Left | right: %d | %d freezes, %d | %d rollbacks, %.0f | %.0f kbit/s.",
		left.Freezes, right.Freezes, left.Rollbacks, right.Rollbacks, left.DownKbps, right.DownKbps)
}

// draw uses the largest text that fits.
func (w card) draw(c *gui.Canvas, area picture.Rect) {
	if area.W < 1 || area.H < 1 {
		return
	}
	c.Layer(area.Inset(-gap / 2))
	title := picture.Label{Text: w.title, Size: min(max(math.Floor(area.H/8), 20), 26), Bold: true, Color: picture.Text}
	row := area.CutTop(28)
	if c.Touch {
		row.H += area.CutTop(6).H
	}
	for _, b := range w.buttons {
		if area.W < 520 {
			b.Key = ""
		}
		if c.LastButton(&row, b.Button) {
			b.do()
		}
	}
	for title.Size > picture.BodyText && title.Width() > row.W {
		title.Size--
	}
	title.At = picture.Point{X: row.X, Y: row.Center().Y}
	c.Write(title.Fit(row.W))
	area.CutTop(2)

	text := picture.Label{Text: w.text, Size: min(max(math.Floor(min(area.H/7.5, area.W/30)), 18), 24), Color: picture.Mix(picture.Muted, picture.Text, 0.6)}
	result := picture.Label{Text: w.result, Bold: true, Color: w.ink}
	// The result's figures change, so it has room for the longest that it is likely to be.
	longest := picture.Label{Text: strings.Repeat("n", 62), Bold: true}
	resultLines := func() int {
		if longest.Size = text.Size - 1; w.result == "" {
			return 0
		}
		return int(math.Ceil(longest.Width() / area.W))
	}
	lines := func() int { return max(int(area.H/picture.Leading(text.Size))-resultLines(), 1) }
	for text.Size > picture.SmallText && len(text.Wrap(area.W, 0)) > lines() {
		text.Size -= 0.5
	}
	text.At = picture.Point{X: area.X, Y: area.Y + text.Size*0.7}
	shown := min(len(text.Wrap(area.W, 0)), lines())
	if area.H < 2*picture.Leading(text.Size) { // there is room for one line, which is the result's
		shown, text.Size = 0, picture.BodyText
	} else {
		c.Paragraph(text, area.W, shown)
	}
	if w.result != "" {
		below := float64(shown) * picture.Leading(text.Size)
		result.Size, result.At = text.Size-1, picture.Point{X: area.X, Y: text.At.Y + below + 1}
		c.Paragraph(result, area.W, resultLines())
	}
}
