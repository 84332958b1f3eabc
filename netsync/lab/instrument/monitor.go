package instrument

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Monitor lists the newest steps that netsync has reported. The zero value is ready.
type Monitor struct{ rows []row }

type row struct {
	netsync.Record
	count int
}

// Add notes a step. An event that is already listed is counted in its row, so that
// one which comes on every tick does not push all else out.
func (m *Monitor) Add(r netsync.Record) {
	const most = 14
	i := slices.IndexFunc(m.rows, func(old row) bool { return old.Kind == r.Kind && old.Name == r.Name && old.From == r.From })
	if i >= 0 && r.Kind == netsync.RecordEvent {
		m.rows[i] = row{r, m.rows[i].count + 1}
		return
	}
	m.rows = append(m.rows[max(len(m.rows)-most+1, 0):], row{r, 1})
}

const rowHeight = 15

// Height returns how tall an area it takes to list all the steps.
func (m *Monitor) Height() float64 { return float64(len(m.rows)+1)*rowHeight + 12 }

// Draw puts the list at the top of an area, newest first.
func (m *Monitor) Draw(p *picture.Picture, area picture.Rect, name func(netsync.PlayerID) string) {
	const narrow = 215
	rows := max(min(len(m.rows), int((area.H-12)/rowHeight)-1), 0)
	area = area.Pad(8, 6)

	write := func(ink color.NRGBA, tick, kind, object, from, size string) {
		row := area.CutTop(rowHeight)
		cell := func(r picture.Rect, text string, ink color.NRGBA) {
			p.Write(picture.NewLabel(text, r.X, r.Center().Y, ink).Small().Fit(r.W - 3))
		}
		if row.W >= narrow {
			cell(row.CutLeft(42), tick, picture.Muted)
		}
		cell(row.CutLeft(50), kind, ink)
		p.Write(picture.NewLabel(size, row.X+row.W, row.Center().Y, picture.Muted).Small().Aligned(picture.Right))
		row.CutRight(24)
		if area.W >= narrow*0.8 {
			cell(row.CutRight(row.W*0.3), from, picture.Muted)
		}
		cell(row, object, ink)
	}
	write(picture.Muted, "tick", "step", "object", "by", "bytes")
	for _, r := range slices.Backward(m.rows[len(m.rows)-rows:]) {
		from := "server"
		if r.From != netsync.Nobody {
			from = name(r.From)
		} else if r.Kind == netsync.RecordOwner {
			from = "nobody"
		}
		object := r.Name
		if r.Kind != netsync.RecordEvent {
			object += fmt.Sprintf(" %d", r.Object%1000) // enough to follow one through its steps
		} else if r.count > 1 {
			object = fmt.Sprintf("%d× %s", r.count, object)
		}
		write(recordTint(r.Kind), fmt.Sprint(r.Tick), r.Kind.String(), object, from, fmt.Sprint(r.Size))
	}
}

func recordTint(kind netsync.RecordKind) color.NRGBA {
	switch kind {
	case netsync.RecordSpawn, netsync.RecordDespawn:
		return picture.Text
	case netsync.RecordEvent:
		return picture.Accent
	case netsync.RecordRefuse:
		return picture.Bad
	}
	return picture.Warn
}
