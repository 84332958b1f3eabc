package instrument

import (
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// DrawError writes, in the top right of an arena, how far the picture is from the server's,
// or that this is not known if it is NaN. It grows when that is far enough to see. A
// prediction is measured only when the server has caught up with it, so it has an age.
func DrawError(p *picture.Picture, arena picture.Rect, distance float64, age time.Duration) {
	const visible, narrow = 8, 260
	write := func(l picture.Label) {
		back := picture.Around(picture.Point{X: l.At.X - l.Width()/2, Y: l.At.Y}, l.Width()+8, l.Size+6)
		p.Add(picture.Panel(back, 6, picture.Fade(picture.Background, 0.8)))
		p.Write(l.Aligned(picture.Right))
	}
	l := picture.NewLabel(fmt.Sprintf("error %.1f px", distance), arena.X+arena.W-10, arena.Y+15, picture.Muted)
	if math.IsNaN(distance) {
		l.Text, age = "error unknown", 0
	} else if distance >= visible {
		l.Text, l.Size, l.Bold, l.Color = fmt.Sprintf("error %.0f px", distance), picture.TitleText, true, picture.Warn
	}
	if arena.W < narrow {
		l = l.Small()
	}
	write(l)
	if ms := age.Round(10 * time.Millisecond).Milliseconds(); ms > 20 {
		text := fmt.Sprintf("%d ms ago", ms)
		if arena.W >= narrow {
			text = "as of " + text
		}
		write(picture.NewLabel(text, l.At.X, l.At.Y+l.Size+4, picture.Muted).Small())
	}
}
