package gui

import (
	"fmt"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A helpPage is as much of the help as fits the window.
type helpPage struct {
	card, close, more picture.Rect
	number, count     int // of the pages, from 0
	rows              []helpRow
}

type helpRow struct {
	Command
	area picture.Rect
}

const keyColumn = 76

func (r helpRow) label() picture.Label {
	text := picture.NewLabel(r.Help, r.area.X+keyColumn+8, r.area.Center().Y, picture.Text)
	text.Size--
	if text.Width() > r.area.W-keyColumn-8 {
		text = text.Small()
	}
	return text.Fit(r.area.W - keyColumn - 8)
}

// target is the row's key and words. A press on the blank beside them only closes the help.
func (r helpRow) target() picture.Rect {
	r.area.W = keyColumn + 12 + r.label().Width()
	r.area.CutLeft(keyColumn - 4 - capWidth(r.keycap()))
	return r.area
}

// layOutHelp shares the commands between columns and then pages, so that each row is easy to press.
func (k *Keyboard) layOutHelp(c *Canvas, commands []Command) (page helpPage) {
	const columnWidth, narrowest, headingHeight, pad = 362, 300, 34, 14
	lowest, tallest := 20.0, 28.0
	if c.Touch {
		lowest, tallest = 28, 36
	}
	commands = slices.DeleteFunc(slices.Clone(commands), func(cmd Command) bool { return cmd.Help == "" })
	space := c.Bounds.Inset(pad)
	space.H = max(space.H-headingHeight, lowest)
	wanted := max(math.Ceil(float64(len(commands))*tallest/space.H), 2)
	columns := int(max(min(wanted, space.W/narrowest), 1))
	divide := func(n, by int) int { return (n + by - 1) / by }
	page.count = divide(len(commands), columns*int(space.H/lowest))
	page.number = k.page % page.count
	each := divide(len(commands), columns*page.count)

	w, h := min(columnWidth, space.W/float64(columns)), min(tallest, space.H/float64(each))
	inside := picture.Around(c.Bounds.Center(), w*float64(columns), h*float64(each)+headingHeight)
	page.card = inside.Inset(4 - pad)
	heading := inside.CutTop(headingHeight).Pad(0, 2)
	page.close = heading.CutRight(84)
	if heading.CutRight(ButtonGap); page.count > 1 {
		page.more = heading.CutRight(100)
	}
	commands = commands[min(page.number*columns*each, len(commands)):]
	for i, cmd := range commands[:min(columns*each, len(commands))] {
		page.rows = append(page.rows, helpRow{cmd, picture.Rect{X: inside.X + w*float64(i/each), Y: inside.Y + h*float64(i%each), W: w, H: h}})
	}
	return page
}

// runHelp takes the clicks. All but one on the pages' button close the help.
func (k *Keyboard) runHelp(c *Canvas, commands []Command) {
	page := k.layOutHelp(c, commands)
	if page.count > 1 && c.Clicked(page.more) {
		k.page++
	} else {
		k.Helping = !c.Clicked(c.Bounds) && !c.Take(ebiten.KeyEscape)
	}
	for _, row := range page.rows {
		if row.Do != nil && row.Key != ebiten.KeyH && c.Clicked(row.target()) {
			row.Do()
		}
	}
	c.spend(c.Bounds)
}

func (k *Keyboard) drawHelp(c *Canvas, commands []Command) {
	page := k.layOutHelp(c, commands)
	c.Dim(c.Bounds)
	c.Card(page.card, 1)
	c.Write(picture.NewLabel("Help", page.card.X+14, page.close.Center().Y, picture.Text).Strong())
	c.Button(page.close, Button{Key: "Esc", Text: "close", On: true})
	if page.count > 1 {
		c.Button(page.more, Button{Text: fmt.Sprintf("more (%d of %d)", page.number+1, page.count)})
	}
	for _, row := range page.rows {
		if row.Do != nil && c.Hovers(row.target()) {
			c.Add(picture.Panel(row.target(), cornerRadius, picture.Surface))
			c.Cursor = ebiten.CursorShapePointer
		}
		c.keycap(row.keycap(), row.area.X+keyColumn-capWidth(row.keycap()), row.area.Center().Y, picture.Accent)
		c.Write(row.label())
	}
}
