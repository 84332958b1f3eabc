package gui

import (
	"image/color"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Toast is a message from the window itself, which fades by itself.
type Toast struct {
	Text string
	Left time.Duration
}

// Say makes a toast that takes some reading.
func Say(text string) Toast { return Toast{text, 8 * time.Second} }

// Mention makes a toast that takes a glance.
func Mention(text string) Toast { return Toast{text, 3 * time.Second} }

// Jobs does slow work, such as saving a file, so that no frame waits for it. The zero value is ready.
type Jobs struct {
	running sync.WaitGroup
	news    atomic.Pointer[string]
}

// Go starts a job, which returns what to tell the user.
func (j *Jobs) Go(job func() string) { j.running.Go(func() { j.news.Store(new(job())) }) }

// Announce replaces a toast if a job has ended, and reports whether one has.
func (j *Jobs) Announce(t *Toast) bool {
	text := j.news.Swap(nil)
	if text != nil {
		*t = Say(*text)
	}
	return text != nil
}

// Wait returns when every job has ended.
func (j *Jobs) Wait() { j.running.Wait() }

// A Notice is a complaint. Its progress runs from 0 to 1 over the time that it is shown.
type Notice struct {
	Text     string
	Progress float64
}

// Messages stacks the toast and the newest notices up from the floor
// of an arena, where they hide the least.
func (c *Canvas) Messages(arena picture.Rect, t *Toast, notices []Notice) {
	const most, mostLines = 3, 5
	y := arena.Y + arena.H
	line := func(text string, tint color.NRGBA, opacity float64) {
		lines := picture.NewLabel(text, arena.Center().X, 0, picture.Fade(picture.Text, opacity)).Wrap(arena.W-6*Margin, picture.LineStep)
		lines = lines[:min(len(lines), mostLines)]
		width, height := 0.0, 9+picture.LineStep*float64(len(lines))
		y -= height + ButtonGap
		for _, l := range lines {
			l.At.Y += y + 13
			width = max(width, l.Width())
			c.Write(l.Aligned(picture.Center))
		}
		panel := picture.Panel(picture.Around(picture.Point{X: arena.Center().X, Y: y + height/2}, width+24, height), 8, picture.Fade(picture.Surround, 0.92*min(opacity, 1)))
		c.Add(panel, panel.Outline(1.5, picture.Fade(tint, opacity)))
	}
	if t.Left -= min(c.Elapsed, time.Second); t.Left > 0 {
		line(t.Text, picture.Accent, 2*t.Left.Seconds())
	}
	if c.Bare {
		return
	}
	for _, n := range slices.Backward(notices[max(len(notices)-most, 0):]) {
		line(Sentence(n.Text), picture.Bad, 6*(1-n.Progress))
	}
}

// Banner dims an arena and says why. It returns a row for buttons, if asked.
func (c *Canvas) Banner(arena picture.Rect, title, detail string, withButtons bool) (buttons picture.Rect) {
	const pad, most = 18, 5
	width := min(arena.W-2*Margin, 420)
	text := picture.NewLabel(Sentence(detail), 0, 0, picture.Muted)
	height := 2*pad + 20 + picture.LineStep*float64(min(len(text.Wrap(width-2*pad, picture.LineStep)), most))
	if withButtons {
		height += 40
	}
	c.Dim(arena)
	card := picture.Around(arena.Center(), width, height)
	c.Card(card, 1)
	inside := card.Inset(pad)
	heading := picture.NewLabel(title, inside.X, inside.Y+8, picture.Text).Strong()
	heading.Size = picture.TitleText
	c.Write(heading.Fit(inside.W))
	text.At = picture.Point{X: inside.X, Y: inside.Y + 32}
	c.Paragraph(text, inside.W, most)
	return inside.CutBottom(28)
}
