package window

import (
	"image"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// A Tile is one of several windows that share the monitor, counted from 0. The
// zero value is a window on its own.
type Tile struct{ Index, Count int }

// place lays the windows out in a centred grid, each as large as fits with the
// whole arena showing between its bars.
func (t Tile) place(width, height int) image.Rectangle {
	const (
		gap      = 12 // around and between windows
		titleBar = 32
		desktop  = 96 // the height that a menu bar and a dock may take
		bars     = hud.HeaderHeight + gui.FooterHeight
	)
	count := max(t.Count, 1)
	columns := int(math.Ceil(math.Sqrt(float64(count))))
	rows := (count + columns - 1) / columns

	tallest := (height-desktop)/rows - titleBar - gap
	w := min((width-gap)/columns-gap, int(float64(tallest-bars)*hud.Aspect), rules.DefaultWidth)
	w = max(w, gui.MinWidth)
	h := max(int(math.Ceil(float64(w)/hud.Aspect))+bars, gui.MinHeight)

	left := max((width-columns*(w+gap)+gap)/2, 0)
	top := max((height-rows*(h+titleBar+gap)+gap)/2, 0) + titleBar
	corner := image.Pt(left+t.Index%columns*(w+gap), top+t.Index/columns*(h+titleBar+gap))
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(w, h))}
}
